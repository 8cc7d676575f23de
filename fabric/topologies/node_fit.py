"""How a node type's NICs and NVLink domains fit the switch ports."""

from math import ceil, gcd

from fabric.model.adapters import adapter_of
from fabric.model.findings import Finding
from fabric.model.node import NodeTopology
from fabric.model.node_text import catalogue_id
from fabric.model.sizing import Sizing
from fabric.model.topology import Topology
from fabric.model.units import count, number

_MOST_RAILS = 8
_USUAL_PLANES = 2


def ports_for_nics(topology: Topology, node: NodeTopology | None) -> int:
    """A node's ports on each plane. On auto they carry the NICs' total speed, with at most one for each NIC."""
    if topology.ports_per_node:
        return topology.ports_per_node
    if node is None or not node.fabric_nics:
        return 1
    port_gbit_s, nics = topology.link_gbit_s / topology.split, len(node.fabric_nics)
    # No port carries more than one NIC's worth, however fast it is.
    carried_gbit_s = min(port_gbit_s, node.nic_gbit_s or port_gbit_s)
    return min(nics, ceil((node.nic_total_gbit_s or nics * port_gbit_s) / carried_gbit_s / topology.planes - 1e-9))


def endpoint_gbit_s(topology: Topology, node: NodeTopology | None, ports: int) -> float:
    """An endpoint's speed: the least of its port's, one NIC's, and its share of all NICs."""
    limits = [topology.link_gbit_s / topology.split]
    if node and node.nic_gbit_s and node.nic_total_gbit_s:
        limits += [node.nic_gbit_s, node.nic_total_gbit_s / (ports * topology.planes)]
    return min(limits)


def usual_rails(ports: int, node: NodeTopology) -> int:
    return ports if ports <= _MOST_RAILS else gcd(ports, node.gpu_count)


def planes_divide_nics(sizing: Sizing) -> bool:
    """Whether each NIC is on one plane only, so that a GPU reaches the other planes through its neighbours."""
    node, planes = sizing.node, sizing.topology.planes
    nics = (len(node.fabric_nics) or node.gpu_count) if node else 0
    return planes > 1 and sizing.attachment.ports_per_node * planes <= nics


def usual_planes(node: NodeTopology | None) -> int:
    """The most planes that vendors build: two, unless the node's own reference design has more."""
    return max(_USUAL_PLANES, adapter_of(node).reference_planes)


def review_node_fit(sizing: Sizing) -> list[Finding]:
    node = sizing.node
    checks = (_speeds, _domains, _assumed_nics, _divided_nics, _unusual_planes)
    return [finding for check in checks if (finding := check(sizing, node))] if node else []


def _speeds(sizing: Sizing, node: NodeTopology) -> Finding | None:
    topology, attachment = sizing.topology, sizing.attachment
    ports, port_gbit_s = attachment.ports_per_node * topology.planes, topology.link_gbit_s / topology.split
    if not (node.nic_gbit_s and node.nic_total_gbit_s):
        return Finding(
            f"The node type gives no NIC speed, so each of its ports is taken at {number(port_gbit_s)} Gbit/s.",
            "node",
        )
    nics = f"{count(len(node.fabric_nics), 'NIC')} of {number(node.nic_gbit_s)} Gbit/s"
    if (used_gbit_s := ports * attachment.endpoint_gbit_s) < node.nic_total_gbit_s * (1 - 1e-9):
        return Finding(
            f"A node has {nics}, and the fabric takes only {number(used_gbit_s)} of their "
            f"{number(node.nic_total_gbit_s)} Gbit/s.",
            "link_gbit_s",
            "Raise the link speed, the planes or the ports per node.",
        )
    if attachment.endpoint_gbit_s < port_gbit_s * (1 - 1e-9):
        return Finding(
            f"A node has {nics}, so its ports run at {number(attachment.endpoint_gbit_s)} of the switch's "
            f"{number(port_gbit_s)} Gbit/s.",
            "link_gbit_s",
            "Breakout or a lower link speed wastes less.",
        )
    return None


def _divided_nics(sizing: Sizing, _: NodeTopology) -> Finding | None:
    if not planes_divide_nics(sizing):
        return None
    return Finding(
        f"No switch joins the {sizing.topology.planes} planes, and each NIC is on only one. The figures assume that "
        "software changes planes inside the node.",
        "planes",
        level="warning" if sizing.switch_count == sizing.topology.planes else "note",
    )


def _unusual_planes(sizing: Sizing, node: NodeTopology) -> Finding | None:
    if (planes := sizing.topology.planes) <= (most := usual_planes(node)):
        return None
    return Finding(
        f"This design is unusual: it has {planes} planes that are not joined to each other, and vendors build at "
        f"most {most} for this node.",
        "planes",
        "Ask the vendor whether they support it.",
    )


def _assumed_nics(sizing: Sizing, node: NodeTopology) -> Finding | None:
    """Note that a user's node has assumed NICs. A catalogue node's estimates stand with its sources."""
    if not (node.fabric_nics and node.assumed & {"nics", "fabric_nics", "nic_gbit_s"}) or catalogue_id(node):
        return None
    speed = f" of {number(node.nic_gbit_s)} Gbit/s" if node.nic_gbit_s else ""
    return Finding(
        f"Ports, cables and cost assume that a node has {count(len(node.fabric_nics), 'NIC')}{speed} on the fabric.",
        "node",
        "Change or confirm that under Edit on the GPU nodes page.",
        level="note",
    )


def _domains(sizing: Sizing, node: NodeTopology) -> Finding | None:
    attachment, domain = sizing.attachment, node.nodes_per_domain
    unit = "leaf" if attachment.rails == 1 else f"unit of {attachment.rails} leaves"
    if attachment.room_per_rail_group < domain:
        return Finding(
            f"An NVLink domain of {domain} nodes does not fit one {unit}, "
            f"which holds {attachment.room_per_rail_group}.",
            "rails",
            "Use more rails, or more down ports.",
        )
    if rest := sizing.node_count % domain:
        return Finding(
            f"The last NVLink domain has {rest} of its {domain} nodes.",
            "nodes",
            f"{sizing.node_count - rest + domain:,} nodes fill it.",
            {"nodes": sizing.node_count - rest + domain},
        )
    if spare := attachment.room_per_rail_group - attachment.nodes_per_rail_group:
        return Finding(
            f"Each {unit} holds whole NVLink domains of {domain} nodes, which leaves room for {spare} unused.",
            "down",
            level="note",
        )
    return None
