"""Which nodes a job gets where Slurm is given no topology, as observed on Slurm 26.05.

Nodes are ranked as on a tree. The job takes the smallest run of consecutive nodes that is enough, or else the
largest, and looks again. Nodes next to those of `-w` come first.
"""

from collections.abc import Iterator

import numpy as np

from fabric.jobs.slurm.offers import TASKS
from fabric.jobs.slurm.selection import Search
from fabric.jobs.slurm.switch_tree import Counts, Flags


class RowSearch(Search):
    """Nodes stand in a row, and the job takes as few runs of consecutive ones as it can."""

    def complete(self, choice: Flags) -> None:
        for nodes in self._runs(choice):
            self.take_until_enough(nodes[choice[nodes]])
            if self.is_enough():
                return

    def _runs(self, choice: Flags) -> Iterator[Counts]:
        """Yield runs of nodes: those around the nodes taken, then the smallest that is enough, else the largest."""
        is_taken = np.zeros_like(choice)
        is_taken[self.taken] = True
        nodes = np.flatnonzero(choice | is_taken)
        starts = np.flatnonzero(np.diff(nodes, prepend=-2) > 1)
        runs, totals = np.split(nodes, starts[1:]), np.add.reduceat(self.offers.amounts[:, nodes], starts, axis=1)
        for run in np.flatnonzero(np.logical_or.reduceat(is_taken[nodes], starts)):
            first = is_taken[runs[run]].argmax()
            yield np.concatenate([runs[run][first:], runs[run][:first][::-1]])
            totals[:, run] = 0
        while (size := totals[TASKS]).any():
            is_enough = (totals >= self.lacking[:, None]).all(axis=0)
            run = np.flatnonzero(is_enough)[size[is_enough].argmin()] if is_enough.any() else size.argmax()
            yield runs[run]
            totals[:, run] = 0
