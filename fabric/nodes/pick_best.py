"""The `best` policy: the highest all-reduce bandwidth, then short PCIe paths and near NICs, then what stays free.

Sets are compared in this order. First the all-reduce bandwidth, with a set that fast links join before one that needs
PCIe; one GPU comes from the smallest free island. Then the longest PCIe path between GPUs with no fast link, and the
sum of those paths. Then the all-to-all bandwidth, and the sum of the fast links. Then the longest and the summed PCIe
paths between all its GPUs, and the paths to the nearest NICs. Then the fast bandwidth and the paths among the GPUs
left free, and last the lowest numbers.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fabric.model.node import PCIE_LEVELS, NodeTopology
from fabric.nodes.bandwidth import fast_graph, pair_links
from fabric.nodes.graphs import components, mask_of, members
from fabric.nodes.inner_links import Floats, pair_rates, ring_rates
from fabric.nodes.nics import distance, nearest_nics
from fabric.nodes.rings import Integers, fastest_ring, hop_ranks, slowest_hop

EXACT_UP_TO_GPUS = 16
Sets = NDArray[np.bool_]
"""One row for each set, one column for each free GPU."""


class Ranking(NamedTuple):
    """How many sets were compared, the criteria that ruled some out, and how many tied for first place."""

    choices: int
    criteria: tuple[str, ...]
    ties: int


class _Free:
    """The free GPUs' tables, in which they are numbered from 0."""

    def __init__(self, node: NodeTopology, free: Sequence[int]) -> None:
        among = np.ix_(free, free)
        fast = np.zeros((node.gpu_count, node.gpu_count), dtype=np.int64)
        for (a, b), link in pair_links(node).items():
            # Whole MB/s, so that equal sums compare equal.
            fast[a, b] = fast[b, a] = round(link.total_gbyte_s * 1000) * link.fast
        self.node, self.numbers = node, np.array(free)
        self.fast_mbyte_s = fast[among]
        self.paths = np.array([[(a != b) * distance(node.gpus[a].level_to(node.gpus[b])) for b in free] for a in free])
        self.slow_paths = self.paths * (self.fast_mbyte_s == 0)
        self.nic_paths = np.array([distance(path.level) for path in nearest_nics(node)])[list(free)]
        islands = components(fast_graph(node), mask_of(free))
        sizes = {gpu: island.bit_count() for island in islands for gpu in members(island)}
        self.island_sizes = np.array([sizes[gpu] for gpu in free])

    def criteria(self, size: int) -> dict[str, Callable[[Integers], Integers]]:
        """List the criteria in their order. Each gives a cost for every row of free GPUs."""

        def on_sets(cost: Callable[[Sets], Integers]) -> Callable[[Integers], Integers]:
            return lambda rows: cost(_as_sets(rows, len(self.numbers)))

        if size == 1:
            # One GPU has no collective, and a nearer NIC is not worth breaking up a pair.
            speed = {"island": lambda rows: self.island_sizes[rows[:, 0]]}
        else:
            speed = {
                # The PCIe speed is only an upper bound, so it never beats a dedicated link.
                "joined": lambda rows: -_are_joined(self.fast_mbyte_s > 0, rows).astype(np.int64),
                "all-reduce": lambda rows: -_whole_kbyte_s(ring_rates(self.node, self.numbers[rows])[0]),
                "pcie level": on_sets(lambda sets: _longest(sets, self.slow_paths)),
                "pcie traffic": on_sets(lambda sets: _pair_sum(sets, self.slow_paths)),
                "all-to-all": lambda rows: -_whole_kbyte_s(pair_rates(self.node, self.numbers[rows])[0]),
                "links": on_sets(lambda sets: -_pair_sum(sets, self.fast_mbyte_s)),
                "branch": on_sets(lambda sets: _longest(sets, self.paths)),
                "paths": on_sets(lambda sets: _pair_sum(sets, self.paths)),
            }
        return speed | {
            "nics": lambda rows: self.nic_paths[rows].sum(axis=1),
            "links left": on_sets(lambda sets: -_pair_sum(~sets, self.fast_mbyte_s)),
            "paths left": on_sets(lambda sets: _pair_sum(~sets, self.paths)),
        }


