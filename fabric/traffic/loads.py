"""A scenario on a network: the rate, and the load of every link."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fabric.model.certainty import Certainty
from fabric.model.errors import FabricError, quote
from fabric.model.wiring import Ints, Role
from fabric.traffic.arrays import TOLERANCE, Floats
from fabric.traffic.distances import TooLargeError
from fabric.traffic.graph import ENDPOINT_TIER, Network
from fabric.traffic.hashed import flows_drawn
from fabric.traffic.patterns import Offer, choose_nodes, make_offer, pool_offers
from fabric.traffic.routing import Routed, route_ecmp, route_hashed, route_optimally, route_valiant
from fabric.traffic.scenario import POOL_TO_POOL, Scenario

# The linear programme's answers are this close.
_FULL = 1 - 1e-6
_NEEDS = {
    POOL_TO_POOL: "Pool to pool needs a sender and a receiver",
    "uniform": "Uniform all-to-all needs two endpoints",
    "permutation": "A random permutation needs two endpoints",
    "rings": "Rings along rails needs two nodes with the same port",
    "next-leaf": "Each leaf to the next needs two leaves with nodes",
    "next-pod": "Each pod to the next needs two pods with nodes",
    "next-group": "Each group to the next needs two groups with nodes",
}


@dataclass(frozen=True)
class TierUse:
    """Utilisation of a tier's working links, from 0 to 1, over both directions."""

    tier: str
    link_count: int
    mean_utilisation: float
    max_utilisation: float


@dataclass(frozen=True)
class LinkUse:
    """A link's busier direction. Its ends are named as failures are."""

    source: str
    target: str
    tier: str
    load_gbyte_s: float
    utilisation: float


@dataclass(frozen=True)
class Hashing:
    """How many of each endpoint's `flows` were `drawn` a path, and their mean rate if none waits for another."""

    flows: int
    drawn: int
    mean_gbyte_s: float | None

    @property
    def is_sample(self) -> bool:
        return self.drawn < self.flows


@dataclass(frozen=True, eq=False, kw_only=True)
class Traffic:
    """The rates and link loads of one scenario. Rates are per sending endpoint that is not cut off.

    All send at one rate, which the fullest link sets.
    `fabric_gbyte_s` leaves the endpoints' own links out, and is None where nothing else limits it.
    `loads_gbyte_s` has each link of the wiring from a to b (row 0) and back (row 1).
    """

    network: Network
    scenario: Scenario
    survivor_gbyte_s: float
    rate_is: Certainty
    ceiling_gbyte_s: float
    fabric_gbyte_s: float | None
    line_gbyte_s: float
    sender_count: int
    loads_gbyte_s: Floats
    hashing: Hashing | None = None

    @property
    def rate_gbyte_s(self) -> float:
        """The rate that every endpoint gets: nothing, once one is cut off."""
        return 0.0 if self.network.unreachable_endpoints else self.survivor_gbyte_s

    @cached_property
    def utilisation(self) -> Floats:
        """The utilisation of each link's busier direction."""
        return np.asarray(self.loads_gbyte_s.max(axis=0) / self.network.layout.link_gbyte_s)

    @cached_property
    def tiers(self) -> list[TierUse]:
        layout, uses = self.network.layout, []
        for tier, members in layout.tiers.items():
            if len(links := members[~self.network.down[members]]):
                mean = self.loads_gbyte_s[:, links].mean() / layout.link_gbyte_s[links].mean()
                uses.append(TierUse(tier, len(links), float(mean), float(self.utilisation[links].max())))
        return uses

    @cached_property
    def bottleneck_tier(self) -> str | None:
        """The endpoints' own links where they set the rate; else the tier with the most of its links full."""
        if not self.sender_count:
            return None
        tiers = self.network.layout.tiers
        full = {tier: float(np.mean(self.utilisation[links] >= _FULL)) for tier, links in tiers.items()}
        if full[ENDPOINT_TIER]:
            return ENDPOINT_TIER
        return max(full, key=full.__getitem__)

    @property
    def bottlenecks(self) -> Ints:
        """The full links of the bottleneck tier."""
        links = self.network.layout.tiers[self.bottleneck_tier or ENDPOINT_TIER]
        return links[self.utilisation[links] >= _FULL]

    def hottest(self, most: int) -> Ints:
        """The links between switches with the highest utilisation."""
        links = self.network.layout.switch_links
        links = links[self.utilisation[links] > 0]
        return links[np.argsort(-self.utilisation[links].round(9), kind="stable")[:most]]

    def describe(self, links: Ints) -> list[LinkUse]:
        layout, uses = self.network.layout, []
        for link in links.tolist():
            there, back = self.loads_gbyte_s[:, link].tolist()
            side = int(back > there * (1 + TOLERANCE))
            tier = next(tier for tier, members in layout.tiers.items() if link in members)
            ends = layout.end_name(link, side), layout.end_name(link, 1 - side)
            uses.append(LinkUse(*ends, tier, max(there, back), float(self.utilisation[link])))
        return uses


