"""A node as one line, which is what a design's `node` field holds: a catalogue id, or compact JSON."""

import json
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache, lru_cache
from types import MappingProxyType

from fabric.model.errors import quote
from fabric.model.node import NodeError, NodeTopology
from fabric.model.node_record import node_from_record, node_to_record
from fabric.model.paths import DATA_DIR

MAX_NODE_CHARACTERS = 12_000


@cache
def node_catalogue() -> Mapping[str, NodeTopology]:
    """Every node by its id, in the order of the ids."""
    paths = sorted((DATA_DIR / "nodes").glob("*.json"))
    return MappingProxyType({path.stem: node_from_record(json.loads(path.read_bytes())) for path in paths})


def catalogue_id(node: NodeTopology) -> str | None:
    """The node's id in the catalogue, or None if it differs in any way."""
    return next((node_id for node_id, listed in node_catalogue().items() if listed == node), None)


@lru_cache(maxsize=256)
def node_from_text(text: str) -> NodeTopology:
    _check_length(text)
    line = text.strip()
    if not line.startswith("{"):
        return _from_catalogue(line)
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        raise NodeError(f"The node's text {quote(line)} is cut short or damaged. Copy the whole line again.") from None
    return node_from_record(record)


def node_to_text(node: NodeTopology) -> str:
    """Write a node as one line. Equal nodes give equal text, so the line is a canonical form."""
    text = catalogue_id(node) or json.dumps(node_to_record(node), separators=(",", ":"), ensure_ascii=False)
    _check_length(text)
    return text


def _check_length(text: str) -> None:
    if len(text) > MAX_NODE_CHARACTERS:
        raise NodeError(
            f"The node takes {len(text):,} characters to describe, and {MAX_NODE_CHARACTERS:,} is the most. "
            "Give it fewer unequal links."
        )


def _from_catalogue(name: str) -> NodeTopology:
    catalogue = node_catalogue()
    node_id = "-".join(name.lower().replace("_", " ").split())
    if node_id in catalogue:
        return catalogue[node_id]
    near = [known for known in catalogue if node_id and node_id in known] or get_close_matches(node_id, catalogue, 1)
    hint = f"Did you mean {near[0]}? " if near else ""
    raise NodeError(f"No node is called {quote(name)}. {hint}The catalogue has {', '.join(catalogue)}.")
