"""The fat trees that a search tries."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from fabric.model.numbers import ceil_div
from fabric.model.topology import Topology
from fabric.topologies.family import Leaves, Shape, Values
from fabric.topologies.fat_tree.sizing import most_leaves

EVERY_TAPER_UP_TO_PORTS = 12
_USUAL_TAPERS = (2, 3, 4, 7)
_MOST_PORTS_AT_ONE_SPLIT = 256


def tree_shapes(leaves: Leaves, bundles: list[int]) -> Iterator[Shape]:
    return (_tree(leaves, tiers) for tiers in ([leaves.topology.tiers] if leaves.topology.tiers else (1, 2, 3)))


@cache
def _largest_divisors(most: int) -> Values:
    """Make a table whose cell [n, cap] is the largest divisor of n up to cap, and at least 1."""
    numbers = np.arange(most + 1)
    return np.maximum.accumulate(np.where(numbers[:, None] % np.maximum(numbers, 1), 1, np.maximum(numbers, 1)), axis=1)


def _fewest_even(below: Any, uplinks: Any, ports: int) -> Values:
    most = int(np.max(uplinks))
    switches: Values = uplinks // _largest_divisors(1 << most.bit_length())[uplinks, np.minimum(most, ports // below)]
    return switches


def pod_shapes(topology: Topology) -> list[tuple[int, int]]:
    """Leaves in a pod and uplinks of its spines. The untapered pod is first, and the only one if any is fixed."""
    ports, rails = topology.spine_radix or topology.radix, topology.rails
    half = most_leaves(topology) // ports
    shapes = [(half, topology.spine_up or half)]
    if topology.leaves_per_pod or topology.spine_up or topology.cores:
        return shapes
    if ports <= (_MOST_PORTS_AT_ONE_SPLIT if topology.down and topology.up else EVERY_TAPER_UP_TO_PORTS):
        tapered = [(pod, up) for pod in range(half, ports, rails) for up in range(1, min(pod, ports - pod + 1))]
    else:
        tapered = [(ports // (taper + 1) * taper // rails * rails, ports // (taper + 1)) for taper in _USUAL_TAPERS]
        tapered += [(half, half // 2)]
    return shapes + [(pod, up) for pod, up in dict.fromkeys(tapered) if 0 < up < pod]


def _tree(at: Leaves, tiers: int) -> Shape:
    topology, ports = at.topology, at.topology.spine_radix or at.topology.radix
    leaves = np.full_like(at.down, topology.leaves) if topology.leaves else at.in_use
    fields, holds = {"down": at.down, "tiers": tiers}, leaves >= at.in_use
    if tiers == 1:
        return Shape(fields, holds & (leaves == 1), np.ones(1), np.ones(1), leaves, leaves)
    up = (np.arange(1, topology.radix) if topology.up is None else np.array([topology.up]))[:, None]
    fields, holds = fields | {"up": up}, holds & (at.down + up <= topology.radix) & (up > 0)
    efficiency, all_to_all = at.out_of(at.on_leaf, up)
    if tiers == 2:
        spines = topology.spines or _fewest_even(leaves, up, ports)
        holds &= (leaves <= ports) & (spines <= up) & (spines * ports >= leaves * up)
        return Shape(fields, holds, efficiency, all_to_all, leaves, leaves, spines, up)
    in_pod, spine_up = np.array(pod_shapes(topology)).T
    pods = ceil_div(leaves, in_pod)
    if len(in_pod) > 1:
        # A lone pod has no use for a core, tapered or not.
        holds = holds & ((pods > 1) | (np.arange(len(in_pod)) == 0))
        fields |= {"leaves_per_pod": in_pod, "spine_up": spine_up}
    cores = topology.cores or up * _fewest_even(pods, spine_up, ports)
    holds &= (pods <= ports) & (cores % np.maximum(up, 1) == 0) & (cores * ports >= pods * up * spine_up)
    holds &= (in_pod + spine_up <= ports) & (not topology.spines)
    ceilings = np.minimum((efficiency, all_to_all), at.out_of(at.on_first(in_pod), up * spine_up))
    upper, long_links = pods * up + cores, pods * up * spine_up
    return Shape(fields, holds, ceilings[0], ceilings[1], in_pod, leaves, upper, up, long_links, has_cores=True)
