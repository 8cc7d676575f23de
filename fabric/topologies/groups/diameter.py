"""The most hops between two leaves, and between any two switches, by searching the wiring."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fabric.model.limits import MAX_WIRED_LINKS
from fabric.model.numbers import ceil_div
from fabric.topologies.groups.grouped import Grouped
from fabric.topologies.groups.wiring import wire_dragonfly, wire_megafly

# Links × 64-bit words of sources; a search of this size takes a few tenths of a second.
_MOST_WORK = 4_000_000


class Diameters(NamedTuple):
    """The most hops between two leaves and between two switches. Where not exact, they are upper bounds."""

    leaf_hops: int
    switch_hops: int
    is_exact: bool


@lru_cache(maxsize=64)
def diameters(fabric: Grouped) -> Diameters:
    """Search the wiring breadth first. A palmtree looks the same from every group, so one group is enough."""
    groups = 1 if fabric.topology.arrangement == "palmtree" else fabric.groups
    leaves, spines = groups * fabric.group_size, groups * fabric.spines // fabric.groups
    words = ceil_div(leaves + spines, 64)
    if not fabric.switch_links:
        return Diameters(0, 0, True)
    if fabric.switch_links > MAX_WIRED_LINKS or fabric.switch_links * words > _MOST_WORK:
        return Diameters(3, 5 if fabric.spines else 3, False)

    plane = wire_megafly(fabric) if fabric.spines else wire_dragonfly(fabric)
    a, _, b, _ = plane.joined()
    ends, others = np.concatenate([a, b]), np.concatenate([b, a])
    order = np.argsort(ends)
    neighbours, starts = others[order], np.searchsorted(ends[order], np.arange(fabric.leaves + fabric.spines))

    sources = np.concatenate([np.arange(leaves), fabric.leaves + np.arange(spines)])
    word, bit = np.divmod(np.arange(len(sources)), 64)
    reached = np.zeros((len(starts), words), dtype=np.uint64)
    reached[sources, word] = np.uint64(1) << bit.astype(np.uint64)
    all_leaves, all_switches = np.bitwise_or.reduce(reached[:leaves]), np.bitwise_or.reduce(reached)
    leaf_hops = switch_hops = 0
    while (reached != all_switches).any():
        leaf_hops += bool((reached[: fabric.leaves] & all_leaves != all_leaves).any())
        switch_hops += 1
        reached |= np.bitwise_or.reduceat(reached[neighbours], starts)
    return Diameters(leaf_hops, switch_hops, True)
