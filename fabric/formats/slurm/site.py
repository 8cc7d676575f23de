"""A site's cluster, from its slurm.conf, gres.conf, and topology.yaml or topology.conf."""

from collections.abc import Collection

from fabric.formats.slurm import settings, topology_conf, topology_yaml
from fabric.formats.slurm.conf import Line, Reader, ReadFile
from fabric.formats.slurm.nodes import ListedNode, is_out_of_service, read_nodes
from fabric.formats.slurm.topology_conf import ListedTopology
from fabric.jobs.limits import MAX_NODES
from fabric.jobs.slurm.cluster import ASSUMED_NODE, Cluster
from fabric.jobs.slurm.hostlist import compress, natural_order
from fabric.jobs.slurm.layout import Layout
from fabric.jobs.slurm.switch_tree import Switch
from fabric.model.errors import FileError, quote
from fabric.model.findings import Finding
from fabric.model.units import count

SITE_FILES = (settings.FILE_NAME, topology_conf.FILE_NAME, topology_yaml.FILE_NAME)
"""A site needs at least one of these."""


def read_site(read: ReadFile) -> Cluster:
    """`read` gives a file's text by name, as a dict's `get` does."""
    reader = Reader(read)
    lines = reader.lines(settings.FILE_NAME)
    values = settings.global_settings(lines or [])
    whole_sockets = "cr_socket" in values.get("selecttypeparameters", "")
    # Nodes come first, as a topology may name them by feature.
    nodes = read_nodes(reader, lines, whole_sockets) if lines else {}
    partitions, default_partition = settings.read_partitions(reader, lines or [], nodes)
    main, by_partition = _topologies(reader, read(topology_yaml.FILE_NAME), partitions)
    leaves = {topology: _first_leaves(reader, topology) for topology in dict.fromkeys([main, *by_partition.values()])}
    listed = {name: None for topology, own in leaves.items() for name in (own if topology.switches else nodes)}
    if lines is None:
        if not listed:
            raise FileError(
                "There is no slurm.conf, and no topology.conf or topology.yaml that names nodes. Add the site's own."
            )
        nodes = dict.fromkeys(listed, ListedNode(ASSUMED_NODE, Line(main.file_name, {}, "")))
        what = f"There is no slurm.conf, so each node is taken to have {ASSUMED_NODE.summary}, of any type."
        reader.findings.append(Finding(what, settings.FILE_NAME, level="note"))
    names = _usable_nodes(reader, lines or [], nodes, listed, main.file_name)
    if lines is not None:
        settings.review_plugin(reader, values, main)
        settings.review_settings(reader, lines, values, list(nodes.values()))

    numbers = {name: number for number, name in enumerate(names)}
    layouts = {topology: _layout(topology, leaf_of, numbers) for topology, leaf_of in leaves.items()}
    return Cluster(
        node_names=tuple(names),
        node_kinds=tuple(nodes[name].kind for name in names),
        layout=layouts[main],
        partitions={
            name: tuple(sorted(numbers[node] for node in partition.nodes if node in numbers))
            for name, partition in partitions.items()
        },
        partition_layouts={name: layouts[topology] for name, topology in by_partition.items()},
        default_partition=default_partition,
        unusable_nodes=frozenset(nodes.keys() - numbers.keys()),
        has_assumed_nodes=lines is None,
        findings=tuple(reader.findings),
    )


