"""What each node could give to a job."""

from dataclasses import dataclass

import numpy as np

from fabric.jobs.slurm.cluster import NodeKind
from fabric.jobs.slurm.demand import Demand, GpuDemand
from fabric.jobs.slurm.gres import GpuRule, contribute
from fabric.jobs.slurm.occupancy import Occupancy
from fabric.jobs.slurm.switch_tree import Counts, Flags

NODES, CPUS, TASKS, FIRST_GPUS = range(4)
"""The rows of `Offers.amounts`; one row per GPU type follows."""


@dataclass(frozen=True)
class Offers:
    """A set of nodes is enough when its columns of `amounts` add up to `wanted` in every row."""

    eligible: Flags
    rank: Counts
    amounts: Counts
    wanted: Counts


def offers_for(demand: Demand, free: Occupancy, allowed: Flags) -> Offers:
    cluster = free.cluster
    amounts = np.zeros((FIRST_GPUS + len(demand.gpus), cluster.node_count), dtype=np.int64)
    cpus, tasks, usable = amounts[CPUS], amounts[TASKS], amounts[FIRST_GPUS:]
    amounts[NODES] = 1
    cpus[:] = free.cpus
    for row, gpus in enumerate(demand.gpus):
        usable[row] = free.gpus[gpus.gpu_type]
    for node in range(cluster.node_count) if demand.sockets else ():
        _limit_by_sockets(demand, free, node, amounts)
    if len(cluster.restricted_nodes):
        _limit_by_reserved_cores(demand, free, amounts)

    eligible = allowed & (cpus >= demand.least_cpus)
    if demand.exclusive:
        eligible &= free.cpus == cluster.cpus
    if demand.cpus_per_gpu:
        np.minimum(usable, cpus // demand.cpus_per_gpu, out=usable)
    np.floor_divide(cpus, demand.cpus_per_task, out=tasks)
    if demand.most_tasks_per_node:
        np.minimum(tasks, demand.most_tasks_per_node, out=tasks)
    for row, gpus in enumerate(demand.gpus):
        eligible &= usable[row] >= demand.least_gpus(gpus)
        np.minimum(usable[row], gpus.per_node or gpus.total, out=usable[row])
    rank = usable.sum(axis=0)

    by_task = [(row, gpus.per_task) for row, gpus in enumerate(demand.gpus) if gpus.per_task]
    for row, per_task in by_task:
        np.minimum(tasks, usable[row] // per_task, out=tasks)
    for row, per_task in by_task:
        usable[row] = tasks * per_task
    eligible &= tasks >= demand.least_tasks_per_node
    wanted = [demand.nodes, demand.cpus, demand.tasks, *(gpus.total for gpus in demand.gpus)]
    # Far more than any cluster has, and still a 64-bit number.
    return Offers(eligible, rank, amounts, np.array([min(amount, 1 << 60) for amount in wanted], dtype=np.int64))


def sockets_with(gpus: GpuDemand, kind: NodeKind, free_bits: int) -> list[int]:
    """The free GPUs of each socket that has as many as the job wants on one."""
    of_type = free_bits & kind.gpus_by_type.get(gpus.gpu_type, 0)
    return [of_type & own for own, _ in kind.by_socket if (of_type & own).bit_count() >= gpus.per_socket]


def _limit_by_sockets(demand: Demand, free: Occupancy, node: int, amounts: Counts) -> None:
    kind = free.cluster.node_kinds[node]
    counts = [len(sockets_with(gpus, kind, free.gpu_bits[node])) for gpus in demand.gpus]
    if min([kind.sockets, *counts]) < demand.sockets:
        amounts[CPUS, node] = 0


def _limit_by_reserved_cores(demand: Demand, free: Occupancy, amounts: Counts) -> None:
    """Nodes in the same state give the same, so each state is worked out once."""
    nodes, kinds = free.cluster.restricted_nodes, free.cluster.node_kinds
    known: dict[tuple[NodeKind, int, tuple[int, ...]], list[int]] = {}
    columns = []
    for node, column in zip(nodes.tolist(), amounts[:, nodes].T.tolist(), strict=True):
        state = (kinds[node], free.core_bits[node], tuple(column))
        if state not in known:
            known[state] = _with_reserved_cores(demand, kinds[node], free.core_bits[node], column)
        columns.append(known[state])
    amounts[:, nodes] = np.array(columns).T


def _with_reserved_cores(demand: Demand, kind: NodeKind, cores: int, column: list[int]) -> list[int]:
    cpus, given = column[CPUS], []
    for gpus, usable in zip(demand.gpus, column[FIRST_GPUS:], strict=True):
        rule = GpuRule(
            total=gpus.per_node or gpus.total,
            per_node=gpus.per_node,
            follows_tasks=bool(gpus.per_task or demand.tasks_per_gpu),
            cpus_per_gpu=demand.cpus_per_gpu,
        )
        given.append(min(usable, contribute(rule, 0, kind.core_rule, usable, cpus, cores).gpus))
    cpus = min(cpus, kind.core_rule.allowed(cores, sum(given)).bit_count() * kind.threads_per_core)
    return [column[NODES], cpus, column[TASKS], *given]
