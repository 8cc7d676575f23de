"""How long a checkpoint takes to write to the storage servers, and what it takes from the compute traffic meanwhile."""

from typing import NamedTuple

import numpy as np

from fabric.model.cluster import COMPUTE, MAIN_POOL
from fabric.model.errors import FabricError
from fabric.planning.resilience import network_traffic
from fabric.planning.study import Study
from fabric.traffic.scenario import POOL_TO_POOL, Scenario

USUAL_CHECKPOINT_GBYTE = 5670
"""Llama 3.1 405B at 14 bytes a parameter: 2 for its weight, and 12 for Adam's state."""


class Checkpoint(NamedTuple):
    """All nodes write equal shares to all storage servers, under ECMP. `limit` is the network or the servers.

    On a shared network, `compute_share` is what the nodes' all-to-all keeps while the checkpoint goes first.
    """

    gbyte: float
    network: str
    network_gbyte_s: float
    servers_gbyte_s: float
    compute_share: float | None

    @property
    def gbyte_s(self) -> float:
        return min(self.network_gbyte_s, self.servers_gbyte_s)

    @property
    def seconds(self) -> float:
        return self.gbyte / self.gbyte_s

    @property
    def limit(self) -> str:
        return "the storage servers" if self.servers_gbyte_s < self.network_gbyte_s else "the network"


def storage_pool(study: Study) -> str | None:
    """The pool of storage servers that delivers the most."""
    pools = [pool for pool in study.cluster.plan.pools if pool.gbyte_s] if study.cluster else []
    return max(pools, key=lambda pool: pool.nodes * (pool.gbyte_s or 0)).name if pools else None


def estimate_checkpoint(study: Study, gbyte: float = USUAL_CHECKPOINT_GBYTE) -> Checkpoint:
    from fabric.traffic.loads import run_traffic

    if not study.cluster or not (target := storage_pool(study)):
        raise FabricError("A checkpoint needs storage servers. Add a pool of the kind storage.")
    plan = study.cluster.plan
    network, pool = plan.storage_network.name, next(p for p in plan.pools if p.name == target)
    one = study.only(network)
    whole, links, devices = network_traffic(one).network, one.installation.links, one.installation.devices
    is_main = devices.pool[links.a.device] == MAIN_POOL
    compute_ports = study.sizing.attachment.ports_per_node * study.sizing.topology.planes
    is_compute = is_main & (links.a.port <= compute_ports)
    # Nodes write through their other ports on this network, if they have any.
    idle = np.flatnonzero(is_compute & (is_main & ~is_compute).any())
    writing = run_traffic(whole.without(idle), Scenario(POOL_TO_POOL, subset=MAIN_POOL, receivers=target))
    if not writing.sender_count:
        raise FabricError(f"The nodes and the pool {target} share no network. Give both ports for storage.")
    rates = writing.survivor_gbyte_s * writing.sender_count, pool.nodes * (pool.gbyte_s or 0)
    if network != COMPUTE or study.sizing.endpoints < 2:
        return Checkpoint(gbyte, network, *rates, None)
    alone = run_traffic(whole.without(np.flatnonzero(is_main & ~is_compute)), Scenario(subset=MAIN_POOL))
    left = whole.layout.link_gbyte_s - writing.loads_gbyte_s * min(rates) / rates[0]
    is_used = alone.loads_gbyte_s > 0
    return Checkpoint(gbyte, network, *rates, float((left[is_used] / alone.loads_gbyte_s[is_used]).min().clip(0, 1)))
