"""Size a network whose leaves hold several pools at mixed speeds. Its family sizes and wires all above the leaves.

Ratios are by bandwidth. Pools of one ratio share leaves. In two tiers each such set has uplinks of its own number,
dealt equally over all spines, so that a leaf can always use all of them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from fabric.model.errors import DesignError
from fabric.model.numbers import ceil_div, place_in_group
from fabric.model.sizing import Sizing
from fabric.model.topology import MAX_SPINE_RADIX, Topology
from fabric.model.units import BITS_PER_BYTE, count
from fabric.model.wiring import Ints
from fabric.topologies import FAMILIES, size, size_if_possible
from fabric.topologies.assembly import Links, PlaneLinks, assemble
from fabric.topologies.attachment import round_up
from fabric.topologies.fat_tree.sizing import leaf_ports
from fabric.topologies.fat_tree.tree import FatTree
from fabric.topologies.seating import Group, Packing, Seats, SparePorts, evened, joined, pack


class Shape(NamedTuple):
    """A leaf's cages, with `per_cage` ports each, and a spine's ports. `own_uplinks` are ports that only lead up."""

    cages: int
    per_cage: int
    up_gbit_s: float
    spine_ports: int
    own_uplinks: int = 0

    @property
    def ports(self) -> int:
        return self.cages * self.per_cage

    @property
    def most_up(self) -> int:
        return self.own_uplinks or self.ports - 1

    def down_cages(self, up: int) -> int:
        return self.cages if self.own_uplinks else self.cages - ceil_div(up, self.per_cage)

    def first_uplink(self, up: int) -> int:
        return self.down_cages(up) * self.per_cage


class Rules(NamedTuple):
    """What is asked of a network. `is_joined` is False where its leaves hang from another network."""

    ratio: float = 1
    redundancy: int = 1
    spineless: bool = True
    leaves: int | None = None
    spines: int | None = None
    least_leaves: int = 1
    most_cages: int = 1024
    is_joined: bool = True


@dataclass(frozen=True, eq=False)
class Mixed:
    """One plane. `up` and `first_uplink` have an entry for each leaf; with no `backbone`, uplinks lead to the peer."""

    shape: Shape
    groups: tuple[Group, ...]
    seats: Seats
    up: Ints
    first_uplink: Ints
    backbone: Sizing | None = None

    @property
    def leaves(self) -> int:
        return len(self.up)

    @property
    def spines(self) -> int:
        return self.backbone.spines if self.backbone else 0

    @property
    def cores(self) -> int:
        return self.backbone.cores if self.backbone else 0

    @property
    def is_pair(self) -> bool:
        return self.backbone is None and bool(self.up.any())

    @cached_property
    def switch_links(self) -> Links:
        """The links between switches, with those inside pods or groups first."""
        if self.backbone is None:
            peer = np.arange(self.up[0])
            return Links(peer * 0, self.first_uplink[0] + peer, peer * 0 + 1, self.first_uplink[-1] + peer)
        links = FAMILIES[self.backbone.topology.family].wire(self.backbone).joined()
        if not _is_two_tier_tree(self.backbone):
            return links
        uplink = links.a_port - self.backbone.down_ports
        kept = uplink < self.up[links.a_switch]
        leaf, spine = links.a_switch[kept], links.b_switch[kept]
        return Links(leaf, self.first_uplink[leaf] + uplink[kept], spine, place_in_group(spine))

    @cached_property
    def shares(self) -> list[float]:
        """For each group, a floor on the share of its line rate that it gets when all send at once, to anywhere."""
        speeds = np.array([group.gbit_s * group.sends for group in self.groups])
        load = np.bincount(self.seats.leaf, speeds[self.seats.group], self.leaves)
        if np.count_nonzero(load) < 2:
            return [1.0] * len(self.groups)
        by_leaf = np.minimum(1, self._leaf_gbit_s() / np.maximum(load, 1e-9))
        shares = np.ones(len(self.groups))
        np.minimum.at(shares, self.seats.group, by_leaf[self.seats.leaf])
        return [float(share) for share in shares]

    def _leaf_gbit_s(self) -> np.ndarray:
        """What each leaf can send and receive, whatever the others do."""
        backbone = self.backbone
        if backbone is None or _is_two_tier_tree(backbone):
            return np.asarray((self.up - self.up % max(1, self.spines)) * self.shape.up_gbit_s)
        needs_detours = backbone.blocks > 1 or not backbone.spines
        rate = (needs_detours and backbone.valiant) or backbone.worst_case
        return np.full(self.leaves, rate.gbyte_s * BITS_PER_BYTE * backbone.down_ports)


def _is_two_tier_tree(sizing: Sizing) -> bool:
    return isinstance(sizing, FatTree) and sizing.tier_count == 2


class _Set(NamedTuple):
    """The groups that share leaves."""

    ratio: float
    spread: int
    members: tuple[int, ...]


def _sets(groups: Sequence[Group], members: Sequence[int], ratio: float) -> list[_Set]:
    by_key: dict[tuple[float, int], list[int]] = {}
    for member in members:
        by_key.setdefault((groups[member].ratio or ratio, groups[member].spread), []).append(member)
    return [_Set(*key, tuple(found)) for key, found in by_key.items()]


Packer = Callable[[_Set, int], Packing | None]


def _packer(groups: Sequence[Group], shape: Shape, most_cages: int) -> Packer:
    @cache
    def packed(each: _Set, up: int) -> Packing | None:
        cages = min(most_cages, shape.down_cages(up))
        return pack(groups, each.members, each.spread, cages, each.ratio * up * shape.up_gbit_s)

    return packed


class _Choice(NamedTuple):
    """Leaves of one set, and the uplinks of each."""

    leaves: int
    up: int


def _choices(packed: Packer, each: _Set, ups: range) -> list[_Choice]:
    return [_Choice(packing.leaves, up) for up in ups if (packing := packed(each, up))]


def _two_tiers(
    sets: Sequence[_Set], packed: Packer, shape: Shape, spine_counts: Sequence[int], rules: Rules, taken: _Choice
) -> tuple[int, list[_Choice]] | None:
    """The spines, and each set's leaves, that make the fewest switches. `taken` are leaves that stand already."""
    best: tuple[int, int, list[_Choice]] | None = None
    for spines in spine_counts:
        ups = range(spines, shape.most_up + 1, spines)
        options = [_choices(packed, each, ups) for each in sets]
        if not all(options):
            continue
        chosen = [min(choices) for choices in options]
        fewest = sum(choice.leaves for choice in chosen)
        if (more := (rules.leaves or max(fewest, rules.least_leaves)) - fewest) < 0:
            continue
        if more:
            leaves = chosen[0].leaves + more
            chosen[0] = _Choice(leaves, min(up for needed, up in options[0] if needed <= leaves))
        switches = spines + fewest + more
        fits = sum(leaves * up for leaves, up in [*chosen, taken]) <= spines * shape.spine_ports
        if fits and (best is None or switches < best[0]):
            best = switches, spines, chosen
    return best and best[1:]


