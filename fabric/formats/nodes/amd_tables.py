"""The GPU-by-GPU tables of AMD's tools, and the node that they describe."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, permutations
from math import comb
from typing import Literal

from fabric.formats.nodes.assemble import UNDO_PARTITIONS, assemble
from fabric.model.errors import quote
from fabric.model.node import MAX_GPUS, Fact, Link, NodeError, NodeTopology, Place, check_range
from fabric.model.node_record import write_numbers
from fabric.model.units import number
from fabric.nodes.defaults import gpu_models

TableName = Literal["weight", "link type", "bandwidth"]
Table = list[list[str]]
Cells = Mapping[TableName, Mapping[tuple[int, int], object]]

_CELLS: dict[TableName, str] = {
    "weight": r"[0-9]{1,9}|N/A",
    "link type": r"XGMI|PCIE|PCIe|SELF|0|N/A",
    "bandwidth": r"[0-9]{1,9}-[0-9]{1,9}|N/A",
}
_NEXT_HEADING = re.compile(r"={3}|TABLE|Legend|Format:")
_DIRECT_WEIGHT = "15"
_USUAL_LINK_GBYTE_S = 50
_MESH_GPUS = 8
_MESH_MODELS = ("mi300x", "mi355x")


def find_tables(text: str, headings: Mapping[TableName, str], label: str) -> dict[TableName, Table]:
    """The table under each heading that is present. `label` matches the name of a row or column."""
    tables = {}
    for name, heading in headings.items():
        found = [_table(name, _section(text, match.end()), label) for match in re.finditer(heading, text)]
        if any(table != found[0] for table in found):
            raise NodeError(f"The text holds {len(found)} {name} tables that differ, and a node has one.")
        if found:
            tables[name] = found[0]
    return tables


def _section(text: str, start: int) -> str:
    end = _NEXT_HEADING.search(text, start)
    return text[start : end.start() if end else None]


def _table(name: TableName, section: str, label: str) -> Table:
    cell = rf"(?:{_CELLS[name]})(?![\w:.-])"
    row_pattern = re.compile(rf"({label})((?:[ \t]++{cell})++)")
    rows = list(row_pattern.finditer(section))
    if any(len(row[2].split()) < len(rows) for row in rows):
        # Mail wraps long rows: a line of nothing but cells continues the one above.
        section = re.sub(rf"(?m)\n(?=(?:[ \t]*+{cell})++[ \t]*+$)", " ", section)
        rows = list(row_pattern.finditer(section))
    if not rows:
        raise NodeError(f"The {name} table is cut short, or the tool reported errors in its place.")
    named = set(re.findall(label, section[: rows[-1].end()]))
    table = [row[2].upper().split() for row in rows]
    size = max(len(named), len(table[0]))
    if len(table) != size:
        raise NodeError(f"The {name} table is cut short or damaged: it has {size} columns but {len(table)} rows.")
    for row, cells in zip(rows, table, strict=True):
        if len(cells) != size:
            raise NodeError(f"The {name} table is cut short or damaged at row {row[1]}: {size} cells should follow.")
    return table


def cell_text(value: object) -> str:
    """A value as the text tables print it. A data frame saves 15 as 15.0."""
    return str(value).strip().upper().removesuffix(".0")


def node_from_cells(gpus: Sequence[int], cells: Cells, numa_nodes: Mapping[int, int]) -> NodeTopology:
    """Build the node from the cells of a JSON or CSV report, which names each GPU by its number."""
    check_range("The number of GPUs", len(gpus), 1, MAX_GPUS)
    if len(set(gpus)) < len(gpus):
        raise NodeError(f"GPU {Counter(gpus).most_common(1)[0][0]} is listed twice, and a node has it once.")
    order = sorted(gpus)
    tables: dict[TableName, Table] = {}
    for name, table in cells.items():
        if absent := {gpu for pair in table for gpu in pair} - set(order):
            raise NodeError(f"The report is cut short or damaged: it names GPU {min(absent)}, but has no entry for it.")
        if missing := [pair for pair in permutations(order, 2) if pair not in table]:
            raise NodeError(
                "The report is cut short or damaged: it has no {} from GPU {} to {}.".format(name, *missing[0])
            )
        tables[name] = [[cell_text(table.get((a, b), "")) for b in order] for a in order]
    node = node_from_tables(tables, {place: numa_nodes[gpu] for place, gpu in enumerate(order) if gpu in numa_nodes})
    if order == list(range(len(order))):
        return node
    note = f"The report holds GPUs {write_numbers(order)[:100]} only. Here they are numbered from 0."
    return replace(node, notes=(*node.notes, note))


def node_from_tables(tables: Mapping[TableName, Table], numa_nodes: Mapping[int, int]) -> NodeTopology:
    """Build the node. Routed pairs show XGMI and one hop too, so only a bandwidth or weight 15 means a link."""
    if "link type" not in tables and "bandwidth" not in tables:
        raise NodeError("The text has no table of link types or bandwidths, so it is cut short or another report.")
    sizes = {len(table) for table in tables.values()}
    if len(sizes) > 1:
        raise NodeError(f"One table has {min(sizes)} GPUs and another {max(sizes)}.")
    gpu_count = sizes.pop()
    check_range("The number of GPUs", gpu_count, 1, MAX_GPUS)
    pairs = {pair: _cells(tables, *pair) for pair in combinations(range(gpu_count), 2)}
    xgmi = {pair: cells for pair, cells in pairs.items() if cells.get("link type", "XGMI") == "XGMI"}
    assumed: list[Fact] = ["link_gbyte_s"]
    links = [link for pair, cells in xgmi.items() if (link := _measured(pair, cells.get("bandwidth", "N/A")))]
    printed_gbyte_s = max((link.gbyte_s for link in links), default=0)
    notes = []
    if not links and "link type" in tables:
        has_weights = any(cells.get("weight", "0") not in ("0", "N/A") for cells in xgmi.values())
        direct = [pair for pair, cells in xgmi.items() if not has_weights or cells["weight"] == _DIRECT_WEIGHT]
        links = [Link(pair, "xgmi", _USUAL_LINK_GBYTE_S) for pair in direct]
        assumed += ["link_count"] if has_weights else ["link_count", "wiring"]
        if links and not has_weights:
            notes.append("The report gives no weights or bandwidths, so every XGMI pair is taken to have its own link.")
    elif not links and pairs:
        notes.append("The report gives no bandwidth for any pair, as some drivers do despite links. Add link types.")
    if max(Counter(gpu for link in links for gpu in link.gpus).values(), default=0) >= _MESH_GPUS:
        raise NodeError(f"No AMD GPU has links to {_MESH_GPUS} others, so these are partitions. {UNDO_PARTITIONS}")
    if model := _likely_model(gpu_count, links):
        links = [replace(link, gbyte_s=gpu_models()[model].link_gbyte_s) for link in links]
        if 0 < printed_gbyte_s < links[0].gbyte_s:
            notes.append(f"The driver prints {number(printed_gbyte_s)} GB/s for a link, which is below the data sheet.")
    elif printed_gbyte_s:
        notes.append("Link speeds are the driver's, which can be below the data sheet's. Give the GPU model.")
    # XGMI with no direct pair, or nothing but N/A, means that the tool could not tell.
    known = bool(links) or all(
        cells.get("link type", cells.get("bandwidth")) in ("PCIE", "0-0") for cells in pairs.values()
    )
    if not known and "link type" in tables:
        notes.append("The tool names no link type, or shows XGMI with no direct pair, so the links are unknown.")
    gpus: Sequence[Place] = [Place(numa=numa_nodes.get(gpu)) for gpu in range(gpu_count)]
    return assemble(gpus, [], links if known else None, likely_model=model, assumed=assumed * bool(links), notes=notes)


def _likely_model(gpu_count: int, links: Sequence[Link]) -> str | None:
    """Pick the oldest model that comes as a mesh of eight, with one link to a pair, and is fast enough."""
    sorts = {(link.count, link.gbyte_s) for link in links}
    if gpu_count != _MESH_GPUS or len(links) < comb(gpu_count, 2) or len(sorts) > 1 or links[0].count > 1:
        return None
    return next((name for name in _MESH_MODELS if gpu_models()[name].link_gbyte_s >= links[0].gbyte_s), None)


def _cells(tables: Mapping[TableName, Table], a: int, b: int) -> dict[TableName, str]:
    for name, table in tables.items():
        if not re.fullmatch(_CELLS[name], table[a][b]) or (name == "link type" and table[a][b] in ("SELF", "0")):
            raise NodeError(f"The {name} from GPU {a} to {b} cannot be {quote(table[a][b])}.")
        if table[a][b] != table[b][a] and (name != "weight" or _DIRECT_WEIGHT in (table[a][b], table[b][a])):
            raise NodeError(f"The {name} from GPU {a} to {b} is {table[a][b]}, but back it is {quote(table[b][a])}.")
    return {name: table[a][b] for name, table in tables.items()}


def _measured(pair: tuple[int, int], cell: str) -> Link | None:
    """A cell is the MB/s of one link and of all the pair's links."""
    one, together = (0, 0) if cell == "N/A" else map(int, cell.split("-"))
    if not together:
        return None
    links = max(1, round(together / (one or together)))
    return Link(pair, "xgmi", together / links / 1000, links)
