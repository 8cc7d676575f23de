"""The routes between two leaves, by class, from the global links that the wiring has.

Switches are places in one plane, from 0. Parallel links make distinct routes.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice, product
from typing import NamedTuple

import numpy as np

from fabric.topologies.groups.grouped import Grouped
from fabric.topologies.groups.wiring import gateway_of


class Route(NamedTuple):
    """`ways` routes that pass the same switches, on different parallel links."""

    switches: tuple[int, ...]
    ways: int


@dataclass(frozen=True)
class RouteClass:
    """Routes of one form. L is a local link and G a global one. A dragonfly skips an L that it does not need."""

    name: str
    meaning: str
    count: int
    listed: tuple[Route, ...]


@dataclass(frozen=True)
class Routes:
    """The routes between two leaves. `classes` are in order of preference."""

    distance_hops: int
    classes: tuple[RouteClass, ...]


def group_of(fabric: Grouped, switch: int) -> int:
    if switch < fabric.leaves:
        return switch // fabric.group_size
    return (switch - fabric.leaves) // fabric.gateways_per_group


def routes_between(fabric: Grouped, source: int, target: int, most_listed: int = 5) -> Routes:
    """Count every route between two leaves, and list the shortest few of each class."""
    if source == target:
        return Routes(0, ())
    if group_of(fabric, source) == group_of(fabric, target):
        classes: tuple[RouteClass, ...] = (_within_group(fabric, source, target, most_listed),)
    else:
        classes = _between_groups(fabric, source, target, most_listed)
    # A dragonfly's shortest route can be two global links with no local one.
    return Routes(min(len(kind.listed[0].switches) - 1 for kind in classes if kind.listed), classes)


def _within_group(fabric: Grouped, source: int, target: int, most_listed: int) -> RouteClass:
    if not fabric.spines:
        return RouteClass("L", "within the group", fabric.bundle, (Route((source, target), fabric.bundle),))
    first, ways = fabric.leaves + group_of(fabric, source) * fabric.gateways_per_group, fabric.bundle**2
    spines = range(first, first + fabric.gateways_per_group)
    listed = tuple(Route((source, spine, target), ways) for spine in spines[:most_listed])
    return RouteClass("L-L", "within the group", len(spines) * ways, listed)


def _exits(fabric: Grouped, leaf: int) -> dict[int, list[Route]]:
    """The ways from a leaf over one global link, by the group they reach."""
    group = np.array([group_of(fabric, leaf)])
    ends = fabric.global_ends(group)
    near, far = gateway_of(fabric, group, ends.port[0])[0], gateway_of(fabric, ends.far_group[0], ends.far_port[0])[0]
    exits = defaultdict(list)
    for (gateway, other), links in Counter(zip(near.tolist(), far.tolist(), strict=True)).items():
        route = Route((leaf, other), links) if gateway == leaf else Route((leaf, gateway, other), links * fabric.bundle)
        exits[group_of(fabric, other)].append(route)
    return exits


def _joined(out: Route, back: Route, between: tuple[int, ...] = (), ways: int = 1) -> Route:
    """One way out, then another in reverse; a switch at which both end stands once."""
    switches = (*out.switches, *between, *reversed(back.switches))
    return Route(tuple(switch for switch, _ in groupby(switches)), out.ways * ways * back.ways)


def _between_groups(fabric: Grouped, source: int, target: int, most_listed: int) -> tuple[RouteClass, ...]:
    outs, backs, bundle = _exits(fabric, source), _exits(fabric, target), fabric.bundle
    arrive = Route((target,), 1)
    direct = [
        _joined(out, arrive, ways=1 if out.switches[-1] == target else bundle) for out in outs[group_of(fabric, target)]
    ]
    thirds = sorted(outs.keys() & backs.keys())
    turning = [route for group in thirds for route in _turns(outs[group], backs[group])]
    all_pairs = sum(_total(outs[group]) * _total(backs[group]) for group in thirds)
    crossings = fabric.group_size * bundle**2 if fabric.spines else bundle
    detours = islice(_detours(fabric, thirds, outs, backs), most_listed)
    gateway, long_name = ("spine", "L-G-L-L-G-L") if fabric.spines else ("switch", "L-G-L-G-L")

    def shortest(routes: list[Route]) -> tuple[Route, ...]:
        return tuple(sorted(routes, key=lambda route: len(route.switches))[:most_listed])

    return (
        RouteClass("L-G-L", "minimal", _total(direct), shortest(direct)),
        RouteClass("L-G-G-L", f"turning at a third group's {gateway}", _total(turning), shortest(turning)),
        RouteClass(
            long_name,
            "through a third group's leaf" if fabric.spines else "across a third group",
            (all_pairs - _total(turning)) * crossings,
            tuple(detours),
        ),
    )


def _total(routes: list[Route]) -> int:
    return sum(route.ways for route in routes)


def _turns(outs: list[Route], backs: list[Route]) -> Iterator[Route]:
    by_end = defaultdict(list)
    for back in backs:
        by_end[back.switches[-1]].append(back)
    return (_joined(out, back) for out in outs for back in by_end[out.switches[-1]])


def _detours(
    fabric: Grouped, thirds: list[int], outs: dict[int, list[Route]], backs: dict[int, list[Route]]
) -> Iterator[Route]:
    for group in thirds:
        leaves = range(group * fabric.group_size, (group + 1) * fabric.group_size)
        for out, back in product(outs[group], backs[group]):
            if out.switches[-1] == back.switches[-1]:
                continue
            if fabric.spines:
                yield from (_joined(out, back, (leaf,), fabric.bundle**2) for leaf in leaves)
            else:
                yield _joined(out, back, ways=fabric.bundle)
