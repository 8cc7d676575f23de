"""What the fullest GPU holds under each layout."""

import numpy as np

from fabric.jobs.collectives import Floats
from fabric.jobs.training.layouts import (
    FULL_RECOMPUTE,
    FULLY_SHARDED,
    NO_RECOMPUTE,
    UNSHARDED,
    Layouts,
    chunk_layers,
    shard_sizes,
)
from fabric.jobs.training.setting import Setting

# Bytes for each weight: itself and its gradient, and Adam's master copy and two moments.
_WORKING_BYTES, _OPTIMIZER_BYTES = 6, 12
STATE_BYTES = _WORKING_BYTES + _OPTIMIZER_BYTES
# Bytes that a layer keeps for each activation (Korthikanti et al., 2022). Tensor ranks share the first kind only
# with sequence parallelism.
_NORM_BYTES, _ATTENTION_BYTES, _FEED_FORWARD_BYTES, _SCORE_BYTES = 10, 8, 16, 5


def local_weights(setting: Setting, layouts: Layouts) -> tuple[Floats, Floats]:
    """The common and the expert weights of a GPU in the fullest stage, before sharding."""
    model, layers = setting.model, layouts.stage_layers(setting)
    ends = model.vocabulary_weights * np.where(layouts.pipeline > 1, 1, 1 if model.tied else 2)
    experts = layers * model.experts * model.expert_weights / (layouts.expert * layouts.expert_tensor)
    return (layers * model.common_weights + ends) / layouts.tensor, experts


def updated_weights(setting: Setting, layouts: Layouts) -> Floats:
    """The weights whose optimizer state a GPU holds."""
    (common, experts), (common_shards, expert_shards) = local_weights(setting, layouts), shard_sizes(setting, layouts)
    return np.where(layouts.sharding == UNSHARDED, common + experts, common / common_shards + experts / expert_shards)


def memory_gbyte(setting: Setting, layouts: Layouts) -> Floats:
    local, updated = np.add(*local_weights(setting, layouts)), updated_weights(setting, layouts)
    # A fully sharded GPU gathers the layer in hand and the next.
    gathered = np.minimum(local - updated, 2 * local / layouts.stage_layers(setting))
    working = np.where(
        layouts.sharding == FULLY_SHARDED, _WORKING_BYTES * updated + 2 * gathered, _WORKING_BYTES * local
    )
    return np.asarray((working + _OPTIMIZER_BYTES * updated + _activation_bytes(setting, layouts)) / 1e9)


def _activation_bytes(setting: Setting, layouts: Layouts) -> Floats:
    job, model, tensor = setting.job, setting.model, layouts.tensor
    tokens = layouts.micro_batch * setting.sequence / layouts.context
    norm_shards = tensor if job.sequence_parallel else 1
    routed = (
        model.experts_active * (2 * model.hidden + 4 * model.expert_ffn) + 4 * model.shared_experts * model.expert_ffn
    )
    feed_forward = _FEED_FORWARD_BYTES * model.hidden * (1 - model.expert_share) + routed * model.expert_share
    kept = _NORM_BYTES * model.hidden / norm_shards + (_ATTENTION_BYTES * model.hidden + feed_forward) / tensor
    scores = 0 if job.flash_attention else _SCORE_BYTES * model.heads * setting.sequence / tensor
    layer = kept + scores * (layouts.recompute == NO_RECOMPUTE)
    stored = np.where(layouts.recompute == FULL_RECOMPUTE, 2 * model.hidden / norm_shards, layer)
    # The first stage has a micro-batch in flight for each stage, and more when they are interleaved.
    stage, chunk, batches = (
        layouts.stage_layers(setting),
        chunk_layers(setting, layouts),
        layouts.micro_batches(setting),
    )
    in_flight = np.minimum(batches * stage, layouts.pipeline * stage + (chunk < stage) * (layouts.pipeline - 1) * chunk)
    logits = 4 * model.vocab / tensor
    # The layer in hand holds all that was not stored for it.
    first = in_flight * stored + kept + scores - stored
    return np.asarray(tokens * np.maximum(first, stage * stored + logits))
