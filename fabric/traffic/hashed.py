"""Hashed flows: each takes one random shortest path. An exchange ends with its slowest flow.

A large all-to-all is sampled. A few flows from each endpoint collide more than all of them would, so each link's
distance from its ECMP load is scaled by √(flows drawn ÷ all flows).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fabric.model.wiring import Ints
from fabric.traffic.adjacency import Adjacency
from fabric.traffic.arrays import TOLERANCE, Floats, sum_by
from fabric.traffic.distances import Hops, batches
from fabric.traffic.patterns import HASH_STREAM, Offer
from fabric.traffic.plane import Plane

MAX_FLOWS = 262_144
_TRIES_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class HashedFlows:
    """One draw of paths. Flow i runs from endpoint `source[i]` to `target[i]`; `flow[j]` crosses `arc[j]`."""

    plane: Plane
    source: Ints
    target: Ints
    flow: Ints
    arc: Ints

    def loads(self, flows_per_endpoint: int) -> Floats:
        """Each cable's load both ways, when every endpoint sends at rate 1 and shares it equally among its flows."""
        crossing = np.bincount(self.arc, minlength=2 * len(self.plane.u))
        return crossing.reshape(2, -1) / flows_per_endpoint

    def fair_rates(self) -> Floats:
        """Each flow's rate if none waits for another, and links are shared max-min fairly."""
        plane, every = self.plane, np.arange(len(self.source))
        arcs, endpoints = 2 * len(plane.u), len(plane.home)
        return max_min_rates(
            np.concatenate([self.flow, every, every]),
            np.concatenate([self.arc, arcs + self.source, arcs + endpoints + self.target]),
            np.concatenate([np.tile(plane.cable_gbyte_s, 2), np.tile(plane.endpoint_gbyte_s, 2)]),
        )


def hashed_flows(offer: Offer, seed: int) -> HashedFlows:
    plane, random = offer.plane, np.random.default_rng([seed, HASH_STREAM])
    source, target = _flows(offer, random)
    return HashedFlows(plane, source, target, *random_paths(plane, plane.home[source], plane.home[target], random))


def flows_drawn(offer: Offer) -> int:
    """How many of each endpoint's flows get a path: all of them, or a sample if that would pass MAX_FLOWS."""
    return min(offer.flows_per_endpoint, max(1, MAX_FLOWS // len(offer.senders)))


def _flows(offer: Offer, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Each flow's two endpoints."""
    if offer.receivers is not None:
        return offer.senders, offer.receivers
    if offer.targets is not None:
        steps = random.choice(len(offer.targets), flows_drawn(offer), replace=False)
        places = (random.permutation(len(offer.senders)) + steps[:, None]).ravel() % len(offer.targets)
        return np.tile(offer.senders, len(steps)), offer.targets[places]
    ring = random.permutation(offer.senders)
    size = len(ring)
    steps = 1 + random.choice(size - 1, flows_drawn(offer), replace=False)
    return np.tile(ring, len(steps)), ring[(np.arange(size) + steps[:, None]).ravel() % size]


def random_paths(plane: Plane, source: Ints, target: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
    """A (flow, arc) pair for every hop. Arc i is cable i from u to v; the ways back follow.

    At each switch a flow takes any cable that leads closer, with equal chance, as a hash does.
    """
    tails = np.concatenate([plane.u, plane.v])
    by_tail = np.argsort(tails, kind="stable")
    heads = np.concatenate([plane.v, plane.u])[by_tail]
    degree = np.bincount(tails, minlength=plane.size)
    first = np.cumsum(degree) - degree
    flows, arcs = [source[:0]], [source[:0]]
    for moving, column, hops in _walks(plane, source, target, max(1, _TRIES_AT_ONCE // int(degree.max(initial=1)))):
        at = source[moving]
        while len(moving):
            # Try every cable of each flow's switch, then draw among those that lead closer.
            ends = np.cumsum(degree[at])
            tried = np.arange(ends[-1]) + np.repeat(first[at] - ends + degree[at], degree[at])
            closer = hops[heads[tried], np.repeat(column, degree[at])] < np.repeat(hops[at, column], degree[at])
            good = np.flatnonzero(closer)
            last = np.searchsorted(good, ends)
            taken = tried[good[random.integers(np.concatenate([[0], last[:-1]]), last)]]
            flows.append(moving)
            arcs.append(by_tail[taken])
            going_on = heads[taken] != target[moving]
            moving, at, column = moving[going_on], heads[taken][going_on], column[going_on]
    return np.concatenate(flows), np.concatenate(arcs)


def _walks(plane: Plane, source: Ints, target: Ints, most_flows: int) -> Iterator[tuple[Ints, Ints, Hops]]:
    """Some flows that leave their switch, their targets' columns, and the hops to those."""
    for targets, hops in batches(Adjacency.counting(plane.u, plane.v, plane.size), np.unique(target)):
        flows = np.flatnonzero(np.isin(target, targets) & (source != target))
        for start in range(0, len(flows), most_flows):
            some = flows[start : start + most_flows]
            yield some, np.searchsorted(targets, target[some]), hops


def max_min_rates(flow: Ints, link: Ints, capacity: Floats) -> Floats:
    """Each flow's fair rate, given a (flow, link) pair for every link that it crosses.

    A link whose equal share is the least on the paths of all its flows is their bottleneck. Every
    round settles all such links at once, so few rounds are needed.
    """
    rates, spare = np.zeros(int(flow.max()) + 1), capacity.copy()
    while len(flow):
        share = (spare / np.maximum(1, np.bincount(link, minlength=len(spare))))[link]
        least = np.full(len(rates), np.inf)
        np.minimum.at(least, flow, share)
        held_elsewhere = np.zeros(len(spare), dtype=bool)
        held_elsewhere[link[least[flow] < share * (1 - TOLERANCE)]] = True
        settled = np.zeros(len(rates), dtype=bool)
        settled[flow[~held_elsewhere[link]]] = True
        rates[settled] = least[settled]
        done = settled[flow]
        spare = np.maximum(0, spare - sum_by(link[done], rates[flow[done]], len(spare)))
        flow, link = flow[~done], link[~done]
    return rates
