"""A built cluster as its files describe it: its devices and links in the model's order, and their other names."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fabric.model.errors import FileError
from fabric.model.findings import Finding
from fabric.model.limits import MAX_WIRED_LINKS
from fabric.model.wiring import Ints, Role, Wiring
from fabric.traffic.arrays import Floats, Mask

ANY_SWITCH = -1
"""Stands in place of a Role, for a switch whose tier is to be inferred."""

# A port's code is its number × LEGS + its leg.
LEGS, MOST_PORTS = 27, 65_535

NAME_MAP_LAYOUT = (
    "A name map has two columns, built and design: a name or GUID of the cluster, then the design's name for it."
)
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class Adapter:
    """What a dump calls one port of a node."""

    description: str
    guid: str
    port: int


class Port(NamedTuple):
    """`channel` counts the legs of a breakout from 1. Unless it `is_named`, `interface` is only a MAC address."""

    device: str
    interface: str
    channel: int = 0
    is_named: bool = True


class ListedLink(NamedTuple):
    """A speed of 0 is not known."""

    a: Port
    b: Port
    gbit_s: float = 0


@dataclass(frozen=True)
class Listing:
    """Links by name alone. `reporters` are the devices whose LLDP neighbours it has; None where it is an inventory."""

    links: tuple[ListedLink, ...]
    reporters: frozenset[str] | None = None
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class ImportedFabric:
    """Nodes are on the a side of their links, and the order does not depend on the file's.

    A dump also gives `switch_guids` by name, and `adapters` by node name and port.
    A cable list may give `interfaces`: each end's name, by side and link, or "" where it has only a number.
    LLDP and NetBox also give the `listing` that the wiring was inferred from, which a design can make more of.
    """

    wiring: Wiring
    format: str
    findings: tuple[Finding, ...] = ()
    switch_guids: Mapping[str, str] = field(default_factory=dict)
    adapters: Mapping[tuple[str, int], Adapter] = field(default_factory=dict)
    interfaces: NDArray[np.object_] | None = None
    listing: Listing | None = None


class Alias(NamedTuple):
    """What the design calls the device `built`. `port` is set where that is one adapter of a node."""

    device: str
    port: int | None
    line: int
    built: str

    @property
    def label(self) -> str:
        return f"{self.device}:{self.port}" if self.port else self.device


def map_key(name: str) -> str:
    """Normalise a name or GUID for look-up in the name map."""
    if re.fullmatch("0[xX][0-9a-fA-F]+", name):
        return f"0x{name[2:].lower():0>16}"
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def natural_key(name: str) -> str:
    """Sorts `leaf2` before `leaf10`."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), name.casefold()) + "\0" + name


def disagreement(key: Ints, value: Ints, counted: Mask) -> tuple[int, int, int] | None:
    """A key that has two values among the counted ends, and a row for each. Arrays are by side, then row."""
    places = np.flatnonzero(counted.T)
    keys, values = key.T.ravel()[places], value.T.ravel()[places]
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    if not len(wrong := np.flatnonzero(values != values[first][which])):
        return None
    return int(keys[wrong[0]]), int(places[first[which[wrong[0]]]] // 2), int(places[wrong[0]] // 2)


def link_ends(wiring: Wiring) -> tuple[Ints, Ints]:
    """The device and the port code of each end, by side and link."""
    a_leg = np.zeros_like(wiring.b_leg) if wiring.a_leg is None else wiring.a_leg
    port, leg = np.stack([wiring.a_port, wiring.b_port], dtype=np.int64), np.stack([a_leg, wiring.b_leg])
    return np.stack([wiring.a_device, wiring.b_device], dtype=np.int64), port * LEGS + leg


def by_link_end(
    wiring: Wiring, names: Sequence[str], device: Ints, code: Ints, cells: NDArray[np.object_]
) -> NDArray[np.object_]:
    """Arrange a cell for each of a file's ends by the wiring's sides and links. `device` is a place in `names`."""
    places = {name: place for place, name in enumerate(wiring.names)}
    keys = (np.array([places[name] for name in names], dtype=np.int64)[device] << 32 | code).ravel()
    order, (new_device, new_code) = np.argsort(keys, kind="stable"), link_ends(wiring)
    return np.asarray(cells.ravel()[order[np.searchsorted(keys[order], new_device << 32 | new_code)]])


def ordered_wiring(
    names: Sequence[str], roles: Ints, ends: Ints, speed_gbit_s: Floats, plane: Ints | None = None
) -> tuple[Wiring, list[Finding]]:
    """Build a wiring in the model's order, with notes on what was inferred. `ends[side]` is device, port, leg."""
    from fabric.traffic.structure import infer_planes, infer_roles

    if len(speed_gbit_s) > MAX_WIRED_LINKS:
        raise FileError(f"The file has more than {MAX_WIRED_LINKS:,} links, the most that is read. Load one plane.")
    notes, is_switch = [], roles != Role.NODE
    if (roles == ANY_SWITCH).any():
        roles = np.where(roles == ANY_SWITCH, infer_roles(ends[0, 0], ends[1, 0], is_switch), roles)
        what = "Tiers are inferred: leaves hold the nodes, spines touch leaves, and cores are the rest."
        notes.append(Finding(what, "roles", level="note"))
    keys = [(role or len(Role), natural_key(name)) for name, role in zip(names, roles.tolist(), strict=True)]
    order = np.array(sorted(range(len(names)), key=keys.__getitem__))
    roles, is_switch, ends = roles[order], is_switch[order], ends.copy()
    ends[:, 0] = np.argsort(order)[ends[:, 0]]
    rank = np.where(is_switch[ends[:, 0]], ends[:, 0], ends[:, 0] - len(names))
    a, b = np.where((rank[0] > rank[1]) | ((rank[0] == rank[1]) & (ends[0, 1] > ends[1, 1])), ends[::-1], ends)
    if plane is None:
        plane = infer_planes(a[0], b[0], is_switch)
        if (planes := int(plane.max())) > 1:
            what = f"{planes} planes are inferred: unconnected parts that serve the same nodes."
            notes.append(Finding(what, "plane", level="note"))
    rows = np.lexsort((a[2], a[1], rank.min(axis=0), plane))
    a, b = a[:, rows], b[:, rows]
    wiring = Wiring(
        names=tuple(names[device] for device in order.tolist()),
        roles=roles.astype(np.int8),
        a_device=a[0],
        a_port=a[1],
        a_leg=a[2],
        b_device=b[0],
        b_port=b[1],
        b_leg=b[2],
        speed_gbit_s=speed_gbit_s[rows],
        plane=plane[rows],
    )
    return wiring, notes
