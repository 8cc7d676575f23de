"""The nodes that ship with the app: one file each in `data/nodes`, named by its id."""

import json
from collections.abc import Mapping
from functools import cache
from types import MappingProxyType

from fabric.model.node import NodeTopology
from fabric.model.node_record import node_from_record
from fabric.model.paths import DATA_DIR


@cache
def node_catalogue() -> Mapping[str, NodeTopology]:
    """Every node by its id, in the order of the ids."""
    paths = sorted((DATA_DIR / "nodes").glob("*.json"))
    return MappingProxyType({path.stem: node_from_record(json.loads(path.read_bytes())) for path in paths})


def catalogue_id(node: NodeTopology) -> str | None:
    """None for a node that differs from the catalogue's in any way."""
    return next((node_id for node_id, listed in node_catalogue().items() if listed == node), None)