def _seated(
    groups: Sequence[Group],
    sets: Sequence[_Set],
    chosen: Sequence[_Choice],
    cages: Callable[[int], int],
    up_gbit_s: float,
    first: tuple[int, int] = (0, 0),
) -> list[Seats]:
    """Seat each set on its leaves, from the leaf and cage `first`. `cages(up)` counts those that face servers."""
    parts, (leaf, cage) = [], first
    for each, (leaves, up) in zip(sets, chosen, strict=True):
        most_gbit_s = each.ratio * up * up_gbit_s if up else inf
        parts.append(
            evened(groups, each.members, each.spread, cages(up), most_gbit_s, leaves).seats(groups, leaf, cage)
        )
        leaf += leaves
    return parts


def _tree(shape: Shape, leaves: int, up: int, **fields: int) -> Topology:
    down = shape.first_uplink(up)
    return Topology.model_validate(
        {"radix": down + up, "link_gbit_s": shape.up_gbit_s, "down": down, "up": up, "leaves": leaves} | fields
    )


def _two_tier_backbone(shape: Shape, up: Ints, spines: int) -> Sizing:
    """Size the tree as if all leaves had the most uplinks. `_two_tiers` has checked that the real ones fit."""
    return size(_tree(shape, len(up), int(up.max()), spines=spines, tiers=2, spine_radix=MAX_SPINE_RADIX))


