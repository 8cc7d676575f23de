"""A workbook's sheets as the text of a CSV, and the workspace that our own workbooks hold as JSON."""

import io
import posixpath
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from typing import Any

from defusedxml.ElementTree import fromstring
from pydantic import BaseModel

from fabric.formats.table import write_table
from fabric.model.errors import FileError, quote
from fabric.model.limits import MAX_COLUMNS, MAX_DESIGNS_PER_FILE, MAX_FILE_MBYTE

MOST_UNPACKED_MBYTE = 300
# Parsing time goes by tags. A filled cell has four to six.
_MOST_TAGS = 1_500_000
_BYTES_A_TAG = 64
# Styles and other parts that openpyxl reads whole become far heavier objects than cells do.
_WEIGHT_OF_WHOLE_PARTS = 10
_WAY_OUT = "Copy the designs into a new workbook, or save their sheet as CSV."
_SHARED_PART = re.compile(r"\[Content_Types]\.xml|xl/(styles|sharedStrings)\.xml", re.IGNORECASE)
_BOOK, _BOOK_LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"

DESIGNS_SHEET, WORKSPACE_SHEET = "Designs", "Fabric Planner Workspace"
UNSAVED_FORMULA = "(a formula with no saved value)"
MAX_SHEET_ROWS = 1_048_576

# How a workbook spells control characters and the underscore; openpyxl leaves them so.
_ESCAPE = re.compile("_x(00[01][0-9A-F]|005F)_")
# As many rows as a file may hold, under a header and as many title rows as are searched.
_MOST_ROWS = MAX_DESIGNS_PER_FILE + 51

# By row and column, from 0.
_Cells = dict[tuple[int, int], Any]


class StoredWorkspace(BaseModel, defer_build=True):
    """The hidden sheet: the workspace JSON without its pins, and the name of the row that was open, if any."""

    workspace: dict[str, Any]
    open: str | None
    has_pins: bool


def designs_sheet(data: bytes) -> tuple[str, str]:
    """The title and text of the sheet named Designs, or else the first in view. Formulas give saved values."""
    title, cells = _cells_of(data, DESIGNS_SHEET, or_first=True)
    if not cells:
        raise FileError(f"The sheet {quote(title)} is empty. Put the designs on a sheet named {DESIGNS_SHEET}.")
    return title, _as_text(title, cells)


def sheet_titles(data: bytes) -> list[str]:
    """List the titles of the sheets in view."""
    with _as_file_error(), _opened(data).open(_BOOK) as book:
        tabs = fromstring(book.read(MAX_FILE_MBYTE * 2**20)).iterfind(".//{*}sheet")
        return [tab.attrib["name"] for tab in tabs if tab.get("state", "visible") == "visible"]


def sheet_text(data: bytes, title: str) -> str:
    """The text of any sheet. A formula gives its saved value, or else UNSAVED_FORMULA."""
    _, cells = _cells_of(data, title, unsaved=UNSAVED_FORMULA)
    return _as_text(title, cells) if cells else ""


def _as_text(title: str, cells: _Cells) -> str:
    # A workbook stores a text once, however many cells show it.
    if sum(len(cell) for cell in cells.values() if isinstance(cell, str)) > MAX_FILE_MBYTE * 2**20:
        raise FileError(f"The sheet {quote(title)} holds more than {MAX_FILE_MBYTE} MB of text. Split it.")
    height, width = (1 + max(places) for places in zip(*cells, strict=True))
    header, *body = ([_plain(cells.get((row, column))) for column in range(width)] for row in range(height))
    return write_table(header, body)


def stored_workspace(data: bytes) -> str:
    """Join the JSON that our workbooks hold in a hidden sheet, below its heading. Other workbooks give no text."""
    _, cells = _cells_of(data, WORKSPACE_SHEET)
    return "".join(str(cell)[1:-1] for (row, column), cell in sorted(cells.items()) if row and not column)


def _cells_of(data: bytes, title: str, unsaved: str = "", *, or_first: bool = False) -> tuple[str, _Cells]:
    """Read a sheet's title and cells. If none has this title, there are no cells, or those of the first in view."""
    with _as_file_error():
        alone = _with_one_sheet(data, title, or_first)
        return _read(alone, unsaved) if alone else (title, {})


@contextmanager
def _as_file_error() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except FileError:
        raise
    except Exception:  # openpyxl has no family of errors: a damaged file raises nearly anything.
        raise FileError("The workbook is damaged, or not an .xlsx file. Save it again, or the sheet as CSV.") from None


def _plain(cell: Any) -> Any:
    if isinstance(cell, datetime):
        return str(cell).removesuffix(" 00:00:00")
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), cell) if isinstance(cell, str) else cell


