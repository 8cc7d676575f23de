"""`amd-smi topology`, as text, JSON or CSV."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from fabric.formats.nodes.amd_tables import TableName, cell_text, find_tables, node_from_cells, node_from_tables
from fabric.formats.nodes.assemble import only_node, refuse_partitions
from fabric.formats.nodes.paste import json_reports
from fabric.formats.table import read_table
from fabric.model.errors import quote
from fabric.model.node import MAX_GPUS, NodeError, NodeTopology

COMMAND = "amd-smi topology"
MARK = re.compile(r"(?:ACCESS|WEIGHT|HOPS|LINK TYPE|NUMA BW) TABLE")
JSON_MARK = re.compile(r'\[\s*\{\s*"(?:gpu|bdf|links|hops|link_accessibility|link_type|numa_bandwidth|weight)"\s*:')
CSV_MARK = re.compile(r"(weight|link[ _-]type|numa[ _-]bandwidth)[ _-]gpu[ _-]([0-9]{1,3})", re.IGNORECASE | re.ASCII)

# Despite its name, the NUMA BW table holds the bandwidth between GPUs.
_HEADINGS: dict[TableName, str] = {
    "weight": "WEIGHT TABLE",
    "link type": "LINK TYPE TABLE",
    "bandwidth": "NUMA BW TABLE",
}
_LINK_KEYS: dict[str, TableName] = {"weight": "weight", "link_type": "link type", "bandwidth": "bandwidth"}
_COLUMNS: dict[str, TableName] = {"weight": "weight", "link_type": "link type", "numa_bandwidth": "bandwidth"}
_HEADING = re.compile(f"gpu|{CSV_MARK.pattern}", CSV_MARK.flags)
_MOST_ROWS = 8 * MAX_GPUS
_ADDRESS = r"[0-9a-fA-F]{4}:[0-9a-fA-F]{2}:[0-9a-fA-F]{2}\.[0-9a-fA-F]"


def read(text: str) -> NodeTopology:
    # Only rows of the tables count: a report may also list the ports of a NIC.
    refuse_partitions(re.findall(rf"({_ADDRESS})[ \t]++(?:SELF|XGMI|PCIE|N/A|[0-9]++-[0-9])", text))
    return node_from_tables(find_tables(text, _HEADINGS, _ADDRESS), {})


def read_json(text: str) -> NodeTopology:
    reports = json_reports(text, JSON_MARK)
    # amd-smi's other reports open alike, and may stand in the same paste.
    topologies = [entries for entries in reports if entries[0].keys() & {"links", *_COLUMNS}]
    return only_node(map(_from_json, topologies or reports))


def _from_json(entries: list[Any]) -> NodeTopology:
    cells: dict[TableName, dict[tuple[int, int], object]] = defaultdict(dict)
    try:
        for entry in entries:
            for name, peer, value in _json_cells(entry):
                cells[name][_gpu(entry["gpu"]), _gpu(peer)] = value
        gpus = [_gpu(entry["gpu"]) for entry in entries]
    except (KeyError, TypeError, AttributeError):
        raise NodeError("The JSON does not list the links of each GPU, so it is cut short or another report.") from None
    refuse_partitions(str(entry.get("bdf", "")) for entry in entries)
    return node_from_cells(gpus, cells, {})


def _json_cells(entry: Any) -> Iterator[tuple[TableName, object, object]]:
    """Each table, peer and value of one GPU. Early releases have an object for each table, later ones `links`."""
    for link in entry.get("links", ()):
        yield from ((name, link["gpu"], link[key]) for key, name in _LINK_KEYS.items() if key in link)
    for key, name in _COLUMNS.items():
        yield from ((name, peer.removeprefix("gpu_"), value) for peer, value in entry.get(key, {}).items())


def read_csv(text: str) -> NodeTopology:
    """Read a CSV with a row for each GPU, and a column such as weight_gpu_3 for each table and peer."""
    # A prompt or a remark around the table has no delimiter. A row that is lost this way is missed later.
    lines = [line if re.search("[,;\t]", line) else "" for line in text.split("\n")]
    if len({tuple(CSV_MARK.findall(line)) for line in lines} - {()}) > 1:
        raise NodeError("The text holds tables whose columns differ, and a node has one.")
    table = read_table("\n".join(lines), lambda heading: bool(_HEADING.fullmatch(heading)), _MOST_ROWS)
    headings = [_HEADING.fullmatch(cell) for cell in table.header.cells] if table else []
    own = next((place for place, heading in enumerate(headings) if heading and not heading[1]), None)
    if table is None or own is None or not table.rows:
        raise NodeError("The CSV needs a line of headings with the column gpu, then a line for each GPU.")
    gpus, cells = [], defaultdict[TableName, dict[tuple[int, int], object]](dict)
    # A paste may hold the same rows twice.
    for row in {tuple(row.cells): row for row in table.rows}.values():
        gpus.append(_gpu(row.cells[own], f"Line {row.line}: "))
        for heading, cell in zip(headings, row.cells, strict=True):
            if heading and heading[1]:
                name = _COLUMNS[re.sub(r"[ -]", "_", heading[1].lower())]
                if cells[name].setdefault((gpus[-1], int(heading[2])), cell) != cell and gpus.count(gpus[-1]) == 1:
                    raise NodeError(f"Line {row.line}: two columns are named {quote(heading[0])}, and they differ.")
    return node_from_cells(gpus, cells, {})


def _gpu(value: object, place: str = "") -> int:
    if not re.fullmatch(r"[0-9]{1,3}", cell_text(value)):
        raise NodeError(f"{place}{quote(value)} is no GPU's number.")
    return int(cell_text(value))
