"""Where Slurm would put a job, or why it would not."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal, get_args

from fabric.jobs.slurm.cluster import Cluster
from fabric.jobs.slurm.demand import Refused
from fabric.jobs.slurm.hostlist import compress
from fabric.jobs.slurm.job import Job
from fabric.jobs.slurm.layout import Layout
from fabric.jobs.slurm.occupancy import Occupancy, Share
from fabric.jobs.slurm.reasons import what_is_free
from fabric.jobs.slurm.request import Request
from fabric.model.errors import quote
from fabric.model.units import count

Outcome = Literal["placed", "pending", "rejected"]

SWITCH_WAIT_S = 300


@dataclass(frozen=True, kw_only=True)
class Placement:
    request: Request
    outcome: Outcome
    reason: str = ""
    nodes: dict[str, Share]
    """What the job holds on each node, by name and in node order; empty unless it is placed."""
    layout: Layout
    """The topology that the job was tried on."""
    partition: str = ""
    leaves: tuple[str, ...] = ()
    """A design's leaves, or a site's leaves or blocks."""
    warnings: tuple[str, ...] = ()

    @cached_property
    def spanned(self) -> tuple[str, ...]:
        """The leaves or blocks of `layout`."""
        return self.layout.spanned(share.node for share in self.nodes.values())

    @property
    def gpu_count(self) -> int:
        return sum(share.gpus for share in self.nodes.values())

    @property
    def cpu_count(self) -> int:
        return sum(share.cpus for share in self.nodes.values())

    def as_dict(self) -> dict[str, Any]:
        return {
            "request": self.request.options,
            "outcome": self.outcome,
            "reason": self.reason,
            "nodes": {name: {"gpus": share.gpus, "cpus": share.cpus} for name, share in self.nodes.items()},
            "leaves": list(self.leaves),
            "blocks": list(self.spanned) if self.layout.plugin == "block" else [],
            "partition": self.partition,
            "gpu_ids": {name: list(share.gpu_ids) for name, share in self.nodes.items()},
            "warnings": list(self.warnings),
        }


class Scheduler:
    """Takes jobs one after another and remembers what they hold."""

    def __init__(self, cluster: Cluster, held: Iterable[Share] = ()) -> None:
        self.cluster = cluster
        self.free = Occupancy(cluster, held)

    @cached_property
    def idle(self) -> "Scheduler":
        return Scheduler(self.cluster)

    def start(self, placement: Placement) -> None:
        """Take what `consider` has just found."""
        self.free.take(placement.nodes.values())

    def consider(self, request: Request) -> Placement:
        """What would become of the job now. Nothing is taken. Of several partitions, the first to start it has it."""
        partitions, default = self.cluster.partitions, self.cluster.default_partition
        asked = [name for name in dict.fromkeys(request.partition.split(",")) if name]
        known, warnings = [name for name in asked if name in partitions], []
        if unknown := ",".join(name for name in asked if name not in partitions):
            used = "the others are" if known else f"partition {quote(default)} is" if default else "all nodes are"
            warnings.append(f"--partition {quote(unknown)} is no partition of this cluster, so {used} used.")
        tried = []
        for partition in known or [default]:
            tried.append(self._in_partition(request, partition, self.free))
            if tried[-1].nodes:
                break
        best = min(tried, key=lambda placement: get_args(Outcome).index(placement.outcome))
        if best.outcome == "rejected" and self.cluster.may_have_threads:
            threaded = self._in_partition(request, best.partition, self.free.with_threads())
            if threaded.outcome != "rejected":
                best, cores = threaded, self.cluster.node_kinds[0].cores
                warnings.append(
                    f"The job needs more CPUs than a node's {cores:,} cores, so its {2 * cores:,} threads are counted. "
                    "That needs ThreadsPerCore=2 in slurm.conf."
                )
        reason = best.reason and f"{best.reason} {what_is_free(self.free)}"
        return replace(best, reason=reason, warnings=(*best.warnings, *warnings))

    def _in_partition(self, request: Request, partition: str, free: Occupancy) -> Placement:
        layout = self.cluster.partition_layouts.get(partition, self.cluster.layout)
        answer = partial(Placement, request=request, layout=layout, partition=partition, nodes={})
        try:
            job = Job(free.cluster, request, partition)
            shares = None if job.awaited else job.fit(free)
        except Refused as refusal:
            return answer(outcome="rejected", reason=str(refusal), warnings=request.warnings)
        warnings = tuple(job.warnings)
        if shares is None:
            outcome, reason = self._why_not(job, free)
            return answer(outcome=outcome, reason=reason, warnings=warnings)
        leaves = (self.cluster.cabling or layout).spanned(share.node for share in shares)
        if 0 < job.request.switches < len(leaves):
            reason = (
                f"Resources: Slurm's choice spans {len(leaves):,} leaves and --switches allows {request.switches:,}. "
                f"The job waits for a better one, by default at most {SWITCH_WAIT_S} s, and then starts anyway."
            )
            return answer(outcome="pending", reason=reason, warnings=warnings)
        nodes = {self.cluster.node_names[share.node]: share for share in shares}
        return answer(outcome="placed", nodes=nodes, leaves=leaves, warnings=warnings)

    def _why_not(self, job: Job, free: Occupancy) -> tuple[Outcome, str]:
        """Impossible jobs are refused, but for a few kinds that Slurm accepts and does not start."""
        request = job.request
        idle = self.idle.free if free is self.free else self.idle.free.with_threads()
        if job.awaited:
            return "pending", f"ReqNodeNotAvail: -w names {quote(compress(job.awaited))}, which is not in service."
        if request.nodes and job.demand.nodes > job.partition_size:
            wanted = f"{count(job.demand.nodes, 'node')} of the {job.partition_size:,} in service"
            return "pending", f"PartitionNodeLimit: The job needs {wanted}, and does not start."
        if job.fit(idle):
            return "pending", f"Resources: {job.shortage(free)}"
        only_tasks_limit = request.ntasks and request.gpus and not (request.nodes or request.gpus_per_task)
        if only_tasks_limit and job.demand.most_nodes == request.ntasks:
            per_gpu = replace(request, ntasks=0, ntasks_per_gpu=0)
            if len(Job(job.cluster, per_gpu, job.partition).fit(idle) or ()) > request.ntasks:
                return (
                    "pending",
                    f"Resources: {job.shortage(idle)} A node needs a task, so the job never starts.",
                )
        return "rejected", f"The job would not fit the idle cluster. {job.shortage(idle)}"
