"""Why a job has no layout, and the nearest job that has one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import ceil, log

import numpy as np

from fabric.jobs.limits import MAX_JOB_GPUS
from fabric.jobs.training.job import LAYOUT_KEYS
from fabric.jobs.training.layouts import layouts_for
from fabric.jobs.training.memory import STATE_BYTES, memory_gbyte
from fabric.jobs.training.setting import Setting
from fabric.model.errors import DesignError, describe_changes
from fabric.model.numbers import divisors
from fabric.model.units import count, number

_DIVIDING_KEYS = ("tensor", "pipeline", "context", "expert_tensor", "expert", "virtual_stages", "micro_batch")
_NODE_COUNTS_TRIED = 16


class JobError(DesignError):
    """A training job cannot run on a design. `fix` holds changes to the job."""


def _with(setting: Setting, **keys: object) -> Setting:
    return replace(setting, job=setting.job.changed(**keys)).on(setting.gpus)


def _nearest(setting: Setting, key: str, wanted: int, options: Iterable[int]) -> int:
    by_distance = sorted(options, key=lambda option: (abs(log(option / wanted)), option))
    return next(option for option in by_distance if len(layouts_for(_with(setting, **{key: option}))))


def undivided(setting: Setting) -> JobError:
    """Settle the job's keys one by one, each at the value nearest its own that leaves some layout."""
    job, fix, causes = setting.job, {}, []
    settled = _with(setting, global_batch=None, **dict.fromkeys(_DIVIDING_KEYS))
    for key in (*_DIVIDING_KEYS, "global_batch"):
        if not (wanted := getattr(job, key)):
            continue
        options: Iterable[int] = (
            range(1, job.transformer.layers + 1) if key == "virtual_stages" else divisors(setting.gpus)
        )
        if key == "micro_batch":
            options = [wanted]
        elif key == "global_batch":
            layouts = layouts_for(settled)
            steps = np.unique(layouts.data(settled) * (job.micro_batch or 1)).tolist()
            options = {max(1, wanted // step + extra) * step for step in steps for extra in (0, 1)}
        if (value := _nearest(settled, key, wanted, options)) != wanted:
            fix[key] = value
            causes.append(_cause(settled, key, wanted))
        settled = _with(settled, **{key: value})
    return JobError(f"{causes[0]} The nearest that works is {describe_changes(fix)}.", next(iter(fix)), fix)


def _cause(settled: Setting, key: str, value: int) -> str:
    job, model, gpus = settled.job, settled.model, count(settled.gpus, "GPU")
    if key == "tensor" and model.heads % value:
        return f"tensor {value} does not divide the {model.heads} attention heads."
    if key == "context" and settled.sequence % value:
        return f"context {value} does not divide the sequence of {settled.sequence:,} tokens."
    if key == "expert" and not model.experts:
        return f"expert {value} needs a mixture of experts, and this model is dense."
    if key == "expert" and model.experts % value:
        return f"expert {value} does not divide the model's {count(model.experts, 'expert')}."
    if key == "pipeline" and value > model.layers:
        return f"pipeline {value} is more stages than the {model.layers} layers."
    if key == "virtual_stages":
        return f"virtual_stages {value} is more than the layers of a stage."
    if key == "global_batch":
        share = f"micro-batches of {job.micro_batch}" if (job.micro_batch or 1) > 1 else "shares"
        return f"A batch of {count(value, 'sequence')} does not divide into equal {share} for the data ranks of {gpus}."
    beside = ("pipeline", "expert_tensor") if key.startswith("expert") else ("tensor", "pipeline")
    factors = [f"{other} {getattr(job, other)}" for other in beside if getattr(job, other)]
    return f"{' × '.join([*factors, f'{key} {value}'])} does not divide the {gpus}."


def unfitting(setting: Setting, node_gpus: int, least_gbyte: float) -> JobError:
    what = (
        f"{setting.model.name} fits no layout on {count(setting.gpus, 'GPU')}: the leanest takes "
        f"{number(round(least_gbyte))} GB of each {setting.gpu.title}'s {number(setting.gpu.memory_gbyte)} GB."
    )
    fixed = [key for key in LAYOUT_KEYS if getattr(setting.job, key)]
    freed = dict.fromkeys(fixed) if fixed and _fits(_with(setting, **dict.fromkeys(fixed))) else {}
    or_search = (
        f" It fits as it is if {', '.join(fixed)} {'is' if len(fixed) == 1 else 'are'} searched." if freed else ""
    )
    for gpus in _larger_sizes(setting, node_gpus):
        if _fits(setting.on(gpus)):
            return JobError(f"{what} It needs {count(gpus, 'GPU')}.{or_search}", "gpus", freed)
    return JobError(
        f"{what} More GPUs do not help.{or_search or ' Shorten the sequence, or fix fewer keys.'}", "gpus", freed
    )


def _fits(setting: Setting) -> bool:
    return bool((memory_gbyte(setting, layouts_for(setting)) <= setting.gpu.memory_gbyte).any())


def _larger_sizes(setting: Setting, node_gpus: int) -> Iterator[int]:
    """Whole nodes, from the fewest that hold the weights: one more each time, and then the powers of two."""
    for_weights = STATE_BYTES * setting.model.parameter_count / (setting.gpu.memory_gbyte * 1e9)
    first = max(setting.gpus // node_gpus + 1, ceil(for_weights / node_gpus))
    last = first + _NODE_COUNTS_TRIED
    doublings = (factor << power for power in range(MAX_JOB_GPUS.bit_length()) for factor in (2, 3))
    nodes = [*range(first, last), *sorted(each for each in doublings if each >= last)]
    return (each * node_gpus for each in nodes if each * node_gpus <= MAX_JOB_GPUS)
