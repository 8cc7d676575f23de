"""The published architectures that turn a compute design into a whole cluster, and the usual kinds of server."""

import json
import re
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel

from fabric.model.cluster import ClusterSpec
from fabric.model.errors import DesignError, quote
from fabric.model.node import NodeTopology
from fabric.model.node_text import node_catalogue, node_from_text
from fabric.model.numbers import ceil_div
from fabric.model.paths import DATA_DIR
from fabric.model.quantities import is_unset
from fabric.model.switches import Mode, switch_of
from fabric.model.topology import FIELDS

SIZED_FIELDS = (("switch", "radix", "link_gbit_s"), ("planes",), ("rails",), ("down", "up"))
"""The fields that a blueprint derives from the node type and the count, where they are on auto, in sets."""


class ServerKind(BaseModel, extra="forbid", frozen=True, defer_build=True):
    """A usual server. `gbyte_s` is what one for storage delivers. One that `manages` a fabric sends no data on it."""

    title: str
    rack_units: float
    kw: float
    ports: dict[str, str]
    source: str
    gbyte_s: float | None = None
    manages: str = ""


class Variant(BaseModel, extra="forbid", frozen=True, defer_build=True):
    """What an architecture does otherwise for some node types."""

    nodes: tuple[str, ...]
    cluster: ClusterSpec


class Blueprint(BaseModel, extra="forbid", frozen=True, defer_build=True):
    """`rails` is one for each NIC, or the most that add no leaf. `converges` names the network that moves onto the
    compute switches while two of them hold everything. `departures` say where the rules leave the source.
    """

    title: str
    summary: str
    source: str
    node: str
    nodes: int
    switches: tuple[str, ...]
    most_link_gbit_s: float
    rails: Literal["every NIC", "fewest leaves"]
    domains_per_leaf: int = 1
    converges: str = ""
    site_gbit_s_per_gpu: float = 0
    cluster: ClusterSpec
    variants: tuple[Variant, ...] = ()
    published_nodes: tuple[int, int]
    published_node_types: tuple[str, ...]
    departures: tuple[str, ...]

    def cluster_for(self, node: NodeTopology | None) -> ClusterSpec:
        spec = self.cluster
        for variant in self.variants:
            spec = spec.overlaid(variant.cluster) if is_one_of(node, variant.nodes) else spec
        return spec


def is_one_of(node: NodeTopology | None, ids: tuple[str, ...]) -> bool:
    """Whether the node is one of these catalogue nodes. An edited one counts as long as it keeps its name."""
    return node is not None and any(node_catalogue()[each].name == node.name for each in ids)


@cache
def server_kinds() -> Mapping[str, ServerKind]:
    records = json.loads((DATA_DIR / "server_kinds.json").read_bytes())["kinds"]
    return {name: ServerKind(**record) for name, record in records.items()}


@cache
def blueprint_names() -> tuple[str, ...]:
    return tuple(sorted((path.stem for path in (DATA_DIR / "blueprints").glob("*.json")), reverse=True))


@cache
def blueprint_of(name: str) -> Blueprint:
    return Blueprint.model_validate_json((DATA_DIR / "blueprints" / f"{name}.json").read_bytes())


def parse_blueprint(raw: object) -> str | None:
    word = "" if is_unset(raw) else re.sub(r"[\s_-]|dgx|nvidia", "", str(raw)[:100].lower())
    if word in ("", "auto", "none"):
        return None
    if word not in blueprint_names():
        raise DesignError(
            f"cluster_blueprint cannot be {quote(raw)}. Choose from: {', '.join(blueprint_names())}.",
            "cluster_blueprint",
        )
    return word


def set_by_blueprint(name: str, given: Mapping[str, Any], rails: int | None = None) -> dict[str, Any]:
    """Values for the fields that are on auto or at their default. `rails` is the user's own, which may be 1."""
    blueprint = blueprint_of(name)
    given = {key: value for key, value in given.items() if key not in FIELDS or value != FIELDS[key].default}
    chosen: dict[str, Any] = {}
    if not given.keys() & {"node", "ports_per_node"}:
        chosen["node"] = blueprint.node
    node = node_from_text(text) if (text := given.get("node") or chosen.get("node")) else None
    nic_gbit_s = (node and node.nic_gbit_s) or blueprint.most_link_gbit_s
    chosen |= _switch(blueprint, given, min(nic_gbit_s, blueprint.most_link_gbit_s))
    values = {field: declared.default for field, declared in FIELDS.items()} | dict(given) | chosen
    if node is None or values["family"] != FIELDS["family"].default:
        return chosen
    nics, domain = len(node.fabric_nics), node.nodes_per_domain
    if not given.keys() & {"planes", "ports_per_node"} and nic_gbit_s == 2 * values["link_gbit_s"]:
        chosen["planes"] = 2
    if not given.keys() & {"nodes", "leaves"}:
        chosen["nodes"] = blueprint.nodes if domain == 1 else 8 * domain
    ports, nodes = given.get("ports_per_node") or nics, given.get("nodes") or chosen.get("nodes")
    if domain > 1 and not given.keys() & {"down", "up", "split"} and 2 * domain <= values["radix"]:
        chosen["down"] = chosen["up"] = domain * min(blueprint.domains_per_leaf, values["radix"] // 2 // domain)
    if "rails" not in given and ports:
        leaf_ports = (chosen.get("down") or values["down"] or values["radix"] // 2) * values["split"]
        every = blueprint.rails == "every NIC" or domain > 1
        chosen["rails"] = rails or _rails(ports, nodes, leaf_ports, given.get("leaves"), every=every)
    return chosen


def _switch(blueprint: Blueprint, given: Mapping[str, Any], gbit_s: float) -> dict[str, Any]:
    """The first switch with a mode that has what is given, at the NICs' speed if there is one."""
    radix, link_gbit_s = given.get("radix"), given.get("link_gbit_s")
    if radix and not link_gbit_s:
        # The default speed is left out of links, so beside a radix it may have been meant.
        link_gbit_s = FIELDS["link_gbit_s"].default if not given.get("switch") else None
    modes: list[tuple[str, Mode]] = [
        (switch, mode)
        for switch in ([given["switch"]] if given.get("switch") else blueprint.switches)
        for mode in switch_of(switch).modes_for(radix, link_gbit_s, given.get("split", 1))
    ]
    if not modes:
        return {}
    switch, mode = next((each for each in modes if each[1].link_gbit_s == gbit_s), modes[0])
    return {"switch": switch, "radix": mode.radix, "link_gbit_s": mode.link_gbit_s}


def _rails(ports: int, nodes: int | None, leaf_ports: int, leaves: int | None, *, every: bool) -> int:
    fitting = [n for n in range(ports, 0, -1) if ports % n == 0 and not (leaves or 0) % n and ports // n <= leaf_ports]
    if every or not nodes or not fitting:
        return next(iter(fitting), 1)
    # One leaf would be a single point of failure, so two count as the fewest.
    return min(fitting, key=lambda rails: max(2, rails * ceil_div(nodes, leaf_ports // (ports // rails))))
