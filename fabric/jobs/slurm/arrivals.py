"""Seeded arrivals of a mix's jobs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fabric.jobs.slurm.limits import MAX_MIX_JOBS
from fabric.jobs.slurm.mix import Mix
from fabric.model.errors import FabricError


class Arrival(NamedTuple):
    submit_s: float
    duration_s: float
    entry: int
    """The job's place in `Mix.jobs`."""
    warm_up: bool


def draw_arrivals(mix: Mix, can_run: Sequence[bool], job_count: int, busy_gpus: float, seed: int) -> list[Arrival]:
    """Poisson arrivals that would keep `busy_gpus` busy on average if no job had to wait.

    A seed gives the same jobs in the same order on every cluster; only their pace differs. They
    follow warm-up jobs at time zero, drawn as a cluster in steady state would hold them, so that
    a short run does not measure an empty cluster filling up.
    """
    gpus, duration_s, weight = np.array([(job.gpus, job.duration_s, job.weight) for job in mix.jobs], dtype=float).T
    weight /= weight.sum()
    # At any moment a job is met in proportion to how long it runs.
    presence = weight * duration_s * can_run
    pick, pace, length, start = np.random.default_rng(seed).spawn(4)

    entries = pick.choice(len(weight), job_count, p=weight)
    submit_s = pace.exponential(float(presence @ gpus) / busy_gpus, job_count).cumsum()
    lasts_s = duration_s[entries] * (length.exponential(size=job_count) if mix.durations_are_means else 1)

    running = start.choice(len(weight), min(int(busy_gpus), MAX_MIX_JOBS) + 1, p=presence / presence.sum())
    running = running[gpus[running].cumsum() <= busy_gpus]
    if len(running) > MAX_MIX_JOBS:
        raise FabricError(f"More than {MAX_MIX_JOBS:,} jobs would run at once. Lower the load, or mix larger jobs.")
    draw = start.exponential if mix.durations_are_means else start.uniform
    left_s = duration_s[running] * draw(size=len(running))

    warm_up = [Arrival(0.0, left, entry, True) for left, entry in zip(left_s.tolist(), running.tolist(), strict=True)]
    columns = zip(submit_s.tolist(), lasts_s.tolist(), entries.tolist(), strict=True)
    return warm_up + [Arrival(submit, lasts, entry, False) for submit, lasts, entry in columns]
