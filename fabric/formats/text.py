"""Read files as text in the encodings that people save, and write them whole or not at all."""

import io
import json
import logging
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from fabric.model.errors import FileError, quote
from fabric.model.limits import MAX_FILE_MBYTE

_DESIGN_CONTENT = "a header, such as name,radix,leaves, and a design"

_ZIP_START, _OLD_WORKBOOK_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# A zip does not compress its files' names, such as xl/workbook.xml and xl/worksheets, nor OpenDocument its type.
_XLSX_MARK, _ODS_MARK = b"xl/work", b"application/vnd.oasis.opendocument.spreadsheet"
_LINE_END = re.compile(r"\r\n?|\n|\Z")
_CHARACTERS_AT_A_TIME = 2**16
_DRAFTS = ".fabric-planner-"
# Names such as /dev/stdout stand for a stream, even where that leads to a file.
_STREAMS = (Path("/dev"), Path("/dev/fd"))

# The decoder logs what it cannot decode, and our own message says so too.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def read_stream(stream: BinaryIO, most_mbyte: int = MAX_FILE_MBYTE) -> bytes:
    """Read at most one byte past the limit, which is enough for `decode` to refuse."""
    return stream.read(most_mbyte * 2**20 + 1)


def read_path(path: Path, most_mbyte: int = MAX_FILE_MBYTE) -> bytes:
    try:
        with path.open("rb") as stream:
            return read_stream(stream, most_mbyte)
    except OSError as error:
        raise FileError(f"Cannot read {quote(path, 300)}: {error.strerror}. Check the path.") from None


def write_path(path: Path, data: bytes) -> None:
    """Write a file whole or not at all: an earlier one stays as it was until the new one is complete."""
    try:
        if path.parent in _STREAMS or (path.exists() and not path.is_file()):
            path.write_bytes(data)
            return
        target = Path(os.path.realpath(path))
        with TemporaryDirectory(prefix=_DRAFTS, dir=target.parent) as drafts:
            _draft(Path(drafts, "new"), data, target).replace(target)
    except OSError as error:
        raise FileError(f"Cannot write {quote(path, 300)}: {error.strerror}. Choose another path.") from None


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write all these files, by their paths in the folder, or none. Other files there are left alone."""
    try:
        home = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        with TemporaryDirectory(prefix=_DRAFTS, dir=home) as drafts:
            new = Path(drafts, "new")
            for name, data in files.items():
                _draft(new / name, data, folder / name)
            if folder.exists():
                _swap_in(files, new, folder, Path(drafts, "old"))
            else:
                folder.parent.mkdir(parents=True, exist_ok=True)
                new.rename(folder)
    except OSError as error:
        raise FileError(f"Cannot write to {quote(folder, 300)}: {error.strerror}. Choose another folder.") from None


def _draft(draft: Path, data: bytes, target: Path) -> Path:
    """Write a file that is to replace `target`, with its permissions."""
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.write_bytes(data)
    if target.exists():
        # A rename would get round a file's write protection, so ask as a plain write would.
        target.open("ab").close()
        shutil.copymode(target, draft)
    return draft


def _swap_in(names: Iterable[str], new: Path, folder: Path, old: Path) -> None:
    """Move complete files into an existing folder, and put the earlier ones back if that is cut short."""
    with ExitStack() as undo:
        for name in names:
            target, kept = folder / name, old / name
            target.parent.mkdir(parents=True, exist_ok=True)
            kept.parent.mkdir(parents=True, exist_ok=True)
            undo.callback(_put_back, kept, target, target.exists())
            if target.exists():
                target.replace(kept)
            (new / name).replace(target)
        undo.pop_all()


def _put_back(kept: Path, target: Path, existed: bool) -> None:
    if kept.exists():
        kept.replace(target)
    elif not existed:
        target.unlink(missing_ok=True)


def is_workbook(data: bytes) -> bool:
    """Whether a file is an .xlsx, even one that is cut short."""
    return data.startswith(_ZIP_START) and _XLSX_MARK in data


def decode(data: bytes, most_mbyte: int = MAX_FILE_MBYTE, needs: str = _DESIGN_CONTENT) -> str:
    """`needs` is what an empty file is told that it lacks."""
    if text := decode_or_empty(data, most_mbyte):
        return text
    raise FileError(f"The file is empty. It needs {needs}.")


def decode_or_empty(data: bytes, most_mbyte: int = MAX_FILE_MBYTE) -> str:
    if len(data) > most_mbyte * 2**20:
        raise FileError(f"The file is larger than {most_mbyte} MB, the most that is read. Split it.")
    if data.startswith(_ZIP_START) and not (is_workbook(data) or _ODS_MARK in data):
        raise FileError("This is a zip archive, not text or a workbook. Unpack it and load the files that it holds.")
    if data.startswith((_ZIP_START, _OLD_WORKBOOK_START)):
        raise FileError("This is a workbook, not text. Save the sheet as CSV and load that.")
    from bs4.dammit import UnicodeDammit

    encodings = [json.detect_encoding(data), "cp1252"]
    decoded = UnicodeDammit(data, encodings)
    # Old DOS tools end a file with Ctrl-Z.
    text = (decoded.unicode_markup or "").lstrip("\ufeff").rstrip("\x1a\x00")
    if "\x00" in text or (text and decoded.original_encoding not in encodings):
        raise FileError("The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8.")
    return "" if text.isspace() else text


def lines_of(text: str) -> Iterator[str]:
    """Yield each line with its ending, a piece at a time: a copy of a large file takes several times its memory."""
    start = 0
    while start < len(text) and (end := _LINE_END.search(text, start + _CHARACTERS_AT_A_TIME)):
        yield from io.StringIO(text[start : end.end()], newline="")
        start = end.end()
