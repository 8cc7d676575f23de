"""Nodes on leaves: the part of sizing that all families share."""

from fabric.model.attachment import Attachment
from fabric.model.findings import Finding
from fabric.model.node_text import node_from_text
from fabric.model.numbers import ceil_div
from fabric.model.sizing import Sizing
from fabric.model.topology import Topology, field_range
from fabric.model.units import count
from fabric.topologies.node_fit import endpoint_gbit_s, ports_for_nics, review_node_fit


class BrokenLimit(Exception):
    """A limit that a topology breaks, with the smallest changes that lift this one limit."""

    def __init__(self, field: str, reason: str, /, **changes: object) -> None:
        super().__init__(reason)
        self.field = field
        self.changes = changes


def round_up(value: int, step: int) -> int:
    return ceil_div(value, step) * step


def nearest_multiple(value: int, step: int, field: str) -> int:
    """The multiple of `step` nearest to `value` that `field` can hold."""
    most = field_range(field)[1] // step * step
    return min(most, max(step, (value + step // 2) // step * step))


def attach(topology: Topology, down: int) -> Attachment:
    node = node_from_text(topology.node) if topology.node else None
    ports, rails = ports_for_nics(topology, node), topology.rails
    if ports % rails:
        raise BrokenLimit(
            "rails",
            f"A node's {count(ports, 'port')} cannot be dealt evenly over {rails} rails.",
            ports_per_node=nearest_multiple(ports, rails, "ports_per_node"),
        )
    attachment = Attachment(down, topology.split, ports, rails, endpoint_gbit_s(topology, node, ports), node)
    if not attachment.nodes_per_rail_group:
        slots = down * topology.split
        raise BrokenLimit(
            "ports_per_node",
            f"A node needs {attachment.ports_per_leaf} ports on one leaf, which has room for {slots}.",
            ports_per_node=slots * rails,
        )
    return attachment


def require_whole_rail_groups(field: str, leaves: int, rails: int) -> None:
    if leaves % rails:
        raise BrokenLimit(
            field,
            f"With {rails} rails, leaves come in units of {rails}, so {field} cannot be {leaves:,}.",
            **{field: nearest_multiple(leaves, rails, field)},
        )


def empty_leaves_text(sizing: Sizing) -> str:
    return (
        f"No node is on {sizing.leaves - sizing.leaves_in_use:,} of the {count(sizing.leaves, 'leaf')}; "
        f"there is room for {count(sizing.attachment.nodes_on(sizing.leaves), 'node')}."
    )


def review_attachment(sizing: Sizing) -> list[Finding]:
    findings = []
    attachment = sizing.attachment
    if spare := attachment.down * attachment.split % attachment.ports_per_leaf:
        findings.append(
            Finding(
                f"Each leaf has room for {count(spare, 'more endpoint')} that no node can use, "
                f"since a node takes {attachment.ports_per_leaf} on one leaf.",
                "down",
                f"Choose down ports that hold a multiple of {attachment.ports_per_leaf} endpoints.",
            )
        )
    if sizing.leaves > sizing.leaves_in_use:
        findings.append(Finding(empty_leaves_text(sizing), "nodes", level="note"))
    return findings + review_node_fit(sizing)
