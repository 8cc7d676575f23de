"""Read a cable list: a links CSV as `export --format links` writes it, or as a person keeps it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fabric.formats.table import Table, read_table
from fabric.model.errors import FabricError, FileError, quote
from fabric.model.fields import normalise
from fabric.model.findings import Finding
from fabric.model.limits import MAX_WIRED_LINKS
from fabric.model.numbers import DecimalMark, parse_number
from fabric.model.quantities import parse_quantity
from fabric.model.units import count, listed
from fabric.model.wiring import Ints, Role, Wiring, port_label
from fabric.planning.audit.built import (
    ANY_SWITCH,
    LEGS,
    MOST_PORTS,
    ImportedFabric,
    by_link_end,
    disagreement,
    natural_key,
    ordered_wiring,
)
from fabric.planning.audit.interfaces import node_port_codes, switch_port_codes
from fabric.traffic.arrays import Mask

REQUIRED = ("a_device", "a_role", "a_port", "b_device", "b_role", "b_port", "speed_gbit_s")

_SPELLINGS = {column.replace("_", ""): column for column in (*REQUIRED, "plane")} | {"speed": "speed_gbit_s"}
_SPELLINGS |= {"ainterface": "a_interface", "binterface": "b_interface"}
_HEADING = re.compile(r"(?<![a-z])[ab][\s_.-]*(?:device|role|port|interface)(?![a-z])", re.IGNORECASE)
_ROLES = {role.name.lower(): int(role) for role in Role} | {"switch": ANY_SWITCH}
# A letter first, or numbers between slashes. A spreadsheet's dates, such as 1-Jan and 1/2/2026, are neither.
_INTERFACE = re.compile(r"[A-Za-z][\w ./:-]{1,63}|[0-9]{1,3}(?:/[0-9]{1,3}){1,3}(?::[0-9])?", re.ASCII)
_DATE = re.compile(r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[ .-][0-9]+", re.IGNORECASE)
_NAMED = -1
_CODES_A_DEVICE = (MOST_PORTS + 1) * LEGS
_SPEEDS_GBIT_S = (0.001, 100_000)

_Value = TypeVar("_Value")


def recognises(start: str) -> bool:
    return len({normalise(heading) for heading in _HEADING.findall(start[:10_000])}) >= 3 and start.lstrip()[:1] != "{"


def _column_named(heading: str) -> str | None:
    return _SPELLINGS.get(normalise(heading).replace("_", ""))


def read(text: str) -> ImportedFabric:
    # Counting is quick, and reading that many rows is not.
    if text.count("\n") > MAX_WIRED_LINKS + 1:
        raise FileError(f"The file has more than {MAX_WIRED_LINKS:,} rows, the most that is read. Load one plane.")
    table = read_table(text, lambda heading: _column_named(heading) is not None, MAX_WIRED_LINKS)
    if table is None:
        raise FileError(f"The file has no header. A links CSV starts with {','.join(REQUIRED)}.")
    sheet = _Sheet(table)
    devices: dict[str, int] = {}
    device = np.array(
        [
            sheet.column(
                f"{side}_device", lambda cell: devices.setdefault(unicodedata.normalize("NFC", cell), len(devices))
            )
            for side in "ab"
        ]
    )
    names = list(devices)
    code = np.array([sheet.column(f"{side}_port", _port) for side in "ab"])
    roles = _device_roles(sheet, names, device, np.array([sheet.column(f"{side}_role", _role) for side in "ab"]))
    cells = None
    if (code == _NAMED).any():
        cells = np.array([sheet.cells(f"{side}_port") for side in "ab"], dtype=object)
        code, cells = _numbered(device, code, cells, roles[device] == Role.NODE), np.where(code == _NAMED, cells, "")
    ends = np.stack([device, *np.divmod(code, LEGS)], axis=1)
    speeds = sheet.column("speed_gbit_s", lambda cell: _speed(cell, table.decimal_mark))
    kept = _without_repeats(sheet, names, ends, speeds)
    planes = sheet.planes()
    if planes is not None:
        if clash := disagreement(ends[:, 0], np.stack([planes, planes]), roles[ends[:, 0]] != Role.NODE):
            raise sheet.clash(names, clash, "is on another plane", "Planes share no switch: mend the plane column.")
        planes = planes[kept]
    wiring, findings = ordered_wiring(names, roles, ends[:, :, kept], speeds[kept], planes)
    if repeats := len(speeds) - len(kept):
        findings.append(Finding(f"Left out {count(repeats, 'row')} that repeat a link.", "rows", level="note"))
    if cells is None:
        return ImportedFabric(wiring, "links CSV", tuple(findings))
    interfaces = by_link_end(wiring, names, device, code, cells)
    return ImportedFabric(wiring, "links CSV", (*findings, _interfaces_note(wiring, interfaces)), interfaces=interfaces)


class _Sheet:
    """A table's columns by name. Each distinct cell is parsed once, as a file may have a million rows."""

    def __init__(self, table: Table) -> None:
        self._table, self._rows = table, table.rows
        columns = [_column_named(heading) for heading in table.header.cells]
        # Interface names stand in for the ports where the file has no port column.
        for side in "ab":
            if f"{side}_port" not in columns and f"{side}_interface" in columns:
                columns[columns.index(f"{side}_interface")] = f"{side}_port"
        self._places = {column: place for place, column in enumerate(columns) if column}
        where = f"Line {table.header.line}"
        if missing := [column for column in REQUIRED if column not in columns]:
            raise FileError(f"{where}: the header lacks {listed(missing)}. A links CSV needs {', '.join(REQUIRED)}.")
        if twice := [column for column in self._places if columns.count(column) > 1]:
            raise FileError(f"{where}: two columns are named {twice[0]}. Remove or rename one.")
        if not self._rows:
            raise FileError(f"{where}: no link follows the header. Add a row for each link.")

    def cells(self, column: str) -> list[str]:
        place = self._places[column]
        return [row.cells[place] for row in self._rows]

    def column(self, column: str, parse: Callable[[str], _Value]) -> NDArray[Any]:
        cells, values = self.cells(column), {}
        for cell in dict.fromkeys(cells):
            try:
                if not cell:
                    raise FabricError("The cell is empty. Fill it in, or remove the row.")
                values[cell] = parse(cell)
            except FabricError as error:
                raise FileError(f"Line {self._rows[cells.index(cell)].line:,}, column {column}: {error}") from None
        return np.array([values[cell] for cell in cells])

    def planes(self) -> Ints | None:
        """Numbers from 1 are kept; other labels, such as A and B, are numbered in order."""
        labels = sorted(set(self.cells("plane")), key=natural_key) if "plane" in self._places else [""]
        if labels == [""]:
            return None
        if all(re.fullmatch(r"(0*[1-9][0-9]{0,3}([.,]0+)?)?", label) for label in labels):
            return self.column("plane", lambda cell: int(re.split("[.,]", cell)[0]))
        return self.column("plane", {label: place for place, label in enumerate(labels, start=1)}.__getitem__)

    def clash(self, names: list[str], clash: tuple[int, int, int], what: str, remedy: str) -> FileError:
        device, first, second = clash
        line, earlier = self._rows[second].line, self._rows[first].line
        return FileError(f"Line {line:,}: {quote(names[device])} {what} on line {earlier:,}. {remedy}")


