"""Links counted from rack to rack, straight from the sizing: no port is wired to price a fabric."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fabric.model.numbers import ceil_div
from fabric.model.wiring import Ints
from fabric.physical.floor import Floor
from fabric.physical.media import Span, grade_count, hardest


class Tally(NamedTuple):
    """A tier's links, the fibres that they would take and the heads that they fill, each counted by grade.

    `hardest_grade` also covers the free places for nodes on the leaves in use.
    """

    links: Ints
    fibres: Ints
    heads: Ints
    hardest_grade: int


def by_grade(grades: Ints, amounts: Ints | None = None) -> Ints:
    weights = None if amounts is None else np.broadcast_to(amounts, grades.shape).ravel()
    return np.bincount(grades.ravel(), weights, grade_count()).astype(np.int64)


def _run_starts(values: Ints) -> Ints:
    """Where each run of equal values, or of equal rows, starts."""
    differs = values[1:] != values[:-1]
    return np.concatenate([[0], 1 + (differs if differs.ndim == 1 else differs.any(axis=1)).nonzero()[0]])


def _planes_alike(racks: Ints) -> Iterator[tuple[int, int]]:
    """The first plane and the end of each run of planes whose switches share their racks."""
    return pairwise([*_run_starts(racks).tolist(), len(racks)])


def node_links(floor: Floor, span: Span) -> Tally:
    """The legs of one cable are all as long as the longest, that to a node not yet installed included."""
    legs, on_leaf = span.fibre_links if span.is_shared else span.head.links, floor.sizing.attachment.ports_per_leaf
    full_units, rest = divmod(floor.sizing.node_count, floor.unit_nodes)
    leaves = np.bincount(floor.leaf_offsets.ravel())
    leaf_offsets, starts = leaves.nonzero()[0], floor.unit_starts[: full_units + bool(rest)]
    first_slots = np.arange(0, floor.unit_nodes * on_leaf, legs)
    slots = np.minimum(first_slots[:, None] + np.arange(legs), floor.unit_nodes * on_leaf - 1)
    reached = floor.node_offsets[slots // on_leaf]
    runs = _run_starts(reached)
    # Axes: leg, unit, rack of leaves, run of cables that reach the same racks.
    node_racks = starts[:, None, None] + reached[runs].T[:, None, None, :]
    grades = floor.halls.grades((starts[:, None] + leaf_offsets)[:, :, None], node_racks)
    grades = hardest(grades, axis=0) if legs > 1 else grades[0]
    totals = np.zeros((3, grade_count()), dtype=np.int64)
    for nodes, of_units in ((floor.unit_nodes, grades[:full_units]), (rest, grades[full_units:])):
        if len(of_units):
            links = np.minimum(legs, np.maximum(0, nodes * on_leaf - first_slots))
            for total, each in zip(totals, (links, ceil_div(links, span.fibre_links), links > 0), strict=True):
                total += by_grade(of_units, leaves[leaf_offsets, None] * np.add.reduceat(each, runs, dtype=np.int64))
    return Tally(totals[0], totals[1], totals[2], int(hardest(grades)))


def _dealt(below: int, uplinks: int, above: int) -> Ints:
    """Links from each switch below to each above, when uplinks are dealt round-robin."""
    each, extra = divmod(uplinks, above)
    if not extra:
        return np.full((below, above), each)
    dealt: Ints = each + ((np.arange(above) - np.arange(below)[:, None] * uplinks) % above < extra)
    return dealt


def _local_pairs(floor: Floor, leaves: int) -> Ints:
    """Links from each leaf of a block to each of its spines; in a dragonfly, to each later leaf."""
    sizing = floor.sizing
    if sizing.spines:
        return _dealt(leaves, sizing.up_ports, floor.block_spines)
    return np.triu(np.full((leaves, leaves), sizing.topology.bundle), 1)


def _block_kinds(floor: Floor) -> Iterator[tuple[Ints, int]]:
    """Blocks that are laid out alike, and the leaves of each."""
    blocks, is_last_full = np.arange(floor.blocks), floor.last_block_units == floor.block_units
    if floor.blocks > 1 or is_last_full:
        yield blocks[: None if is_last_full else -1], floor.sizing.leaves_per_block
    if not is_last_full:
        yield blocks[-1:], floor.last_block_units * floor.rails


def local_links(floor: Floor) -> Ints:
    """The links within pods or groups, by grade."""
    total = by_grade(np.arange(0))
    for blocks, leaves in _block_kinds(floor):
        pairs, first_leaf = _local_pairs(floor, leaves), blocks[0] * floor.sizing.leaves_per_block
        lows = floor.leaf_racks[:, first_leaf : first_leaf + leaves]
        highs = floor.spine_racks_by_block[:, blocks[0]] if floor.sizing.spines else lows
        shifts = (floor.block_starts(blocks) - floor.block_starts(blocks[:1]))[:, None, None]
        for plane, end in _planes_alike(np.hstack([lows, highs])):
            low_runs, high_runs = _run_starts(lows[plane]), _run_starts(highs[plane])
            bundles = np.add.reduceat(np.add.reduceat(pairs, high_runs, axis=1), low_runs)
            grades = floor.halls.grades(shifts + lows[plane, low_runs, None], shifts + highs[plane, high_runs])
            total += by_grade(grades, bundles) * (end - plane)
    return total


def core_links(floor: Floor) -> Ints:
    """Cores of one group that share a rack take one bundle from each pod."""
    tree, racks = floor.sizing, floor.racks_of_cores.ravel()
    group, place = np.divmod(np.arange(len(racks)), tree.cores_per_group)
    first = _run_starts(racks + group)
    last = np.append(first[1:], len(racks)) - 1
    pairs = _dealt(tree.blocks, tree.long_links // tree.spines, tree.cores_per_group)
    running = pairs.cumsum(axis=1)
    bundles = running[:, place[last]] - (running - pairs)[:, place[first]]
    spine_racks = floor.spine_racks_by_block.transpose(1, 0, 2).reshape(tree.blocks, -1)
    return by_grade(floor.halls.grades(spine_racks[:, group[first]], racks[first]), bundles)


def global_links(floor: Floor) -> Ints:
    """The links between groups, by grade."""
    near, far = floor.sizing.gateway_pairs()
    gateway_racks = floor.spine_racks_by_block.reshape(floor.planes, -1) if floor.sizing.spines else floor.leaf_racks
    total = by_grade(np.arange(0))
    for plane, end in _planes_alike(gateway_racks):
        total += by_grade(floor.halls.grades(near, far, among=gateway_racks[plane])) * (end - plane)
    return total
