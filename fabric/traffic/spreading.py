"""The steps of ECMP for a batch of destinations: push the flow hop by hop, and add it to the arcs."""

from dataclasses import replace

import numpy as np

from fabric.model.wiring import Ints
from fabric.traffic.adjacency import Adjacency
from fabric.traffic.arrays import Floats, sum_by
from fabric.traffic.distances import Hops

_CHUNK_CELLS = 1 << 16


def outlets_of(cables: Adjacency, members: Ints | int) -> Adjacency:
    """Cables from one switch of a kind (row) to all of another, in the narrowest type that can add them up."""
    outlets = cables.weight / members
    most = int(sum_by(cables.tail, outlets, cables.size).max())
    return replace(cables, weight=outlets.astype(np.min_scalar_type(most)))


def push(outlets: Adjacency, hops: Hops, flow: Floats) -> Floats:
    """Move all flow to its targets, farthest first. Returns what each kind puts on each outlet that leads closer."""
    share = np.zeros_like(flow)
    farthest = int((hops * (flow > 0)).max())
    at = hops == farthest
    rows = np.flatnonzero(at.any(axis=1))
    for level in range(farthest, 0, -1):
        below = hops == level - 1
        next_rows = np.flatnonzero(below.any(axis=1))
        step, closer = outlets.block(rows, next_rows), below[next_rows]
        ways = step @ closer.astype(step.dtype)
        part = flow[rows]
        part *= at[rows]
        part /= np.maximum(ways, 1, out=ways)
        share[rows] += part
        if level > 1:
            arrived = step.T.astype(float, copy=False) @ part
            arrived *= closer
            flow[next_rows] += arrived
        at, rows = below, next_rows
    return share


def add_to_arcs(load: Floats, cables: Adjacency, hops: Hops, share: Floats) -> None:
    """Add each row's share to its arcs that lead closer. Rows of equal degree go together, as one product."""
    degrees: Ints = cables.degrees * share.any(axis=1)
    for degree in np.unique(degrees[degrees > 0]).tolist():
        alike = np.flatnonzero(degrees == degree)
        arcs = cables.starts[alike, None] + np.arange(degree)
        heads, own_hops, own_share = cables.head[arcs], hops[alike, None, :], share[alike, :, None]
        added = np.empty((len(alike), degree, 1))
        stride = max(1, _CHUNK_CELLS // (degree * hops.shape[1]))
        for start in range(0, len(alike), stride):
            chunk = slice(start, start + stride)
            closer = hops.take(heads[chunk], axis=0) < own_hops[chunk]
            np.matmul(closer.view(np.uint8).astype(float), own_share[chunk], out=added[chunk])
        load[arcs] += added[:, :, 0]
