"""One device's LLDP neighbours, as lldpctl, Cumulus Linux and SONiC print them."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from fabric.model.errors import FileError, quote

SIGNS = re.compile(
    r'"lldp"\s*:|\blldp\.\S{1,100}\.(?:via|chassis\.\w+)=|\bLLDP neighbors:|\bInterface: +\S+, via:'
    r"|\b(?:Local ?Port|Interface)\b.{0,200}\bRemote ?(?:Host|Device)\b"
)
"""What tells a list of neighbours from other text."""

_KEY_VALUE = re.compile(
    r"lldp\.(\S+?)\.(via|chassis\.(?:name|mac|local|ip)|port\.(?:ifname|ifalias|mac|local|descr))=(.*)"
)
_PLAIN = re.compile(r"(Interface|SysName|ChassisID|PortID|PortDescr):\s*(.*)")
_PLAIN_KEYS = {"SysName": "name", "ChassisID": "chassis", "PortID": "port", "PortDescr": "description"}
_HEADING = re.compile(r"\S+(?: \S+)*")
_COLUMNS = {
    **dict.fromkeys(("localport", "interface"), "interface"),
    **dict.fromkeys(("remotehost", "remotedevice"), "name"),
    **dict.fromkeys(("remoteport", "remoteportid"), "port"),
    **{"remoteportdescr": "description", "speed": "speed"},
}
_TOTAL = re.compile(r"Total entries displayed:\s*([0-9]{1,9})\s*$")
_SPEED = re.compile(r"([0-9]{1,6}(?:\.[0-9]{1,3})?)([MG])")
_SECOND_LIST = (
    "a second list starts, and nothing says whose it is. Load a file for each switch, named after it, "
    "or join them with: tail -n +1 *"
)


class Neighbour(NamedTuple):
    """What is heard on one local `interface`. A speed of 0 is not known."""

    interface: str
    name: str
    port: str
    description: str = ""
    gbit_s: float = 0


class Lines(NamedTuple):
    """One device's part of a file. `first` is the number of its first line."""

    first: int
    texts: list[str]


def lists_in(lines: Lines) -> dict[str, list[Neighbour]]:
    """Read one list, keyed by "", or a JSON object's lists by their keys. There is none where a command failed."""
    text = "\n".join(lines.texts)
    if (sign := SIGNS.search(text)) is None:
        return {}
    if sign[0].startswith('"'):
        document = _parse_json(text, lines.first)
        by_host = document if isinstance(document, dict) and "lldp" not in document else {"": document}
        return {host: list(_in_json(each)) for host, each in by_host.items()}
    if sign[0].startswith("lldp."):
        return {"": _checked(_in_key_values(lines), lines)}
    return {"": _checked(_in_plain(lines), lines) if sign[0].endswith(":") else _in_table(lines)}


def _checked(records: Iterator[dict[str, str]], lines: Lines) -> list[Neighbour]:
    """The records are filled in after they are yielded, so all are taken first."""
    neighbours = []
    for record in list(records):
        if not (record.get("port") and (name := record.get("name") or record.get("chassis"))):
            raise FileError(
                f"From line {lines.first:,}: the neighbour on {quote(record['interface'])} lacks its name or its "
                "port. The list may be cut short: collect it again."
            )
        neighbours.append(Neighbour(record["interface"], name, record["port"], record.get("description", "")))
    runs = [interface for interface, _ in groupby(each.interface for each in neighbours)]
    if len(set(runs)) < len(runs):
        raise FileError(f"After line {lines.first:,}, {_SECOND_LIST}")
    return neighbours


def _parse_json(text: str, first_line: int) -> Any:
    """The one document in a text, which a command may precede and a prompt follow."""
    start = re.search(r"^[ \t]*\{", text, re.MULTILINE)
    try:
        document, end = json.JSONDecoder().raw_decode(text, start.end() - 1 if start else 0)
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise FileError(f"Line {line:,}: the JSON is damaged or cut short. Collect it again.") from None
    if '"lldp"' in text[end:]:
        raise FileError(f"Line {first_line + text.count(chr(10), 0, end):,}: {_SECOND_LIST}")
    return document


def _each(value: Any) -> list[dict[str, Any]]:
    """lldpd writes one entry as itself, and several as a list."""
    return [entry for entry in (value if isinstance(value, list) else [value]) if isinstance(entry, dict)]


