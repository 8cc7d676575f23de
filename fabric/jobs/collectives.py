"""Bus bandwidth and time of the four collectives, and the level that limits each.

Bus bandwidth is as nccl-tests prints it, and traffic spreads evenly over equal routes.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from fabric.jobs.fitted import LatencyConstants, latency_constants
from fabric.jobs.gpu_job import GpuJob, Integers, largest_job, node_of
from fabric.jobs.latency import Path, Span, direct_path, ring_path, transfer_seconds, tree_path
from fabric.model.certainty import Certainty
from fabric.model.sizing import Level, Sizing
from fabric.nodes.bandwidth import islands
from fabric.nodes.inner_links import InnerRate, domain_rate, nic_share, pair_rate, ring_rate
from fabric.nodes.link_efficiency import link_efficiencies, nvswitch_gain
from fabric.topologies.node_fit import planes_divide_nics
from fabric.traffic.arrays import least_ratio

Collective = Literal["all_reduce", "all_gather", "reduce_scatter", "all_to_all"]
COLLECTIVES: tuple[Collective, ...] = get_args(Collective)
Algorithm = Literal["ring", "tree", "in-switch", "direct"]
Floats = NDArray[np.float64]


class Limit(NamedTuple):
    """The bus bandwidth that one level allows; None where the node type does not say."""

    level: str
    gbyte_s: float | None


class Timing(NamedTuple):
    """One message, by the quickest algorithm. `achieved_gbyte_s` is its bus bandwidth with latency."""

    seconds: float
    achieved_gbyte_s: float
    algorithm: Algorithm


@dataclass(frozen=True)
class Estimate:
    """One collective of one job. `limits` are for large messages and go from the inside out; a single GPU has none."""

    collective: Collective
    gpus: int
    limits: tuple[Limit, ...]
    span: Span
    is_reduced_in_switch: bool = False

    @property
    def _tightest(self) -> Limit:
        """The least limit; the innermost where several are equal."""
        fallback = Limit("unknown" if self.limits else "nothing", None)
        known = (limit for limit in self.limits if limit.gbyte_s)
        return min(known, key=lambda limit: round(limit.gbyte_s or 0, 9), default=fallback)

    @property
    def bus_gbyte_s(self) -> float | None:
        return self._tightest.gbyte_s

    @property
    def limited_by(self) -> str:
        return self._tightest.level

    @property
    def is_upper_bound(self) -> bool:
        """Whether a level of unknown speed was left out."""
        return any(limit.gbyte_s is None for limit in self.limits)

    @property
    def bus_is(self) -> Certainty:
        return "at most" if self.is_upper_bound else "estimate"

    def _bus_gbyte(self, message_gbyte: Any) -> Any:
        return message_gbyte * (2 if self.collective == "all_reduce" else 1) * (self.gpus - 1) / self.gpus

    def seconds_by_algorithm(self, message_gbyte: Any, constants: LatencyConstants) -> dict[Algorithm, Any]:
        """Time a message, or an array of them, by each algorithm that applies."""
        gpus, span, passes = self.gpus, self.span, 2 if self.collective == "all_reduce" else 1
        wire_s = self._bus_gbyte(message_gbyte) / self.bus_gbyte_s
        ways: dict[Algorithm, tuple[Path, float]] = {"ring": (ring_path(gpus, span, passes), wire_s)}
        if self.collective == "all_to_all":
            ways = {"direct": (direct_path(gpus - 1, span), wire_s)}
        elif self.is_reduced_in_switch:
            ways = {"in-switch": (direct_path(2, span), wire_s)}
        elif self.collective == "all_reduce" and span.domains > 1:
            ways["tree"] = (tree_path(gpus, span), wire_s / constants.tree_rate_share)
        return {name: transfer_seconds(*way, constants) for name, way in ways.items()}

    def timing(self, message_gbyte: float) -> Timing | None:
        """Time a message, which is one GPU's whole buffer (for all-gather, once gathered)."""
        if not self.bus_gbyte_s:
            return None
        ways = self.seconds_by_algorithm(message_gbyte, latency_constants())
        seconds, algorithm = min((float(seconds), name) for name, seconds in ways.items())
        return Timing(seconds, self._bus_gbyte(message_gbyte) / seconds, algorithm)

    def seconds(self, message_gbyte: float) -> float | None:
        timing = self.timing(message_gbyte)
        return timing.seconds if timing else None


