"""Two lists of links, paired up so that as few cable ends as possible have to move."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fabric.model.sizing import Sizing
from fabric.model.wiring import Wiring, link_columns


class End(NamedTuple):
    device: str
    port: str

    def __str__(self) -> str:
        return f"{self.device} port {self.port}"


class Link(NamedTuple):
    """`row` is its place in its wiring."""

    a: End
    b: End
    speed_gbit_s: float
    row: int

    def turned(self) -> "Link":
        return Link(self.b, self.a, self.speed_gbit_s, self.row)


class Pair(NamedTuple):
    """`found` is turned so that its ends stand for the same ends of `wanted`."""

    wanted: Link
    found: Link

    def moves(self) -> list[tuple[End, End]]:
        """List where each end that is out of place is now, and where it is due."""
        return [(now, due) for now, due in zip(self.found[:2], self.wanted[:2], strict=True) if now != due]


class Pairing(NamedTuple):
    same: list[Pair]
    moved: list[Pair]
    only_wanted: list[Link]
    only_found: list[Link]


Likeness = Callable[[Link], Hashable]

# What a cable in the wrong place may share with the right one, the smallest move first.
NEAR_MISSES: tuple[Likeness, ...] = (
    lambda link: (link.a, link.b.device),
    lambda link: (link.a.device, link.b),
    lambda link: (link.a.device, link.b.device),
    lambda link: link.a,
    lambda link: link.b,
)


def links_of(wiring: Wiring) -> list[Link]:
    columns = link_columns(wiring)
    a, b = (map(End, columns[f"{side}_device"].tolist(), columns[f"{side}_port"].tolist()) for side in "ab")
    return list(map(Link, a, b, wiring.speed_gbit_s.tolist(), range(len(wiring.plane))))


def pair_up(
    wanted: Sequence[Link],
    found: Sequence[Link],
    strangers: Container[str] = (),
    likenesses: Sequence[Likeness] = NEAR_MISSES,
) -> Pairing:
    """Pair each wanted link with the found one most like it. Links to unmatched `strangers` pair with none."""
    by_ends = {link[:2]: link for link in found}
    same, lacking = [], []
    for link in wanted:
        if twin := by_ends.pop((link.a, link.b), None):
            same.append(Pair(link, twin))
        elif twin := by_ends.pop((link.b, link.a), None):
            same.append(Pair(link, twin.turned()))
        else:
            lacking.append(link)
    spare, moved = {link.row: link for link in by_ends.values()}, []
    for likeness in likenesses:
        alike = defaultdict(list)
        for link in reversed(spare.values()):
            if link.a.device not in strangers and link.b.device not in strangers:
                for either_way in (link, link.turned()):
                    alike[likeness(either_way)].append(either_way)
        unpaired = []
        for link in lacking:
            candidates = alike.get(likeness(link), [])
            while candidates and candidates[-1].row not in spare:
                candidates.pop()
            if candidates:
                moved.append(Pair(link, candidates[-1]))
                del spare[candidates[-1].row]
            else:
                unpaired.append(link)
        lacking = unpaired
    return Pairing(same, sorted(moved, key=lambda pair: pair.wanted.row), lacking, list(spare.values()))


_Place = tuple[str | int, ...]


@dataclass(frozen=True)
class Revision:
    """Devices go by their new names. `renamed` has the new name, by the old, of those whose name changes."""

    added: list[Link]
    moved: list[Pair]
    removed: list[Link]
    renamed: dict[str, str]
    kept: list[Pair]


def _places(sizing: Sizing) -> list[_Place]:
    """What stays of each device as a design grows. A core keeps its group and its place in it, not its number."""
    switches: list[_Place] = [
        *(("leaf", leaf) for leaf in range(sizing.leaves)),
        *(("spine", spine) for spine in range(sizing.spines)),
        *(("core", *divmod(core, sizing.cores_per_group)) for core in range(sizing.cores)),
    ]
    in_planes = [(plane, *switch) for plane in range(sizing.topology.planes) for switch in switches]
    return [*in_planes, *(("node", node) for node in range(sizing.node_count))]


def _places_by_name(wiring: Wiring) -> list[_Place]:
    """A whole cluster's devices go by their names, but for the zeros that pad them."""
    return [(re.sub(r"(?<!\d)0+", "", name),) for name in wiring.names]


def revise(old: Wiring, old_sizing: Sizing, new: Wiring, new_sizing: Sizing) -> Revision:
    """The changes lead to the new wiring port for port. A link of another speed needs another cable."""
    old_places, new_places = _places(old_sizing), _places(new_sizing)
    if (len(old_places), len(new_places)) != (len(old.names), len(new.names)):
        old_places, new_places = _places_by_name(old), _places_by_name(new)
    by_place, new_names = dict(zip(new_places, new.names, strict=True)), set(new.names)
    places = dict(zip(old.names, old_places, strict=True))
    names = {name: by_place.get(place, name + " (old)" * (name in new_names)) for name, place in places.items()}
    before = [
        Link(End(names[a.device], a.port), End(names[b.device], b.port), speed, row)
        for a, b, speed, row in links_of(old)
    ]
    after = links_of(new)
    added, moved, removed, kept = [], [], [], []
    for speed in sorted({link.speed_gbit_s for link in before + after}):
        wanted, found = ([link for link in links if link.speed_gbit_s == speed] for links in (after, before))
        pairing = pair_up(wanted, found, likenesses=(*NEAR_MISSES, lambda link: link.a.device))
        added += pairing.only_wanted
        moved += pairing.moved
        kept += pairing.same
        removed += pairing.only_found
    renamed = {name: names[name] for name, place in places.items() if place in by_place and names[name] != name}
    return Revision(added, moved, removed, renamed, kept)
