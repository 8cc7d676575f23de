"""A mix run through a cluster, first come, first served."""

import heapq
from collections import Counter, deque
from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from fabric.jobs.limits import DEFAULT_JOB_COUNT, DEFAULT_LOAD, MAX_MIX_JOBS
from fabric.jobs.slurm.cluster import Cluster
from fabric.jobs.slurm.job import Job
from fabric.jobs.slurm.mix import Mix, MixResult, Run, Sample
from fabric.jobs.slurm.occupancy import Occupancy
from fabric.jobs.slurm.request import Request
from fabric.model.errors import FabricError, quote
from fabric.model.findings import Finding
from fabric.model.limits import MAX_SEED
from fabric.model.node import check_range
from fabric.model.numbers import ceil_div
from fabric.model.units import count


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


Progress = Callable[[int, int], object]
"""Told about a hundred times how many jobs have started, of how many."""

LEFT_OUT = (
    "Jobs start strictly in order of arrival. Backfill, priorities, fair share, pre-emption, partitions, "
    "reservations, memory and failures are left out, and a job lasts as long wherever it lands."
)


def simulate(
    cluster: Cluster,
    mix: Mix,
    *,
    job_count: int = DEFAULT_JOB_COUNT,
    load: float = DEFAULT_LOAD,
    seed: int = 0,
    progress: Progress | None = None,
) -> MixResult:
    """Run a mix through a cluster. `load` is the share of all GPU time that the arriving jobs ask for."""
    check_range("job_count", job_count, 1, MAX_MIX_JOBS)
    check_range("load", load, 0.01, 1)
    check_range("seed", seed, 0, MAX_SEED)
    if not cluster.gpu_count:
        raise FabricError("The cluster has no GPU. Give its nodes a Gres=gpu:N in slurm.conf.")
    jobs = _jobs_that_fit(cluster, mix)
    drawn = draw_arrivals(mix, [job is not None for job in jobs], job_count, load * cluster.gpu_count, seed)
    arrivals = deque((arrival, job) for arrival in drawn if (job := jobs[arrival.entry]))
    rejected = len(drawn) - len(arrivals)
    if rejected == job_count:
        raise FabricError(f"None of the {count(job_count, 'job')} drawn fits this cluster. Run more jobs.")
    runs, timeline = _play(cluster, arrivals, progress)
    findings = [*mix.findings, Finding(LEFT_OUT, "mix", level="note")]
    if rejected:
        what = f"{rejected:,} of {count(job_count, 'job')} would not fit the idle cluster, and are left out."
        findings.insert(0, Finding(what, "mix"))
    return MixResult(
        gpu_count=cluster.gpu_count,
        leaf_noun=(cluster.cabling or cluster.layout).noun,
        runs=tuple(runs),
        rejected_count=rejected,
        timeline=tuple(timeline),
        findings=tuple(findings),
    )


def _jobs_that_fit(cluster: Cluster, mix: Mix) -> list[Job | None]:
    """The mix's jobs, shaped for the commonest GPU node; None for those that could never start."""
    kind = Counter(kind for kind in cluster.node_kinds if kind.gpus).most_common(1)[0][0]
    idle = Occupancy(cluster)
    # On blocks a bare total of GPUs never leaves one block, so users there give -N.
    requests = [entry.request_on(kind, may_be_bare=cluster.layout.plugin != "block") for entry in mix.jobs]
    known: dict[Request, Job | None] = {}
    for request in set(requests):
        job = Job(cluster, request)
        known[request] = job if job.fit(idle) else None
    if not any(known.values()):
        raise FabricError(
            f"No job of {quote(mix.name)} fits this cluster of {count(cluster.gpu_count, 'GPU')}. "
            "Choose another mix or a larger cluster."
        )
    return [known[request] for request in requests]


def _play(
    cluster: Cluster, arrivals: deque[tuple[Arrival, Job]], progress: Progress | None
) -> tuple[list[Run], list[Sample]]:
    """Start and end the jobs in time order. Only the queue's head is tried, and again only after a job ends."""
    free, total = Occupancy(cluster), len(arrivals)
    waiting: deque[tuple[Arrival, Job]] = deque()
    endings: list[tuple[float, int]] = []
    runs: list[Run] = []
    timeline = [Sample(0.0, 0, 0)]
    free_gpus, step = cluster.gpu_count, ceil_div(total, 100)
    while arrivals or waiting:
        if endings and endings[0][0] <= (arrivals[0][0].submit_s if arrivals else inf):
            now_s, number = heapq.heappop(endings)
            free.release(runs[number].shares)
            free_gpus += runs[number].gpu_count
            is_blocked = False
        else:
            now_s, is_blocked = arrivals[0][0].submit_s, bool(waiting)
            waiting.append(arrivals.popleft())
        while waiting and not is_blocked:
            arrival, job = waiting[0]
            if job.demand.gpu_count > free_gpus or not (shares := job.fit(free)):
                break
            waiting.popleft()
            free.take(shares)
            run = Run(
                request=job.request,
                submit_s=arrival.submit_s,
                start_s=now_s,
                end_s=now_s + arrival.duration_s,
                shares=shares,
                leaves=cluster.leaves_of(share.node for share in shares),
                warm_up=arrival.warm_up,
            )
            free_gpus -= run.gpu_count
            heapq.heappush(endings, (run.end_s, len(runs)))
            runs.append(run)
            if progress and (len(runs) % step == 0 or len(runs) == total):
                progress(len(runs), total)
        if timeline[-1].time_s == now_s:
            timeline.pop()
        timeline.append(Sample(now_s, cluster.gpu_count - free_gpus, free.stranded_gpus))
    return runs, timeline
