"""The best that any routing can do: a linear programme where small, and a ceiling from cuts."""

import numpy as np

from fabric.model.wiring import Ints
from fabric.traffic.arrays import Floats, least_ratio, sum_by
from fabric.traffic.demand import Demand
from fabric.traffic.plane import Plane
from fabric.traffic.symmetry import merge_twins

# Unlike destinations × links in both directions: a few seconds' work.
MAX_VARIABLES = 20_000


def cut_ceiling(plane: Plane, demand: Demand, label: Ints) -> float:
    """The rate that the cables into and out of each set of switches with one label allow."""
    labels, u, v = int(label.max()) + 1, label[plane.u], label[plane.v]
    crossing = plane.cable_gbyte_s * (u != v)
    merged = demand.merged(label, labels)
    capacity = sum_by(u, crossing, labels) + sum_by(v, crossing, labels)
    return least_ratio(capacity, np.maximum(merged.leaving, merged.arriving))


def best_loads(plane: Plane, demand: Demand) -> Floats | None:
    """Loads of a routing with the highest rate, and the fewest hops at that rate. None if too large.

    Twins are merged first: averaging a routing over their swaps loses nothing.
    """
    quotient = merge_twins(plane, demand)
    targets, arcs = np.flatnonzero(quotient.demand.arriving), quotient.cables.arc_count
    if len(targets) * arcs > MAX_VARIABLES:
        return None
    from scipy import sparse
    from scipy.optimize import linprog

    size, tail, head = quotient.size, quotient.cables.tail, quotient.cables.head
    capacity = sum_by(quotient.cable_arcs.ravel(), np.tile(plane.cable_gbyte_s, 2), arcs)
    leaves, enters = (sparse.csr_array((np.ones(arcs), (end, np.arange(arcs))), (size, arcs)) for end in (tail, head))
    same = sparse.eye_array(arcs, format="csr")
    # Variables: each target's flow on each arc; twins' flow out and back over each arc; the highest utilisation.
    balance = sparse.block_diag([leaves - enters] * len(targets) + [leaves], format="csr")
    supply = np.concatenate([quotient.demand.towards(targets).T.ravel(), quotient.between_twins])
    # A target takes in whatever arrives, so its own row is left out.
    kept = np.setdiff1d(np.arange(len(supply)), np.arange(len(targets)) * size + targets)
    usage = sparse.hstack([same] * len(targets) + [same + same[quotient.arcs(head, tail)]], format="csr")
    problem = {
        "A_ub": sparse.hstack([usage, -capacity[:, None] / capacity.max()]),
        "b_ub": np.zeros(arcs),
        "A_eq": sparse.hstack([balance[kept], np.zeros((len(kept), 1))]),
        "b_eq": supply[kept] / supply.max(),
        "method": "highs-ipm",
    }
    flows = usage.shape[1]
    fastest = linprog(np.append(np.zeros(flows), 1), **problem)
    if not fastest.success:
        return None
    # The first answer may send flow in circles on links that have room.
    bounds = [(0, None)] * flows + [(0, fastest.fun * (1 + 1e-10))]
    shortest = linprog(np.append(usage.sum(axis=0), 0), bounds=bounds, **problem)
    on_arcs = usage @ np.maximum(0, (shortest if shortest.success else fastest).x[:-1]) * supply.max()
    loads: Floats = (on_arcs / capacity)[quotient.cable_arcs] * plane.cable_gbyte_s
    return loads