def size_network(groups: tuple[Group, ...], shape: Shape, rules: Rules) -> Mixed:
    """A network of its own: one switch, two joined directly, or a fat tree. Raises DesignError if none will do."""
    every = range(len(groups))

    def cages(up: int) -> int:
        return min(rules.most_cages, shape.down_cages(up))

    def made(sets: Sequence[_Set], chosen: Sequence[_Choice], backbone: Callable[[Ints], Sizing | None]) -> Mixed:
        up = np.repeat([choice.up for choice in chosen], [choice.leaves for choice in chosen])
        first = np.array([shape.first_uplink(each) for each in up.tolist()])
        return Mixed(
            shape, groups, joined(_seated(groups, sets, chosen, cages, shape.up_gbit_s)), up, first, backbone(up)
        )

    sets, packed = _sets(groups, every, rules.ratio), _packer(groups, shape, rules.most_cages)
    as_one = _Set(min(each.ratio for each in sets), min(2, max(each.spread for each in sets)), tuple(every))
    unjoined = pack(groups, every, as_one.spread, cages(0))
    least = max(unjoined.leaves if unjoined else 0, 1 if rules.leaves else rules.least_leaves)
    leaves = rules.leaves or round_up(least, as_one.spread)
    if unjoined and least <= leaves and not rules.spines and (leaves == 1 or not rules.is_joined):
        return made([as_one], [_Choice(leaves, 0)], lambda _: None)
    if leaves == 2 and (rules.spines == 0 or (rules.spineless and not rules.spines)):
        step = 1 if shape.own_uplinks else shape.per_cage
        peers = _choices(packed, as_one, range(round_up(2, step), shape.most_up + 1, step))
        if up := next((up for needed, up in peers if needed <= 2), 0):
            return made([as_one], [_Choice(2, up)], lambda _: None)
    counts = range(rules.redundancy, shape.most_up + 1) if rules.spines is None else [rules.spines] * bool(rules.spines)
    if found := _two_tiers(sets, packed, shape, counts, rules, _Choice(0, 0)):
        return made(sets, found[1], lambda up: _two_tier_backbone(shape, up, found[0]))
    if rules.spines is None and (deep := _three_tiers(sets, packed, shape, rules)):
        return made(sets, deep[1], lambda _: deep[0])
    if rules.leaves or rules.spines is not None:
        auto = size_network(groups, shape, rules._replace(leaves=None, spines=None))
        raise DesignError(
            "its ports do not fit the leaves and spines given, at its ratio. "
            f"It needs {count(auto.leaves, 'leaf')} and {count(auto.spines, 'spine')}: give those, or leave both empty"
        )
    raise DesignError("no tree of its switch holds its ports at its ratio. Choose a larger switch or a higher ratio")


