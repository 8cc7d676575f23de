"""topology.yaml, which lists several topologies for partitions to choose from. Slurm 25.05 and later read it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from fabric.formats.slurm.conf import Line, Reader
from fabric.formats.slurm.topology_conf import NOT_MODELLED, ListedTopology, entries, topology_of
from fabric.jobs.slurm.layout import Layout
from fabric.model.errors import FileError, quote

FILE_NAME = "topology.yaml"

_EXAMPLE = 'It needs a list of entries that start "- topology: NAME", each with a tree, a block or flat: true.'
_KINDS = ("tree", "block", "flat", "ring", "torus3d")
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NULL = "tag:yaml.org,2002:null"
_MOST_DEPTH, _MOST_TOPOLOGIES = 10, 100
# For each kind: the key of its list, and what topology.conf calls the keys of an entry.
_ENTRIES = {
    "tree": ("switches", {"switch": "switchname", "nodes": "nodes", "children": "switches"}),
    "block": ("blocks", {"block": "blockname", "nodes": "nodes"}),
}


@dataclass(frozen=True)
class Topologies:
    """The file's topologies. Each is read only when asked for, so one that no partition uses may be of any kind."""

    reader: Reader
    by_name: dict[str, dict[str, yaml.Node]]
    default: str

    def read(self, name: str) -> ListedTopology:
        entry = self.by_name[name]
        kinds = [kind for kind in _KINDS if kind in entry and (kind != "flat" or _truth(entry[kind]))]
        if len(kinds) != 1:
            raise _error(entry["topology"], f"{quote(name)} needs exactly one of tree, block and flat: true.")
        if (kind := kinds[0]) == "flat":
            return ListedTopology(FILE_NAME, "flat", {})
        if kind not in _ENTRIES:
            raise _error(entry["topology"], f"A {kind} {NOT_MODELLED}")
        plural, keys = _ENTRIES[kind]
        body = _mapping(entry[kind], plural, *["block_sizes"] * (kind == "block"))
        lines = [_line(item, keys) for item in _items(body[plural])]
        if "block_sizes" in body and (sizes := _text(body["block_sizes"])):
            lines.append(Line(_place(body["block_sizes"]), {"blocksizes": sizes}, ""))
        return topology_of(self.reader, lines, FILE_NAME)


def read_topologies(reader: Reader, text: str) -> Topologies:
    items = _items(root) if isinstance(root := _composed(text), yaml.SequenceNode) else []
    if not 0 < len(items) <= _MOST_TOPOLOGIES:
        raise FileError(f"{FILE_NAME} does not list 1 to {_MOST_TOPOLOGIES} topologies. {_EXAMPLE}")
    by_name: dict[str, dict[str, yaml.Node]] = {}
    for item in items:
        entry = _mapping(item, "topology", "cluster_default", *_KINDS)
        if by_name.setdefault(name := _text(entry["topology"]), entry) is not entry:
            raise _error(item, f"The topology {quote(name)} is defined twice. Keep one.")
    defaults = [name for name, own in by_name.items() if "cluster_default" in own and _truth(own["cluster_default"])]
    return Topologies(reader, by_name, [*defaults, *by_name][0])


def _composed(text: str) -> yaml.Node | None:
    """Nodes keep their line, and their text as typed: a switch called 010 or no stays that."""
    # Text copied from a web page has fences and other kinds of space.
    lines = text.replace("\u00a0", " ").replace("\u200b", "").splitlines()
    text = "\n".join("" if line.startswith("```") else line.rstrip() for line in lines)
    try:
        depth = 0
        # Composing recurses in C, where too deep a file would crash the process.
        for event in yaml.parse(text, yaml.CSafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _MOST_DEPTH:
                raise FileError(f"{FILE_NAME} is nested more than {_MOST_DEPTH} deep. {_EXAMPLE}")
        root: yaml.Node | None = yaml.compose(text, yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        fault = f"This is not YAML: {quote(error.problem, 100)}. Indent with spaces, and line up the keys of an entry."
        raise FileError(f"{FILE_NAME}, line {line:,}: {fault}") from None
    except yaml.YAMLError:
        raise FileError(f"{FILE_NAME} holds a control character. Save it as plain text.") from None
    return root


def _place(node: yaml.Node) -> str:
    return f"{FILE_NAME}, line {node.start_mark.line + 1:,}"


def _error(node: yaml.Node, message: str) -> FileError:
    return FileError(f"{_place(node)}: {message}")


def _items(node: yaml.Node) -> list[yaml.Node]:
    if not isinstance(node, yaml.SequenceNode) or not node.value:
        raise _error(node, 'A list belongs here. Start each of its entries with "- ".')
    return list(node.value)


def _mapping(node: yaml.Node, required: str, *optional: str) -> dict[str, yaml.Node]:
    fields: dict[str, yaml.Node] = {}
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if (name := _text(key).lower()) not in (required, *optional):
            raise _error(key, f"{quote(name)} is no key here. Use {', '.join((required, *optional))}, or indent it.")
        if name in fields:
            raise _error(key, f'{quote(name)} is given twice. Start each entry with "- ".')
        fields[name] = value
    if required not in fields:
        raise _error(node, f'"{required}: " is missing here. Add it, or check the indent.')
    return fields


def _text(node: yaml.Node) -> str:
    """A list of values is joined with commas, as a hostlist is."""
    parts = node.value if isinstance(node, yaml.SequenceNode) else [node]
    if not all(isinstance(part, yaml.ScalarNode) for part in parts):
        raise _error(node, "A name, a number or a list of names like gpu[01-16] belongs here. Check the indent.")
    return ",".join(part.value for part in parts if part.tag != _NULL)


def _truth(node: yaml.Node) -> bool:
    if (text := _text(node).lower()) not in _TRUTH:
        raise _error(node, f"Write true or false, not {quote(text)}.")
    return _TRUTH[text]


def _line(item: yaml.Node, keys: dict[str, str]) -> Line:
    fields = _mapping(item, *keys)
    return Line(_place(item), {ours: _text(fields[key]) for key, ours in keys.items() if key in fields}, "")


def write_topologies(layouts: Sequence[Layout], nodes: Sequence[str]) -> str:
    """Write each layout as a topology named after its kind. The first is the cluster's default."""
    topologies: list[dict[str, Any]] = []
    for layout in layouts:
        plural, keys = _ENTRIES[layout.plugin]
        body: dict[str, Any] = {"block_sizes": list(layout.block_sizes)} if layout.block_sizes else {}
        body[plural] = [
            {next(iter(keys)): name, "nodes" if is_leaf else "children": own}
            for name, is_leaf, own in entries(layout, nodes)
        ]
        topologies.append({"topology": layout.plugin, "cluster_default": not topologies, layout.plugin: body})
    return yaml.dump(topologies, Dumper=yaml.CSafeDumper, sort_keys=False)
