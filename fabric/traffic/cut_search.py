"""Cuts that halve a plane's endpoints. A cut is a side for each switch.

Where one side holds too many endpoints, the slowest of them move across, each cutting its own link.
"""

import numpy as np

from fabric.model.wiring import Ints
from fabric.traffic.adjacency import sparse_matrix
from fabric.traffic.arrays import TOLERANCE, Floats, Mask, sum_by
from fabric.traffic.plane import Plane

# SciPy's maximum flow counts in 32 bits and overflows silently.
_FLOW_UNITS = 2**29
_MOVES_PER_PASS = 100
_MOST_PASSES = 8


def moved_endpoints(plane: Plane, side: Mask) -> Ints:
    inside = side[plane.home]
    crowded = np.flatnonzero(inside if 2 * np.count_nonzero(inside) > len(inside) else ~inside)
    surplus = len(crowded) - (len(inside) + 1) // 2
    return crowded[np.argsort(plane.endpoint_gbyte_s[crowded], kind="stable")[: max(0, surplus)]]


def cut_gbyte_s(plane: Plane, side: Mask) -> float:
    cables = plane.cable_gbyte_s[side[plane.u] != side[plane.v]].sum()
    return float(cables + plane.endpoint_gbyte_s[moved_endpoints(plane, side)].sum())


def _pulls(plane: Plane, order: Ints) -> tuple[Floats, Floats]:
    """For each switch, the speed of its endpoints in the first half of `order`, and in the second."""
    first, second = (
        sum_by(plane.home[half], plane.endpoint_gbyte_s[half], plane.size) for half in np.array_split(order, 2)
    )
    return first, second


def follow_endpoints(plane: Plane, order: Ints) -> Mask:
    """Leaves go with most of their endpoints, and the switches just above with most of their leaves."""
    first, second = _pulls(plane, order)
    lean = np.sign(first - second)
    above = sum_by(plane.u, lean[plane.v], plane.size) + sum_by(plane.v, lean[plane.u], plane.size)
    return np.asarray(np.where(first + second > 0, lean, above) > 0)


def place_by_max_flow(plane: Plane, order: Ints) -> Mask:
    """The best sides for the switches, given that the first half of `order` is on one side."""
    from scipy.sparse.csgraph import breadth_first_order, maximum_flow

    first, second = _pulls(plane, order)
    cables, size, switches = plane.capacities.tocoo(), plane.size, np.arange(plane.size)
    source, sink = size, size + 1
    capacity = np.concatenate([cables.data, first, second])
    capacity *= 2.0 ** np.floor(np.log2(_FLOW_UNITS / max(first.sum(), capacity.max())))
    tails = np.concatenate([cables.row, np.full(size, source), switches], dtype=np.int32)
    heads = np.concatenate([cables.col, switches, np.full(size, sink)], dtype=np.int32)
    graph = sparse_matrix((capacity.round().astype(np.int32), (tails, heads)), size + 2, size + 2)
    spare = graph - maximum_flow(graph, source, sink).flow
    side = np.zeros(size + 2, dtype=bool)
    side[breadth_first_order(spare > 0, source, return_predecessors=False)] = True
    return side[:size]


def improve(plane: Plane, side: Mask) -> Mask:
    """Fiduccia-Mattheyses passes: move the best unmoved switch, even uphill, and keep the best cut seen."""
    graph, total = plane.capacities, len(plane.home)
    held, line = np.bincount(plane.home, minlength=plane.size), float(plane.endpoint_gbyte_s.mean())
    best, best_value = side, np.inf
    for _ in range(_MOST_PASSES):
        sign, start = np.where(best, 1.0, -1.0), best
        pull, inside, locked = graph @ sign, float(held[best].sum()), np.zeros(plane.size)
        cables = float(plane.cable_gbyte_s[best[plane.u] != best[plane.v]].sum())
        best_value = cables + line * max(0.0, total // 2 - min(inside, total - inside))
        for _ in range(min(plane.size, _MOVES_PER_PASS)):
            after = inside - sign * held
            values = cables + sign * pull + line * np.maximum(0, total // 2 - np.minimum(after, total - after))
            switch = int((values + locked).argmin())
            cables, inside, locked[switch] = cables + sign[switch] * pull[switch], after[switch], np.inf
            sign[switch] *= -1
            row = slice(graph.indptr[switch], graph.indptr[switch + 1])
            pull[graph.indices[row]] += 2 * sign[switch] * graph.data[row]
            if values[switch] < best_value * (1 - TOLERANCE):
                best, best_value = sign > 0, values[switch]
        if best is start:
            break
    return best


def try_every_cut(plane: Plane) -> Mask:
    """The minimum cut. Bit i of a cut's number is the side of switch i, and the last switch stays out."""
    capacity, total = plane.capacities.toarray(), len(plane.home)
    values = np.zeros(1)
    for switch in range(plane.size - 1):
        values = np.concatenate([values, values + capacity[switch].sum() - 2 * _subset_sums(capacity[switch, :switch])])
    inside = _subset_sums(np.bincount(plane.home, minlength=plane.size)[:-1].astype(float))
    surplus = np.maximum(0, total // 2 - np.minimum(inside, total - inside))
    for speed in np.unique(plane.endpoint_gbyte_s):
        held = sum_by(plane.home, plane.endpoint_gbyte_s == speed, plane.size)
        held_inside = _subset_sums(held[:-1])
        moved = np.minimum(surplus, np.where(2 * inside > total, held_inside, held.sum() - held_inside))
        values, surplus = values + speed * moved, surplus - moved
    return np.asarray((int(values.argmin()) >> np.arange(plane.size)) & 1, dtype=bool)


def _subset_sums(values: Floats) -> Floats:
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums, sums + value])
    return sums