def _three_tiers(
    sets: Sequence[_Set], packed: Packer, shape: Shape, rules: Rules
) -> tuple[Sizing, list[_Choice]] | None:
    """Find the three tiers with the fewest switches. All leaves have as many uplinks, one to each pod spine."""
    options, pod_leaves = [], max(1, shape.spine_ports // 2)
    for up in range(rules.redundancy, shape.most_up + 1):
        chosen = [choice for each in sets for choice in _choices(packed, each, range(up, up + 1))]
        fewest = sum(choice.leaves for choice in chosen)
        leaves = rules.leaves or max(fewest, rules.least_leaves)
        if len(chosen) == len(sets) and leaves >= fewest and leaves > shape.spine_ports // 2:
            chosen[0] = _Choice(chosen[0].leaves + leaves - fewest, up)
            pods = ceil_div(leaves, pod_leaves)
            fewest_switches = leaves + pods * up + pods * up * pod_leaves // shape.spine_ports
            options.append((fewest_switches, up, leaves, chosen))
    found: list[tuple[int, int, Sizing, list[_Choice]]] = []
    for fewest_switches, up, leaves, chosen in sorted(options):
        if found and fewest_switches > min(found)[0]:
            break
        if sizing := size_if_possible(_tree(shape, leaves, up, tiers=3, spine_radix=shape.spine_ports)):
            found.append((sizing.switch_count, up, sizing, chosen))
    return min(found)[2:] if found else None


def share_network(main: Sizing, groups: tuple[Group, ...], per_cage: int, *, spineless: bool) -> Mixed:
    """The main pool, which is the first group, stays where its sizing has it. The others take the ports that it
    leaves free, if all of a pool fit there at the design's ratio, and else get leaves of their own.
    """
    topology, is_tree = main.topology, isinstance(main, FatTree)
    shape = Shape(topology.radix // per_cage, per_cage, topology.link_gbit_s, topology.spine_radix or topology.radix)
    up = main.up_ports or (leaf_ports(topology)[1] if is_tree else 0)
    down, first = main.down_ports, main.first_down_port
    wiring, links = assemble(main, PlaneLinks([])), slice(main.endpoints)
    place = (wiring.b_port[links] - 1) * topology.split + np.maximum(wiring.b_leg[links], 1) - 1
    node = np.arange(main.endpoints) // groups[0].ports
    own = Seats(np.zeros_like(node), node, wiring.b_device[links], place)
    held = np.bincount(own.leaf, minlength=main.leaves_in_use)
    used, load = (first + held / topology.split) / per_cage, held * groups[0].gbit_s
    # Ports that are split as far as the main pool's, but run slower, share no cage with another pool's.
    speed = groups[0].gbit_s if all(g.ways == groups[0].ways for g in groups if g.gbit_s == groups[0].gbit_s) else 0
    others, is_plain = range(1, len(groups)), [not group.ratio and group.spread == 1 for group in groups]

    if is_tree and main.leaves <= 2 and not topology.spines and main.tier_count < 3 and all(is_plain):
        peers = 0 if main.leaves == 1 else min(up, round_up(ceil(load.max() / shape.up_gbit_s - 1e-9), per_cage))
        end = np.full(len(used), shape.down_cages(peers))
        spare = SparePorts(used, end, speed, np.full(len(used), inf))
        parts = [seats for member in others if (seats := spare.take(member, groups[member]))]
        if len(parts) == len(others) and (main.tier_count == 1 or (spineless and peers)) and (used <= end).all():
            ones = np.ones(main.leaves, dtype=int)
            return Mixed(shape, groups, joined([own, *parts]), peers * ones, shape.first_uplink(peers) * ones)

    ratio = max(1, down / up) if up else 1
    room = np.full(len(used), down * shape.up_gbit_s) - load
    spare = SparePorts(used, np.full(len(used), (first + down) / per_cage), speed, room)
    past = ceil_div(max(first + down, down + up), per_cage)
    idle = SparePorts(np.full(len(used), past), np.full(len(used), shape.cages), 0, room * 0)
    parts, left = [own], list[int]()
    for member in others:
        group = groups[member]
        seats = (spare.take(member, group) or idle.take(member, group)) if is_plain[member] else None
        parts, left = ([*parts, seats], left) if seats else (parts, [*left, member])
    sets, in_use = _sets(groups, left, ratio), main.leaves_in_use

    if is_tree and main.tier_count < 3 and up:
        counts = [main.spines] * bool(main.spines) + [n for n in range(main.spines + 1, up + 1) if up % n == 0]
        rules = Rules(least_leaves=max(0, main.leaves - in_use) if sets else 0)
        taken = _Choice(in_use if sets else main.leaves, up)
        packed = _packer(groups, shape, shape.cages)
        if found := _two_tiers(sets, packed, shape, counts[:1] if topology.spines else counts, rules, taken):
            spines, chosen = found
            parts += _seated(groups, sets, chosen, shape.down_cages, shape.up_gbit_s, (in_use, 0))
            amounts = [choice.leaves for choice in (taken, *chosen)]
            ups = np.repeat([choice.up for choice in (taken, *chosen)], amounts)
            firsts = np.repeat([down, *(shape.first_uplink(choice.up) for choice in chosen)], amounts)
            return Mixed(shape, groups, joined(parts), ups, firsts, _two_tier_backbone(shape, ups, spines))

    first_cage = ceil_div(first, per_cage)
    cages, chosen = (first + down) // per_cage - first_cage, []
    for each in sets:
        packing = pack(groups, each.members, each.spread, cages, each.ratio * up * shape.up_gbit_s)
        if packing is None:
            raise DesignError(
                f"a server of the pool {groups[each.members[0]].pool} does not fit a leaf of {down} ports down and "
                f"{up} up at its ratio. Give it fewer ports, more rails or a higher ratio"
            )
        chosen.append(_Choice(packing.leaves, up))
    parts += _seated(groups, sets, chosen, lambda _: cages, shape.up_gbit_s, (in_use, first_cage))
    backbone = _grown(main, in_use + sum(choice.leaves for choice in chosen), up)
    each_leaf = np.ones(backbone.leaves, dtype=int)
    return Mixed(shape, groups, joined(parts), up * each_leaf, down * each_leaf, backbone)


def _grown(main: Sizing, leaves: int, up: int) -> Sizing:
    """The main pool's fabric with at least so many leaves, all full."""
    topology, resolved = main.topology, main.resolved
    plain = {"node": None, "nodes": None, "ports_per_node": None, "rails": 1, "split": 1, "planes": 1}
    changes: dict[str, object]
    if isinstance(main, FatTree):
        kept = {key: resolved.get(key) for key in ("leaves_per_pod", "spine_up")}
        changes = {**kept, "leaves": max(leaves, main.leaves), "up": up, "tiers": topology.tiers or 3}
    else:
        groups = topology.groups or max(main.blocks, ceil_div(leaves, main.leaves_per_block))
        changes = {**resolved, "groups": groups}
    try:
        backbone = size(topology.varied(**{**plain, **changes, "down": main.down_ports}))
    except DesignError as error:
        raise DesignError(f"with all pools it needs {count(leaves, 'leaf')}. {str(error).removesuffix('.')}") from None
    if backbone.leaves < leaves or (_is_two_tier_tree(backbone) and leaves > main.leaves):
        raise DesignError(
            f"with all pools it needs {count(leaves, 'leaf')}, which the design's groups, tiers or spines have no "
            "room for. Put those on auto"
        )
    return backbone
