"""A request read against one partition of a cluster."""

from dataclasses import replace

import numpy as np

from fabric.jobs.slurm.blocks import choose_in_blocks
from fabric.jobs.slurm.cluster import Cluster
from fabric.jobs.slurm.demand import Demand, Refused, demand_of
from fabric.jobs.slurm.flat import RowSearch
from fabric.jobs.slurm.hostlist import compress
from fabric.jobs.slurm.occupancy import Occupancy, Share
from fabric.jobs.slurm.offers import Offers, offers_for
from fabric.jobs.slurm.reasons import shortage
from fabric.jobs.slurm.request import Request
from fabric.jobs.slurm.selection import Search, TreeSearch, choose_nodes
from fabric.jobs.slurm.shares import share_out
from fabric.jobs.slurm.site_names import with_known_names
from fabric.jobs.slurm.switch_tree import Flags
from fabric.model.errors import quote


class Job:
    """A request in a partition, or on all nodes without one. Raises Refused where it makes no sense there."""

    def __init__(self, cluster: Cluster, request: Request, partition: str = "") -> None:
        self.cluster, self.partition = cluster, partition
        self.layout = cluster.partition_layouts.get(partition, cluster.layout)
        request = with_known_names(cluster, request)
        self.warnings = list(request.warnings)
        self.request = request = self._for_layout(request)
        self.demand = demand_of(request)
        if request.nodes > self.demand.nodes:
            self.warnings.append(f"-N is lowered to {self.demand.nodes:,}, the number of tasks, as sbatch does.")
        self.allowed = self.layout.tree.has_node.copy()
        if partition:
            self.allowed &= self._flags(list(cluster.partitions[partition]))
        self.partition_size = int(self.allowed.sum())
        self.allowed[self._numbers(request.exclude)] = False
        self.required = self._numbers(request.nodelist)
        self.awaited = [name for name in request.nodelist if name not in cluster.node_numbers]
        """The nodes of -w that are out of service."""
        if len(request.nodelist) > self.demand.most_nodes:
            # A list longer than the job is a list to choose from.
            self.allowed &= self._flags(self.required)
            if not 0 < self.demand.nodes - self.allowed.sum() <= len(self.awaited):
                self.awaited = []
            self.required = []
        if self.demand.segment and 0 < len(request.nodelist) < self.demand.nodes:
            raise Refused("With --segment, -w must name all the nodes of the job, or more to choose from.")
        if barred := [cluster.node_names[node] for node in self.required if not self.allowed[node]]:
            raise Refused(f"-w names {quote(compress(barred))}, which --exclude or the partition rules out.")

    def _for_layout(self, request: Request) -> Request:
        if (request.segment or request.exclusive_topo) and self.layout.plugin != "block":
            option = "--segment" if request.segment else "--exclusive=topo"
            self.warnings.append(f"{option} is for the block topology, which is not in use here, so it is ignored.")
            request = replace(request, segment=0, exclusive_topo=False)
        if request.switches and self.layout.plugin != "tree":
            self.warnings.append("--switches is for the tree topology, which is not in use here, so it is ignored.")
            request = replace(request, switches=0)
        return request

    def _numbers(self, names: tuple[str, ...]) -> list[int]:
        return [self.cluster.node_numbers[name] for name in names if name in self.cluster.node_numbers]

    def _flags(self, nodes: list[int]) -> Flags:
        flags = np.zeros(self.cluster.node_count, dtype=np.bool_)
        flags[nodes] = True
        return flags

    def _open_nodes(self, free: Occupancy) -> Flags:
        """The nodes that the job may use now. --exclusive=topo needs idle blocks, and keeps others out of them."""
        closing = free.cpus < free.cluster.cpus if self.request.exclusive_topo else free.locking
        if self.layout.plugin != "block" or not closing.any():
            return self.allowed
        return self.allowed & ~np.isin(self.layout.tree.leaf_of, self.layout.tree.leaf_of[closing])

    def offers(self, free: Occupancy) -> tuple[Demand, Offers]:
        """Given a range of sizes, the job takes as many nodes as it can; on blocks or with a total of GPUs, as few."""
        demand, allowed = self.demand, self._open_nodes(free)
        offers = offers_for(demand, free, allowed)
        if self.request.most_nodes and self.layout.plugin != "block" and not any(gpus.total for gpus in demand.gpus):
            most = min(self.request.most_nodes, int(self.layout.tree.totals(offers.eligible).max()))
            most = min(most, demand.most_nodes) if self.request.ntasks else most
            nodes = max(demand.nodes, most)
            demand = demand_of(replace(self.request, nodes=nodes, most_nodes=0))
            offers = offers_for(demand, free, allowed)
        return demand, offers

    def fit(self, free: Occupancy) -> tuple[Share, ...] | None:
        demand, offers = self.offers(free)
        if self.layout.plugin == "block":
            nodes = choose_in_blocks(self.layout, offers, self.required, demand)
        else:
            search: type[Search] = RowSearch if self.layout.plugin == "flat" else TreeSearch
            nodes = choose_nodes(search, self.layout.tree, offers, self.required, demand.most_nodes)
        shares = None if nodes is None else share_out(demand, free, offers, nodes)
        if shares and self.request.exclusive_topo:
            return tuple(share._replace(locks_block=True) for share in shares)
        return shares

    def shortage(self, free: Occupancy) -> str:
        demand, offers = self.offers(free)
        why = shortage(self.layout, demand, free, offers, self.required)
        if (self._open_nodes(free) == self.allowed).all():
            return why
        rule = "needs an idle" if self.request.exclusive_topo else "of another job closes a"
        return f"{why} --exclusive=topo {rule} block."
