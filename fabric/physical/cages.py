"""Modules that links between switches need where one module serves several ports.

A switch's cages are counted tier by tier, from each tier's first port.
"""

import numpy as np

from fabric.model.limits import MAX_WIRED_LINKS
from fabric.model.sizing import Sizing
from fabric.topologies.fat_tree.tree import FatTree
from fabric.topologies.groups.arrangement import global_ends
from fabric.topologies.groups.grouped import Grouped


def _cages(ports: int, switches: int, per_cage: int) -> int:
    """For ports dealt evenly over switches."""
    each, extra = divmod(ports, switches)
    return extra * -(-(each + 1) // per_cage) + (switches - extra) * -(-each // per_cage)


def local_cages(sizing: Sizing, per_cage: int) -> int:
    """Over all planes, at both ends."""
    planes = sizing.topology.planes
    if isinstance(sizing, Grouped) and not sizing.spines:
        return planes * sizing.leaves * -(-sizing.gateway_local_ports // per_cage)
    full, rest = divmod(sizing.leaves, sizing.leaves_per_block)
    spines = sizing.spines // (full + bool(rest))
    in_full, in_last = (_cages(n * sizing.up_ports, spines, per_cage) for n in (sizing.leaves_per_block, rest))
    return planes * (sizing.leaves * -(-sizing.up_ports // per_cage) + full * in_full + in_last)


def long_cages(sizing: FatTree | Grouped, per_cage: int) -> int:
    planes = sizing.topology.planes
    if isinstance(sizing, FatTree):
        return planes * sum(_cages(sizing.long_links, switches, per_cage) for switches in (sizing.spines, sizing.cores))
    ports, cages = sizing.global_ports, -(-sizing.global_ports // per_cage)
    if sizing.topology.arrangement == "random" and sizing.long_links <= MAX_WIRED_LINKS:
        groups = np.arange(sizing.groups)
        gateway, port = np.divmod(global_ends(sizing, groups).port, ports)
        used = (groups[:, None] * sizing.gateways_per_group + gateway) * cages + port // per_cage
        return planes * int(np.count_nonzero(np.bincount(used.ravel())))
    full, rest = divmod(sizing.used_global_ports, ports)
    return planes * sizing.groups * (full * cages + -(-rest // per_cage))


def splits_a_cage(sizing: Sizing, per_cage: int) -> bool:
    """Whether the ports of one tier end inside a cage, where those of another begin."""
    firsts = [sizing.down_ports] if sizing.up_ports else []
    if isinstance(sizing, FatTree):
        firsts.append(sizing.leaves_per_pod)
    elif isinstance(sizing, Grouped):
        firsts = [sizing.gateway_local_ports]
        firsts.append(sizing.up_ports if sizing.spines else sizing.gateway_local_ports + sizing.global_ports)
    return any(ports % per_cage for ports in firsts)