def _role(cell: str) -> int:
    if cell.lower() not in _ROLES:
        raise FabricError(f"{quote(cell)} is not a role. Choose from: {', '.join(_ROLES)}.")
    return _ROLES[cell.lower()]


def _port(cell: str) -> int:
    """The port's code, or _NAMED for an interface name."""
    if _INTERFACE.fullmatch(cell) and any(map(str.isdigit, cell)) and not _DATE.fullmatch(cell):
        return _NAMED
    text = cell.lower()
    leg = ord(text[-1]) - ord("a") + 1 if "a" <= text[-1] <= "z" else 0
    try:
        port = int(parse_number(text[:-1] if leg else text, whole=True, decimal_mark="unknown"))
    except FabricError:
        port = 0
    if not 1 <= port <= MOST_PORTS:
        raise FabricError(
            f"{quote(cell)} is not a port. Give a number from 1, a leg such as 19b, or an interface such as swp19s1."
        )
    return port * LEGS + leg


def _numbered(device: Ints, code: Ints, cells: NDArray[Any], on_node: Mask) -> Ints:
    """Codes for the named ports. Where a device's names give no distinct ports, they count in natural order."""
    code, named, cells = code.copy(), code == _NAMED, cells.copy()
    # What differs only in case or spaces is one interface.
    plain = {cell: "".join(cell.lower().split()) for cell in set(cells[named].tolist())}
    cells[named] = [plain[cell] for cell in cells[named].tolist()]
    spellings = {cell: place for place, cell in enumerate(plain.values())}
    for chosen, codes_of in ((named & on_node, node_port_codes), (named & ~on_node, switch_port_codes)):
        own = cells[chosen].tolist()
        codes = codes_of(dict.fromkeys(own))
        code[chosen] = [codes.get(cell, _NAMED) for cell in own]
    spelling = -code
    spelling[named] = [spellings[cell] for cell in cells[named].tolist()]
    key = device * _CODES_A_DEVICE + code
    order = np.lexsort((spelling.ravel(), key.ravel()))
    shared = (np.diff(key.ravel()[order]) == 0) & (np.diff(spelling.ravel()[order]) != 0)
    unclear = np.isin(device, np.concatenate([device.ravel()[order[1:][shared]], device[code == _NAMED]]))
    ends_of: dict[int, set[str]] = defaultdict(set)
    ends = list(zip(device[unclear].tolist(), cells[unclear].tolist(), strict=True))
    for owner, cell in ends:
        ends_of[owner].add(cell)
    in_order = {owner: node_port_codes(own) for owner, own in ends_of.items()}
    code[unclear] = [in_order[owner][cell] for owner, cell in ends]
    if code.max() >= _CODES_A_DEVICE:
        raise FileError(f"The file has more than {MOST_PORTS:,} names of ports. Check the port columns.")
    return code


