"""The bandwidth of jobs placed on a design, alone and while they share links.

Jobs share NICs and the uplinks of each leaf, pod and group, with each rail and plane apart. The division is max-min
fair in the share that each job keeps of its rate on a fabric that blocks nothing, and no job gets more than it does
alone. A job's detours are charged to its own group, so a Megafly or dragonfly can carry more than this.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from math import ceil

import numpy as np

from fabric.jobs.collectives import Collective, Estimate, Floats, JobTraffic, Limit, estimate_collectives, part_sums
from fabric.jobs.gpu_job import Integers, placed
from fabric.jobs.slurm.occupancy import Share
from fabric.model.node import MAX_NICS, NodeTopology
from fabric.model.node_text import node_from_text
from fabric.model.sizing import Level, Sizing
from fabric.nodes.nics import nearest_nics
from fabric.topologies.node_fit import planes_divide_nics

SHOWN: tuple[Collective, ...] = ("all_reduce", "all_to_all")
_ROUNDING = 1 + 1e-9


@dataclass(frozen=True, eq=False)
class Flow:
    """One collective of one job. Each GB/s of its bus bandwidth fills `fills[i]` of the links numbered `links[i]`."""

    alone: Estimate
    unblocked_gbyte_s: float | None
    """The bus bandwidth on a fabric that blocks nothing; None where the job does not use the fabric."""
    links: Integers
    fills: Floats


Flows = dict[Collective, Flow]


def flows_of(sizing: Sizing, shares: Iterable[Share]) -> Flows:
    """Find a placed job's flows, with ranks in node order as Slurm gives them. A single GPU has none."""
    gpus = [(share.node, share.gpu_ids) for share in shares]
    if sum(len(ids) for _, ids in gpus) < 2:
        return {}
    if sizing.node is None:
        sizing = replace(sizing, attachment=replace(sizing.attachment, node=_assumed_node()))
    job = placed(sizing, gpus, shared=False)
    estimates, loads = estimate_collectives(sizing, job), _Loads(sizing, job)
    return {name: loads.flow(estimates[name]) for name in SHOWN}


@cache
def _assumed_node() -> NodeTopology:
    """The node that stands in where a design has none. It has no NICs, so the design's ports stay as they are."""
    return replace(node_from_text("dgx-h100"), nics=())


@lru_cache(maxsize=256)
def _nic_of_gpu(node: NodeTopology) -> tuple[int, ...]:
    """Each GPU's NIC, numbered among those that GPUs use. Where the node lists none, each GPU has its own."""
    nearest = [path.nic for path in nearest_nics(node)] if node.fabric_nics else range(node.gpu_count)
    return tuple(np.unique(np.array(nearest), return_inverse=True)[1].tolist())


