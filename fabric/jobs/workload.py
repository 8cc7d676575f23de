"""The jobs that a workspace's designs are tried with: sizes and durations, and no name of a job or a person."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from math import frexp
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, model_validator

from fabric.jobs.limits import DEFAULT_JOB_COUNT, DEFAULT_LOAD, MAX_COUNT, MAX_MIX_JOBS
from fabric.model.errors import FabricError, quote
from fabric.model.limits import MAX_SEED
from fabric.model.units import count

# Every workspace has a workload, and few are run. So the model of Slurm loads on first use.
if TYPE_CHECKING:
    from fabric.jobs.slurm import Cluster, Mix, MixJob, MixResult
    from fabric.jobs.slurm.simulation import Progress

_DEFAULT_MIX = "shared-research"
OWN_MIX, OWN_MIX_NAME = "sacct", "Your sacct jobs"
# So many take about a third of a link.
MAX_OWN_KINDS = 1_500
LEAST_LOAD_PERCENT = 10

_Count = Annotated[int, Field(strict=True, ge=0, le=MAX_COUNT)]
_Positive = Annotated[int, Field(strict=True, ge=1, le=10**12)]
JobKind = tuple[Annotated[_Count, Field(ge=1)], _Count, _Count, _Positive, _Positive]
"""GPUs, nodes, CPUs per GPU, seconds, and the number of such jobs."""

# From fine to coarse: which durations count as alike, and how to say so.
_MERGES: tuple[tuple[Callable[[float], float], str], ...] = (
    (lambda seconds: seconds, ""),
    (lambda seconds: frexp(seconds)[1], " whose durations are within a factor of two"),
    (lambda _: 0, " of any duration"),
)


class Workload(BaseModel):
    """A mix and how to run it. `mix` is a preset's id, or `sacct` for `own_jobs`. `compared` adds it to Compare."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    mix: str = _DEFAULT_MIX
    load_percent: int = Field(default=round(DEFAULT_LOAD * 100), strict=True, ge=LEAST_LOAD_PERCENT, le=100)
    job_count: int = Field(default=DEFAULT_JOB_COUNT, strict=True, ge=1, le=MAX_MIX_JOBS)
    seed: int = Field(default=0, strict=True, ge=0, le=MAX_SEED)
    compared: StrictBool = False
    own_jobs: tuple[JobKind, ...] = Field(default=(), max_length=MAX_OWN_KINDS)

    @model_validator(mode="after")
    def _has_its_mix(self) -> Self:
        # The default is known to exist, and looking it up would load the model of Slurm.
        if self.mix != _DEFAULT_MIX and self.mix not in self.mix_names():
            raise ValueError(f"mix cannot be {quote(self.mix)}; choose from {', '.join(self.mix_names())}")
        if any(nodes > gpus for gpus, nodes, *_ in self.own_jobs):
            raise ValueError("a job of own_jobs has more nodes than GPUs")
        return self

    def replace(self, **changes: object) -> Workload:
        return Workload.model_validate(dict(self) | changes)

    def mix_names(self) -> dict[str, str]:
        """The names of the mixes to choose from, by id."""
        from fabric.jobs.slurm import mix_presets

        return {key: mix.name for key, mix in mix_presets().items()} | (
            {OWN_MIX: OWN_MIX_NAME} if self.own_jobs else {}
        )

    def chosen_mix(self) -> Mix:
        from fabric.jobs.slurm import Mix, MixJob, mix_presets

        if self.mix != OWN_MIX:
            return mix_presets()[self.mix]
        return Mix(
            name=OWN_MIX_NAME,
            description=f"{count(sum(kind[4] for kind in self.own_jobs), 'GPU job')} from sacct, drawn at random.",
            jobs=tuple(
                MixJob(gpus=gpus, nodes=nodes, cpus_per_gpu=cpus, duration_s=seconds, weight=weight)
                for gpus, nodes, cpus, seconds, weight in self.own_jobs
            ),
        )

    def simulated(self, cluster: Cluster, progress: Progress | None = None) -> MixResult:
        from fabric.jobs.slurm import simulate

        load = self.load_percent / 100
        return simulate(
            cluster, self.chosen_mix(), job_count=self.job_count, load=load, seed=self.seed, progress=progress
        )


def job_kinds(recorded: Mix) -> tuple[tuple[JobKind, ...], str]:
    """Merge a site's jobs into few enough kinds for a link, keeping their GPU time. Also returns a note on it."""
    for duration_class, which in _MERGES:
        alike = defaultdict(list)
        for job in recorded.jobs:
            alike[job.gpus, job.nodes, job.cpus_per_gpu, duration_class(job.duration_s)].append(job)
        if len(alike) <= MAX_OWN_KINDS:
            kinds = tuple(_merged(jobs) for _, jobs in sorted(alike.items()))
            return kinds, which and f"Jobs of one shape{which} are merged at their mean duration, to fit the link."
    raise FabricError(
        f"These jobs have {len(alike):,} different counts of GPUs, nodes and CPUs, and a mix holds at most "
        f"{MAX_OWN_KINDS:,}. Take a shorter period, or one partition."
    )


def _merged(jobs: list[MixJob]) -> JobKind:
    weight = sum(job.weight for job in jobs)
    mean_s = sum(job.duration_s * job.weight for job in jobs) / weight
    return jobs[0].gpus, jobs[0].nodes, jobs[0].cpus_per_gpu, max(1, round(mean_s)), round(weight)