def _interfaces_note(wiring: Wiring, interfaces: NDArray[Any]) -> Finding:
    examples = [
        f"{quote(interfaces[side, link])} is port {port_label(wiring, link, side)}"
        for side in (0, 1)
        for link in np.flatnonzero(interfaces[side] != "")[:1].tolist()
    ]
    return Finding(f"Interface names are given port numbers: {listed(examples)}.", "interfaces", level="note")


def _speed(cell: str, decimal_mark: DecimalMark) -> float:
    speed = parse_quantity(cell, _SPEEDS_GBIT_S, unit="Gbit/s", mark=decimal_mark)
    least, most = _SPEEDS_GBIT_S
    if not least <= speed <= most:
        raise FabricError(
            f"{quote(cell)} is not a speed. Give {least} to {most:,} Gbit/s, or remove a dead link's row."
        )
    return speed


def _device_roles(sheet: _Sheet, names: list[str], device: Ints, role: Ints) -> Ints:
    named = role != ANY_SWITCH
    is_node = (role == Role.NODE).astype(int)
    if clash := disagreement(device, role, named) or disagreement(device, is_node, np.ones_like(named)):
        raise sheet.clash(names, clash, "has another role", "Give each device one role and a name of its own.")
    roles = np.full(len(names), ANY_SWITCH)
    roles[device[named]] = role[named]
    return roles


def _without_repeats(sheet: _Sheet, names: list[str], ends: Ints, speeds: NDArray[Any]) -> Ints:
    """The rows to keep. A link may be listed again, from either end; a port may not hold two links."""
    port = ends[:, 0] * _CODES_A_DEVICE + ends[:, 1] * LEGS + ends[:, 2]
    every, rows = np.ones(port.shape, dtype=bool), np.arange(port.shape[1])
    checks = (
        (port, np.where(port[0] == port[1], [rows, -1 - rows], port[::-1]), "has a link on this port already"),
        (port - ends[:, 2], np.sign(ends[:, 2]), "has this port both whole and split, here and"),
        (port, np.stack([speeds, speeds]), "has this link at another speed"),
    )
    for key, value, what in checks:
        if clash := disagreement(key, value, every):
            raise sheet.clash(names, (clash[0] // _CODES_A_DEVICE, *clash[1:]), what, "Mend one of the two.")
    return np.unique(port.min(axis=0), return_index=True)[1]
