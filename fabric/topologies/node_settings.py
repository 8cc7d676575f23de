"""How a node type attaches to the fabric, and the settings that suit it. Every proposal can be wired."""

from collections.abc import Iterable
from math import gcd, isclose
from typing import Literal, get_args

from fabric.model.errors import DesignError
from fabric.model.node import NodeTopology
from fabric.model.node_text import node_from_text
from fabric.model.numbers import plain_number
from fabric.model.sizing import Sizing
from fabric.model.topology import Topology, field_range
from fabric.topologies import size, size_if_possible
from fabric.topologies.node_fit import planes_divide_nics, ports_for_nics, usual_rails

Style = Literal["rail-optimised", "top-of-rack", "rail-only"]
STYLES: tuple[Style, ...] = get_args(Style)
Settings = dict[str, object]

# Faster NICs are split over planes of this speed, which keeps the switches' radix high.
_PLANE_GBIT_S = 400


def attachment_style(sizing: Sizing) -> Style:
    if planes_divide_nics(sizing) and sizing.attachment.ports_per_node == 1:
        return "rail-only"
    return "rail-optimised" if sizing.attachment.rails > 1 else "top-of-rack"


def node_type_settings(topology: Topology, node_text: str | None) -> Settings:
    """The changes that put in another node type: that alone, unless the design could then not be wired."""
    changes: Settings = {"node": node_text}
    changed = topology.varied(**changes)
    if size_if_possible(changed) or not size_if_possible(topology):
        return changes
    ports = ports_for_nics(changed, node_from_text(node_text) if node_text else None)
    return changes | _first_wired(topology, [changes | {"rails": gcd(ports, topology.rails)}])


def suited_settings(sizing: Sizing) -> Settings:
    """The changes that give each NIC a port of its speed, on a rail of its own; none where the design has that."""
    node = sizing.node
    if node is None or not node.fabric_nics:
        return {}
    if _speeds_suit(sizing, node):
        return _on_rails(sizing.topology, node, {}) if attachment_style(sizing) == "top-of-rack" else {}
    if attachment_style(sizing) == "rail-only":
        return _first_wired(sizing.topology, [_rail_only(node) | _link_speed(node, 1)])
    return _on_rails(sizing.topology, node, _whole_planes(node) | {"ports_per_node": None})


def suited_node_settings(topology: Topology, node_text: str) -> Settings:
    """The changes that put in a node type, with the settings that suit it."""
    changes = node_type_settings(topology, node_text)
    return changes | suited_settings(size(topology.varied(**changes)))


def style_settings(sizing: Sizing, style: Style) -> Settings:
    """The changes that attach the same nodes in another style, as far as they fit."""
    node, topology = sizing.node, sizing.topology
    if node is None or style == attachment_style(sizing):
        return {}
    same_nodes: Settings = {"nodes": sizing.node_count, "leaves": None, "groups": None, "tiers": None, "spines": None}
    if style == "rail-only":
        return _first_wired(topology, [same_nodes | _rail_only(node)])
    if attachment_style(sizing) == "rail-only":
        same_nodes |= {"planes": 1, "ports_per_node": None if node.fabric_nics else topology.planes}
    if style == "top-of-rack":
        return _first_wired(topology, [same_nodes | {"rails": 1}])
    return _on_rails(topology, node, same_nodes)


def _speeds_suit(sizing: Sizing, node: NodeTopology) -> bool:
    topology, attachment = sizing.topology, sizing.attachment
    ports, port_gbit_s = attachment.ports_per_node * topology.planes, topology.link_gbit_s / topology.split
    if not node.nic_total_gbit_s:
        return ports >= len(node.fabric_nics)
    return isclose(attachment.endpoint_gbit_s, port_gbit_s) and isclose(ports * port_gbit_s, node.nic_total_gbit_s)


def _link_speed(node: NodeTopology, planes: int) -> Settings:
    if not node.nic_gbit_s:
        return {}
    return {"link_gbit_s": plain_number(max(field_range("link_gbit_s")[0], node.nic_gbit_s / planes)), "split": 1}


def _whole_planes(node: NodeTopology) -> Settings:
    planes = 2 if node.nic_gbit_s == 2 * _PLANE_GBIT_S else 1
    return _link_speed(node, planes) | {"planes": planes}


def _rail_only(node: NodeTopology) -> Settings:
    planes = min(len(node.fabric_nics) or node.gpu_count, field_range("planes")[1])
    return {"planes": planes, "ports_per_node": 1, "rails": 1}


def _on_rails(topology: Topology, node: NodeTopology, changes: Settings) -> Settings:
    changed = topology.varied(**changes)
    most = usual_rails(ports_for_nics(changed, node), node)
    return _first_wired(topology, (changes | {"rails": rails} for rails in range(most, 0, -1) if most % rails == 0))


def _first_wired(topology: Topology, options: Iterable[Settings]) -> Settings:
    """The first option that can be wired, mended if need be. One that keeps all the nodes comes first."""
    fewer_nodes: list[Settings] = []
    for option in options:
        fix: Settings = {}
        try:
            size(topology.varied(**option))
        except DesignError as error:
            if not (fix := error.fix):
                continue
        changes = {field: value for field, value in (option | fix).items() if value != getattr(topology, field)}
        if "nodes" not in fix:
            return changes
        fewer_nodes.append(changes)
    return fewer_nodes[0] if fewer_nodes else {}
