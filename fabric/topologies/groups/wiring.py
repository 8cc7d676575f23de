"""Links between the switches of groups, numbered as in CAMINOS: local ports, then global, then servers."""

import numpy as np

from fabric.model.wiring import Ints
from fabric.topologies.assembly import Links, PlaneLinks
from fabric.topologies.groups.grouped import Grouped


def gateway_of(fabric: Grouped, group: Ints, port: Ints) -> tuple[Ints, Ints]:
    """The switch, and the port on it, that a group's global port is."""
    gateway, offset = np.divmod(port, max(1, fabric.global_ports))
    return fabric.first_gateway + group * fabric.gateways_per_group + gateway, fabric.gateway_local_ports + offset


def gateway_matrix(fabric: Grouped, most_groups: int) -> Ints:
    """Tabulate, for the first groups, the row's first gateway that joins the column's group; −1 for itself."""
    shown = min(fabric.groups, most_groups)
    ends = fabric.global_ends(np.arange(shown))
    row, link = np.nonzero(ends.far_group < shown)
    matrix = np.full((shown, shown), fabric.gateways_per_group)
    np.minimum.at(matrix, (row, ends.far_group[row, link]), ends.port[row, link] // max(1, fabric.global_ports))
    np.fill_diagonal(matrix, -1)
    return matrix


def wire_megafly(fabric: Grouped) -> PlaneLinks:
    leaf, port = np.divmod(np.arange(fabric.local_links), fabric.up_ports)
    group, place = np.divmod(leaf, fabric.group_size)
    spine, strand = np.divmod(port, fabric.bundle)
    local = Links(leaf, port, fabric.leaves + group * fabric.gateways_per_group + spine, place * fabric.bundle + strand)
    return PlaneLinks([local, _global_links(fabric)])


def wire_dragonfly(fabric: Grouped) -> PlaneLinks:
    """Wire one plane. A switch's local ports lead to the other switches in order, skipping itself."""
    size, bundle = fabric.group_size, fabric.bundle
    low, high = (np.tile(np.repeat(places, bundle), fabric.groups) for places in np.triu_indices(size, 1))
    first = np.repeat(np.arange(fabric.groups) * size, fabric.local_links // fabric.groups)
    strand = np.arange(fabric.local_links) % bundle
    local = Links(first + low, (high - 1) * bundle + strand, first + high, low * bundle + strand)
    return PlaneLinks([local, _global_links(fabric)])


def _global_links(fabric: Grouped) -> Links:
    groups = np.arange(fabric.groups)
    ends = fabric.global_ends(groups)
    group, link = np.nonzero(groups[:, None] < ends.far_group)
    near = gateway_of(fabric, group, ends.port[group, link])
    return Links(*near, *gateway_of(fabric, ends.far_group[group, link], ends.far_port[group, link]))