def estimate_collectives(
    sizing: Sizing, job: GpuJob, *, in_switch: bool = False, fabric_reduces: bool = True
) -> dict[Collective, Estimate]:
    """Estimate the four collectives of a job.

    With `in_switch`, NVSwitch reduces an all-reduce where it can, and so does the fabric if `fabric_reduces`.
    """
    traffic = JobTraffic(sizing, job)
    ring = per_level(traffic.ring_limits())
    estimates = {name: Estimate(name, traffic.total, ring, traffic.span) for name in COLLECTIVES}
    estimates["all_to_all"] = Estimate("all_to_all", traffic.total, traffic.all_to_all_limits(), traffic.span)
    if in_switch:
        limits = per_level(traffic.ring_limits(in_nvswitch=True, in_fabric=fabric_reduces))
        is_reduced = fabric_reduces if traffic.uses_fabric else limits != ring
        estimates["all_reduce"] = Estimate("all_reduce", traffic.total, limits, traffic.span, bool(is_reduced))
    return estimates


def job_sizes(sizing: Sizing) -> list[int]:
    """Sizes worth charting: doublings up to a node, up to its domain, and up to the whole design."""
    node, most = node_of(sizing), largest_job(sizing)
    sizes, start = {most}, 1
    for stop in (node.gpu_count, node.domain_gpus or node.gpu_count, most):
        sizes |= {stop} | {start << power for power in range((stop // start).bit_length())}
        start = stop
    return sorted(size for size in sizes if 1 < size <= most)


def per_level(limits: Iterable[Limit]) -> tuple[Limit, ...]:
    """Keep the least limit of each level, and leave out the levels that carry nothing."""
    least: dict[str, float] = {}
    for level, gbyte_s in limits:
        least[level] = min(least.get(level, np.inf), float(gbyte_s or 0))
    return tuple(Limit(level, gbyte_s or None) for level, gbyte_s in least.items() if gbyte_s < np.inf)


def part_sums(parts: Integers, values: NDArray[Any]) -> Floats:
    """For each node, the sum over the nodes of its part."""
    places = np.unique(parts, return_inverse=True)[1]
    return np.asarray(np.bincount(places, values)[places], dtype=np.float64)


class JobTraffic:
    """One job on one fabric. Every array has an entry for each of the job's nodes."""

    def __init__(self, sizing: Sizing, job: GpuJob) -> None:
        self.sizing, self.job, self.node = sizing, job, node_of(sizing)
        self.gpus, self.total = job.gpus_by_node, job.gpu_count
        self.domains = job.nodes // self.node.nodes_per_domain
        self.in_domain = part_sums(self.domains, self.gpus)
        self.uses_fabric = self.in_domain[0] < self.total
        self.nic_shares = np.array([nic_share(self.node, gpus) for gpus in job.gpu_sets])[job.set_of]
        self.efficiency = link_efficiencies()["network"].share
        self.nic_gbyte_s = self.nic_shares * sizing.node_line_gbyte_s * self.efficiency
        blocks = job.nodes // sizing.nodes_per_block
        self.levels = sizing.levels(within_block=blocks.min() == blocks.max())

    @cached_property
    def rail_share(self) -> float:
        """The share of the rails that the job's GPUs are on."""
        return nic_share(self.node, tuple(sorted({gpu for gpus in self.job.gpu_sets for gpu in gpus})))

    @cached_property
    def span(self) -> Span:
        if not self.uses_fabric:
            return Span()
        sizing, attachment = self.sizing, self.sizing.attachment
        hops = 0.0
        if np.ptp(self.job.nodes // sizing.nodes_per_block):
            hops = sizing.hops_across_blocks
        elif np.ptp(self.job.nodes // attachment.nodes_per_rail_group):
            hops = sizing.hops_within_block
        return Span(len(np.unique(self.domains)), hops + 1)

    @cached_property
    def forwards_between_rails(self) -> bool:
        """Whether all-to-all traffic changes rail inside its node (NCCL's PXN), which takes one island of GPUs."""
        return self.sizing.attachment.rails > 1 and self.node.links_known and len(islands(self.node)) == 1

    def capacity_gbyte_s(self, level: Level, parts: Integers, targets: int) -> Floats:
        """For each node, what the job may send out of its part of this level, towards `targets` other parts."""
        sizing, planes = self.sizing, self.sizing.topology.planes
        whole = level.usable_links(targets) * level.rails * planes * sizing.link_gbyte_s * self.efficiency
        if self.job.shared:
            installed = np.minimum(level.nodes_each, sizing.node_count - parts * level.nodes_each)
            own = part_sums(parts, self.nic_shares)
            return whole * own / np.maximum(installed, own)
        lanes = level.rails * (planes if planes_divide_nics(sizing) else 1)
        return np.full(len(parts), whole * ceil(self.rail_share * lanes) / lanes)

    def _inner_ring_rates(self) -> list[InnerRate]:
        if self.node.domain_gpus:
            return [domain_rate(self.node)] if self.in_domain.max() > 1 else []
        return [ring_rate(self.node, gpus) for gpus in self.job.gpu_sets if len(gpus) > 1]

    def ring_limits(self, *, in_nvswitch: bool = False, in_fabric: bool = False) -> Iterator[Limit]:
        """Yield the limits on rings, which leave each domain once on all its NICs and stay on their rails."""
        # A switch that reduces takes the message once, where a ring passes it round twice.
        most_gain = 2 * (self.total - 1) / self.total
        gain = most_gain if in_fabric else 1
        for rate in self._inner_ring_rates():
            inner_gain = min(most_gain, nvswitch_gain(self.node)) if in_nvswitch and rate.on_nvswitch else 1
            yield Limit(rate.level, rate.gbyte_s and rate.gbyte_s * inner_gain)
        if not self.uses_fabric:
            return
        domain_gbyte_s = part_sums(self.domains, self.nic_gbyte_s)
        yield Limit("NICs", domain_gbyte_s.min() * gain)
        successors = self.successors()
        for level in self.levels:
            parts = self.job.nodes // level.nodes_each
            exits = part_sums(parts, self.nic_gbyte_s / domain_gbyte_s * (parts != parts[successors]))
            load = np.minimum(exits, 1) if in_fabric else exits
            yield Limit(level.name, least_ratio(self.capacity_gbyte_s(level, parts, 1), load) * gain)

    def successors(self) -> Integers:
        """For each node, the place of its counterpart in the ring's next domain."""
        is_first = np.r_[True, self.domains[1:] != self.domains[:-1]]
        starts, own = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        sizes, following = np.diff(starts, append=len(own)), (own + 1) % len(starts)
        return np.asarray(starts[following] + (np.arange(len(own)) - starts[own]) % sizes[following])

    def all_to_all_limits(self) -> tuple[Limit, ...]:
        """Find the limits on all-to-all. Loads count pairs of GPUs, and each GPU sends in total − 1 pairs."""
        peers, remote = self.total - 1, self.total - self.in_domain
        limits = list(self._inner_all_to_all_limits(remote))
        if self.uses_fabric:
            limits.append(Limit("NICs", peers * least_ratio(self.nic_gbyte_s, self.gpus * remote)))
            for level in self.levels:
                parts, rails = self.job.nodes // level.nodes_each, ceil(self.rail_share * level.rails)
                capacity = self.capacity_gbyte_s(level, parts, len(np.unique(parts)) * rails - 1)
                load = part_sums(parts, self.pairs_leaving(level))
                limits.append(Limit(level.name, peers * least_ratio(capacity, load)))
        return per_level(limits)

    def pairs_leaving(self, level: Level) -> Floats:
        """For each node, the pairs of an all-to-all that start on it and leave their leaf, pod or group."""
        parts, rails = self.job.nodes // level.nodes_each, ceil(self.rail_share * level.rails)
        nearby = part_sums(parts, self.gpus) - part_sums(parts * (self.domains.max() + 1) + self.domains, self.gpus)
        reached = np.maximum(1 / rails, self.forwards_between_rails * self.nic_shares / self.rail_share)
        return np.asarray(self.gpus * (self.total - self.in_domain - nearby * reached))

    @property
    def forwarding_lanes(self) -> int:
        """The rails and planes between which traffic moves inside the node."""
        planes = self.sizing.topology.planes if planes_divide_nics(self.sizing) else 1
        return planes * (self.sizing.attachment.rails if self.forwards_between_rails else 1)

    def _inner_all_to_all_limits(self, remote: Floats) -> Iterator[Limit]:
        """Yield the limits inside nodes. Traffic for another rail or plane first goes to a neighbour on it."""
        peers = self.total - 1
        forwarded = remote * (1 - 1 / np.ceil(self.nic_shares * self.forwarding_lanes))
        if self.node.domain_gpus:
            if load := (self.in_domain - 1 + forwarded).max():
                rate = domain_rate(self.node)
                yield Limit(rate.level, rate.gbyte_s and peers * rate.gbyte_s / load)
            return
        for place, gpus in enumerate(self.job.gpu_sets):
            if len(gpus) > 1:
                rate, load = pair_rate(self.node, gpus), 1 + forwarded[self.job.set_of == place].max() / (len(gpus) - 1)
                yield Limit(rate.level, rate.gbyte_s and peers * rate.gbyte_s / load)
