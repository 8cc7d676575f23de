"""A workload: the sizes and durations of its jobs, whatever cluster runs them."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np

from fabric.jobs.slurm.cluster import NodeKind
from fabric.jobs.slurm.occupancy import Share
from fabric.jobs.slurm.request import Request
from fabric.model.findings import Finding
from fabric.model.numbers import ceil_div
from fabric.model.paths import DATA_DIR

SECONDS_PER_HOUR = 3600


@dataclass(frozen=True, kw_only=True)
class MixJob:
    gpus: int
    duration_s: float
    weight: float = 1
    nodes: int = 0
    """Zero for as few as hold the GPUs."""
    cpus_per_gpu: int = 0
    bare: bool = False
    """Asks with --gpus alone."""

    def request_on(self, kind: NodeKind, *, may_be_bare: bool = True) -> Request:
        """The job in terms of this cluster's nodes, with no more CPUs than they have."""
        nodes = max(self.nodes, ceil_div(self.gpus, kind.gpus))
        is_bare = self.bare and may_be_bare
        is_even = not is_bare and self.gpus % nodes == 0
        per_node = self.gpus // nodes if is_even else min(self.gpus, kind.gpus)
        return Request(
            nodes=0 if is_bare else nodes,
            gpus=() if is_even else (("", self.gpus),),
            gpus_per_node=(("", per_node),) if is_even else (),
            cpus_per_gpu=min(self.cpus_per_gpu, kind.cpus_for(per_node) // per_node),
        )


@dataclass(frozen=True, kw_only=True)
class Mix:
    name: str
    description: str
    jobs: tuple[MixJob, ...]
    durations_are_means: bool = False
    """Each run then lasts an exponentially distributed time."""
    findings: tuple[Finding, ...] = ()


@cache
def mix_presets() -> dict[str, Mix]:
    """The mixes that ship with the app, by the id that workspaces store."""
    presets = json.loads((DATA_DIR / "job_mixes.json").read_text(encoding="utf-8"))["mixes"]
    return {
        preset["id"]: Mix(
            name=preset["name"],
            description=preset["description"],
            durations_are_means=True,
            jobs=tuple(
                MixJob(
                    gpus=job["gpus"],
                    duration_s=job["mean_hours"] * SECONDS_PER_HOUR,
                    weight=job["percent_of_jobs"],
                    bare=preset.get("bare_gpus", False),
                )
                for job in preset["jobs"]
            ),
        )
        for preset in presets
    }


@dataclass(frozen=True, kw_only=True)
class Run:
    """One job, which held its shares from `start_s` until just before `end_s`."""

    request: Request
    submit_s: float
    start_s: float
    end_s: float
    shares: tuple[Share, ...]
    leaves: tuple[str, ...]
    warm_up: bool
    """Stands for a job that was running before time zero. It holds GPUs, and counts in no share of jobs."""

    @property
    def gpu_count(self) -> int:
        return sum(share.gpus for share in self.shares)


class Sample(NamedTuple):
    """The cluster from `time_s` until the next sample."""

    time_s: float
    busy_gpus: int
    stranded_gpus: int


@dataclass(frozen=True, kw_only=True)
class MixResult:
    """A mix as it ran. Means over time cover zero to `span_s`, by when every job has arrived and started."""

    gpu_count: int
    leaf_noun: str = "leaf"
    """What `Run.leaves` are: "leaf", "block", or "" on a flat network."""
    runs: tuple[Run, ...]
    """The runs in the order of their start."""
    rejected_count: int
    timeline: tuple[Sample, ...]
    findings: tuple[Finding, ...]

    @property
    def span_s(self) -> float:
        return self.timeline[-1].time_s

    @cached_property
    def jobs(self) -> tuple[Run, ...]:
        """The runs without those of the warm-up."""
        return tuple(run for run in self.runs if not run.warm_up)

    @cached_property
    def _means(self) -> list[float]:
        samples = np.array(self.timeline)
        means: list[float] = (np.diff(samples[:, 0]) @ samples[:-1, 1:3] / self.span_s).tolist()
        return means

    @property
    def utilisation(self) -> float:
        return self._means[0] / self.gpu_count

    @property
    def stranded_gpus(self) -> float:
        """The mean number of free GPUs on nodes that are partly in use."""
        return self._means[1]

    @property
    def one_leaf_share(self) -> float:
        return fmean(len(run.leaves) == 1 for run in self.jobs)

    @property
    def multi_node_one_leaf_share(self) -> float | None:
        """The share of the jobs on several nodes that stay under one leaf; None if there is no such job."""
        on_one_leaf = [len(run.leaves) == 1 for run in self.jobs if len(run.shares) > 1]
        return fmean(on_one_leaf) if on_one_leaf else None

    def running_at(self, time_s: float) -> tuple[Run, ...]:
        return tuple(run for run in self.runs if run.start_s <= time_s < run.end_s)

    def snapshots(self, count: int) -> list[tuple[Run, ...]]:
        """The jobs that ran together at evenly spaced moments."""
        return [self.running_at(self.span_s * (step + 0.5) / count) for step in range(count)]
