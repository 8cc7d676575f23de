"""Exact loads under per-hop ECMP: each switch splits equally over the cables that lead one hop closer."""

from weakref import WeakKeyDictionary

import numpy as np

from fabric.traffic.arrays import Floats, sum_by
from fabric.traffic.defects import loads_despite_defects
from fabric.traffic.demand import Demand, Spread, all_to_all
from fabric.traffic.distances import batches
from fabric.traffic.plane import Plane
from fabric.traffic.rotation import Rotation, find_rotation
from fabric.traffic.spreading import add_to_arcs, outlets_of, push
from fabric.traffic.symmetry import Quotient, merge_twins

_uniform: WeakKeyDictionary[Plane, Floats] = WeakKeyDictionary()


def ecmp_loads(plane: Plane, demand: Demand) -> Floats:
    """Each cable's load from u to v (row 0) and back (row 1). Every sender must reach its receivers."""
    quotient = merge_twins(plane, demand)
    cables, tail, head = quotient.cables, quotient.cables.tail, quotient.cables.head
    # Traffic between twins goes out and comes back over all their cables alike.
    via_neighbour = quotient.between_twins / np.maximum(1, sum_by(tail, cables.weight, quotient.size))
    rotation, load = find_rotation(quotient), None
    if rotation.order == 1 and quotient.size == plane.size and isinstance(quotient.demand, Spread):
        load = loads_despite_defects(cables, quotient.demand)
    if load is None:
        load = _loads_by_destination(quotient, rotation)
    load += via_neighbour[tail] + via_neighbour[head]
    per_cable: Floats = load[quotient.cable_arcs]
    return per_cable


def uniform_loads(plane: Plane) -> Floats:
    """The ECMP loads of all-to-all among the survivors. They are kept, as rates, bounds and failures all ask."""
    if plane not in _uniform:
        _uniform[plane] = ecmp_loads(plane, all_to_all(plane.survivors_on))
    return _uniform[plane]


def _loads_by_destination(quotient: Quotient, rotation: Rotation) -> Floats:
    cables = quotient.cables
    load, outlets = np.zeros(cables.arc_count), outlets_of(cables, quotient.members[cables.tail])
    for targets, hops in batches(cables, np.flatnonzero(quotient.demand.arriving * rotation.is_first)):
        share = push(outlets, hops, quotient.demand.towards(targets))
        add_to_arcs(load, cables, hops, share / quotient.members[:, None])
    return rotation.all_round(load)
