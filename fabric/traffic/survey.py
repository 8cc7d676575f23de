"""What a wiring is made of, and where it is weaker than the rest of itself."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fabric.model.errors import quote
from fabric.model.findings import Finding
from fabric.model.units import count, listed, number
from fabric.model.wiring import NAMELESS_ADAPTER, Ints, Role
from fabric.traffic.arrays import sum_by
from fabric.traffic.graph import Layout
from fabric.traffic.scenario import Scenario


@dataclass(frozen=True, kw_only=True)
class WeakSpot(Finding):
    """One kind of weakness. `what` joins its `kind` and all its `places`, the weakest first."""

    kind: str
    places: tuple[str, ...]


@dataclass(frozen=True)
class Survey:
    """A wiring's counts and weak spots. Oversubscription is a leaf's speed to nodes ÷ its speed to switches.

    Each adapter for which a dump gives no host counts among the nodes.
    """

    node_count: int
    nameless_adapter_count: int
    switches: dict[str, int]
    median_oversubscription: float | None
    max_oversubscription: float | None
    weak_spots: list[WeakSpot]


def survey(layout: Layout) -> Survey:
    names, roles, ratios = layout.wiring.names, layout.wiring.roles, []
    for plane in layout.planes:
        down, up = sum_by(plane.home, plane.endpoint_gbyte_s, plane.size), plane.at_switches(plane.cable_gbyte_s)
        leaves = (down > 0) & (up > 0) & (plane.roles == Role.LEAF)
        ratios += (down[leaves] / up[leaves]).tolist()
    totals = {role.name.lower(): int(np.count_nonzero(roles == role)) for role in Role}
    return Survey(
        totals.pop("node"),
        sum(name.startswith(NAMELESS_ADAPTER) for name in compress(names, (roles == Role.NODE).tolist())),
        {role: total for role, total in totals.items() if total},
        float(np.median(ratios)) if ratios else None,
        max(ratios, default=None),
        [*_odd_switches(layout), *_slow_links(layout), *_odd_nodes(layout)],
    )


def inferred_blocks_note(layout: Layout, scenario: Scenario) -> list[Finding]:
    """A note that the pattern uses inferred pods or groups, if it does."""
    if layout.leaves_per_block is not None or not scenario.uses_blocks:
        return []
    blocks = count(int(layout.blocks.max()) + 1, scenario.pattern.removeprefix("next-"))
    what = f"Inferred {blocks}: leaves that share spines, or switches that are joined all-to-all."
    return [Finding(what, "pattern", level="note")]


def _usual(values: NDArray[Any]) -> Any:
    """The commonest value, and the highest of those on a tie."""
    distinct, uses = np.unique(values, return_counts=True)
    return distinct[::-1][uses[::-1].argmax()]


def _spot(kind: str, places: Iterable[str], where: str, on_infiniband: str = "") -> WeakSpot:
    every = list(places)
    return WeakSpot(f"{kind}: {listed(every)}.", where, on_infiniband=on_infiniband, kind=kind, places=tuple(every))


def _having(layout: Layout, devices: Ints, amounts: NDArray[Any]) -> Iterator[str]:
    """Names with their amounts, fewest first."""
    for place in np.argsort(amounts, kind="stable"):
        yield f"{quote(layout.wiring.names[devices[place]])} ({amounts[place]:,.0f})"


def _odd_switches(layout: Layout) -> Iterator[WeakSpot]:
    devices, roles, reached, hosts, cables = (
        np.concatenate(column)
        for column in zip(
            *(
                (p.devices, p.roles, p.reached, np.bincount(p.home, minlength=p.size), p.at_switches(np.ones(len(p.u))))
                for p in layout.planes
            ),
            strict=True,
        )
    )
    if len(apart := devices[~reached]):
        names = (quote(layout.wiring.names[device]) for device in apart)
        yield _spot("Not connected to the rest", names, "switches")
    for role in list(Role)[1:]:
        tier, name = reached & (roles == role), role.name.lower()
        if tier.any() and (short := tier & (cables < (usual := _usual(cables[tier])))).any():
            what = f"Fewer links to other switches than the usual {usual:,.0f} of a {name}"
            yield _spot(what, _having(layout, devices[short], cables[short]), name)
    if (hosting := (roles != Role.LEAF) & (hosts > 0)).any():
        examples = _having(layout, devices[hosting], hosts[hosting])
        yield _spot("Endpoints above the leaves", examples, "spine", "OpenSM's ftree routing rejects those.")


def _slow_links(layout: Layout) -> Iterator[WeakSpot]:
    speeds = layout.wiring.speed_gbit_s
    for tier, links in layout.tiers.items():
        usual = _usual(speeds[links])
        if len(slow := links[speeds[links] < usual]):
            slow = slow[np.argsort(speeds[slow], kind="stable")]
            examples = (f"{quote(layout.end_name(link, 1))} ({number(speeds[link])})" for link in slow)
            yield _spot(f"Slower than the usual {number(usual)} Gbit/s of a {tier} link", examples, tier)


def _odd_nodes(layout: Layout) -> Iterator[WeakSpot]:
    nodes, ports = np.unique(np.concatenate([plane.node for plane in layout.planes]), return_counts=True)
    # Weighted by ports, so that many lone management hosts do not set the norm.
    usual = _usual(np.repeat(ports, ports))
    if (short := (ports < usual) & (ports > 1)).any():
        what = f"Fewer ports than the usual {usual} of a node"
        yield _spot(what, _having(layout, nodes[short], ports[short]), "nodes")
