"""ECMP on a fabric that is a rotation but for a few cables and hosts, as a built dragonfly is.

The loads are those of the ideal fabric, which one group gives, plus what the defects change. They stay exact:
the change is itself a flow, which starts where a switch's ways differ and is routed as any other.
"""

from dataclasses import dataclass

import numpy as np

from fabric.model.numbers import place_in_group
from fabric.model.wiring import Ints
from fabric.traffic.adjacency import Adjacency, Matrix, sparse_matrix
from fabric.traffic.arrays import Floats, Mask, sum_by
from fabric.traffic.demand import Spread
from fabric.traffic.distances import UNREACHED, Hops, batches
from fabric.traffic.spreading import add_to_arcs, outlets_of, push

# With fewer groups, or fewer switches, routing to every destination is as quick.
FEWEST_GROUPS, FEWEST_SWITCHES = 8, 2_000
# What one defective switch costs, in destinations routed in full.
TARGETS_A_DEFECT = 50
# Destinations near a defect are routed in full, on both fabrics.
MOST_NEAR_SHARE = 1 / 3
_SAMPLED_ARCS, _TURNING_SHARE = 256, 0.9

_Flow = tuple[Ints, Floats]
"""Amounts by cell of a table that has a row for each switch, and a column for each destination of one group."""


@dataclass(frozen=True)
class _Arcs:
    """The arcs of both fabrics, a row for each switch. A short row is filled with arcs to itself, of no cable."""

    keys: Ints
    slots: Ints
    head: Ints

    @classmethod
    def of(cls, graph: Matrix) -> "_Arcs":
        size, degree, keys = graph.shape[0], int(np.diff(graph.indptr).max()), _keys(graph)
        slots = keys // size * degree + place_in_group(keys // size)
        head = np.repeat(np.arange(size), degree)
        head[slots] = keys % size
        return cls(keys, slots, head.reshape(size, degree))

    def slots_of(self, graph: Matrix) -> Ints:
        return self.slots[np.searchsorted(self.keys, _keys(graph))]

    def table(self, graph: Matrix, values: Floats) -> Floats:
        return sum_by(self.slots_of(graph), values, self.head.size).reshape(self.head.shape)

    def step(self, flow: _Flow, hops: Hops, cables: Floats, load: Floats) -> _Flow:
        """Move the flow one hop closer, and add it to the arcs' `load`. What has arrived is dropped."""
        width, (cells, amounts) = hops.shape[1], flow
        switch, target = np.divmod(cells, width)
        ahead = self.head[switch] * width + target[:, None]
        row, slot = np.nonzero(hops.take(ahead) < hops.take(cells)[:, None])
        ways = cables[switch[row], slot]
        moved = amounts[row] * ways / np.maximum(1, sum_by(row, ways, len(cells)))[row]
        np.add.at(load, (switch[row], slot), moved)
        reached, which = np.unique(ahead[row, slot], return_inverse=True)
        goes_on = hops.take(reached) > 0
        return reached[goes_on], sum_by(which, moved, len(reached))[goes_on]


