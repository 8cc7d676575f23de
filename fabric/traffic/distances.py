"""Breadth-first search from many switches at once, one bit for each."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fabric.model.errors import FabricError
from fabric.model.numbers import ceil_div
from fabric.model.wiring import Ints
from fabric.traffic.adjacency import Adjacency

Hops = NDArray[np.uint8]

UNREACHED = 255
# Destinations × links in both directions: about a minute's work.
MAX_WORK = 30_000_000_000
# A batch's table of flows should stay in the processor's cache.
_BATCH_CELLS = 1 << 20
_WORD_BITS = 64


class TooLargeError(FabricError):
    """More work than MAX_WORK. A caller that knows a better way out raises it again with the same `cause`."""

    def __init__(self, cause: str, way_out: str) -> None:
        super().__init__(cause, way_out)
        self.cause, self.way_out = cause, way_out

    def __str__(self) -> str:
        return f"{self.cause} {self.way_out}"


def batches(graph: Adjacency, targets: Ints) -> Iterator[tuple[Ints, Hops]]:
    """Some of the targets at a time, with the hops from every switch (row) to each of them (column)."""
    if len(targets) * graph.arc_count > MAX_WORK:
        raise TooLargeError(
            f"{len(targets):,} unlike destinations on {graph.arc_count // 2:,} links are too many to route.",
            "Take a fabric with fewer switches.",
        )
    width = max(1, _BATCH_CELLS // graph.size // _WORD_BITS) * _WORD_BITS
    for start in range(0, len(targets), width):
        yield targets[start : start + width], _search(graph, targets[start : start + width])


def _search(graph: Adjacency, targets: Ints) -> Hops:
    size, width = graph.size, len(targets)
    start = np.zeros((size, ceil_div(width, _WORD_BITS) * _WORD_BITS), dtype=bool)
    start[targets, np.arange(width)] = True
    # A row per word: reducing along contiguous memory is several times faster.
    seen = np.packbits(start, axis=1).view(np.uint64).T.copy()
    wired = np.flatnonzero(graph.degrees)
    neighbours, firsts = graph.head.astype(np.intp, copy=False), graph.starts[wired]
    hops = np.zeros((size, width), dtype=np.uint8)
    for _ in range(UNREACHED - 1):
        unseen = np.unpackbits((~seen).T.copy().view(np.uint8), axis=1, count=width)
        if not unseen.any():
            return hops
        grown = seen.copy()
        for word in grown:
            word[wired] |= np.bitwise_or.reduceat(word.take(neighbours), firsts)
        if np.array_equal(grown, seen):
            hops[unseen.view(bool)] = UNREACHED
            return hops
        hops += unseen
        seen = grown
    raise FabricError(f"Some switches are over {UNREACHED - 3} hops apart, more than is routed. Check the links.")
