"""The worst single switch of each tier, and the worst single link between switches."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fabric.model.certainty import Certainty
from fabric.model.numbers import place_in_group
from fabric.model.wiring import Ints, Role
from fabric.traffic.arrays import Hashes, hash_by, hashed, numbered_in_order
from fabric.traffic.demand import all_to_all
from fabric.traffic.failures import Outcome, links_of, loss_share
from fabric.traffic.graph import Network
from fabric.traffic.loads import Traffic, run_traffic
from fabric.traffic.patterns import choose_nodes
from fabric.traffic.plane import Plane
from fabric.traffic.scenario import Scenario
from fabric.traffic.symmetry import lookalikes, merge_twins, twins

Search = Literal["every one", "one of each kind", "a sample"]

PARTS = ("leaf", "spine", "core", "link")

# Seconds of one core for a run and for each link and step of work. Only their ratios to a budget matter.
_RUN_S, _LINK_S, _WORK_S = 3e-3, 2e-7, 2.5e-9
_SLOWER = {"ecmp": 1, "valiant": 2, "hashed": 10, "optimal": 50}
FEWEST_TRIED = 6


@dataclass(frozen=True)
class Suspect:
    """A switch or link to fail, named as `fail` takes it. `search` says how those of its part were chosen."""

    part: str
    name: str
    links: Ints
    search: Search


@dataclass(frozen=True)
class Worst:
    """The worst failure of one part. `loss` is its `loss_share`, and `loss_is` how far to trust that."""

    suspect: Suspect
    outcome: Outcome
    loss: float
    loss_is: Certainty
    tried: int


def _is_even(scenario: Scenario) -> bool:
    """Whether twins carry the same traffic."""
    return scenario.pattern == "uniform" and scenario.routing != "hashed"


def estimated_run_s(network: Network, scenario: Scenario, *, damaged: bool = False) -> float:
    """About how long one run takes. It comes from sizes alone, so that results never depend on a clock."""
    total = 0.0
    for plane in network.planes:
        destinations, arcs = np.count_nonzero(plane.survivors_on), 2 * len(plane.u)
        if _is_even(scenario) and not damaged:
            quotient = merge_twins(plane, all_to_all(plane.survivors_on))
            destinations, arcs = np.count_nonzero(quotient.demand.arriving), quotient.cables.arc_count
        total += _RUN_S + _LINK_S * len(plane.u) + _WORK_S * int(destinations) * arcs
    return total * _SLOWER[scenario.routing]


def suspects(before: Traffic, budget_s: float = 20.0, parts: Iterable[str] = PARTS) -> list[Suspect]:
    """Choose the failures to try: every unlike one if the budget allows, else one of each kind, else a sample.

    One of a kind stands for the others only in a tree. A palmtree's spines all look alike, yet losing a
    middle one costs several times as much as losing the first.
    """
    network, scenario, parts = before.network, before.scenario, tuple(parts)
    is_even, run_s = _is_even(scenario), estimated_run_s(network, scenario)
    most = max(FEWEST_TRIED, int(budget_s / run_s / len(parts)))
    planes: Iterable[Plane] = network.planes
    if is_even and not scenario.subset:
        planes = {plane.shape: plane for plane in reversed(network.planes)}.values()
    tables = [_table(before, plane, is_even) for plane in planes]
    table = {key: np.concatenate([table[key] for table in tables[::-1]]) for key in tables[0]}
    found = []
    for part in parts:
        rows: Ints = np.flatnonzero(table["is_up"] & (table["role"] == (-1 if part == "link" else Role[part.upper()])))
        search: Search = "every one"
        if len(rows := _first_of_each(rows, table["twin"])) > most:
            kinds = _first_of_each(rows, table["kind"])
            if len(kinds) <= most and all(plane.is_tiered for plane in network.planes):
                rows, search = kinds, "one of each kind"
            else:
                # One of each kind in turn, the busiest kinds first, and at random within a kind.
                rows = rows[np.argsort(hashed(rows))]
                turn = place_in_group(numbered_in_order(table["kind"][rows]))
                rows, search = rows[np.lexsort((-table["busy"][rows].round(9), turn))], "a sample"
        found += [_suspect(network, part, place, search) for place in table["place"][rows[:most]].tolist()]
    return found


def _first_of_each(rows: Ints, key: Hashes) -> Ints:
    return rows[np.sort(np.unique(key[rows], return_index=True)[1])]


def _table(before: Traffic, plane: Plane, is_even: bool) -> dict[str, NDArray[Any]]:
    """A row for each switch, then for each cable, whose role is -1."""
    sending = plane.survives & choose_nodes(before.network.layout, before.scenario)[plane.node]
    endpoints = hash_by(plane.home, hashed(plane.endpoint_gbyte_s, hashed(sending)), plane.size)
    own, busy = hashed(plane.roles, endpoints), before.utilisation[plane.links]
    bundle = plane.capacities[plane.u, plane.v] if len(busy) else busy
    cable = hashed(plane.cable_gbyte_s, hashed(busy.round(7), hashed(bundle)))
    salt = int(plane.devices[0])
    # Under other patterns, leaves differ in whom they send to; hashed flows tell all cables apart.
    twin = twins(plane, own if is_even else hashed(np.arange(plane.size) * (plane.survivors_on > 0), own))
    if before.scenario.routing == "hashed":
        twin, cable = np.arange(plane.size), hashed(plane.links)
    keys = {"twin": hashed(twin, salt), "kind": hashed(lookalikes(plane, own, cable), salt)}
    has_failed = before.network.down.any() & (plane.at_switches(plane.cable_gbyte_s) + plane.survivors_on == 0)
    return {
        "is_up": np.concatenate([~has_failed, np.ones(len(busy), dtype=bool)]),
        "place": np.concatenate([plane.devices, plane.links]),
        "role": np.concatenate([plane.roles, np.full(len(busy), -1)]),
        "busy": np.concatenate([plane.at_switches(busy) + plane.survivors_on, busy]),
    } | {name: np.concatenate([key, hashed(key[plane.u] + key[plane.v], cable)]) for name, key in keys.items()}


def _suspect(network: Network, part: str, place: int, search: Search) -> Suspect:
    layout = network.layout
    if part == "link":
        return Suspect(part, layout.end_name(place, 0), np.array([place]), search)
    return Suspect(part, layout.wiring.names[place], links_of(layout.wiring, place), search)


def try_one(before: Traffic, suspect: Suspect) -> Outcome:
    return Outcome.of(run_traffic(before.network.without(suspect.links), before.scenario))


def worst_of(before: Traffic, chosen: list[Suspect], outcomes: Iterable[Outcome]) -> dict[str, Worst]:
    """Find each part's worst failure: the one that cuts off the most endpoints, then leaves the lowest rate."""
    tried, worst = list(zip(chosen, outcomes, strict=True)), {}
    for part in dict.fromkeys(suspect.part for suspect in chosen):
        ours = [pair for pair in tried if pair[0].part == part]
        suspect, outcome = min(
            ours, key=lambda pair: (-pair[1].unreachable_endpoints, round(pair[1].survivor_gbyte_s, 9))
        )
        loss_is: Certainty = "at least" if suspect.search == "a sample" else "exact"
        if {before.rate_is, outcome.rate_is} != {"exact"}:
            loss_is = "estimate"
        worst[part] = Worst(suspect, outcome, loss_share(before, outcome), loss_is, len(ours))
    return worst