def _topologies(
    reader: Reader, yaml_text: str | None, partitions: dict[str, settings.Partition]
) -> tuple[ListedTopology, dict[str, ListedTopology]]:
    """The cluster's own, and that of each partition that names one."""
    chosen = {name: wanted for name, own in partitions.items() if (wanted := own.line.values.get("topology"))}
    if yaml_text is None:
        if set(chosen.values()) - {"default"}:
            reader.warn("Partitions name a Topology, but there is no topology.yaml. Add it.", settings.FILE_NAME)
        lines = reader.lines(topology_conf.FILE_NAME)
        return ListedTopology("", "flat", {}) if lines is None else topology_conf.topology_of(reader, lines), {}
    if reader.has(topology_conf.FILE_NAME):
        what = "There is a topology.yaml, so topology.conf is ignored, as Slurm ignores it."
        reader.findings.append(Finding(what, topology_conf.FILE_NAME, level="note"))
    topologies = topology_yaml.read_topologies(reader, yaml_text)
    for name, wanted in chosen.items():
        if wanted not in topologies.by_name:
            raise partitions[name].line.error(f"topology.yaml has no topology {quote(wanted)}. Correct the name.")
    used = {name: topologies.read(name) for name in dict.fromkeys([topologies.default, *chosen.values()])}
    if unused := [name for name in topologies.by_name if name not in used]:
        what = f"Jobs are placed on {quote(', '.join(used))} of topology.yaml; no partition uses {quote(unused[0])}."
        reader.findings.append(Finding(what, topology_yaml.FILE_NAME, level="note"))
    return used[topologies.default], {name: used[wanted] for name, wanted in chosen.items()}


def _layout(topology: ListedTopology, leaf_of: dict[str, str], numbers: dict[str, int]) -> Layout:
    if topology.plugin == "flat":
        return Layout.flat(len(numbers))
    places = {name: place for place, name in enumerate(topology.switches)}
    switches = tuple(
        Switch(
            name,
            tuple(sorted({numbers[node] for node in switch.nodes if node in numbers and leaf_of[node] == name})),
            tuple(places[child] for child in dict.fromkeys(switch.children)),
        )
        for name, switch in topology.switches.items()
    )
    if not any(switch.nodes for switch in switches):
        raise FileError(f"No node in service is among {quote(compress(leaf_of))} of {topology.file_name}. Check them.")
    if topology.plugin == "block":
        return Layout.of_blocks(switches, len(numbers), topology.block_sizes)
    return Layout("tree", switches, len(numbers))


def _some(names: list[str]) -> str:
    return f"{count(len(names), 'node')} ({quote(compress(names))})"


def _first_leaves(reader: Reader, topology: ListedTopology) -> dict[str, str]:
    leaf_of: dict[str, str] = {}
    repeated: dict[str, None] = {}
    for name, switch in topology.switches.items():
        repeated |= {node: None for node in switch.nodes if leaf_of.setdefault(node, name) != name}
        if len(leaf_of) > MAX_NODES:
            raise switch.line.error(f"At most {MAX_NODES:,} nodes are read. Check the ranges.")
    if repeated:
        where = "in several blocks" if topology.plugin == "block" else "on several leaves"
        reader.warn(f"{topology.file_name} lists {_some(list(repeated))} {where}. The first is used.", "topology")
    return leaf_of


def _usable_nodes(
    reader: Reader, lines: list[Line], nodes: dict[str, ListedNode], listed: Collection[str], file_name: str
) -> list[str]:
    """List the nodes that are in service and in a topology, in the order of their names."""
    if not nodes:
        includes = "".join(f" {finding}" for finding in reader.missing_includes[:1])
        raise FileError(f"slurm.conf defines no node. It needs lines like NodeName=gpu[01-16] Gres=gpu:8.{includes}")
    if not any(name in nodes for name in listed):
        raise FileError(
            f"{file_name} lists {quote(compress(listed))} and slurm.conf {quote(compress(nodes))}, with no node in "
            "both. Use the same names; gpu[1-8] does not match gpu01."
        )
    down = {name for name, node in nodes.items() if not node.in_service}
    for line in lines:
        if line.kind == "downnodes" and is_out_of_service(line.values.get("state", "down")):
            down.update(reader.names(line, "downnodes"))
    for left_out, why in (
        ([name for name in listed if name not in nodes], f"in {file_name} but not in slurm.conf"),
        ([name for name in nodes if name not in listed], f"on no leaf or block of {file_name}"),
        ([name for name in nodes if name in down and name in listed], "out of service by State or DownNodes"),
    ):
        if left_out:
            reader.warn(f"Left out: {_some(left_out)}, {why}.", settings.FILE_NAME)
    usable = sorted((name for name in nodes if name in listed and name not in down), key=natural_order)
    if not usable:
        raise FileError("Every node of slurm.conf is out of service. Remove its State= and DownNodes= settings.")
    return usable
