"""A sized dragonfly and its closed-form estimates."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from fabric.model.certainty import Certainty
from fabric.model.sizing import Level, Rate
from fabric.topologies.groups.grouped import Grouped

_PARISI = 0.7632


def _halving_share(neighbours: float) -> float:
    """The share of a random graph's links in its best halving, by Dembo, Montanari and Sen (arXiv:1503.03923)."""
    return max(0, 1 / 2 - _PARISI / math.sqrt(neighbours))


@dataclass(frozen=True, kw_only=True)
class Dragonfly(Grouped):
    """Every switch is a leaf, with `bundle` links to each other switch of its group.

    The figures are estimates for routes of at most one global link between two local ones.
    """

    @property
    def gateway_local_ports(self) -> int:
        return (self.group_size - 1) * self.bundle

    def levels(self, *, within_block: bool) -> list[Level]:
        # Traffic between groups takes a local link at both ends.
        links = self.gateway_local_ports if within_block else self.group_size * self.bundle / 2
        peers = self.group_size - 1 if within_block else 0
        local = Level("local links", self.attachment.nodes_per_rail_group, links, self.attachment.rails, peers)
        return [local] * (self.group_size > 1) + self.global_levels

    @property
    def within_block_is(self) -> Certainty:
        return "estimate"

    @property
    def comparable_oversubscription(self) -> None:
        """A dragonfly has no uplinks."""
        return None

    @property
    def first_down_port(self) -> int:
        return self.gateway_local_ports + self.global_ports

    @property
    def first_gateway(self) -> int:
        return 0

    @property
    def local_links(self) -> int:
        return self.leaves * self.gateway_local_ports // 2

    @property
    def hops_are(self) -> Certainty:
        return "exact" if self.groups_in_use == 1 or self.group_size == 1 else "estimate"

    @property
    def _gateway_share(self) -> float:
        """The share of a group's switches that have a link to one given other group."""
        return min(1, self.links_per_pair / self.group_size)

    @property
    def max_hops(self) -> int:
        if self.hops_are == "exact":
            return int(self.leaves_in_use > 1)
        return 2 if self._gateway_share == 1 else 3

    @property
    def hops_within_block(self) -> int:
        return 1

    @property
    def hops_across_blocks(self) -> float:
        joined_directly, far_at_both_ends = self._gateway_share / self.group_size, (1 - self._gateway_share) ** 2
        return 2 - joined_directly + far_at_both_ends

    @property
    def local_cut_links(self) -> int:
        """The local links cut by halving the leaves in use of every group."""
        size = self.group_size
        full, rest = divmod(self.leaves_in_use, size)
        return (full * (size**2 // 4) + rest // 2 * (size - rest // 2)) * self.bundle

    @property
    def crossing_global_links(self) -> int:
        """An estimate of the global links that the best cut through every group cannot spare."""
        if self.groups_in_use == 1:
            return 0
        size, others, share_in_use = self.group_size, self.groups - 1, self.leaves_in_use / self.leaves
        ports = self.used_global_ports / size
        if self.topology.arrangement == "random":
            links = self.switch_links * _halving_share(size - 1 + min(ports, others * size))
            return max(0, int(links * share_in_use) - self.local_cut_links)
        # A palmtree joins each switch to its mirror image in other groups, and such pairs go whole to one side.
        # At stake are the switches left over; or, where free ports shift the mirror, the ports that face another pair.
        shift, left_over = self.used_global_ports % self.global_ports, 1 if size % 2 else size % 4
        at_stake = 2 * min(shift, self.global_ports - shift) if shift else left_over * ports / 2
        return int(self.groups * at_stake * _halving_share(min(ports, others)) * share_in_use)

    @property
    def local_cut_gbyte_s(self) -> float:
        """The cut that halves every group."""
        return (self.local_cut_links + self.crossing_global_links) * self.link_gbyte_s

    @property
    def slanted_cut_gbyte_s(self) -> float:
        """The cut between groups, less what a palmtree saves by slanting it through the groups at its two edges.

        There a switch's global links reach a run of neighbouring groups, so it can follow them across. Moving a
        share f of the switches over by one group saves f·m·g global links, and cuts f(2 − f)·a²b/2 local ones.
        """
        upright, groups = self.global_cut_gbyte_s, self.groups
        if self.topology.arrangement == "random" or self.group_size == 1 or self.global_ports >= groups - 1:
            return upright
        local = self.group_size**2 * self.bundle / 2
        break_even = 2 - self.links_per_pair * groups / local
        least = min(1, max(0, break_even))
        # The share that can follow its links falls evenly from 1 to 0 over g/2 groups.
        saved = groups / 2 * local * ((1 - least**3) / 3 - break_even * (1 - least**2) / 2)
        # A switch moves whole, though its links reach groups at several distances.
        saved *= 1 - 1 / self.group_size
        return min(upright, self.halving_cut_gbyte_s - math.ceil(saved) * self.link_gbyte_s)

    @property
    def may_overstate_bisection(self) -> bool:
        """Whether the bisection counts on `crossing_global_links`, which no formula proves."""
        has_local_traffic = self.group_size > 1 and self.leaves_in_use > 1
        local = self.local_cut_links * self.link_gbyte_s * self.topology.planes
        return has_local_traffic and self.bisection_gbyte_s > local * (1 + 1e-9)

    @property
    def efficiency(self) -> float:
        full = self.endpoints / 2 * self.endpoint_gbyte_s
        return self._least(full, self.local_cut_gbyte_s, lambda: self.slanted_cut_gbyte_s) / full

    @property
    def bisection_is(self) -> Certainty:
        return "estimate"

    def _least(self, at_endpoints: float, local: float, between_groups: Callable[[], float]) -> float:
        """The least of three limits, leaving out those that no traffic meets."""
        limits = [at_endpoints]
        if self.group_size > 1 and self.leaves_in_use > 1:
            limits.append(local)
        if self.groups_in_use > 1:
            limits.append(between_groups())
        return min(limits)

    def _rate(self, local_load: float, between_groups: Callable[[], float]) -> Rate:
        """Estimate a rate. `local_load` is what the busiest local bundle carries when each endpoint sends at 1."""
        local = self.bundle * self.link_gbyte_s / local_load
        least = self._least(self.endpoint_gbyte_s, local, between_groups)
        return Rate(least, "estimate", "the busiest local links" if least == local < self.endpoint_gbyte_s else "")

    @property
    def local_flows(self) -> float:
        """Pairs of endpoints whose minimal route takes one given local bundle."""
        on_leaf, outside = self.fullest_leaf_endpoints, self.endpoints - self.fullest_group_endpoints
        return on_leaf**2 + 2 * on_leaf * outside / self.group_size

    @property
    def all_to_all(self) -> Rate:
        return self._rate(self.local_flows / max(1, self.endpoints - 1), lambda: self.global_all_to_all_gbyte_s)

    @property
    def worst_case(self) -> Rate:
        share = self.most_links_to_one_group / self.links_per_pair if self.groups_in_use > 1 else 1
        if self.topology.arrangement == "palmtree" and self.group_size > 1:
            # A switch's global links end at its mirror image, not its counterpart, so all takes a local link.
            share = max(share, 1 / (self.group_size - 1))
        return self._rate(self.fullest_leaf_endpoints * share, lambda: self.global_worst_case_gbyte_s)

    @property
    def valiant(self) -> Rate:
        local_load = 2 * self.fullest_leaf_endpoints * (2 * self.groups - 1) / self.leaves
        return self._rate(local_load, lambda: self.global_valiant_gbyte_s)
