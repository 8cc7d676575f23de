"""The ways to cut a job over its GPUs, as columns, so that thousands are rated at once.

Unless the job fixes them, a context rank has at least 256 tokens and `expert_tensor` divides `tensor`. Pipeline
stages need not divide the layers.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from math import gcd
from typing import Any

import numpy as np

from fabric.jobs.gpu_job import Integers
from fabric.jobs.training.job import LAYOUT_KEYS, RECOMPUTES, SHARDINGS
from fabric.jobs.training.setting import Setting
from fabric.model.numbers import ceil_div, divisors

UNSHARDED, FULLY_SHARDED = SHARDINGS.index("none"), SHARDINGS.index("full")
NO_RECOMPUTE, SELECTIVE, FULL_RECOMPUTE = range(len(RECOMPUTES))
# The search keeps to what teams run; a job may fix any degree beyond these.
LEAST_CONTEXT_TOKENS = 256
LEAST_TENSOR_LIMIT = 16


@dataclass(frozen=True, eq=False)
class Layouts:
    """An entry for each layout in every column. `sharding` and `recompute` are places in their lists of words."""

    tensor: Integers
    pipeline: Integers
    context: Integers
    expert: Integers
    expert_tensor: Integers
    virtual_stages: Integers
    micro_batch: Integers
    sharding: Integers
    recompute: Integers

    def __len__(self) -> int:
        return len(self.tensor)

    def __getitem__(self, chosen: Any) -> "Layouts":
        return Layouts(*(getattr(self, column.name)[chosen] for column in fields(self)))

    def data(self, setting: Setting) -> Integers:
        return setting.gpus // (self.tensor * self.context * self.pipeline)

    def micro_batches(self, setting: Setting) -> Integers:
        return setting.global_batch // (self.data(setting) * self.micro_batch)

    def stage_layers(self, setting: Setting) -> Integers:
        """The layers of the fullest pipeline stage."""
        return ceil_div(setting.model.layers, self.pipeline)

    def keys_of(self, place: int) -> dict[str, int | str]:
        """One layout as the keys of a job."""
        keys: dict[str, int | str] = {key: int(getattr(self, key)[place]) for key in LAYOUT_KEYS}
        return keys | {"sharding": SHARDINGS[self.sharding[place]], "recompute": RECOMPUTES[self.recompute[place]]}

    def with_each(self, key: str, basis: Integers, options: Callable[[int], Iterable[int]]) -> "Layouts":
        """Repeat each layout for every value of `key` that `options` gives for its entry of `basis`."""
        values, places = np.unique(basis, return_inverse=True)
        lists = [list(options(int(value))) for value in values]
        lengths = np.array(list(map(len, lists)), dtype=np.int64)
        rows = np.repeat(np.arange(len(self)), lengths[places])
        turn = np.arange(len(rows)) - (np.cumsum(lengths[places]) - lengths[places])[rows]
        flat = np.array([option for each in lists for option in each], dtype=np.int64)
        return replace(self[rows], **{key: flat[(np.cumsum(lengths) - lengths)[places[rows]] + turn]})


def _dividing(number: int, fixed: int | None, most: float = np.inf) -> list[int]:
    if fixed:
        return [fixed] if number % fixed == 0 else []
    return [each for each in divisors(number) if each <= max(1, most)]


def layouts_for(setting: Setting) -> Layouts:
    """List the layouts that agree with the job and divide GPUs, batch and model. Virtual stages are varied later."""
    job, model, gpus = setting.job, setting.model, setting.gpus
    rows = [
        (tensor, pipeline, context, 1, 1, job.virtual_stages or 1, 1, 0, 0)
        for tensor in _dividing(gcd(gpus, model.heads), job.tensor, max(LEAST_TENSOR_LIMIT, setting.domain_gpus))
        for context in _dividing(
            gcd(gpus // tensor, setting.sequence), job.context, setting.sequence / LEAST_CONTEXT_TOKENS
        )
        for pipeline in _dividing(gpus // (tensor * context), job.pipeline, model.layers)
        if setting.global_batch % (gpus // (tensor * context * pipeline)) == 0
        and pipeline <= model.layers
        and (job.virtual_stages or 1) <= ceil_div(model.layers, pipeline)
    ]
    layouts = Layouts(*np.array(rows, dtype=np.int64).reshape(-1, len(LAYOUT_KEYS)).T)
    share = setting.global_batch // layouts.data(setting)
    layouts = layouts.with_each("micro_batch", share, lambda sequences: _dividing(sequences, job.micro_batch))
    if model.experts:
        fixed = [job.expert_tensor] if job.expert_tensor else None
        layouts = layouts.with_each("expert_tensor", layouts.tensor, lambda tensor: fixed or divisors(tensor))
        layouts = layouts[gpus // layouts.pipeline % layouts.expert_tensor == 0]
        room = gpus // (layouts.pipeline * layouts.expert_tensor)
        layouts = layouts.with_each("expert", room, lambda ranks: _dividing(gcd(ranks, model.experts), job.expert))
    elif (job.expert or 1) > 1:
        return layouts[:0]
    # Left out as never the better: an unsharded optimizer, and to recompute scores that flash attention does not keep.
    shardings = [job.sharding] if job.sharding else SHARDINGS[1:]
    searched = [word for word in RECOMPUTES if word != "selective" or not job.flash_attention]
    layouts = layouts.with_each("sharding", layouts.sharding, lambda _: map(SHARDINGS.index, shardings))
    recomputes = [job.recompute] if job.recompute else searched
    return layouts.with_each("recompute", layouts.recompute, lambda _: map(RECOMPUTES.index, recomputes))


def interleaved(setting: Setting, layouts: Layouts) -> Layouts:
    """Each layout with the fewest virtual stages that give each size of chunk. More would only add sends."""
    if setting.job.virtual_stages:
        return layouts

    def counts(layers: int) -> list[int]:
        return sorted({ceil_div(layers, chunk) for chunk in range(1, layers + 1)})

    layers = np.where(can_interleave(setting, layouts), layouts.stage_layers(setting), 1)
    return layouts.with_each("virtual_stages", layers, counts)


def can_interleave(setting: Setting, layouts: Layouts) -> Any:
    """Whether each layout has a pipeline, and micro-batches enough to keep it busy when they return for a chunk."""
    return (layouts.pipeline > 1) & (layouts.micro_batches(setting) >= layouts.pipeline)


def chunk_layers(setting: Setting, layouts: Layouts) -> Integers:
    """The layers that a stage runs before it sends."""
    virtual_stages = np.where(can_interleave(setting, layouts), layouts.virtual_stages, 1)
    return ceil_div(layouts.stage_layers(setting), virtual_stages)


def shard_sizes(setting: Setting, layouts: Layouts) -> tuple[Integers, Integers]:
    """The GPUs that share one copy of the common weights, and of an expert's. Context ranks hold the same weights."""
    stage_gpus = setting.gpus // layouts.pipeline
    common, expert = stage_gpus // layouts.tensor, stage_gpus // (layouts.expert_tensor * layouts.expert)
    most = setting.job.shard_gpus
    return (np.gcd(common, most), np.gcd(expert, most)) if most else (common, expert)