def _opened(data: bytes) -> zipfile.ZipFile:
    if len(data) > MAX_FILE_MBYTE * 2**20:
        raise FileError(
            f"The workbook is larger than {MAX_FILE_MBYTE} MB, the most that is read. "
            "Delete any Cables sheets, or save the sheet to be read as CSV."
        )
    source = zipfile.ZipFile(io.BytesIO(data))
    if sum(entry.file_size for entry in source.infolist()) > MOST_UNPACKED_MBYTE * 2**20:
        raise FileError(f"The workbook unpacks to more than {MOST_UNPACKED_MBYTE} MB. {_WAY_OUT}")
    # No workbook uses the other methods, which unpack without bound in one step.
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in source.infolist()):
        raise zipfile.BadZipFile
    return source


def _with_one_sheet(data: bytes, title: str, or_first: bool) -> bytes | None:
    """Copy the workbook with only the sheet to be read, so that a long list of cables costs nothing."""
    source, out, tags = _opened(data), io.BytesIO(), 0

    def copy(name: str, weight: int = _WEIGHT_OF_WHOLE_PARTS) -> bytes:
        nonlocal tags
        with source.open(name) as part, target.open(name, "w") as copied:
            while piece := part.read(2**16):
                tags += weight * (piece.count(b"<") + len(piece) // _BYTES_A_TAG)
                if tags > _MOST_TAGS:
                    raise FileError(f"The workbook has too many cells or styles to read. {_WAY_OUT}")
                copied.write(piece)
        return target.read(name)

    with zipfile.ZipFile(out, "w") as target:
        links = {link.get("Id"): link.get("Target", "") for link in fromstring(copy(_BOOK_LINKS))}
        sheets = [
            (
                tab.attrib["name"].strip().lower() != title.strip().lower(),
                tab.get("state", "visible") != "visible",
                path,
            )
            for tab in fromstring(copy(_BOOK)).iterfind(".//{*}sheet")
            for key, link_id in tab.items()
            if key.endswith("}id") and "chartsheets" not in (path := links[link_id])
        ]
        is_other, _, chosen = min(sheets, key=lambda sheet: sheet[:2])
        if is_other and not or_first:
            return None
        copy(posixpath.join("xl", chosen).lstrip("/"), 1)
        for name in set(filter(_SHARED_PART.fullmatch, source.namelist())):
            copy(name, 1 if "strings" in name.lower() else _WEIGHT_OF_WHOLE_PARTS)
    return out.getvalue()


def _sheet(data: bytes, *, saved_values: bool) -> Any:
    from openpyxl import load_workbook

    sheet = load_workbook(io.BytesIO(data), read_only=True, data_only=saved_values, keep_links=False).worksheets[0]
    # Some programs store a wrong size, at which reading would stop.
    sheet.reset_dimensions()
    return sheet


def _read(data: bytes, unsaved: str) -> tuple[str, _Cells]:
    sheet = _sheet(data, saved_values=False)
    cells: _Cells = {}
    for row, values in enumerate(islice(sheet.iter_rows(max_col=MAX_COLUMNS + 1, values_only=True), MAX_SHEET_ROWS)):
        if values.count(None) == len(values):
            continue
        if row >= _MOST_ROWS:
            raise FileError(
                f"The sheet {quote(sheet.title)} goes on in row {row + 1:,}, and at most "
                f"{MAX_DESIGNS_PER_FILE:,} rows are read. Split it, or clear that row."
            )
        cells |= {(row, column): value for column, value in enumerate(values) if value is not None}
    # An array formula is an object of its own.
    formulas = {at for at, cell in cells.items() if hasattr(cell, "ref") or (isinstance(cell, str) and cell[:1] == "=")}
    return sheet.title, cells | (_saved_values(data, formulas, unsaved) if formulas else {})


def _saved_values(data: bytes, formulas: set[tuple[int, int]], unsaved: str) -> _Cells:
    sheet, (height, width) = _sheet(data, saved_values=True), (1 + max(at) for at in zip(*formulas, strict=True))
    rows, values = list(sheet.iter_rows(max_row=height, max_col=width)), {}
    for row, column in sorted(formulas):
        cell = rows[row][column]
        # Read as empty, it would give the field its default. A formula whose result is "" has the type of a text.
        is_unsaved = cell.value is None and cell.data_type == "n"
        if is_unsaved and not unsaved:
            raise FileError(
                f"Sheet {quote(sheet.title)}, cell {cell.coordinate}: the formula has no saved value. "
                "Open the workbook in Excel or LibreOffice and save it, or type the value."
            )
        values[row, column] = unsaved if is_unsaved else cell.value
    return values