def _whole_kbyte_s(gbyte_s: Floats) -> Integers:
    """Round rates to whole kB/s, so that equal ones compare equal."""
    return np.rint(gbyte_s * 1e6).astype(np.int64)


def _are_joined(linked: Sets, rows: Integers) -> Sets:
    """Whether the links among each row's GPUs lead from its first to all the others."""
    sets, reached = _as_sets(rows, len(linked)), _as_sets(rows[:, :1], len(linked))
    while (more := sets & ~reached & (reached @ linked.astype(float) > 0)).any():
        reached |= more
    return np.asarray((reached == sets).all(axis=1))


def _pair_sum(sets: Sets, table: Integers) -> Integers:
    return np.asarray(((sets @ table.astype(float)) * sets).sum(axis=1), dtype=np.int64)


def _longest(sets: Sets, paths: Integers) -> Integers:
    reached = [_pair_sum(sets, (paths > length).astype(np.int64)) > 0 for length in range(len(PCIE_LEVELS))]
    return np.asarray(np.sum(reached, axis=0), dtype=np.int64)


def pick_best(node: NodeTopology, size: int, free: Sequence[int]) -> tuple[tuple[int, ...], Ranking | None]:
    """The GPUs, and how they won if every set was compared."""
    tables = _Free(node, free)
    is_exact = size <= 2 or size >= len(free) or len(free) <= EXACT_UP_TO_GPUS
    rows = np.array(list(combinations(range(len(free)), size)) if is_exact else _likely_sets(tables, size))
    choices, deciding = len(rows), []
    for name, criterion in tables.criteria(size).items():
        if len(rows) > 1 and np.ptp(costs := criterion(rows)):
            rows = rows[costs == costs.min()]
            deciding.append(name)
    return tuple(free[index] for index in rows[0]), Ranking(choices, tuple(deciding), len(rows)) if is_exact else None


def _as_sets(chosen: Integers, gpu_count: int) -> Sets:
    sets = np.zeros((len(chosen), gpu_count), dtype=bool)
    np.put_along_axis(sets, chosen, True, axis=1)
    return sets


def _likely_sets(tables: _Free, size: int) -> list[list[int]]:
    """The fastest single ring that a bounded search finds, and sets grown along links as fast, or along the most."""
    ranks = hop_ranks(tables.node)[np.ix_(tables.numbers, tables.numbers)]
    ring = fastest_ring(ranks, size, range(len(ranks)))
    too_slow = ranks < ranks[slowest_hop(ranks, ring)]
    # Ties go to the GPU that is least missed, and then again to the one with the most room around it.
    missed = np.stack([tables.fast_mbyte_s.sum(axis=1), -tables.paths.sum(axis=1)])
    found = {mask_of(ring)}
    for first_cost in (too_slow, -tables.fast_mbyte_s):
        for ties in (missed, -missed):
            found.update(_grown_sets(tables, size, first_cost, ties))
    return sorted(list(members(gpus)) for gpus in found)


def _grown_sets(tables: _Free, size: int, first_cost: Sets | Integers, ties: Integers) -> Iterator[int]:
    """From every free GPU at once, add the GPU that costs least until there are `size`."""
    sets = np.eye(len(first_cost), dtype=bool)
    pair_tables = [table.astype(float) for table in (first_cost, tables.slow_paths, tables.paths)]
    for _ in range(size - 1):
        costs = [sets, *(sets @ table for table in pair_tables), tables.nic_paths]
        keys = np.stack(np.broadcast_arrays(*costs, *ties)[::-1])
        sets[np.arange(len(sets)), np.lexsort(keys)[:, 0]] = True
    for row in sets:
        yield mask_of(np.flatnonzero(row))
