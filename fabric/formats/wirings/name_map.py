"""The name map: what the design calls a device of the built cluster."""

import re
from collections.abc import Iterator, Mapping

from fabric.formats.table import read_table, write_table
from fabric.formats.text import decode
from fabric.model.errors import FileError, quote
from fabric.model.fields import normalise
from fabric.planning.audit.built import NAME_MAP_LAYOUT, Alias, map_key
from fabric.planning.audit.result import AS_BUILT, Audit

COLUMNS = ("built", "design")

_MOST_ROWS = 1_000_000
# A line of the node-name map that ibnetdiscover itself takes.
_GUID_LINE = re.compile(r'\s*(0x[0-9a-fA-F]+)\s+"([^"]*)"\s*(?:#.*)?')
_PORT = re.compile(r"(.+?)(?: ?: ?([0-9]{1,4})| HCA-([0-9]{1,3})| mlx\d_([0-9]{1,3}))?")


def read_name_map(data: bytes) -> dict[str, Alias]:
    """Read the design's name for each built device, keyed by `map_key`. Rows with no design name are passed over."""
    aliases: dict[str, Alias] = {}
    for line, built, design in _rows(decode(data, needs="the columns built and design")):
        if parts := _PORT.fullmatch(" ".join(design.split())):
            port = int(parts[4]) + 1 if parts[4] else int(parts[2] or parts[3] or 0) or None
            alias = Alias(parts[1], port, line, built)
            if not built:
                raise FileError(f"Line {line:,}: {quote(design)} has no built name beside it. {NAME_MAP_LAYOUT}")
            if (earlier := aliases.setdefault(map_key(built), alias))[:2] != alias[:2]:
                raise FileError(f"Line {line:,}: {quote(built)} has another name on line {earlier.line:,}. Keep one.")
    return aliases


def _column(heading: str) -> str:
    return normalise(heading).removesuffix("_name")


def _rows(text: str) -> Iterator[tuple[int, str, str]]:
    lines = [(n, line) for n, line in enumerate(text.splitlines(), start=1) if line.strip()[:1] not in ("", "#")]
    if lines and _GUID_LINE.fullmatch(lines[0][1]):
        for number, line in lines:
            if not (cells := _GUID_LINE.fullmatch(line)):
                raise FileError(f"Line {number:,}: {quote(line)} is not a GUID and a name in quotation marks. Mend it.")
            yield number, cells[1], cells[2].strip()
        return
    table = read_table(text, lambda heading: _column(heading) in COLUMNS, _MOST_ROWS)
    headings = [_column(heading) for heading in table.header.cells] if table else []
    if not table or any(headings.count(column) != 1 for column in COLUMNS):
        raise FileError(f"The header built,design was not found. {NAME_MAP_LAYOUT}")
    built, design = map(headings.index, COLUMNS)
    for row in table.rows:
        yield row.line, row.cells[built], row.cells[design]


def write_name_map(names: Mapping[str, str]) -> str:
    return write_table(COLUMNS, names.items())


def write_audit_names(audit: Audit, aliases: Mapping[str, Alias]) -> str:
    """The map that gives this audit: the names it matched, the likely ones, and the rest of the given map."""
    names = {name.built: name.design for name in audit.names}
    names |= {name.removesuffix(AS_BUILT): likely for name, likely in audit.strangers.items()}
    written = set(map(map_key, names))
    return write_name_map(names | {alias.built: alias.label for key, alias in aliases.items() if key not in written})
