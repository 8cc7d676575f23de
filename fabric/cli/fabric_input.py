"""Read a built cluster from a path or from standard input."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from fabric.cli.arguments import naming_the_file, parse_input
from fabric.formats.text import read_path
from fabric.formats.wirings import MAX_FABRIC_MBYTE, as_one_file, open_fabric, read_fabric_files
from fabric.model.errors import FileError
from fabric.planning.audit.built import ImportedFabric

_Content = TypeVar("_Content")


def read_large_input(path: str, open_file: Callable[[bytes], Callable[[], _Content]]) -> _Content:
    """Open the file, and finish reading it once its bytes are freed. A dump can take hundreds of MB."""
    finish = parse_input(path, open_file, MAX_FABRIC_MBYTE)
    with naming_the_file(path):
        return finish()


def read_built(paths: list[str]) -> ImportedFabric:
    """One dump or cable list, or lists of LLDP neighbours in any number of files and folders."""
    if len(paths) == 1 and not Path(paths[0]).is_dir():
        named = Path(paths[0]).name * (paths[0] != "-")
        return read_large_input(paths[0], lambda data: open_fabric(as_one_file({named: data})))
    files, size_byte = {}, 0
    for path in (file for given in map(Path, paths) for file in _files_in(given)):
        files[str(path)] = read_path(path, MAX_FABRIC_MBYTE)
        if (size_byte := size_byte + len(files[str(path)])) > MAX_FABRIC_MBYTE * 2**20:
            raise FileError(f"The files are larger than {MAX_FABRIC_MBYTE} MB together. Give only LLDP's lists.")
    return read_fabric_files(files)


def _files_in(path: Path) -> list[Path]:
    """List the files of a folder and of the folders just inside it, but for hidden ones."""
    if not path.is_dir():
        return [path]
    return sorted(file for pattern in ("[!.]*", "[!.]*/[!.]*") for file in path.glob(pattern) if file.is_file())
