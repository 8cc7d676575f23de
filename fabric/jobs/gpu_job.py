"""The GPUs of one job on a design: packed, scattered, or as a scheduler placed them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fabric.jobs.limits import MAX_JOB_GPUS
from fabric.model.errors import FabricError
from fabric.model.node import NodeTopology, check_range
from fabric.model.numbers import ceil_div, place_in_group
from fabric.model.sizing import Sizing
from fabric.model.units import count
from fabric.nodes.pick import pick_gpus

Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class GpuJob:
    """A job's `nodes` in ring order, with each NVLink domain's together. Node i uses `gpu_sets[set_of[i]]`.

    With `shared`, other jobs fill the other nodes, and this one gets only its nodes' share of each uplink.
    """

    nodes: Integers
    set_of: Integers
    gpu_sets: tuple[tuple[int, ...], ...]
    shared: bool

    @property
    def gpus_by_node(self) -> Integers:
        return np.array([len(gpus) for gpus in self.gpu_sets])[self.set_of]

    @property
    def gpu_count(self) -> int:
        return int(self.gpus_by_node.sum())


def node_of(sizing: Sizing) -> NodeTopology:
    if sizing.node is None:
        raise FabricError("The design has no node type, so it has no GPUs. Set node, for example to dgx-h100.")
    return sizing.node


def largest_job(sizing: Sizing) -> int:
    return min(sizing.node_count * node_of(sizing).gpu_count, MAX_JOB_GPUS)


def check_job_size(sizing: Sizing, gpus: int) -> None:
    check_range("The number of GPUs in a job", gpus, 1, MAX_JOB_GPUS)
    if gpus > (most := largest_job(sizing)):
        raise FabricError(f"The job needs {count(gpus, 'GPU')}, and the design has {most:,}. Add nodes or ask less.")


def packed(sizing: Sizing, gpus: int) -> GpuJob:
    """Place a job on the first nodes, in order, with their leaves to itself."""
    check_job_size(sizing, gpus)
    return _filled(node_of(sizing), np.arange(ceil_div(gpus, node_of(sizing).gpu_count)), gpus, shared=False)


def scattered(sizing: Sizing, gpus: int) -> GpuJob:
    """Spread a job's nodes or NVLink domains evenly over a busy cluster, with ring neighbours far apart."""
    check_job_size(sizing, gpus)
    node, attachment = node_of(sizing), sizing.attachment
    size, nodes = node.nodes_per_domain, ceil_div(gpus, node.gpu_count)
    wanted, domains = ceil_div(nodes, size), ceil_div(sizing.node_count, size)
    firsts = np.arange(wanted) * domains // wanted * size
    for nodes_each in (attachment.nodes_per_rail_group, sizing.nodes_per_block):
        # Take one from each leaf in turn, then one from each pod or group.
        parts = firsts // nodes_each
        firsts = firsts[np.lexsort((parts, place_in_group(parts)))]
    chosen = (firsts[:, None] + np.arange(size)).ravel()
    return _filled(node, chosen[chosen < sizing.node_count][:nodes], gpus, shared=True)


def placed(sizing: Sizing, placement: Iterable[tuple[int, int | Iterable[int]]], *, shared: bool = True) -> GpuJob:
    """Place a job as listed: (node index, GPU numbers or a count of the best GPUs), in rank order."""
    node = node_of(sizing)
    used: dict[int, tuple[int, ...]] = {}
    for index, gpus in placement:
        check_range("A node's index", index, 0, sizing.node_count - 1)
        if index in used:
            raise FabricError(f"Node {index} is in the job twice. List each node once, with all its GPUs.")
        used[index] = tuple(sorted(set(gpus))) if isinstance(gpus, Iterable) else _best_gpus(node, gpus)
    used = {index: gpus for index, gpus in used.items() if gpus}
    check_range("The number of GPUs in a job", sum(map(len, used.values())), 1, MAX_JOB_GPUS)
    sets = {gpus: place for place, gpus in enumerate(dict.fromkeys(used.values()))}
    for gpu in {gpu for gpus in sets for gpu in gpus}:
        check_range("A GPU's number", gpu, 0, node.gpu_count - 1)
    size = node.nodes_per_domain
    turn = {domain: place for place, domain in enumerate(dict.fromkeys(index // size for index in used))}
    nodes = sorted(used, key=lambda index: turn[index // size])
    return GpuJob(np.array(nodes), np.array([sets[used[index]] for index in nodes]), tuple(sets), shared)


def _filled(node: NodeTopology, nodes: Integers, gpus: int, *, shared: bool) -> GpuJob:
    on_last = gpus - (len(nodes) - 1) * node.gpu_count
    sets = tuple(_best_gpus(node, size) for size in dict.fromkeys((min(gpus, node.gpu_count), on_last)))
    set_of = np.zeros_like(nodes)
    set_of[-1] = len(sets) - 1
    return GpuJob(nodes, set_of, sets, shared)


@lru_cache(maxsize=256)
def _best_gpus(node: NodeTopology, size: int) -> tuple[int, ...]:
    check_range("The number of GPUs on a node", size, 0, node.gpu_count)
    return pick_gpus(node, size).gpus if 0 < size < node.gpu_count else tuple(range(size))
