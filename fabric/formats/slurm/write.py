"""Slurm's topology.conf or topology.yaml, gres.conf and the node lines of slurm.conf."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from fabric.formats.comments import comment, title
from fabric.formats.request import ExportRequest
from fabric.formats.slurm.pools import JobPool, job_pools, with_pools
from fabric.formats.slurm.topology_conf import write_topology
from fabric.formats.slurm.topology_yaml import write_topologies
from fabric.jobs.limits import MAX_NODES, MAX_SWITCHES
from fabric.jobs.slurm import Layout, NodeKind, compress, design_cluster
from fabric.jobs.slurm.cluster import ASSUMED_NODE
from fabric.model.cluster import MAIN_POOL
from fabric.model.errors import FabricError
from fabric.topologies.assembly import numbered

_BLOCK_NOTE = "The block topology needs Slurm 23.11 or later."
_YAML_NOTE = "topology.yaml needs Slurm 25.05 or later, which then ignores topology.conf."
_SLOTS_NOTE = "These stand for the empty slots of the last rack, as Slurm wants no block smaller than BlockSizes."

# By the start of the GPU model: the device files' stem, the first one's number, and the step to the next.
# An MI300-class GPU has a render node for each of its eight possible partitions.
_DEVICE_FILES = {
    "mi3": ("/dev/dri/renderD", 128, 8),
    "mi": ("/dev/dri/renderD", 128, 1),
    "max": ("/dev/dri/renderD", 128, 1),
    "gaudi": ("/dev/accel/accel", 0, 1),
}
_NVIDIA_FILES = ("/dev/nvidia", 0, 1)


def _uses_blocks(request: ExportRequest) -> bool:
    has_domains = request.study.sizing.attachment.nodes_per_domain > 1
    return request.choices.slurm_topology == "block" or (request.choices.slurm_topology == "auto" and has_domains)


def slurm_refusal(request: ExportRequest) -> str:
    sizing, switches = request.study.sizing, request.workspace.naming.switches
    if sizing.node_count > MAX_NODES or sizing.leaves_in_use // sizing.attachment.rails > MAX_SWITCHES:
        return f"Slurm's files are written for at most {MAX_NODES:,} nodes under {MAX_SWITCHES:,} leaves. Lower nodes."
    if re.match(r"(pod|group)-\{n", switches):
        return "Slurm's topology calls its upper switches pod-N or group-N. Name the leaves otherwise."
    if _uses_blocks(request) and sizing.attachment.nodes_per_domain == 1:
        return (
            "The block topology is for nodes that share an NVLink domain, such as gb200-nvl72. "
            "Choose such a node, or the tree."
        )
    return ""


def slurm_notes(request: ExportRequest) -> list[str]:
    notes = [_YAML_NOTE] if request.choices.slurm_yaml else [_BLOCK_NOTE] * _uses_blocks(request)
    if request.study.sizing.node is None:
        notes.append(f"No node type is chosen, so each node is written with {ASSUMED_NODE.summary}.")
    return notes


def write_slurm(request: ExportRequest) -> dict[str, str]:
    """The files by name."""
    if refusal := slurm_refusal(request):
        raise FabricError(refusal)
    sizing, is_yaml = request.study.sizing, request.choices.slurm_yaml
    cluster = design_cluster(sizing, request.workspace.naming)
    kind, everyone, head = cluster.node_kinds[0], compress(cluster.node_names), title(request.study.design.name)
    notes = {
        where: [finding.what for finding in cluster.findings if (finding.where, finding.level) == (where, "note")]
        for where in ("node", "rails")
    }
    # The first is the one in force. Only topology.yaml can hold the other, which a partition may choose.
    layouts = list(dict.fromkeys([cluster.layout, cluster.cabling or cluster.layout]))
    layouts = (layouts if _uses_blocks(request) else layouts[::-1])[: 1 + is_yaml]
    size = next((layout.block_sizes[0] for layout in layouts if layout.block_sizes), 0)
    empty_slots = numbered("empty-slot", -cluster.node_count % size if size else 0)
    layouts, nodes = [_padded(layout, len(empty_slots)) for layout in layouts], [*cluster.node_names, *empty_slots]
    pools = job_pools(request)
    layouts, nodes = (
        [with_pools(layout, pools) for layout in layouts],
        nodes + [n for pool in pools for n in pool.nodes],
    )
    settings = f"TopologyPlugin=topology/{layouts[0].plugin}\n" * (not is_yaml) + _settings(kind, everyone)
    if empty_slots:
        settings += comment(_SLOTS_NOTE) + f"NodeName={compress(empty_slots)} State=FUTURE\n"
    if request.study.cluster:
        settings += _partitions(everyone, pools, [layout.plugin for layout in layouts])
    if is_yaml:
        choice = [f"A partition takes the other topology with Topology={other.plugin}." for other in layouts[1:]]
        name, topology = (
            "topology.yaml",
            comment(_YAML_NOTE, *choice, *notes["rails"]) + write_topologies(layouts, nodes),
        )
    else:
        remarks = [
            "Slurm ignores this file where there is a topology.yaml.",
            *([_BLOCK_NOTE] if size else notes["rails"]),
        ]
        name, topology = "topology.conf", comment(*remarks) + write_topology(layouts[0], nodes)
    merge = "Merge these lines into the site's slurm.conf. Check the cores, and add RealMemory, with slurmd -C."
    return {
        name: head + topology,
        "gres.conf": head + _gres(kind, everyone) + "".join(_gres(p.kind, compress(p.nodes)) for p in pools if p.kind),
        "slurm.conf": head + comment(merge, *notes["node"]) + settings,
    }


def _padded(layout: Layout, slots: int) -> Layout:
    """Add nodes to a layout's last block, or to its last leaf."""
    switches, last, total = list(layout.switches), layout.tree.leaves[-1], layout.node_count + slots
    switches[last] = replace(switches[last], nodes=(*switches[last].nodes, *range(layout.node_count, total)))
    return replace(layout, switches=tuple(switches), node_count=total)


