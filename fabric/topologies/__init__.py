"""The families of fabric, and the one way to size, wire, review and explain any of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from fabric.model.errors import DesignError, FabricError, describe_changes
from fabric.model.findings import Finding, Step
from fabric.model.limits import MAX_ENDPOINTS, MAX_WIRED_LINKS
from fabric.model.sizing import Sizing
from fabric.model.topology import Topology
from fabric.model.units import Unit
from fabric.model.wiring import Wiring
from fabric.topologies.assembly import PlaneLinks, assemble
from fabric.topologies.attachment import BrokenLimit, review_attachment
from fabric.topologies.fat_tree.explain import explain_fat_tree
from fabric.topologies.fat_tree.review import review_fat_tree
from fabric.topologies.fat_tree.sizing import size_fat_tree
from fabric.topologies.fat_tree.wiring import wire_fat_tree


@dataclass(frozen=True)
class Family:
    """A family's functions. All but `size` take the family's own kind of Sizing."""

    title: str
    size: Callable[[Topology], Sizing]
    wire: Callable[[Any], PlaneLinks]
    review: Callable[[Any], list[Finding]]
    explain: Callable[[Any, Unit], list[Step]]


FAMILIES = {
    "fat-tree": Family("Fat tree", size_fat_tree, wire_fat_tree, review_fat_tree, explain_fat_tree),
}

_MOST_REPAIRS = 20


@lru_cache(maxsize=4096)
def size(topology: Topology) -> Sizing:
    """Size a topology, or name the limit it breaks and the nearest design that works."""
    try:
        return _size(topology)
    except BrokenLimit as limit:
        fix = _repair(topology, limit)
        nearest = f" Nearest possible: {describe_changes(fix)}." if fix else ""
        raise DesignError(f"{limit}{nearest}", limit.field, fix) from None


def size_if_possible(topology: Topology) -> Sizing | None:
    try:
        return _size(topology)
    except BrokenLimit:
        return None


def wiring_refusal(sizing: Sizing) -> str:
    """Why a fabric is too large to wire port by port; empty when it is not."""
    link_count = sizing.endpoint_link_count + sizing.switch_link_count
    if link_count <= MAX_WIRED_LINKS:
        return ""
    return (
        f"This design has {link_count:,} links, and port-to-port wiring stops at {MAX_WIRED_LINKS:,}. "
        "Its figures still hold. Wire one plane, or fewer nodes."
    )


def wire(sizing: Sizing) -> Wiring:
    if refusal := wiring_refusal(sizing):
        raise FabricError(refusal)
    return assemble(sizing, FAMILIES[sizing.topology.family].wire(sizing))


def review(sizing: Sizing) -> list[Finding]:
    return FAMILIES[sizing.topology.family].review(sizing) + review_attachment(sizing)


def explain(sizing: Sizing, unit: Unit) -> list[Step]:
    return FAMILIES[sizing.topology.family].explain(sizing, unit)


def _size(topology: Topology) -> Sizing:
    sizing = FAMILIES[topology.family].size(topology)
    if sizing.endpoint_count > MAX_ENDPOINTS:
        raise BrokenLimit(
            "nodes",
            f"{sizing.endpoint_count:,} endpoints are more than the {MAX_ENDPOINTS:,} that can be planned.",
            nodes=MAX_ENDPOINTS // (sizing.endpoint_count // sizing.node_count),
        )
    return sizing


def _repair(topology: Topology, limit: BrokenLimit) -> dict[str, object]:
    """Follow each broken limit's own remedy until the design can be wired."""
    changes = dict(limit.changes)
    for _ in range(_MOST_REPAIRS):
        try:
            _size(topology.varied(**changes))
        except BrokenLimit as further:
            changes.update(further.changes)
        else:
            return {field: value for field, value in changes.items() if value != getattr(topology, field)}
    return {}