class _Loads(JobTraffic):
    """Links that are loaded alike have one number: a NIC, or all that leave one leaf, pod or group of one plane.

    Rings and all-to-all bring in as much as they send out, so one direction stands for both.
    """

    def flow(self, alone: Estimate) -> Flow:
        if not self.uses_fabric:
            return Flow(alone, None, np.zeros(0, dtype=np.int64), np.zeros(0))
        uplinks = {level.name for level in self.levels}
        unblocked = min(gbyte_s for level, gbyte_s in alone.limits if gbyte_s and level not in uplinks)
        links, fills = map(np.concatenate, zip(*self._fills(alone.collective == "all_to_all"), strict=True))
        return Flow(alone, unblocked, links[fills > 0], fills[fills > 0])

    def _fills(self, all_to_all: bool) -> Iterator[tuple[Integers, Floats]]:
        nodes, per_pair, nic_of = self.job.nodes, 1 / (self.total - 1), _nic_of_gpu(self.node)
        if all_to_all:
            sent = self.gpus * (self.total - self.in_domain) * per_pair
        else:
            sent = self.nic_gbyte_s / part_sums(self.domains, self.nic_gbyte_s)
        for place, gpus in enumerate(self.job.gpu_sets):
            if len(gpus) < self.node.gpu_count:
                has_set = self.job.set_of == place
                yield self._numbered(
                    0, nodes[has_set], {nic_of[gpu] for gpu in gpus}, (sent / self.nic_gbyte_s)[has_set]
                )
        for tier, level in enumerate(self.levels, start=1):
            parts, rails = nodes // level.nodes_each, ceil(self.rail_share * level.rails)
            used, places = np.unique(parts, return_inverse=True)
            is_exit = parts != parts[self.successors()]
            leaving = self.pairs_leaving(level) * per_pair if all_to_all else sent * is_exit
            lanes, planes_each = self._lanes(level)
            links = level.usable_links(len(used) * rails - 1 if all_to_all else 1) * len(lanes) * planes_each
            gbyte_s = links * self.sizing.link_gbyte_s * self.efficiency
            if leaving.max() > 1e-12:
                yield self._numbered(tier, used, lanes, np.bincount(places, leaving) / gbyte_s)
        yield np.zeros(0, dtype=np.int64), np.zeros(0)

    def _lanes(self, level: Level) -> tuple[set[int], int]:
        """The rails and planes that the job's NICs are on, and the planes that each of these stands for."""
        nic_of, per_plane = _nic_of_gpu(self.node), self.sizing.attachment.ports_per_node
        planes_each = 1 if planes_divide_nics(self.sizing) else self.sizing.topology.planes
        ports, nics = per_plane * self.sizing.topology.planes // planes_each, max(nic_of) + 1
        own = {nic_of[gpu] for gpus in self.job.gpu_sets for gpu in gpus}
        driven = {port for nic in own for port in range(nic * ports // nics, ceil((nic + 1) * ports / nics))}
        return {port // per_plane * level.rails + port % level.rails for port in driven}, planes_each

    def _numbered(self, tier: int, parts: Integers, lanes: set[int], fills: Floats) -> tuple[Integers, Floats]:
        width = max(MAX_NICS, self.sizing.attachment.rails * self.sizing.topology.planes)
        numbers = (tier * self.sizing.node_count + parts[:, None]) * width + np.array(sorted(lanes))
        return numbers.ravel(), np.repeat(fills, len(lanes))


def while_sharing(jobs: Sequence[Flows]) -> list[dict[Collective, Estimate]]:
    """Each job's estimates, with `other jobs` as the limit where they are."""
    estimates = [{name: flow.alone for name, flow in flows.items()} for flows in jobs]
    for name in SHOWN:
        places = [place for place, flows in enumerate(jobs) if flows and flows[name].unblocked_gbyte_s]
        for place, gbyte_s in zip(places, fair_gbyte_s([jobs[place][name] for place in places]), strict=True):
            alone = estimates[place][name]
            if gbyte_s * _ROUNDING < (alone.bus_gbyte_s or 0):
                estimates[place][name] = replace(alone, limits=(*alone.limits, Limit("other jobs", float(gbyte_s))))
    return estimates


def fair_gbyte_s(flows: Sequence[Flow]) -> Floats:
    """Bus bandwidths of flows that use the fabric: max-min fair in the share of its unblocked rate that each keeps."""
    if not flows:
        return np.zeros(0)
    unblocked = np.array([flow.unblocked_gbyte_s for flow in flows], dtype=np.float64)
    most = np.array([flow.alone.bus_gbyte_s for flow in flows], dtype=np.float64) / unblocked
    job = np.repeat(np.arange(len(flows)), [len(flow.links) for flow in flows])
    numbers, link = np.unique(np.concatenate([flow.links for flow in flows]), return_inverse=True)
    fill = np.concatenate([flow.fills for flow in flows]) * unblocked[job]
    spare, kept = np.ones(len(numbers)), most.copy()
    # A link's even share only rises as jobs settle, so each round settles all that no other link holds back.
    while len(job):
        even = spare[link] / np.bincount(link, fill)[link]
        kept[job] = most[job]
        np.minimum.at(kept, job, even)
        least = np.full(len(numbers), np.inf)
        np.minimum.at(least, link, kept[job])
        is_settled = kept * _ROUNDING >= most
        is_settled[job[even <= least[link] * _ROUNDING]] = True
        done = is_settled[job]
        spare -= np.bincount(link[done], (fill * kept[job])[done], len(spare))
        job, link, fill = job[~done], link[~done], fill[~done]
    return np.asarray(kept * unblocked)
