"""The traffic of each layout, timed by the collectives model on the design's own fabric."""

from typing import Any, Literal, NamedTuple

import numpy as np

from fabric.jobs.collectives import Estimate, Floats
from fabric.jobs.fitted import LatencyConstants
from fabric.jobs.gpu_job import Integers
from fabric.jobs.groups import GroupTraffic, Pattern
from fabric.jobs.latency import Path, direct_path, ring_path, transfer_seconds
from fabric.jobs.training.layouts import FULL_RECOMPUTE, FULLY_SHARDED, Layouts, chunk_layers, shard_sizes
from fabric.jobs.training.memory import local_weights
from fabric.jobs.training.setting import Setting
from fabric.model.numbers import ceil_div

Kind = Literal["tensor", "context", "expert", "pipeline", "data"]
Per = Literal["layer", "micro-batch", "step"]

# Megatron reduces gradients in buckets of this many weights, or of a million for each rank if that is more.
_BUCKET_WEIGHTS, _BUCKET_WEIGHTS_PER_RANK = 40e6, 1e6


class Transfer(NamedTuple):
    """A collective that runs `count` times `per` layer, micro-batch or step, on a buffer of `message_bytes`."""

    kind: Kind
    label: str
    per: Per
    pattern: Pattern
    stride: Integers
    size: Integers
    count: Any
    message_bytes: Any


def transfers_of(setting: Setting, layouts: Layouts) -> list[Transfer]:
    """Ranks count through tensor, context, data and pipeline, and for experts, expert tensor, expert and data."""
    job, model, tensor = setting.job, setting.model, layouts.tensor
    tokens, ones = layouts.micro_batch * setting.sequence / layouts.context, np.ones_like(tensor)
    activations, passes = 2 * tokens * model.hidden, 3 + (layouts.recompute == FULL_RECOMPUTE)
    # Attention and the feed-forward block each gather before and scatter after, going forward and going back.
    rounds = 2 * (passes - 1)
    blocks = 2 - model.expert_share * (not model.shared_experts)
    keys_and_values = (
        2 * tokens * layouts.context * ceil_div(model.key_value_heads, tensor) * (model.key_dim + model.value_dim)
    )
    chunks = ceil_div(layouts.stage_layers(setting), chunk_layers(setting, layouts))
    transfers = [
        Transfer("tensor", "Tensor", "layer", "ring", ones, tensor, rounds * blocks, activations),
        Transfer("context", "Context", "layer", "ring", tensor, layouts.context, passes, keys_and_values),
        Transfer("pipeline", "Pipeline", "micro-batch", "send", setting.gpus // layouts.pipeline, layouts.pipeline,
                 2 * chunks, activations / tensor),
    ]  # fmt: skip
    common, experts = local_weights(setting, layouts)
    common_shards, expert_shards = shard_sizes(setting, layouts)
    transfers += _data_transfers(setting, layouts, "Data", common, tensor, common_shards)
    if model.experts:
        routed, count, shared_by = (
            activations / tensor * model.experts_active,
            rounds * model.expert_share,
            layouts.expert_tensor,
        )
        # DeepEP dispatches in FP8 and combines in BF16.
        sent = routed * (0.75 if setting.precision == "fp8" and job.dispatch_once_per_node else 1)
        transfers += [
            Transfer("expert", "Expert", "layer", "all_to_all", shared_by, layouts.expert, count, sent),
            Transfer("tensor", "Expert tensor", "layer", "ring", ones, shared_by, count, routed * shared_by),
            *_data_transfers(setting, layouts, "Experts' data", experts, shared_by * layouts.expert, expert_shards),
        ]
    return transfers


def _data_transfers(
    setting: Setting, layouts: Layouts, label: str, weights: Floats, stride: Integers, shards: Integers
) -> list[Transfer]:
    """Gradients are scattered and weights gathered once a step; fully sharded, for each layer of each micro-batch."""
    is_full, gradient_bytes = layouts.sharding == FULLY_SHARDED, setting.job.gradient_bytes
    layers, copies = layouts.stage_layers(setting), setting.gpus // (layouts.pipeline * stride * shards)
    buckets = np.ceil(weights / np.maximum(_BUCKET_WEIGHTS, _BUCKET_WEIGHTS_PER_RANK * shards))
    transfers = [
        Transfer("data", label, "step", "ring", stride, shards, 2 * buckets * ~is_full,
                 weights / buckets * (gradient_bytes + 2) / 2),
        Transfer("data", label, "micro-batch", "ring", stride, shards, 3 * layers * is_full,
                 weights / layers * (gradient_bytes + 4) / 3),
    ]  # fmt: skip
    if setting.job.shard_gpus:
        each_bytes = weights / shards / layers * gradient_bytes
        transfers.append(
            Transfer(
                "data", f"{label}, between copies", "step", "ring", stride * shards, copies, 2 * layers, each_bytes
            )
        )
    return transfers


def carried(setting: Setting, pattern: Pattern, estimate: Estimate) -> Estimate:
    """The limits on what the job asks to move. A token that goes once to each node loads the fabric less."""
    model, nodes = setting.model, estimate.span.domains
    if pattern != "all_to_all" or nodes == 1 or not setting.job.dispatch_once_per_node:
        return estimate
    reached = min(nodes * (1 - (1 - 1 / nodes) ** model.experts_active), model.max_nodes_per_token or nodes)
    outer = [limit.level for limit in estimate.limits].index("NICs")
    gain = model.experts_active / reached
    fabric = (limit._replace(gbyte_s=limit.gbyte_s and limit.gbyte_s * gain) for limit in estimate.limits[outer:])
    return Estimate(estimate.collective, estimate.gpus, (*estimate.limits[:outer], *fabric), estimate.span)


def wire_share(pattern: Pattern, size: int) -> float:
    """The share of a buffer that one GPU sends."""
    return float(size > 1) if pattern == "send" else (size - 1) / size


def seconds_of(setting: Setting, traffic: GroupTraffic, transfer: Transfer, constants: LatencyConstants) -> Floats:
    """Time all `count` runs of a transfer under each layout. A link of unknown speed takes no time."""
    shapes, places = np.unique(transfer.stride * (setting.gpus + 1) + transfer.size, return_inverse=True)
    paths, seconds_per_byte = np.zeros((len(shapes), len(Path._fields))), np.zeros(len(shapes))
    for place, shape in enumerate(shapes.tolist()):
        stride, size = divmod(shape, setting.gpus + 1)
        estimate = carried(setting, transfer.pattern, traffic.estimate(transfer.pattern, stride, size))
        seconds_per_byte[place] = wire_share(transfer.pattern, size) / 1e9 / (estimate.bus_gbyte_s or np.inf)
        peers = 1 if transfer.pattern == "send" else size - 1
        paths[place] = (
            ring_path(size, estimate.span) if transfer.pattern == "ring" else direct_path(peers, estimate.span)
        )
    each_s = transfer_seconds(Path(*paths[places].T), transfer.message_bytes * seconds_per_byte[places], constants)
    return np.asarray(transfer.count * each_s * (transfer.size > 1))
