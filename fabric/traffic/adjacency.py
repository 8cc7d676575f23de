"""Sparse graphs in plain arrays. SciPy loads only when needed, as that takes longer than routing most fabrics."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fabric.model.wiring import Ints

Matrix = Any
"""A SciPy sparse array."""

# Up to these sizes, a dense table is quicker to make and to multiply than a sparse one.
_MOST_DENSE_ARCS, _MOST_DENSE_CELLS = 1 << 15, 1 << 18


def sparse_matrix(contents: object, rows: int, columns: int) -> Matrix:
    """Make a SciPy sparse array from anything that `csr_array` takes."""
    from scipy.sparse import csr_array

    return csr_array(contents, shape=(rows, columns))


@dataclass(frozen=True, eq=False)
class Adjacency:
    """A graph's arcs, sorted by tail and then by head. Vertex i has those from `starts[i]` to `starts[i + 1]`."""

    starts: Ints
    head: Ints
    weight: NDArray[Any]

    @classmethod
    def counting(cls, u: Ints, v: Ints, size: int) -> Self:
        """Make an arc each way between joined vertices. Its weight is the number of edges between them."""
        u, v = u.astype(np.int64, copy=False), v.astype(np.int64, copy=False)
        keys, edges = np.unique(np.concatenate([u * size + v, v * size + u]), return_counts=True)
        return cls(np.searchsorted(keys, np.arange(size + 1) * size), keys % size, edges.astype(float))

    @classmethod
    def of(cls, matrix: Matrix) -> Self:
        """View a square CSR array, whose indices must be sorted."""
        return cls(matrix.indptr, matrix.indices, matrix.data)

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    @property
    def arc_count(self) -> int:
        return len(self.head)

    @cached_property
    def degrees(self) -> Ints:
        return np.diff(self.starts)

    @cached_property
    def tail(self) -> Ints:
        return np.repeat(np.arange(self.size), self.degrees)

    @cached_property
    def matrix(self) -> Matrix:
        return sparse_matrix((self.weight, self.head, self.starts), self.size, self.size)

    def block(self, tails: Ints, heads: Ints) -> NDArray[np.float64] | Matrix:
        """The weights from some vertices (rows) to some others (columns)."""
        if self.arc_count > _MOST_DENSE_ARCS or len(tails) * len(heads) > _MOST_DENSE_CELLS:
            return self.matrix[tails][:, heads]
        row, column = np.full((2, self.size), -1)
        row[tails], column[heads] = np.arange(len(tails)), np.arange(len(heads))
        # All other arcs fall into a spare last row or column.
        table = np.zeros((len(tails) + 1, len(heads) + 1))
        table[row[self.tail], column[self.head]] = self.weight
        return table[:-1, :-1]
