"""A fat tree's links between switches. Down ports come first on every switch."""

import numpy as np

from fabric.topologies.assembly import Links, PlaneLinks
from fabric.topologies.fat_tree.tree import FatTree


def wire_fat_tree(tree: FatTree) -> PlaneLinks:
    """Wire one plane. Uplinks are dealt in turn, so the switches above differ by at most one link."""
    if tree.tier_count == 1:
        return PlaneLinks([])
    turn = np.arange(tree.leaves * tree.up_ports, dtype=np.int32)
    leaf, uplink = np.divmod(turn, tree.up_ports)
    if tree.tier_count == 2:
        spine_port, spine = np.divmod(turn, tree.spines)
    else:
        pod, spine_port = np.divmod(leaf, tree.leaves_per_pod)
        spine = pod * tree.up_ports + uplink
    links = [Links(leaf, tree.down_ports + uplink, tree.leaves + spine, spine_port)]
    if tree.tier_count == 3:
        links.append(_core_links(tree))
    return PlaneLinks(links)


def _core_links(tree: FatTree) -> Links:
    spine, uplink = np.divmod(np.arange(tree.spines * tree.spine_up, dtype=np.int32), tree.spine_up)
    pod, group = np.divmod(spine, tree.up_ports)
    core_port, core = np.divmod(pod * tree.spine_up + uplink, tree.cores_per_group)
    first_core = tree.leaves + tree.spines
    return Links(
        tree.leaves + spine,
        tree.leaves_per_pod + uplink,
        first_core + group * tree.cores_per_group + core,
        core_port,
    )
