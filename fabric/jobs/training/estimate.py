"""A job's step, days and traffic on one design, under the quickest layout."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fabric.jobs.collectives import Estimate
from fabric.jobs.fitted import step_constants
from fabric.jobs.gpu_job import largest_job
from fabric.jobs.groups import GroupTraffic, group_traffic
from fabric.jobs.training.gpus import gpu_catalogue
from fabric.jobs.training.idle_nodes import gpus_used
from fabric.jobs.training.job import TrainingJob
from fabric.jobs.training.layouts import Layouts
from fabric.jobs.training.memory import memory_gbyte
from fabric.jobs.training.refusals import JobError
from fabric.jobs.training.search import LayoutSearch
from fabric.jobs.training.setting import Setting, setting_for
from fabric.jobs.training.step import OVERLAP_CASES, Overlap, Part, Work, parts_seconds, step_seconds, work_of
from fabric.jobs.training.transfers import Kind, transfers_of, wire_share
from fabric.model.findings import Finding
from fabric.model.sizing import Sizing
from fabric.model.units import count, number

SECONDS_PER_DAY = 86_400
_SCALE_RANGE = (0.05, 20.0)
# Half of what Llama 3.1 405B had on 16,384 GPUs.
_LEAST_TOKENS_A_GPU = 512
# Most measured runs that are estimated not to fit are over by less than this.
_MEMORY_DOUBT_SHARE = 1 / 3


class Flow(NamedTuple):
    """One kind of traffic: what a GPU sends in a step, and what each level that it crosses allows."""

    kind: Kind
    label: str
    gbyte: float
    estimate: Estimate


@dataclass(frozen=True, eq=False)
class TrainingEstimate:
    """A job on a design, at its own overlap. `seconds_by_overlap` has every case, each under its best layout."""

    setting: Setting
    held_gpus: int
    """The GPUs that the job runs on, and any that it leaves idle."""
    layout: Mapping[str, int | str]
    data_degree: int
    parts_seconds: Mapping[Part, float]
    seconds_by_overlap: Mapping[Overlap, float]
    memory_gbyte: float
    flows: tuple[Flow, ...]
    layout_count: int
    """The number of layouts that fit, before virtual stages are varied."""
    findings: tuple[Finding, ...]

    @property
    def step_seconds(self) -> float:
        return self.seconds_by_overlap["as the job"]

    @property
    def fits(self) -> bool:
        return self.memory_gbyte <= self.setting.gpu.memory_gbyte

    def tokens_per_second(self, overlap: Overlap = "as the job") -> float:
        return self.setting.step_tokens / self.seconds_by_overlap[overlap]

    def days(self, overlap: Overlap = "as the job") -> float:
        """The days that training takes, without failures, checkpoints or evaluation."""
        return self.setting.job.tokens / self.tokens_per_second(overlap) / SECONDS_PER_DAY

    @property
    def mfu_share(self) -> float:
        """Model FLOPs utilisation, as a share of the GPUs' peak at the job's precision."""
        setting = self.setting
        flop_s = self.tokens_per_second() * setting.model.flop_per_token(setting.sequence)
        return flop_s / (setting.gpus * setting.gpu.peak_tflop_s(setting.precision) * 1e12)


def _search(sizing: Sizing, job: TrainingJob) -> LayoutSearch:
    setting = setting_for(sizing, job).on(gpus_used(sizing, job))
    return LayoutSearch(setting, group_traffic(sizing, setting.gpus, job.scattered))


@lru_cache(maxsize=512)
def estimate_training(sizing: Sizing, job: TrainingJob, compute_scale: float = 1) -> TrainingEstimate:
    """Estimate a job under its quickest layout. `measured_compute_scale` gives `compute_scale` for a measured step."""
    search = _search(sizing, job)
    steps = {overlap: search.best(overlap, compute_scale) for overlap in OVERLAP_CASES}
    setting, step = search.setting, steps["as the job"]
    held_gpus = job.gpus or largest_job(sizing)
    gbyte = float(memory_gbyte(setting, step.layout)[0])
    flows = tuple(_flows(setting, search.traffic, step.layout))
    return TrainingEstimate(
        setting,
        held_gpus,
        step.layout.keys_of(0),
        int(step.layout.data(setting)[0]),
        step.parts_seconds,
        {overlap: each.seconds for overlap, each in steps.items()},
        gbyte,
        flows,
        len(search.layouts),
        tuple(_findings(setting, held_gpus, gbyte, flows)),
    )


@lru_cache(maxsize=64)
def measured_compute_scale(sizing: Sizing, job: TrainingJob) -> float:
    """The factor on compute at which this design takes the job's measured step; 1 without one."""
    from scipy.optimize import brentq

    if (measured_s := job.measured_step_seconds) is None:
        return 1
    search, scale = _search(sizing, job), 1.0
    least_s, most_s = (search.best(compute_scale=end).seconds for end in _SCALE_RANGE)
    if not least_s <= measured_s <= most_s:
        raise JobError(
            f"No speed of compute explains a step of {number(measured_s)} s, where the estimate is "
            f"{number(search.best().seconds)} s. Give the gpus, sequence and global_batch of the measured run.",
            "measured_step_seconds",
            {"measured_step_seconds": None},
        )
    # Scaling can change which layout is quickest. After the first round the scale only rises, so this ends.
    while abs((step := search.best(compute_scale=scale)).seconds / measured_s - 1) > 1e-9:
        terms = work_of(search.setting, search.traffic, step.layout), measured_s
        low, high = _SCALE_RANGE
        scale = low if _excess_s(low, *terms) > 0 else brentq(_excess_s, low, high, args=terms)
    return float(scale)


