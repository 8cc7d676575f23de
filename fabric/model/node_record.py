"""A node as a JSON object: the stored form of catalogue files and of users' nodes.

Version 1 stays readable for ever, so keys may be added but never change their meaning. A key at its
default is left out. A column has one word for each GPU or NIC: `-` is unknown and `0*4` is four zeros.
A set of GPUs is written `0-3,6`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import combinations, groupby
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from fabric.model.errors import first_fault, quote
from fabric.model.node import (
    FACTS,
    MAX_GPUS,
    MAX_NICS,
    Fact,
    Link,
    LinkKind,
    Nic,
    NodeError,
    NodeTopology,
    Place,
    check_range,
)
from fabric.model.numbers import plain_number

VERSION = 1
T = TypeVar("T")

_RANGE = re.compile(r"([0-9]{1,3})(?:-([0-9]{1,3}))?")
_RUN = re.compile(r"([^*]+)(?:\*([0-9]{1,3}))?")
_AS_IS = (
    "name", "gpu_model", "links_known", "pcie_gbyte_s", "domain_gpus", "sockets", "cores", "rack_units", "kw",
    "nodes_per_rack",
)  # fmt: skip


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


class LinksRecord(_Strict):
    """Equal links. Each set in `gpus` is on one switch, or else joined pair by pair."""

    kind: LinkKind
    """`pcie`, `nvlink`, `xgmi`, `cxl` or `other`."""
    gbyte_s: float
    """The speed of one link, per direction."""
    count: int = 1
    """The links of each pair, or of each GPU if they go to a switch."""
    switched: bool = False
    """Whether each set is on a switch, rather than meshed."""
    typed: bool = False
    """Whether the user gave the link, rather than a tool or the catalogue."""
    name: str = ""
    """A label."""
    gpus: str
    """The sets of GPUs that are joined, such as `0-3 4,6`."""


class NodeRecord(_Strict):
    v: int
    """The version of this form, which is 1."""
    name: str
    """The name on the pages."""
    gpu_model: str | None = None
    """One word, such as `h100`."""
    gpus: int
    """The number of GPUs."""
    socket: str = ""
    """A column with each GPU's socket."""
    numa: str = ""
    """A column with each GPU's NUMA node."""
    pcie: str = ""
    """A column of paths like `0.1.0.0`. Two sharing 0 to 4 leading numbers are SYS, NODE, PHB, PXB or PIX apart."""
    links: list[LinksRecord] = []
    """The links between GPUs."""
    links_known: bool = True
    """False where the source lists no links."""
    pcie_gbyte_s: float | None = None
    """The speed of a GPU's PCIe link."""
    domain_gpus: int | None = None
    """The GPUs of an NVLink domain that spans several nodes."""
    nics: int = 0
    """The number of NICs."""
    nic_gbit_s: str = ""
    """A column with each NIC's speed."""
    nic_names: str = ""
    """A column with each NIC's name."""
    nic_socket: str = ""
    """A column with each NIC's socket."""
    nic_numa: str = ""
    """A column with each NIC's NUMA node."""
    nic_pcie: str = ""
    """A column with each NIC's PCIe path."""
    off_fabric: str = ""
    """The NICs for storage or management, such as `8-9`."""
    sockets: int | None = None
    """The number of CPU sockets."""
    cores: int | None = None
    """The CPU cores in all."""
    rack_units: float | None = None
    """The height."""
    kw: float | None = None
    """The power."""
    nodes_per_rack: int | None = None
    """The nodes in a rack, for a node that is sold by the rack."""
    assumed: list[Fact] = []
    """The facts that no source states."""
    notes: list[str] = []
    """A list of sentences."""
    sources: list[str] = []
    """Where the facts come from."""


