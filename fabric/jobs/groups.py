"""Collectives of a job that is cut into equal groups of ranks, with all groups sending at once."""

from collections.abc import Iterator
from functools import lru_cache
from math import ceil, gcd, lcm
from typing import Literal, NamedTuple

import numpy as np

from fabric.jobs.collectives import Estimate, JobTraffic, Limit, part_sums, per_level
from fabric.jobs.gpu_job import GpuJob, Integers, largest_job, node_of, packed, scattered
from fabric.jobs.latency import Span
from fabric.model.numbers import ceil_div
from fabric.model.sizing import Level, Sizing
from fabric.nodes.inner_links import InnerRate, domain_rate, pair_rate, ring_rate
from fabric.traffic.arrays import least_ratio

Pattern = Literal["ring", "send", "all_to_all"]
"""In a send, each rank sends to the next of its group, on its own NIC."""

# Leaf, spine, leaf on every design: otherwise a thinner fabric could win by the microsecond that a missing tier saves.
_SWITCHES = 3


class _Members(NamedTuple):
    """A row stands for `groups_each` groups on the same nodes, and an entry for `ranks_each` members on one node."""

    nodes: Integers
    """Each entry's node, by its place in the job."""
    together: Integers
    """The members of its group in its NVLink domain or node."""
    spread: int
    """The most domains that a group is spread over."""
    groups_each: int
    ranks_each: int


