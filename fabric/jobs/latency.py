"""How long a collective waits for its hops, and how that joins the time that its bytes take on the wire."""

from math import log2
from typing import Any, NamedTuple

import numpy as np

from fabric.jobs.fitted import LatencyConstants

# Assumed, with its cable. Published figures run from 0.09 µs for InfiniBand to 1 µs for Ethernet.
SWITCH_US = 0.5


class Span(NamedTuple):
    """A group of GPUs is spread over `domains` nodes or NVLink domains, with at most `switches` between two."""

    domains: int = 1
    switches: float = 0


class Path(NamedTuple):
    """The hops that a collective makes one after another, and the switches that they cross. They may be arrays."""

    inner_hops: Any
    network_hops: Any
    switches: Any


def ring_path(gpus: int, span: Span, passes: int = 1) -> Path:
    """The path of a ring, in which each pass visits every GPU in turn."""
    hops = passes * (span.domains - 1)
    return Path(passes * (gpus - span.domains), hops, hops * span.switches)


def tree_path(gpus: int, span: Span) -> Path:
    """The path along a chain in each domain, up a binary tree of the domains, and back down."""
    hops = 2 * log2(span.domains)
    return Path(2 * (gpus / span.domains - 1), hops, hops * span.switches)


def direct_path(peers: int, span: Span) -> Path:
    """A GPU starts a message to each of its peers in turn, and the last crosses the network once."""
    return Path(peers, int(span.domains > 1), span.switches)


def transfer_seconds(path: Path, wire_s: Any, constants: LatencyConstants) -> Any:
    """The quickest of three protocols, as in NCCL: the lower its latency, the less of the wire's rate it gets."""
    latency_us = (
        constants.start_us + path.inner_hops * constants.inner_hop_us + path.network_hops * constants.network_hop_us
    )
    small = latency_us / 1e6 + wire_s / constants.small_rate_share
    medium = latency_us / 1e6 * constants.medium_latency_factor + wire_s / constants.medium_rate_share
    large = latency_us / 1e6 * constants.large_latency_factor + wire_s
    return np.minimum(np.minimum(small, medium), large) + path.switches * SWITCH_US / 1e6