def run_traffic(network: Network, scenario: Scenario) -> Traffic:
    layout = network.layout
    nodes = choose_nodes(layout, scenario)
    blocks = layout.blocks if scenario.uses_blocks or scenario.routing == "optimal" else np.zeros(0, dtype=int)
    if scenario.pattern == POOL_TO_POOL:
        offers = pool_offers(network.planes, layout, scenario)
    else:
        offers = [
            offer for plane in network.planes if len((offer := make_offer(plane, scenario, nodes, blocks)).senders)
        ]
    if not offers and not network.unreachable_endpoints:
        among = f"the subset {quote(scenario.subset)}" if scenario.subset else "this fabric"
        raise FabricError(
            f"{_NEEDS[scenario.pattern]} on a plane, and {among} has fewer. Choose another pattern, or more nodes."
        )
    try:
        # Each plane hashes with a seed of its own.
        routes = [_route(offer, scenario, blocks, scenario.seed + place * 2**32) for place, offer in enumerate(offers)]
    except TooLargeError as error:
        raise TooLargeError(error.cause, _way_out(scenario)) from None
    return _at_one_rate(network, scenario, offers, routes)


def _way_out(scenario: Scenario) -> str:
    if scenario.routing in ("valiant", "optimal"):
        return "This routing goes by way of every leaf. Choose ECMP or hashed flows, on a small subset of the nodes."
    return "Choose a smaller subset." if scenario.subset.strip() else "Take fewer nodes, or a subset of them."


def _route(offer: Offer, scenario: Scenario, blocks: Ints, seed: int) -> Routed:
    if scenario.routing == "optimal":
        return route_optimally(offer, blocks[offer.plane.devices], seed)
    if scenario.routing == "hashed":
        return route_hashed(offer, seed)
    return route_valiant(offer) if scenario.routing == "valiant" else route_ecmp(offer)


def _at_one_rate(network: Network, scenario: Scenario, offers: list[Offer], routes: list[Routed]) -> Traffic:
    loads, fabric, ceiling = np.zeros((2, len(network.down))), np.inf, np.inf
    wiring, receivers_gbyte_s = network.layout.wiring, np.inf
    for offer, routed in zip(offers, routes, strict=True):
        loads[:, offer.plane.links], sending = routed.loads, offer.plane.endpoint_links[offer.senders]
        if offer.targets is None:
            loads[:, sending] = 1
        else:
            receiving, each = offer.plane.endpoint_links[offer.targets], len(offer.senders) / len(offer.targets)
            for links, is_inward, load in ((sending, False, 1.0), (receiving, True, each)):
                loads[((wiring.roles[wiring.a_device[links]] == Role.NODE) == is_inward).astype(int), links] = load
            receivers_gbyte_s = min(receivers_gbyte_s, float(offer.plane.endpoint_gbyte_s[offer.targets].min()) / each)
        fabric, ceiling = min(fabric, routed.rate_gbyte_s), min(ceiling, routed.ceiling_gbyte_s)
    lines = np.concatenate([np.zeros(0), *(offer.plane.endpoint_gbyte_s[offer.senders] for offer in offers)])
    slowest_line = min(float(lines.min()), receivers_gbyte_s) if offers else 0.0
    rate, ceiling = min(fabric, slowest_line), min(ceiling, slowest_line)
    hashing = _hashing(offers, routes) if offers and scenario.routing == "hashed" else None
    return Traffic(
        network=network,
        scenario=scenario,
        survivor_gbyte_s=rate,
        rate_is="estimate" if hashing else "exact" if rate >= ceiling * (1 - TOLERANCE) else "at least",
        ceiling_gbyte_s=ceiling,
        fabric_gbyte_s=fabric if fabric < np.inf else None,
        line_gbyte_s=float(lines.mean()) if offers else 0.0,
        sender_count=len(lines),
        loads_gbyte_s=loads * rate,
        hashing=hashing,
    )


def _hashing(offers: list[Offer], routes: list[Routed]) -> Hashing:
    largest = max(offers, key=lambda offer: len(offer.senders))
    fair = [routed.fair_gbyte_s for routed in routes if routed.fair_gbyte_s is not None]
    mean_gbyte_s = float(np.concatenate(fair).mean()) if fair else None
    return Hashing(largest.flows_per_endpoint, flows_drawn(largest), mean_gbyte_s)