def write_numbers(numbers: Iterable[int]) -> str:
    """`0-3,6` for 0, 1, 2, 3 and 6."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(sorted(numbers)), lambda item: item[1] - item[0])]
    return ",".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)


def read_numbers(text: str) -> tuple[int, ...]:
    """The GPU or NIC numbers in `0-3,6`, sorted. Spaces and semicolons separate too."""
    numbers: set[int] = set()
    for part in re.findall(r"[^\s,;]+", re.sub(r" ?[-–] ?", "-", text)):
        match = _RANGE.fullmatch(part)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise NodeError(f"{quote(text)} is no list of numbers. Write it like 0,2 or 0-3.")
        numbers.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return tuple(sorted(numbers))


def node_from_record(data: object) -> NodeTopology:
    if isinstance(data, dict) and data.get("v", VERSION) != VERSION:
        raise NodeError(f"The node is in format {quote(data['v'])}; this release reads {VERSION}. Upgrade the app.")
    try:
        record = NodeRecord.model_validate(data)
    except ValidationError as error:
        raise NodeError(f"The node's text is wrong. {first_fault(error)}. Copy it again.") from None
    check_range("The number of GPUs", record.gpus, 1, MAX_GPUS)
    check_range("The number of NICs", record.nics, 0, MAX_NICS)
    off_fabric = read_numbers(record.off_fabric)
    check_range("The number of a NIC off the fabric", max(off_fabric, default=None), 0, record.nics - 1)
    nics = zip(
        _read_column(record, "nic_gbit_s", record.nics, float),
        _read_places(record, "nic_", record.nics),
        _read_column(record, "nic_names", record.nics, str),
        strict=True,
    )
    return NodeTopology(
        gpus=_read_places(record, "", record.gpus),
        nics=tuple(Nic(*values, fabric=index not in off_fabric) for index, values in enumerate(nics)),
        links=_read_links(record),
        assumed=frozenset(record.assumed),
        notes=tuple(record.notes),
        sources=tuple(record.sources),
        **{key: getattr(record, key) for key in _AS_IS},
    )


def node_to_record(node: NodeTopology) -> dict[str, Any]:
    """Write a node in its stored form. The same node always gives the same record, key order included."""
    values = {
        **{key: _plain(getattr(node, key)) for key in _AS_IS},
        **_write_places("", node.gpus),
        **_write_places("nic_", [nic.place for nic in node.nics]),
        "v": VERSION,
        "gpus": node.gpu_count,
        "links": _write_links(node.links),
        "nics": len(node.nics),
        "nic_gbit_s": _write_column(_plain(nic.gbit_s) for nic in node.nics),
        "nic_names": _write_column(nic.name for nic in node.nics),
        "off_fabric": write_numbers(index for index, nic in enumerate(node.nics) if not nic.fabric),
        "assumed": [fact for fact in FACTS if fact in node.assumed],
        "notes": list(node.notes),
        "sources": list(node.sources),
    }
    return _without_defaults(NodeRecord, values)


def _plain(value: Any) -> Any:
    return plain_number(value) if isinstance(value, float) else value


def _without_defaults(model: type[BaseModel], values: dict[str, Any]) -> dict[str, Any]:
    return {key: values[key] for key, field in model.model_fields.items() if values[key] != field.default}


def _write_column(values: Iterable[object]) -> str:
    runs = [(word, len(list(run))) for word, run in groupby("-" if value is None else str(value) for value in values)]
    if all(word == "-" for word, _ in runs):
        return ""
    return " ".join(word if length == 1 else f"{word}*{length}" for word, length in runs)


def _read_column(record: NodeRecord, key: str, length: int, read: Callable[[str], T]) -> list[T | None]:
    text: str = getattr(record, key)
    wrong = NodeError(f"The node's {key} must hold {length} values, like 0*2 1 -, not {quote(text)}.")
    values: list[T | None] = []
    for word in text.split():
        if not (run := _RUN.fullmatch(word)):
            raise wrong
        try:
            values += [None if run[1] == "-" else read(run[1])] * int(run[2] or 1)
        except ValueError:
            raise wrong from None
    if text and len(values) != length:
        raise wrong
    return values or [None] * length


def _write_places(prefix: str, places: Sequence[Place]) -> dict[str, str]:
    return {
        f"{prefix}socket": _write_column(place.socket for place in places),
        f"{prefix}numa": _write_column(place.numa for place in places),
        f"{prefix}pcie": _write_column(place.pcie and ".".join(map(str, place.pcie)) for place in places),
    }


def _read_places(record: NodeRecord, prefix: str, length: int) -> tuple[Place, ...]:
    sockets = _read_column(record, f"{prefix}socket", length, int)
    numa_nodes = _read_column(record, f"{prefix}numa", length, int)
    paths = _read_column(record, f"{prefix}pcie", length, lambda word: tuple(map(int, word.split("."))))
    return tuple(map(Place, sockets, numa_nodes, paths))


def _read_links(record: NodeRecord) -> tuple[Link, ...]:
    links: list[Link] = []
    for entry in record.links:
        settings = entry.model_dump(exclude={"gpus"})
        for gpus in map(read_numbers, entry.gpus.split()):
            check_range("A linked GPU's number", max(gpus, default=None), 0, record.gpus - 1)
            joined = [gpus] if entry.switched or len(gpus) < 2 else combinations(gpus, 2)
            links += [Link(ends, **settings) for ends in joined]
            check_range("The number of links", len(links), 0, MAX_GPUS * (MAX_GPUS - 1) // 2)
    return tuple(links)


def link_groups(links: Iterable[Link]) -> dict[Link, list[tuple[int, ...]]]:
    """One link of each sort, with the sets of GPUs that it joins; direct pairs are merged into meshes."""
    sets: dict[Link, list[tuple[int, ...]]] = defaultdict(list)
    for link in links:
        sets[replace(link, gpus=(0, 1))].append(link.gpus)
    return {link: found if link.switched else _meshes(found) for link, found in sets.items()}


def _meshes(pairs: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    left = set(pairs)
    meshes = []
    for pair in pairs:
        if pair in left:
            mesh = list(pair)
            for gpu in range(pair[1] + 1, MAX_GPUS):
                if all((member, gpu) in left for member in mesh):
                    mesh.append(gpu)
            left.difference_update(combinations(mesh, 2))
            meshes.append(tuple(mesh))
    return meshes


def _write_links(links: Iterable[Link]) -> list[dict[str, Any]]:
    return [
        _without_defaults(
            LinksRecord, {**vars(link), "gbyte_s": _plain(link.gbyte_s), "gpus": " ".join(map(write_numbers, sets))}
        )
        for link, sets in link_groups(links).items()
    ]
