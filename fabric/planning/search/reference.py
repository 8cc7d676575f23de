"""The vendor's reference design for a node type, by its rule at any size."""

import json
from functools import cache
from typing import Any, NamedTuple

from fabric.model.node_text import catalogue_id
from fabric.model.paths import DATA_DIR
from fabric.model.sizing import Sizing
from fabric.model.switches import technology_of
from fabric.model.topology import Topology
from fabric.planning.search.requirement import Requirement
from fabric.topologies import size_if_possible


class Reference(NamedTuple):
    """`source` is empty for a rule that is only recalled."""

    vendor: str
    source: str
    switch: str
    sizing: Sizing


@cache
def _rules() -> list[dict[str, Any]]:
    rules: list[dict[str, Any]] = json.loads((DATA_DIR / "vendor_designs.json").read_bytes())["designs"]
    return rules


def reference_for(asked: Requirement) -> Reference | None:
    """Find the vendor's design for the node, if any, preferring an allowed switch and then an allowed technology."""
    node = catalogue_id(asked.node) if asked.node else None
    options = [(rule, switch) for rule in _rules() if node in rule["nodes"] for switch in rule["switches"]]
    spoken = asked.technologies or [technology_of(switch) for switch in asked.switches]
    options.sort(
        key=lambda option: (not asked.allows(option[1]), bool(spoken) and technology_of(option[1]) not in spoken)
    )
    for rule, switch in options:
        if sizing := _sized(Topology(node=node, nodes=asked.nodes, **rule["fields"])):
            return Reference(rule["vendor"], rule.get("source", ""), switch, sizing)
    return None


def _sized(topology: Topology) -> Sizing | None:
    """Whole NVLink domains leave ports of a leaf idle, and it then has only as many uplinks as ports in use."""
    sizing = size_if_possible(topology)
    if sizing is None or sizing.defining_ratio is None:
        return sizing
    in_use = sizing.attachment.nodes_per_rail_group * sizing.attachment.ports_per_leaf
    return sizing if in_use == sizing.down_ports else size_if_possible(topology.varied(down=in_use, up=in_use))