def _gres(kind: NodeKind, nodes: str) -> str:
    """A line for each run of GPUs on one socket, with all the cores of that socket."""
    model = kind.gpu_types[0]
    stem, first, step = next((own for start, own in _DEVICE_FILES.items() if model.startswith(start)), _NVIDIA_FILES)
    homes = {gpu: home for home, (gpus, _) in enumerate(kind.by_socket) for gpu in range(kind.gpus) if gpus >> gpu & 1}
    # With Slurm's default, which also sets CUDA_VISIBLE_DEVICES, ROCm filters the GPUs twice.
    flags = " Flags=amd_gpu_env" * model.startswith("mi")
    text = comment("Device files are taken to follow the order of the GPUs. Check them on a node with slurmd -G.")
    for socket, run in groupby(range(kind.gpus), key=homes.__getitem__):
        files = compress(f"{stem}{first + step * gpu}" for gpu in run)
        cores = f"{socket * kind.cores_per_socket}-{(socket + 1) * kind.cores_per_socket - 1}"
        text += f"NodeName={nodes} Name=gpu{f' Type={model}' * bool(model)} File={files} Cores={cores}{flags}\n"
    return text


def _partitions(main_nodes: str, pools: list[JobPool], plugins: Sequence[str]) -> str:
    """The other pools' node lines, and a partition for each pool that runs jobs."""
    text = ""
    for pool in pools:
        unknown = comment(f"Add the sockets and cores of the pool {pool.name}.") + f"NodeName={compress(pool.nodes)}\n"
        text += _node_line(pool.kind, compress(pool.nodes)) if pool.kind else unknown
    if pools and "tree" not in plugins:
        text += comment("The other pools are in no block. With topology.yaml their partitions can use the tree.")
    tree = " Topology=tree" * (plugins[0] != "tree" and "tree" in plugins)
    text += f"PartitionName={MAIN_POOL} Nodes={main_nodes} Default=YES\n"
    return text + "".join(f"PartitionName={pool.name} Nodes={compress(pool.nodes)}{tree}\n" for pool in pools)


def _settings(kind: NodeKind, nodes: str) -> str:
    return "SelectType=select/cons_tres\nGresTypes=gpu\n" + _node_line(kind, nodes)


def _node_line(kind: NodeKind, nodes: str) -> str:
    gres = ":".join(filter(None, ("gpu", kind.gpu_types[0], str(kind.gpus))))
    return (
        f"NodeName={nodes} Sockets={kind.sockets} CoresPerSocket={kind.cores_per_socket} "
        f"ThreadsPerCore={kind.threads_per_core} Gres={gres}\n"
    )
