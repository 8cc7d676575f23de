"""The bandwidth ladder: the line rate that one GPU has, from its neighbour to the far side of the fabric."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from fabric.jobs.gpu_job import node_of
from fabric.model.certainty import Certainty
from fabric.model.node import LINK_LABELS, NodeTopology
from fabric.model.sizing import Sizing
from fabric.nodes.bandwidth import fast_gbyte_s, islands
from fabric.topologies.node_settings import attachment_style

Reach = Literal["neighbour", "island", "node", "leaf", "block", "bisection"]
_INSIDE: tuple[Reach, ...] = ("neighbour", "island", "node")


@dataclass(frozen=True)
class Rung:
    """One GPU's line rate at one reach. `gpus` are those within it, and `gbyte_s` is None where unknown."""

    reach: Reach
    label: str
    network: str
    gpus: int
    gbyte_s: float | None
    certainty: Certainty = "exact"

    @property
    def is_inside(self) -> bool:
        return self.reach in _INSIDE


def bandwidth_ladder(sizing: Sizing) -> list[Rung]:
    """List the rungs that the design has, from near to far. On the fabric, all GPUs send at once."""
    node = node_of(sizing)
    return _inner_rungs(node) + _fabric_rungs(sizing, node)


def cliff(ladder: list[Rung]) -> tuple[Rung, Rung, float] | None:
    """The steepest step down, and its factor; None on a level ladder."""
    known = [rung for rung in ladder if rung.gbyte_s]
    steps = [(high, low, (high.gbyte_s or 0) / (low.gbyte_s or 1)) for high, low in pairwise(known)]
    return max((step for step in steps if step[2] > 1 + 1e-9), key=lambda step: step[2], default=None)


def _inner_rungs(node: NodeTopology) -> list[Rung]:
    if not node.links_known:
        return [Rung("node", "Across the node", "GPU links", node.gpu_count, None)] if node.gpu_count > 1 else []
    rungs, parts = [], islands(node)
    if fast := [link for link in node.links if link.fast]:
        best, island = max(fast, key=lambda link: link.total_gbyte_s), max(parts, key=len)
        kind, slowest = LINK_LABELS[best.kind], min(fast_gbyte_s(node, gpu) for gpu in island)
        rungs.append(Rung("neighbour", "To a neighbour", kind, 2, best.total_gbyte_s))
        rungs.append(Rung("island", f"Across its {kind} domain", kind, node.domain_gpus or len(island), slowest))
    if len(parts) > 1:
        slow = min((link for link in node.links if not link.fast), key=lambda link: link.total_gbyte_s, default=None)
        kind, gbyte_s = (LINK_LABELS[slow.kind], slow.total_gbyte_s) if slow else ("PCIe", node.pcie_gbyte_s)
        rungs.append(Rung("node", "Across the node", kind, node.gpu_count, gbyte_s, "estimate"))
    return rungs


def _fabric_rungs(sizing: Sizing, node: NodeTopology) -> list[Rung]:
    attachment, nic_gbyte_s = sizing.attachment, sizing.node_line_gbyte_s / node.gpu_count

    def gpus_on(nodes: int) -> int:
        return min(nodes, sizing.node_count) * node.gpu_count

    label = "Under one leaf" if attachment_style(sizing) == "top-of-rack" else "Under one leaf per rail"
    rungs = [Rung("leaf", label, "NICs", gpus_on(attachment.nodes_per_rail_group), nic_gbyte_s)]
    if min(sizing.leaves_in_use, sizing.leaves_per_block) > 1:
        level = sizing.levels(within_block=True)[0]
        share = level.usable_links(1) * sizing.link_gbyte_s / (sizing.fullest_leaf_endpoints * sizing.endpoint_gbyte_s)
        block = f"a {sizing.block_noun}" if sizing.block_noun else "the spines"
        gpus = gpus_on(sizing.nodes_per_block)
        certainty = "exact" if share >= 1 and sizing.within_block_is == "at least" else sizing.within_block_is
        rungs.append(Rung("block", f"Across {block}", level.name, gpus, nic_gbyte_s * min(1, share), certainty))
    everything, across = gpus_on(sizing.node_count), sizing.per_gpu_gbyte_s
    return [*rungs, Rung("bisection", "Across the bisection", "whole fabric", everything, across, sizing.bisection_is)]
