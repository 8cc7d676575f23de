"""The constants that were fitted to measurements. `python -m benchmarks.refit` writes `data/fitted.json`."""

import json
from functools import cache
from typing import Any, NamedTuple

from fabric.model.paths import DATA_DIR


class LatencyConstants(NamedTuple):
    """The constants of a collective's time. The latencies are those of the protocol for small messages."""

    start_us: float
    inner_hop_us: float
    network_hop_us: float
    small_rate_share: float
    medium_latency_factor: float
    medium_rate_share: float
    large_latency_factor: float
    tree_rate_share: float


class StepConstants(NamedTuple):
    matmul_share: float
    """The share of the GPU's best measured rate that matmuls reach."""
    attention_share: float
    score_bytes: float
    """Memory traffic for each attention score, without flash attention."""
    fused_bytes: float
    """Memory traffic of a layer for each activation, with Megatron's fused kernels."""
    plain_bytes: float
    """The same in plain PyTorch."""
    routed_bytes: float
    """The same for each copy of an activation that goes to an expert."""
    launch_ms: float
    """What the CPU takes to launch a layer's kernels, forward and back."""
    routing_launch_ms: float
    """What a layer with experts adds to that."""
    leak_share: float
    """Of tensor, context and expert traffic that is overlapped, the share that still delays compute."""
    jitter_share: float
    """What waiting for the slowest GPU adds to compute for each doubling of the job."""


@cache
def _data() -> Any:
    return json.loads((DATA_DIR / "fitted.json").read_bytes())


@cache
def latency_constants() -> LatencyConstants:
    return LatencyConstants(**_data()["latency"])


@cache
def step_constants() -> StepConstants:
    return StepConstants(**_data()["step"])
