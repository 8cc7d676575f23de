"""From one revision of a design to the next: the links added, moved and removed."""

from dataclasses import dataclass

from fabric.audit.links import NEAR_MISSES, End, Link, Pair, links_of, pair_up
from fabric.model.sizing import Sizing
from fabric.model.wiring import Wiring
from fabric.topologies.fat_tree.tree import FatTree

_Place = tuple[str | int, ...]


@dataclass(frozen=True)
class Revision:
    """Devices go by their new names. `renamed` has the new name, by the old, of those whose name changes."""

    added: list[Link]
    moved: list[Pair]
    removed: list[Link]
    renamed: dict[str, str]


def _places(sizing: Sizing) -> list[_Place]:
    """What stays of each device as a design grows. A core keeps its group and its place in it, not its number."""
    per_group = sizing.cores_per_group if isinstance(sizing, FatTree) and sizing.cores else 1
    switches: list[_Place] = [
        *(("leaf", leaf) for leaf in range(sizing.leaves)),
        *(("spine", spine) for spine in range(sizing.spines)),
        *(("core", *divmod(core, per_group)) for core in range(sizing.cores)),
    ]
    in_planes = [(plane, *switch) for plane in range(sizing.topology.planes) for switch in switches]
    return [*in_planes, *(("node", node) for node in range(sizing.node_count))]


def revise(old: Wiring, old_sizing: Sizing, new: Wiring, new_sizing: Sizing) -> Revision:
    """The changes lead to the new wiring port for port. A link of another speed needs another cable."""
    by_place, new_names = dict(zip(_places(new_sizing), new.names, strict=True)), set(new.names)
    places = dict(zip(old.names, _places(old_sizing), strict=True))
    names = {name: by_place.get(place, name + " (old)" * (name in new_names)) for name, place in places.items()}
    before = [
        Link(End(names[a.device], a.port), End(names[b.device], b.port), speed, row)
        for a, b, speed, row in links_of(old)
    ]
    after = links_of(new)
    added, moved, removed = [], [], []
    for speed in sorted({link.speed_gbit_s for link in before + after}):
        wanted, found = ([link for link in links if link.speed_gbit_s == speed] for links in (after, before))
        pairing = pair_up(wanted, found, likenesses=(*NEAR_MISSES, lambda link: link.a.device))
        added += pairing.only_wanted
        moved += pairing.moved
        removed += pairing.only_found
    renamed = {name: names[name] for name, place in places.items() if place in by_place and names[name] != name}
    return Revision(added, moved, removed, renamed)