class GroupTraffic:
    """Ranks count through the job's nodes in order. A group is `size` ranks that are `stride` apart."""

    def __init__(self, sizing: Sizing, gpus: int, is_scattered: bool) -> None:
        self.gpus, self.node, self.is_scattered = gpus, node_of(sizing), is_scattered
        self.traffic = JobTraffic(sizing, _in_equal_segments(sizing, gpus, is_scattered))
        job = self.traffic.job
        self._node_of_rank = np.repeat(np.arange(len(job.nodes)), job.gpus_by_node)
        self._slots = [gpu for place in job.set_of[: self.node.gpu_count] for gpu in job.gpu_sets[place]]
        self._nic_gbyte_s = float((self.traffic.nic_gbyte_s / self.traffic.gpus).min())
        self._estimates: dict[tuple[Pattern, int, int], Estimate] = {}
        self._capacities: dict[tuple[Level, int], np.ndarray] = {}

    def estimate(self, pattern: Pattern, stride: int, size: int) -> Estimate:
        """The slowest group's figures. `stride` × `size` must divide the job."""
        key = pattern, stride, size
        if key not in self._estimates:
            self._estimates[key] = self._estimate(*key)
        return self._estimates[key]

    def _estimate(self, pattern: Pattern, stride: int, size: int) -> Estimate:
        if size == 1:
            return Estimate("all_gather", 1, (), Span())
        members = self._members(stride, size)
        span = Span(members.spread, _SWITCHES if members.spread > 1 else 0)
        rates = self._inner_rates(pattern, stride, size) if members.together.max() > 1 else []
        if pattern == "all_to_all":
            return Estimate("all_to_all", size, per_level(self._all_to_all_limits(members, size, rates)), span)
        inner = [Limit(rate.level, rate.gbyte_s) for rate, _ in rates]
        outer = self._ring_limits(members, pattern == "send") if members.spread > 1 else ()
        return Estimate("all_gather", size, per_level([*inner, *outer]), span)

    def _members(self, stride: int, size: int) -> _Members:
        node_gpus = self.node.gpu_count if self.gpus % self.node.gpu_count == 0 else 1
        groups_each = gcd(stride, node_gpus)
        ranks_each = gcd(size, node_gpus // stride) if node_gpus % stride == 0 else 1
        ranks = self._node_of_rank.reshape(-1, size, stride)[:, ::ranks_each, ::groups_each]
        nodes = ranks.transpose(0, 2, 1).reshape(-1, size // ranks_each)
        domains = self.traffic.domains[nodes]
        is_first = np.ones(nodes.shape, dtype=bool)
        is_first[:, 1:] = domains[:, 1:] != domains[:, :-1]
        runs = np.cumsum(is_first).reshape(nodes.shape) - 1
        together = np.bincount(runs.ravel())[runs] * ranks_each
        return _Members(nodes, together, int(is_first.sum(axis=1).max()), groups_each, ranks_each)

    def _inner_rates(self, pattern: Pattern, stride: int, size: int) -> list[tuple[InnerRate, int]]:
        """The rate within each set of a group's GPUs that share a node, and the peers that it is given for."""
        if self.node.domain_gpus:
            return [(domain_rate(self.node), 0)]
        # Groups that do not line up with the nodes repeat within this many ranks.
        ranks = range(min(self.gpus, lcm(stride * size, self.node.gpu_count), self.node.gpu_count**2))
        sets: dict[tuple[int, int, int], list[int]] = {}
        for rank in ranks:
            key = rank // self.node.gpu_count, rank // (stride * size), rank % stride
            sets.setdefault(key, []).append(self._slots[rank])
        rate = ring_rate if pattern == "ring" else pair_rate
        distinct = {tuple(gpus) for gpus in sets.values() if len(gpus) > 1}
        if pattern == "send":
            distinct = {gpus[place : place + 2] for gpus in distinct for place in range(len(gpus) - 1)}
        return [(rate(self.node, gpus), len(gpus) - 1) for gpus in sorted(distinct)]

    def _capacity_gbyte_s(self, level: Level, targets: int) -> np.ndarray:
        key = level, min(targets, level.peers)
        if key not in self._capacities:
            parts = self.traffic.job.nodes // level.nodes_each
            self._capacities[key] = self.traffic.capacity_gbyte_s(level, parts, key[1])
        return self._capacities[key]

    def _ring_limits(self, members: _Members, is_send: bool) -> Iterator[Limit]:
        """Yield the fabric's limits on rings. A ring leaves a domain on the NICs of all its members there."""
        nodes, together = members.nodes, members.together
        domains = self.traffic.domains[nodes]
        leaves = domains != np.roll(domains, -1, axis=1)
        yield Limit("NICs", self._nic_gbyte_s * (1 if is_send else int(together[leaves].min())))
        sources, targets = nodes[leaves], np.roll(nodes, -1, axis=1)[leaves]
        for level in self.traffic.levels:
            parts = self.traffic.job.nodes // level.nodes_each
            source_parts, target_parts = parts[sources], parts[targets]
            crosses = source_parts != target_parts
            # Scattering deals nodes out in turn, so ranks far apart share a part by a luck that no scheduler has.
            is_loaded = crosses | (self.is_scattered and parts.min() < parts.max())
            load = np.bincount(source_parts, is_loaded, parts.max() + 1).astype(float)[parts] * members.groups_each
            fan_out = _least_fan_out(source_parts[crosses], target_parts[crosses]) if level.peers else 1
            yield Limit(level.name, least_ratio(self._capacity_gbyte_s(level, fan_out), load))

    def _all_to_all_limits(self, members: _Members, size: int, inner: list[tuple[InnerRate, int]]) -> Iterator[Limit]:
        """Yield the limits on all-to-all, counting pairs of GPUs. Traffic changes rail only within its group."""
        traffic, nodes, together, ranks_each = self.traffic, members.nodes, members.together, members.ranks_each
        peers, remote = size - 1, size - together
        lanes = np.minimum(together, traffic.forwarding_lanes)
        if inner_load := float((together - 1 + remote * (1 - 1 / lanes)).max()):
            for rate, rate_peers in inner:
                yield Limit(rate.level, rate.gbyte_s and peers * rate.gbyte_s * max(1, rate_peers) / inner_load)
        if not remote.any():
            return
        yield Limit("NICs", peers * self._nic_gbyte_s / int(remote.max()))
        for level in traffic.levels:
            parts = traffic.job.nodes // level.nodes_each
            in_part = np.arange(len(nodes))[:, None] * (parts.max() + 1) + parts[nodes]
            nearby = part_sums(in_part.ravel(), np.full(nodes.size, ranks_each)).reshape(nodes.shape)
            rails = 1 if traffic.forwards_between_rails else np.minimum(together, level.rails)
            leaving = remote - np.maximum(0, nearby - together) / rails
            load = (
                np.bincount(parts[nodes].ravel(), leaving.ravel()).astype(float)[parts]
                * members.groups_each
                * ranks_each
            )
            targets = round(float((ranks_each / nearby).sum(axis=1).max())) * ceil(traffic.rail_share * level.rails) - 1
            yield Limit(level.name, peers * least_ratio(self._capacity_gbyte_s(level, targets), load))


group_traffic = lru_cache(maxsize=16)(GroupTraffic)


def _least_fan_out(sources: Integers, targets: Integers) -> int:
    """The fewest parts over which a part spreads what it sends, counted by its busiest pair."""
    if not len(sources):
        return 1
    width = int(targets.max()) + 1
    pairs, loads = np.unique(sources * width + targets, return_counts=True)
    return int((np.bincount(sources)[pairs // width] // loads).min())


def _in_equal_segments(sizing: Sizing, gpus: int, is_scattered: bool) -> GpuJob:
    """Give a job as many nodes in each NVLink domain, where the design has the domains: 256 GPUs take 4 × 64 of 72."""
    place = scattered if is_scattered else packed
    job, node = place(sizing, gpus), node_of(sizing)
    size, nodes = node.nodes_per_domain, len(job.nodes)
    segment = next(each for each in range(min(size, nodes), 0, -1) if nodes % each == 0)
    domains = nodes // segment
    if segment in (size, nodes) or 2 * segment <= size or domains > ceil_div(sizing.node_count, size):
        return job
    whole = place(sizing, min(largest_job(sizing), domains * size * node.gpu_count))
    firsts = np.array(list(dict.fromkeys((whole.nodes // size).tolist()))) * size
    if len(firsts) < domains:
        return job
    return GpuJob((firsts[:, None] + np.arange(segment)).ravel(), job.set_of, job.gpu_sets, job.shared)
