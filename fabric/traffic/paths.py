"""How far apart the surviving endpoints are, and by how many shortest paths."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from fabric.traffic.adjacency import Adjacency
from fabric.traffic.demand import all_to_all
from fabric.traffic.distances import batches
from fabric.traffic.graph import Network
from fabric.traffic.rotation import find_rotation
from fabric.traffic.symmetry import merge_twins


def endpoint_hops(network: Network) -> tuple[int, float]:
    """The most and the mean hops between two endpoints of a plane."""
    most, total, pairs = 0, 0.0, 0.0
    for plane in network.planes:
        endpoints = float(plane.survivors_on.sum())
        quotient = merge_twins(plane, all_to_all(plane.survivors_on))
        held = np.bincount(quotient.kind, plane.survivors_on)
        leaves = np.flatnonzero(held)
        pairs += endpoints * (endpoints - 1)
        if quotient.between_twins.any():
            most, total = max(most, 2), total + 2 * float(quotient.between_twins.sum()) * (endpoints - 1)
        rotation = find_rotation(quotient)
        for targets, hops in batches(quotient.cables, leaves[rotation.is_first[leaves]]):
            most = max(most, int(hops[leaves].max()))
            total += rotation.order * float(held[leaves] @ hops[leaves] @ held[targets])
    return most, total / max(1.0, pairs)


@dataclass(frozen=True)
class PathCensus:
    """`leaf_pairs` counts ordered pairs of switches with endpoints by (hops, shortest paths).

    Parallel cables make distinct paths.
    """

    leaf_pairs: dict[tuple[int, int], int]
    max_switch_hops: int


def path_census(network: Network) -> PathCensus:
    pairs: Counter[tuple[int, int]] = Counter()
    diameter = 0
    for plane in network.planes:
        cables = Adjacency.counting(plane.u, plane.v, plane.size)
        is_leaf = plane.survivors_on > 0
        for targets, all_hops in batches(cables, np.flatnonzero(plane.reached)):
            diameter = max(diameter, int(all_hops[plane.reached].max()))
            hops = all_hops[:, is_leaf[targets]]
            paths = (hops == 0).astype(float)
            for level in range(1, int(hops[is_leaf].max(initial=0)) + 1):
                paths = (cables.matrix @ paths) * (hops == level)
                ways, how_many = np.unique(paths[is_leaf][hops[is_leaf] == level], return_counts=True)
                pairs.update({(level, int(way)): int(many) for way, many in zip(ways, how_many, strict=True)})
    return PathCensus(dict(sorted(pairs.items())), diameter)
