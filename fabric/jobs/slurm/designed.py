"""The cluster that Slurm would see on a design of any family."""

from functools import cache

from fabric.jobs.limits import MAX_CPUS_PER_NODE, MAX_NODES, MAX_SWITCHES
from fabric.jobs.slurm.cluster import ASSUMED_NODE, Cluster, NodeKind
from fabric.jobs.slurm.layout import Layout
from fabric.jobs.slurm.switch_tree import Switch
from fabric.model.errors import DesignError
from fabric.model.findings import Finding
from fabric.model.node import NodeTopology
from fabric.model.numbers import ceil_div
from fabric.model.sizing import Sizing
from fabric.nodes.graphs import mask_of
from fabric.nodes.pick import pick_gpus
from fabric.topologies.assembly import numbered
from fabric.topologies.naming import Naming, device_names

# By the start of the GPU model: those that come with a Grace CPU, which runs one thread a core.
_WITHOUT_THREADS = ("gb", "gh")


def design_cluster(sizing: Sizing, naming: Naming | None = None) -> Cluster:
    """Describe a design to Slurm, with nodes in the wiring's order. NVLink domains of several nodes are blocks."""
    rail_groups = sizing.leaves_in_use // sizing.attachment.rails
    if sizing.node_count > MAX_NODES or rail_groups > MAX_SWITCHES:
        raise DesignError(
            f"Jobs are placed on at most {MAX_NODES:,} nodes under {MAX_SWITCHES:,} leaves, and the design has "
            f"{sizing.node_count:,} under {rail_groups:,}. Lower nodes.",
            "nodes",
            {"nodes": min(MAX_NODES, MAX_SWITCHES * sizing.attachment.nodes_per_rail_group)},
        )
    kind = _node_kind(sizing.node) if sizing.node else ASSUMED_NODE
    names = device_names(sizing, naming or Naming())
    cabling = Layout("tree", _switches(sizing, names), sizing.node_count)
    return Cluster(
        node_names=names[sizing.switch_count :],
        node_kinds=(kind,) * sizing.node_count,
        layout=_blocks(sizing) if sizing.attachment.nodes_per_domain > 1 else cabling,
        cabling=cabling,
        has_assumed_nodes=sizing.node is None,
        may_have_threads=not kind.gpu_types[0].startswith(_WITHOUT_THREADS),
        findings=(*_assumptions(sizing.node, kind), *_merged_leaves(sizing)),
    )


def _blocks(sizing: Sizing) -> Layout:
    size, nodes = min(sizing.attachment.nodes_per_domain, sizing.node_count), range(sizing.node_count)
    names = numbered("block", ceil_div(len(nodes), size))
    blocks = [Switch(name, tuple(nodes[place * size : (place + 1) * size])) for place, name in enumerate(names)]
    return Layout.of_blocks(blocks, len(nodes), (size,))


def _node_kind(node: NodeTopology) -> NodeKind:
    """Describe a node to Slurm, with one thread a core. What it does not say is taken from the assumed node."""

    @cache
    def pick(free_bits: int, size: int) -> int:
        busy = [gpu for gpu in range(node.gpu_count) if not free_bits >> gpu & 1]
        return mask_of(pick_gpus(node, size, busy).gpus)

    homes = tuple(place.socket for place in node.gpus if place.socket is not None)
    sockets = node.sockets or (max(homes) + 1 if homes else ASSUMED_NODE.sockets)
    return NodeKind(
        sockets=sockets,
        cores_per_socket=max(1, min(node.cores or ASSUMED_NODE.cores, MAX_CPUS_PER_NODE) // sockets),
        gpu_types=(node.gpu_model or "",) * node.gpu_count,
        gpu_sockets=homes if len(homes) == node.gpu_count else (),
        pick=pick,
    )


def _assumptions(node: NodeTopology | None, kind: NodeKind) -> list[Finding]:
    if node is None:
        what = f"No node is chosen, so each is taken to have {kind.summary}, and to give its lowest free GPUs."
        return [Finding(f"{what} Any GPU type matches.", "node", "Choose a node to use its own.", level="note")]
    findings = []
    if kind.cores != node.cores or "cores" in node.assumed:
        findings.append(Finding(f"Each node is taken to have {kind.summary}.", "node", level="note"))
    if node.domain_gpus:
        what = f"Each NVLink domain of {node.domain_gpus:,} GPUs is one block of Slurm's block topology."
        findings.append(Finding(what, "domain", level="note"))
    return findings


def _switches(sizing: Sizing, names: tuple[str, ...]) -> tuple[Switch, ...]:
    """Leaves, then pods or groups, then one root. Spines that serve the same leaves are one switch to Slurm."""
    per_leaf, rails = sizing.attachment.nodes_per_rail_group, sizing.attachment.rails
    switches = [
        Switch(names[leaf * rails], nodes=tuple(range(first, min(first + per_leaf, sizing.node_count))))
        for leaf, first in enumerate(range(0, sizing.node_count, per_leaf))
    ]
    blocks: dict[int, list[int]] = {}
    for leaf in range(len(switches)):
        blocks.setdefault(leaf * rails // sizing.leaves_per_block, []).append(leaf)
    top = range(len(switches))
    if len(blocks) > 1:
        block_names = numbered(sizing.block_noun, sizing.blocks)
        switches += [Switch(block_names[block], children=tuple(leaves)) for block, leaves in blocks.items()]
        top = range(len(top), len(switches))
    return (*switches, Switch("root", children=tuple(top))) if len(top) > 1 else tuple(switches)


def _merged_leaves(sizing: Sizing) -> list[Finding]:
    leaves = sizing.attachment.rails * sizing.topology.planes
    what = (
        f"A node is cabled to {leaves:,} leaves, and Slurm lists it on one. "
        "Leaves that share their nodes count as one leaf here, under the name of the first."
    )
    return [Finding(what, "rails", level="note")] if leaves > 1 else []
