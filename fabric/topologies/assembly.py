"""From one plane's switch links to the whole wiring: nodes, planes and names."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fabric.model.sizing import Sizing
from fabric.model.wiring import Ints, Role, Wiring
from fabric.topologies.naming import switch_names


class Links(NamedTuple):
    """Links within a plane. Ports count from 0, and so do switches: leaves, then spines, then cores."""

    a_switch: Ints
    a_port: Ints
    b_switch: Ints
    b_port: Ints


@dataclass(frozen=True)
class PlaneLinks:
    """One plane's links between switches, tier by tier: those within pods or groups come first."""

    links: list[Links]

    def joined(self) -> Links:
        return Links(*map(np.concatenate, zip(*self.links or [Links(*[np.arange(0)] * 4)], strict=True)))


def numbered_name(prefix: str, number: int, total: int) -> str:
    """`leaf-01`: padded, so that the names sort in the model's order."""
    return f"{prefix}-{str(number).zfill(_digits(total))}"


def numbered(prefix: str, total: int, least_digits: int = 2) -> list[str]:
    """Every `numbered_name`, without a call for each."""
    digits = max(least_digits, _digits(total))
    return [f"{prefix}-{str(number).zfill(digits)}" for number in range(1, total + 1)]


def _digits(total: int) -> int:
    return max(2, len(str(total)))


def assemble(sizing: Sizing, plane: PlaneLinks) -> Wiring:
    """Build the wiring. Devices are each plane's switches, then the nodes. A plane lists its endpoint links first."""
    attachment, planes = sizing.attachment, sizing.topology.planes
    switches = sizing.leaves + sizing.spines + sizing.cores

    node, node_port = np.divmod(np.arange(sizing.endpoints, dtype=np.int32), attachment.ports_per_node)
    unit, place = np.divmod(node, attachment.nodes_per_rail_group)
    turn, rail = np.divmod(node_port, attachment.rails)
    leaf_port, leg = np.divmod(place * attachment.ports_per_leaf + turn, attachment.split)
    to_nodes = Links(
        node + switches * planes, node_port, unit * attachment.rails + rail, leaf_port + sizing.first_down_port
    )
    a_device, a_port, b_device, b_port = (
        np.concatenate(column, dtype=np.int32) for column in zip(to_nodes, *plane.links, strict=True)
    )
    to_node = np.arange(len(a_device)) < sizing.endpoints
    b_leg = np.zeros(len(a_device), dtype=np.int8)
    if attachment.split > 1:
        b_leg[to_node] = leg + 1

    plane_index = np.arange(planes, dtype=np.int32)[:, None]
    tiers = {Role.LEAF: sizing.leaves, Role.SPINE: sizing.spines, Role.CORE: sizing.cores}
    switch_roles = np.repeat(list(tiers), list(tiers.values()))
    return Wiring(
        names=(*switch_names(sizing), *numbered("node", sizing.node_count)),
        roles=np.concatenate([np.tile(switch_roles, planes), np.full(sizing.node_count, Role.NODE)], dtype=np.int8),
        a_device=(a_device + plane_index * switches * ~to_node).ravel(),
        a_port=(a_port + 1 + plane_index * attachment.ports_per_node * to_node).ravel(),
        b_device=(b_device + plane_index * switches).ravel(),
        b_port=np.tile(b_port + 1, planes),
        b_leg=np.tile(b_leg, planes),
        speed_gbit_s=np.tile(np.where(to_node, attachment.endpoint_gbit_s, sizing.topology.link_gbit_s), planes),
        plane=np.repeat(np.arange(1, planes + 1, dtype=np.int8), len(a_device)),
    )
