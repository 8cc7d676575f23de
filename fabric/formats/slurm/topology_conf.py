"""topology.conf, as a tree of switches or as blocks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

from fabric.formats.slurm.conf import Line, Reader
from fabric.jobs.limits import MAX_SWITCH_LEVELS, MAX_SWITCHES
from fabric.jobs.slurm.hostlist import compress
from fabric.jobs.slurm.layout import Layout, Plugin
from fabric.model.errors import FileError, quote

FILE_NAME = "topology.conf"
NOT_MODELLED = "is not modelled. Load a tree of switches, blocks, or no topology."

# With the keys that `scontrol show topology` adds.
_KEYS = {"switchname", "nodes", "switches", "linkspeed", "level"}
_BLOCK_KEYS = {"blockname", "nodes", "blocksizes", "blockindex", "blocksize"}
_MOST_ANCESTRIES = 5_000_000


@dataclass(frozen=True)
class ListedSwitch:
    line: Line
    nodes: list[str]
    children: list[str]


@dataclass(frozen=True, eq=False)
class ListedTopology:
    """A topology's switches or blocks by name, in file order. A flat one has none."""

    file_name: str
    plugin: Plugin
    switches: dict[str, ListedSwitch]
    block_sizes: tuple[int, ...] = ()


def topology_of(reader: Reader, lines: list[Line], file_name: str = FILE_NAME) -> ListedTopology:
    """Read a topology from the lines of topology.conf, or from entries of topology.yaml in their form."""
    has_blocks = bool(lines) and lines[0].kind in ("blockname", "blocksizes")
    switches: dict[str, ListedSwitch] = {}
    for line in lines:
        line.require_pairs()
        if line.kind == "ringname":
            raise line.error(f"A ring {NOT_MODELLED}")
        if line.kind in (("switchname",) if has_blocks else ("blockname", "blocksizes")):
            raise line.error("The file has both switches and blocks. Keep one kind.")
        if has_blocks and (line.values.keys() == {"blocksizes"} or line.kind == "aggregatedblock"):
            continue
        if "level" in line.values and line.values.get("switches"):
            line = replace(line, values=line.values | {"nodes": ""})  # scontrol lists all the nodes below.
        name = _block_name(line) if has_blocks else _switch_name(line)
        if "=" in name:
            raise line.error(f"{quote(name)} is no name. Put a space before each Key=, outside any quotes.")
        if name in switches:
            raise line.error(f"{quote(name)} is already defined in {switches[name].line.place}. Keep one.")
        if len(switches) == MAX_SWITCHES:
            raise line.error(f"At most {MAX_SWITCHES:,} switches are read. Leave out part of the site.")
        switches[name] = ListedSwitch(line, reader.names(line, "nodes"), reader.names(line, "switches"))
    if not switches:
        raise FileError(f"{file_name} defines no switch. It needs lines like SwitchName=leaf1 Nodes=gpu[01-16].")
    _check_hierarchy(switches)
    if not any(switch.nodes for switch in switches.values()):
        noun = "block" if has_blocks else "switch"
        raise FileError(f"No {noun} of {file_name} has nodes. Give each {noun} that holds some a list like gpu[01-16].")
    if has_blocks:
        return ListedTopology(file_name, "block", switches, _block_sizes(lines, switches))
    return ListedTopology(file_name, "tree", switches)


def _block_sizes(lines: list[Line], blocks: dict[str, ListedSwitch]) -> tuple[int, ...]:
    """Read the sizes that BlockSizes or scontrol gives. Otherwise take the smallest block's and its doublings."""
    stated = [line for line in lines if "blocksizes" in line.values][-1:]
    stated = stated or [line for line in lines if "blocksize" in line.values]
    sizes: set[int] = set()
    for line in stated:
        text = line.values.get("blocksizes", line.values.get("blocksize", ""))
        if not re.fullmatch(r"[1-9][0-9]{0,6}(,[1-9][0-9]{0,6})*", text):
            raise line.error(f"The block sizes must be counts of nodes, like 18,36, not {quote(text)}.")
        sizes.update(map(int, text.split(",")))
        if odd := [size for size in sizes if size % min(sizes) or (size // min(sizes)).bit_count() > 1]:
            raise line.error(f"The block size {odd[0]} is not {min(sizes)} times a power of two. Correct it.")
    smallest = min(len(block.nodes) for block in blocks.values() if block.nodes)
    return tuple(sorted(sizes) or (smallest << power for power in range(len(blocks).bit_length())))


def _block_name(line: Line) -> str:
    if unknown := [key for key in line.values if key not in _BLOCK_KEYS]:
        raise line.error(f"{quote(unknown[0])} is no key of a block. Use BlockName, then Nodes.")
    if not (name := line.values.get("blockname")):
        raise line.error("The block has no name. Start the line with BlockName=, or end the one before with \\.")
    return name


def _switch_name(line: Line) -> str:
    if unknown := [key for key in line.values if key not in _KEYS]:
        raise line.error(f"{quote(unknown[0])} is no key of a tree. Use SwitchName, then Nodes or Switches.")
    name = line.values.get("switchname")
    if not name:
        raise line.error("The switch has no name. Start the line with SwitchName=, or end the one before with \\.")
    if line.values.get("nodes") and line.values.get("switches"):
        raise line.error(f"Switch {quote(name)} has both Nodes and Switches, which Slurm refuses. Keep one.")
    return name


def _check_hierarchy(switches: dict[str, ListedSwitch]) -> None:
    for switch in switches.values():
        if unknown := [child for child in switch.children if child not in switches]:
            raise switch.line.error(f"Switch {quote(unknown[0])} is not defined. Add its line, or correct the name.")
    try:
        upwards = list(TopologicalSorter({name: switch.children for name, switch in switches.items()}).static_order())
    except CycleError as cycle:
        name = cycle.args[1][0]
        raise switches[name].line.error(f"Switch {quote(name)} lies below itself. List children only.") from None
    levels: dict[str, int] = {}
    below: dict[str, int] = {}
    ancestries = 0
    for number, name in enumerate(upwards):
        switch = switches[name]
        levels[name] = 1 + max((levels[child] for child in switch.children), default=0)
        below[name] = 1 << number
        for child in switch.children:
            below[name] |= below[child]
        ancestries += below[name].bit_count()
        if levels[name] > MAX_SWITCH_LEVELS or ancestries > _MOST_ANCESTRIES:
            raise switch.line.error(
                f"The tree has more than {MAX_SWITCH_LEVELS} levels or {_MOST_ANCESTRIES:,} pairs of a switch and one "
                "above it. Write spines that serve the same leaves as one switch."
            )


def entries(layout: Layout, nodes: Sequence[str]) -> Iterator[tuple[str, bool, str]]:
    """Each switch or block: its name, whether it holds nodes, and the hostlist of what it holds."""
    for switch in layout.switches:
        if switch.nodes:
            yield switch.name, True, compress(nodes[node] for node in switch.nodes)
        elif layout.plugin == "tree":
            yield switch.name, False, compress(layout.switches[child].name for child in switch.children)


def write_topology(layout: Layout, nodes: Sequence[str]) -> str:
    key = "BlockName" if layout.plugin == "block" else "SwitchName"
    lines = [
        f"{key}={name} {'Nodes' if is_leaf else 'Switches'}={own}\n" for name, is_leaf, own in entries(layout, nodes)
    ]
    return "".join(lines) + f"BlockSizes={','.join(map(str, layout.block_sizes))}\n" * bool(layout.block_sizes)
