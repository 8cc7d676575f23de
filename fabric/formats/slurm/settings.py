"""What slurm.conf sets beside its nodes: partitions, and whatever bears on placement but is not modelled."""

from collections.abc import Iterable
from typing import NamedTuple

from fabric.formats.slurm.conf import Line, Reader
from fabric.formats.slurm.nodes import ListedNode
from fabric.formats.slurm.topology_conf import NOT_MODELLED, ListedTopology
from fabric.formats.slurm.topology_yaml import FILE_NAME as YAML_FILE_NAME
from fabric.model.errors import quote
from fabric.model.findings import Finding
from fabric.model.units import listed

FILE_NAME = "slurm.conf"

_RECORDS = ("nodename", "partitionname", "nodeset", "downnodes")
_MODELLED_SELECTION = {"cr_core", "cr_cpu", "cr_socket", ""}
_OTHER_SETTINGS = (
    "CoreSpecCount",
    "CpuSpecList",
    "DefCpuPerGPU",
    "Exclusive",
    "ExclusiveTopo",
    "ExclusiveUser",
    "JobSubmitPlugins",
    "LLN",
    "MaxCPUsPerNode",
    "MaxCPUsPerSocket",
    "MaxNodes",
    "MinNodes",
    "OverSubscribe",
    "TopologyParam",
)
_WITHOUT_EFFECT = ("no", "unlimited", "0", "")


def global_settings(lines: list[Line]) -> dict[str, str]:
    """Collect the site-wide settings, in lower case. Raises FileError for a topology other than a tree or blocks."""
    settings: dict[str, str] = {}
    for line in (line for line in lines if line.kind not in _RECORDS):
        if not line.values:
            line.require_pairs()
        if line.kind in ("sockets", "cpus", "corespersocket", "threadspercore", "gres", "realmemory"):
            raise line.error(f"{quote(line.kind)} belongs to a node. End the line before it with \\.")
        plugin = line.values.get("topologyplugin", "").lower()
        if plugin.removeprefix("topology/") not in ("", "tree", "block", "none", "default", "flat"):
            raise line.error(f"TopologyPlugin {quote(plugin)} {NOT_MODELLED}")
        settings |= {key: value.lower() for key, value in line.values.items()}
    return settings


def review_plugin(reader: Reader, settings: dict[str, str], topology: ListedTopology) -> None:
    """Warn where TopologyPlugin and the files disagree. topology.yaml overrides that setting."""
    plugin = settings.get("topologyplugin", "").removeprefix("topology/")
    if topology.file_name == YAML_FILE_NAME:
        return
    if topology.plugin == "flat" and plugin in ("tree", "block"):
        what = f"slurm.conf sets topology/{plugin}, but there is no topology.conf or topology.yaml."
        reader.warn(f"{what} Until one is added, the network is taken to be flat.", FILE_NAME)
    elif topology.plugin == "flat":
        what = "There is no topology.conf or topology.yaml, so Slurm sees one flat network."
        reader.findings.append(Finding(what, FILE_NAME, level="note"))
    elif plugin and plugin != topology.plugin:
        reader.warn(f"TopologyPlugin is {quote(plugin)}, but topology.conf is used, as a {topology.plugin}.", FILE_NAME)
    elif not plugin and _is_whole(settings):
        reader.warn("slurm.conf sets no TopologyPlugin, so Slurm ignores topology.conf. Here it is used.", FILE_NAME)


def _is_whole(settings: dict[str, str]) -> bool:
    """Only a whole slurm.conf, which names its controller, shows that Slurm's defaults apply."""
    return bool({"slurmctldhost", "controlmachine"} & settings.keys())


def review_settings(reader: Reader, lines: list[Line], settings: dict[str, str], nodes: list[ListedNode]) -> None:
    if not "select/cons_tres".endswith(value := settings.get("selecttype", "")):
        reader.warn(f"SelectType is {quote(value)}, but jobs are placed as with select/cons_tres.", FILE_NAME)
    in_use = {
        key
        for line in lines
        for key, value in line.values.items()
        if value.lower() not in _WITHOUT_EFFECT and (key, value) != ("minnodes", "1")
    }
    names = [name for name in _OTHER_SETTINGS if name.lower() in in_use]
    names += ["Topology on a node"] * any("topology" in node.line.values for node in nodes)
    partitions = [line.values for line in lines if line.kind == "partitionname"]
    if any(values.get("state", "up").lower() != "up" for values in partitions):
        names.append("partitions that are not up")
    if any("selecttypeparameters" in values for values in partitions):
        names.append("a partition's own SelectTypeParameters")
    for parameter in settings.get("selecttypeparameters", "cr_core_memory" * _is_whole(settings)).split(","):
        if parameter.endswith("_memory"):
            names.append("memory as a limit")
        elif parameter not in _MODELLED_SELECTION:
            names.append(quote(parameter.upper()))
    if len({node.line.values.get("weight", "1") for node in nodes if node.kind.gpus}) > 1:
        names.append("unequal node weights")
    if names:
        reader.warn(f"slurm.conf sets what affects placement and is not modelled: {listed(names)}.", FILE_NAME)


class Partition(NamedTuple):
    nodes: set[str]
    line: Line
    """The partition's line, with what PartitionName=DEFAULT lines have set before it."""


def read_partitions(reader: Reader, lines: list[Line], nodes: Iterable[str]) -> tuple[dict[str, Partition], str]:
    """The partitions by name, and the name of the default one."""
    node_sets = {"ALL": set(nodes)}
    for line in (line for line in lines if line.kind == "nodeset"):
        having = set(reader.features.get(line.values.get("feature", ""), ()))
        reader.spend(line, len(having))
        node_sets[line.values["nodeset"]] = having | _members(reader, line, node_sets)
    partitions, default_name = {}, ""
    defaults: dict[str, str] = {}
    for line in (line for line in lines if line.kind == "partitionname"):
        line.require_pairs()
        values = defaults | line.values
        name = values["partitionname"]
        if name.upper() == "DEFAULT":
            defaults = {key: values[key] for key in ("nodes", "default", "topology") if key in values}
            continue
        line = Line(line.place, values, "")
        partitions[name] = Partition(_members(reader, line, node_sets), line)
        if values.get("default", "").lower() in ("yes", "true", "up", "1"):
            default_name = name
    return partitions, default_name


def _members(reader: Reader, line: Line, node_sets: dict[str, set[str]]) -> set[str]:
    members: set[str] = set()
    for name in set(reader.names(line, "nodes")):
        members |= node_sets.get("ALL" if name.upper() == "ALL" else name, {name})
    reader.spend(line, len(members))
    return members
