"""The Megaflies and dragonflies that a search tries."""

from collections.abc import Iterator

import numpy as np

from fabric.model.numbers import ceil_div
from fabric.topologies.family import Leaves, Shape, Values

EVERY_GLOBAL_COUNT_UP_TO_RADIX = 40


def group_shapes(leaves: Leaves, bundles: list[int]) -> Iterator[Shape]:
    return (_groups(leaves, bundle) for bundle in bundles)


def _global_ports(at: Leaves, most: Values) -> Values:
    """The counts of global ports to try, along the last axis; −1 marks a repeat. Large switches try only a few."""
    if at.topology.global_ports is not None:
        return np.array([at.topology.global_ports])
    if at.topology.radix <= EVERY_GLOBAL_COUNT_UP_TO_RADIX:
        return np.arange(at.topology.radix)
    down = ceil_div(at.on_first(at.topology.rails), at.topology.split * at.topology.rails)
    usual = np.concatenate([2 * down, down, np.where(down > 1, ceil_div(down, 2), -1)], axis=2)
    return np.concatenate([most, np.where(usual < most, usual, -1)], axis=2)


def _groups(at: Leaves, bundle: int) -> Shape:
    topology, radix, is_megafly = at.topology, at.topology.radix, at.topology.family == "megafly"
    sizes = [topology.group_size] if topology.group_size else range(topology.rails, radix // bundle + 2, topology.rails)
    size = np.array(sizes, dtype=np.int64)[:, None]
    gateways = (topology.spines_per_group or size) if is_megafly else size
    local = (gateways if is_megafly else size - 1) * bundle
    left = radix - (size * bundle if is_megafly else at.down + local) + 0 * at.down
    in_use = ceil_div(at.in_use, size)
    ports = _global_ports(at, np.where(in_use > 1, np.minimum(left, size * bundle), left) if is_megafly else left)
    groups = np.full_like(in_use, topology.groups) if topology.groups else in_use
    per_pair = gateways * ports // np.maximum(1, groups - 1)
    holds = (ports >= 0) & (ports <= left) & ((at.down + local <= radix) & (groups >= in_use))
    # One group has no global links, so one count of global ports stands for all.
    holds &= np.where(groups > 1, per_pair > 0, (ports == left) | (topology.global_ports is not None))
    long_links, first = per_pair * (groups * (groups - 1) // 2), at.on_first(size)
    half, others = at.endpoints / 2, max(1, at.endpoints - 1)
    if is_megafly:
        efficiency, all_to_all = at.out_of(at.on_leaf, local)
        if topology.global_ports is None:
            holds &= (ports <= size * bundle) | (in_use == 1)
    else:
        applies = (size > 1) & (at.in_use > 1)
        cut = in_use * (size**2 // 4) * bundle
        # The search counts on global links in this cut only where they are fixed; see `may_overstate_bisection`.
        if topology.global_ports is not None:
            cut = cut + long_links / 2 * (in_use / groups)
        flows = at.on_leaf**2 + 2 * at.on_leaf * (at.endpoints - first) / size
        efficiency, all_to_all = at.ceiling(cut, half, applies), at.ceiling(bundle, flows / others, applies)
    # Empty groups can pass traffic on.
    usable = per_pair * (groups - 1) / np.maximum(1, in_use - 1) if topology.groups else per_pair
    return Shape(
        {"down": at.down, "group_size": size, "global_ports": ports, "bundle": bundle},
        holds,
        np.minimum(efficiency, at.ceiling(per_pair * ((groups // 2) * ceil_div(groups, 2)), half, in_use > 1)),
        np.minimum(all_to_all, at.ceiling(usable, first * (at.on_first(2 * size) - first) / others, in_use > 1)),
        size,
        groups * size,
        groups * gateways if is_megafly else 0,
        local if is_megafly else local / 2,
        long_links,
    )