def loads_despite_defects(joined: Adjacency, demand: Spread) -> Floats | None:
    """The load on one cable of each arc; None where no rotation is near enough to save work."""
    size = joined.size
    if size < FEWEST_SWITCHES or not (width := _group_size(cables := joined.matrix)):
        return None
    ideal, groups = _ideal_cables(cables, width), size // width
    even = Spread(
        *(np.tile(np.median(side.reshape(groups, -1), axis=0), groups) for side in (demand.send, demand.receive))
    )
    touched, uneven = np.flatnonzero(abs(cables - ideal).sum(axis=1)), np.flatnonzero(demand.send != even.send)
    if TARGETS_A_DEFECT * (len(touched) + len(uneven)) > size:
        return None
    first_flow = np.zeros((size, width))
    first_load, first_hops = _route(ideal, even, np.arange(width), first_flow)
    if first_hops.max() == UNREACHED:
        return None
    both = (cables + ideal).tocsr()
    both.sort_indices()
    # Two switches are a different number of hops apart only if one of them is near a changed cable.
    is_near = _within(both, touched, (int(first_hops.max()) - 1) // 2) | (demand.receive != even.receive)
    if len(near := np.flatnonzero(is_near)) > MOST_NEAR_SHARE * size:
        return None
    near_load, near_hops = _route(cables, demand, near)

    arcs, orbit = _Arcs.of(both), np.unique(_orbits(ideal, width), return_inverse=True)[1]
    ideal_load = sum_by(orbit, first_load, 0)[orbit] - _route(ideal, even, near)[0]
    load = arcs.table(ideal, ideal_load * ideal.data) + arcs.table(cables, near_load * cables.data)
    ideal_ways, ways = arcs.table(ideal, ideal.data), arcs.table(cables, cables.data)
    for start in range(0, size, width):
        targets = np.flatnonzero(~is_near[start : start + width])
        ideal_hops = np.roll(first_hops, start, axis=0)
        hops = ideal_hops.copy()
        hops[near] = near_hops[start : start + width].T
        row, column = np.nonzero(hops[near][:, targets] != ideal_hops[near][:, targets])
        around = np.column_stack([near[row], arcs.head[near[row]]]) * width + targets[column, None]
        changed = np.union1d(around, touched[:, None] * width + targets)
        passing = first_flow.take((changed - start * width) % first_flow.size)
        # Take back what the ideal fabric sent on from these switches, and send it the ways that there are.
        parts = [arcs.step((changed, -passing), ideal_hops, ideal_ways, load), (changed, passing)]
        extra = np.outer((demand.send - even.send)[uneven], even.receive[start + targets])
        parts.append(((uneven[:, None] * width + targets).ravel(), extra.ravel()))
        flow = np.concatenate([cells for cells, _ in parts]), np.concatenate([amounts for _, amounts in parts])
        while len(flow[0]):
            flow = arcs.step(flow, hops, ways, load)
    return np.asarray(np.maximum(0, load.ravel()[arcs.slots_of(cables)]) / cables.data)


def _keys(graph: Matrix) -> Ints:
    """Each arc as one number, in ascending order."""
    return np.asarray(np.repeat(np.arange(graph.shape[0]), np.diff(graph.indptr)) * graph.shape[0] + graph.indices)


def _turned(keys: Ints, size: int, places: Ints | int) -> Ints:
    return np.asarray((keys // size + places) % size * size + (keys + places) % size)


def _orbits(graph: Matrix, width: int) -> Ints:
    """The key of the arc out of the first group that each arc turns back into."""
    size, keys = graph.shape[0], _keys(graph)
    return _turned(keys, size, -(keys // size // width * width))


def _group_size(cables: Matrix) -> int:
    """The fewest places by which turning the switches maps nearly every sampled arc onto another; or 0."""
    size, keys = cables.shape[0], _keys(cables)
    sample = np.random.default_rng(0).choice(keys, _SAMPLED_ARCS)
    for width in range(1, size // FEWEST_GROUPS + 1):
        if size % width == 0:
            turned = _turned(sample, size, width)
            if np.mean(keys[np.searchsorted(keys, turned) % len(keys)] == turned) > _TURNING_SHARE:
                return width
    return 0


def _ideal_cables(cables: Matrix, width: int) -> Matrix:
    """Each arc with the number of cables that it has in most groups."""
    size = cables.shape[0]
    orbits, which = np.unique(_orbits(cables, width), return_inverse=True)
    usual = np.round(sum_by(which, cables.data, len(orbits)) * width / size)
    keys = _turned(orbits[usual > 0, None], size, np.arange(0, size, width))
    ideal = sparse_matrix((np.repeat(usual[usual > 0], size // width), np.divmod(keys.ravel(), size)), size, size)
    ideal.sort_indices()
    return ideal


def _within(graph: Matrix, switches: Ints, hops: int) -> Mask:
    reached = np.zeros(graph.shape[0], dtype=bool)
    reached[switches] = True
    for _ in range(hops):
        reached |= graph @ reached > 0
    return reached


def _route(graph: Matrix, demand: Spread, targets: Ints, passing: Floats | None = None) -> tuple[Floats, Hops]:
    """The load on a cable of each arc, and the hops to each target. `passing` gets what each switch sends on to it."""
    cables = Adjacency.of(graph)
    load, outlets = np.zeros(cables.arc_count), outlets_of(cables, 1)
    all_hops = np.zeros((cables.size, len(targets)), dtype=np.uint8)
    for some, hops in batches(cables, targets):
        flow, columns = demand.towards(some), np.searchsorted(targets, some)
        add_to_arcs(load, cables, hops, push(outlets, hops, flow))
        all_hops[:, columns] = hops
        if passing is not None:
            passing[:, columns] = flow
    return load, all_hops