def _excess_s(compute_scale: float, work: Work, measured_s: float) -> float:
    return float(step_seconds(parts_seconds(work, step_constants(), compute_scale=compute_scale))[0]) - measured_s


def _flows(setting: Setting, traffic: GroupTraffic, layout: Layouts) -> Iterator[Flow]:
    batches = int(layout.micro_batches(setting)[0])
    repeats = {"step": 1, "micro-batch": batches, "layer": batches * int(layout.stage_layers(setting)[0])}
    for transfer in transfers_of(setting, layout):
        stride, size = int(transfer.stride[0]), int(transfer.size[0])
        buffers = float(np.ravel(transfer.count * transfer.message_bytes)[0]) * repeats[transfer.per]
        if gbyte := buffers * wire_share(transfer.pattern, size) / 1e9:
            yield Flow(transfer.kind, transfer.label, gbyte, traffic.estimate(transfer.pattern, stride, size))


def _findings(setting: Setting, held_gpus: int, gbyte: float, flows: tuple[Flow, ...]) -> Iterator[Finding]:
    job, gpu = setting.job, setting.gpu
    if setting.gpus < held_gpus:
        what = f"{held_gpus:,} GPUs divide badly, so the job runs on {setting.gpus:,}. The rest are idle but paid for."
        yield Finding(what, "gpus")
    if (tokens_each := setting.step_tokens // setting.gpus) < _LEAST_TOKENS_A_GPU:
        what = f"A step gives each GPU only {count(tokens_each, 'token')}, too few to keep it busy."
        yield Finding(what, "global_batch", "Raise global_batch, or give the job fewer GPUs.")
    if job.tokens < setting.step_tokens:
        what = f"The whole job of {count(round(job.tokens), 'token')} is less than one step of {setting.step_tokens:,}."
        yield Finding(what, "tokens", "Write trillions as in 15T, and billions as in 300B.")
    if gbyte > gpu.memory_gbyte:
        what = f"This layout takes {number(round(gbyte))} GB of each {gpu.title}'s {number(gpu.memory_gbyte)} GB."
        if gbyte < gpu.memory_gbyte * (1 + _MEMORY_DOUBT_SHARE):
            what += " The estimate errs high, so tuned software may still fit it."
        yield Finding(what, "layout", "Leave some of its keys to the search.")
    if job.gpu and gpu_catalogue()[job.gpu] is not gpu:
        what = f"The node type is not sold with the {gpu_catalogue()[job.gpu].title}, so its {gpu.title} is taken."
        yield Finding(what, "gpu", "Change the design's node type.")
    if job.precision != setting.precision:
        yield Finding(f"The {gpu.title} has no FP8, so BF16 is taken.", "precision")
    if any(flow.estimate.is_upper_bound for flow in flows):
        yield Finding(
            "The node's GPU links are of unknown speed, and count as taking no time.",
            "node",
            "Give the node its links.",
        )
    if not gpu.best_bf16_tflop_s:
        yield Finding(
            f"No measured matmul rate is known for the {gpu.title}; it is taken from its peak.", "gpu", level="note"
        )