def _first(value: Any) -> dict[str, Any]:
    return next(iter(_each(value)), {})


def _word(value: Any) -> str:
    found = value if isinstance(value, str) else _first(value).get("value")
    return found.strip() if isinstance(found, str) else ""


def _keyed(value: Any, own_key: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Entries with their names, which the format json makes keys and json0 makes values."""
    for entry in _each(value):
        if own_key in entry:
            yield _word(entry.get("name")), entry
        else:
            yield from ((name, each) for name, inner in entry.items() for each in _each(inner))


def _in_json(document: Any) -> Iterator[Neighbour]:
    if not isinstance(document, dict) or "lldp" not in document:
        raise FileError("The JSON is not what lldpctl -f json prints: it has no key 'lldp' at its top.")
    for interface, entry in _keyed(_first(document["lldp"]).get("interface"), "via"):
        name, chassis = next(_keyed(entry.get("chassis"), "id"), ("", {}))
        port, name = _first(entry.get("port")), name or _word(chassis.get("id"))
        if not (interface and name and _word(port.get("id"))):
            raise FileError(f"The neighbour on {quote(interface)} lacks its name or its port. Collect the list again.")
        yield Neighbour(interface, name, _word(port.get("id")), _word(port.get("descr")))


def _in_key_values(lines: Lines) -> Iterator[dict[str, str]]:
    record: dict[str, str] = {}
    for found in filter(None, (_KEY_VALUE.match(line.strip()) for line in lines.texts)):
        interface, key, value = found.groups()
        if key == "via" or interface != record.get("interface"):
            yield (record := {"interface": interface})
        record[{"chassis.name": "name", "port.descr": "description"}.get(key) or key.partition(".")[0]] = value.strip()


def _in_plain(lines: Lines) -> Iterator[dict[str, str]]:
    record: dict[str, str] = {}
    for found in filter(None, (_PLAIN.match(line.strip()) for line in lines.texts)):
        key, value = found.groups()
        if key == "Interface":
            yield (record := {"interface": value.partition(",")[0]})
        else:
            # An id starts with its kind, such as mac or ifname.
            record[_PLAIN_KEYS[key]] = value.partition(" ")[2].strip() if key.endswith("ID") else value


def _in_table(lines: Lines) -> list[Neighbour]:
    """A word belongs to the column under whose heading it starts."""
    starts: list[int] = []
    columns: list[str] = []
    neighbours: list[Neighbour] = []
    for number, raw in enumerate(lines.texts, start=lines.first):
        line = raw.expandtabs()
        if SIGNS.search(line):
            if columns:
                raise FileError(f"Line {number:,}: {_SECOND_LIST}")
            headings = list(_HEADING.finditer(line))
            starts = [heading.start() for heading in headings]
            columns = [_COLUMNS.get(heading[0].replace(" ", "").lower(), "") for heading in headings]
            if not {"interface", "name", "port"} <= set(columns):
                raise FileError(f"Line {number:,}: the columns are not lined up. Save the table as it is printed.")
        elif total := _TOTAL.search(line):
            if int(total[1]) > len(neighbours):
                raise FileError(
                    f"Line {number:,}: the table counts {total[1]} neighbours, and has {len(neighbours)}. "
                    "Collect it again."
                )
            break
        elif columns and line.strip(" -…"):
            cells = dict.fromkeys(_COLUMNS.values(), "")
            for word in re.finditer(r"\S+", line):
                column = columns[max(0, bisect_right(starts, word.start()) - 1)]
                cells[column] = f"{cells.get(column, '')} {word[0]}".strip()
            if "…" in cells["interface"] + cells["name"] + cells["port"]:
                raise FileError(f"Line {number:,}: a name is cut short. Widen the terminal, or use lldpctl -f json.")
            if cells["interface"] and cells["port"] and " " not in cells["interface"]:
                speed = _SPEED.fullmatch(cells["speed"])
                gbit_s = float(speed[1]) / (1000 if speed[2] == "M" else 1) if speed else 0
                name = cells["name"] or cells["port"]
                neighbours.append(Neighbour(cells["interface"], name, cells["port"], cells["description"], gbit_s))
    return neighbours
