"""Bounds on the minimum cut: the least capacity, one way, that parts half of the endpoints from the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fabric.model.wiring import Ints, Role
from fabric.network import cut_search
from fabric.network.arrays import TOLERANCE, Floats, Mask, place_in_group
from fabric.network.demand import Spread
from fabric.network.ecmp import ecmp_loads, uniform_loads
from fabric.network.graph import Network
from fabric.network.plane import Plane

MAX_EXACT_SWITCHES = 20
# On a large plane, a gap this narrow is not worth seconds of search.
_SMALL_SWITCHES = 500
_NARROW_GAP = 0.05
_RANDOM_STARTS = 6


@dataclass(frozen=True)
class MinCut:
    """Summed over the planes, each halved on its own. Endpoints that are cut off still count.

    Cutting `links` parts the devices `side` from the other switches, and costs `upper_gbyte_s`.
    """

    lower_gbyte_s: float
    upper_gbyte_s: float
    side: Ints
    links: Ints

    @property
    def is_exact(self) -> bool:
        return self.lower_gbyte_s == self.upper_gbyte_s


def min_cut(network: Network) -> MinCut:
    known: dict[bytes, tuple[float, Mask]] = {}
    lower, upper, sides, links = 0.0, 0.0, [], []
    for plane in network.planes:
        shape = plane.shape if len(network.planes) > 1 else b""
        if shape not in known:
            known[shape] = _bounds(plane, network.layout.blocks[plane.devices])
        floor, side = known[shape]
        value = cut_search.cut_gbyte_s(plane, side)
        lower, upper = lower + (value if floor >= value * (1 - TOLERANCE) else floor), upper + value
        moved = plane.endpoint_links[cut_search.moved_endpoints(plane, side)]
        sides.append(plane.devices[side])
        links += [plane.links[side[plane.u] != side[plane.v]], moved[~network.down[moved]]]
    return MinCut(lower, upper, np.concatenate(sides), np.concatenate(links))


def _bounds(plane: Plane, blocks: Ints) -> tuple[float, Mask]:
    """A floor, and the sides of the smallest cut found. The cheap ways come first."""
    by_block = np.lexsort((plane.home, blocks[plane.home]))
    sides = [cut_search.follow_endpoints(plane, by_block), np.zeros(plane.size, dtype=bool)]
    values, floor = [cut_search.cut_gbyte_s(plane, side) for side in sides], 0.0
    enough = 1 - (TOLERANCE if plane.size <= _SMALL_SWITCHES else _NARROW_GAP)
    floors, searches = _floors(plane), _searches(plane, blocks, by_block)
    while floor < enough * min(values):
        if (found := next(floors, None)) is not None:
            floor = max(floor, found)
        elif plane.size <= MAX_EXACT_SWITCHES:
            side = cut_search.try_every_cut(plane)
            return cut_search.cut_gbyte_s(plane, side), side
        elif (searched := next(searches, None)) is not None:
            sides.append(searched)
            values.append(cut_search.cut_gbyte_s(plane, searched))
        else:
            break
    return floor, sides[int(np.argmin(values))]


def _searches(plane: Plane, blocks: Ints, by_block: Ints) -> Iterator[Mask]:
    """From halves of whole pods or groups, from half of each, and on a small plane from shuffled ones."""
    orders = [by_block, by_block[np.argsort(place_in_group(blocks[plane.home[by_block]]), kind="stable")]]
    if plane.size <= _SMALL_SWITCHES:
        random = np.random.default_rng(0)
        for _ in range(_RANDOM_STARTS):
            leaf_rank, block_rank = random.permutation(plane.size), random.permutation(plane.size)
            orders.append(np.lexsort((leaf_rank[plane.home], block_rank[blocks[plane.home]])))
    for order in orders:
        yield (side := cut_search.place_by_max_flow(plane, order))
        yield cut_search.improve(plane, side)


def _floors(plane: Plane) -> Iterator[float]:
    """With the top tier as hubs, which suits trees, and with the leaves, which suits groups."""
    survivors = float(plane.survivors_on.sum())
    if survivors < 2:
        return
    top = (plane.roles == plane.roles[plane.reached].max()) & plane.reached & (plane.roles != Role.LEAF)
    is_tree = top.any() and not (top[plane.u] & top[plane.v]).any()
    for use_top in (is_tree, not is_tree):
        if not use_top:
            yield hub_floor(plane, uniform_loads(plane) * (survivors - 1) / survivors)
        elif (weight := plane.at_switches(plane.cable_gbyte_s) * top).any():
            yield hub_floor(plane, ecmp_loads(plane, Spread(plane.survivors_on, weight / weight.sum())))


def hub_floor(plane: Plane, loads: Floats) -> float:
    """A proven floor, from the loads of one unit sent by every survivor to the same spread of hubs.

    However the hubs fall, as many units cross a cut as its smaller side has survivors. So for any
    rate r, cut ≥ r × that number − Σ max(0, r × load − capacity). The best r is a weighted quantile.
    """
    smaller_side = len(plane.home) // 2 - np.count_nonzero(~plane.survives)
    if smaller_side <= 0:
        return 0.0
    load = np.concatenate([loads.sum(axis=0), plane.survives])
    all_capacities = np.concatenate([plane.cable_gbyte_s, plane.endpoint_gbyte_s])
    load, capacity = load[load > 0], all_capacities[load > 0]
    order = np.argsort(capacity / load)
    best = order[np.searchsorted(np.cumsum(load[order]), smaller_side * (1 - TOLERANCE))]
    rate = capacity[best] / load[best]
    floor = float(rate * smaller_side - np.maximum(0, rate * load - capacity).sum())
    # A cut is made of whole links, so where all are multiples of the slowest, so is the cut.
    step = float(capacity.min())
    return float(np.ceil(floor / step * (1 - TOLERANCE))) * step if not (all_capacities % step).any() else floor
