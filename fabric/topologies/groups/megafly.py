"""A sized Megafly and its closed-form figures."""

from dataclasses import dataclass

from fabric.model.certainty import Certainty
from fabric.model.sizing import Level, Rate
from fabric.topologies.groups.grouped import Grouped


@dataclass(frozen=True, kw_only=True)
class Megafly(Grouped):
    """In a group every leaf has `bundle` links to every spine, and the spines carry the global links.

    Each rate is what an even spread over the named routes carries, so it is a floor. It is exact
    where the groups are full and the links that limit it are all loaded alike.
    """

    @property
    def gateway_local_ports(self) -> int:
        return self.group_size * self.bundle

    def levels(self, *, within_block: bool) -> list[Level]:
        return super().levels(within_block=within_block) + self.global_levels

    @property
    def first_down_port(self) -> int:
        return self.up_ports

    @property
    def first_gateway(self) -> int:
        return self.leaves

    @property
    def local_links(self) -> int:
        return self.leaves * self.up_ports

    @property
    def max_hops(self) -> int:
        return 0 if self.leaves_in_use == 1 else 2 if self.groups_in_use == 1 else 3

    @property
    def hops_across_blocks(self) -> float:
        return 3

    @property
    def moved_gbyte_s(self) -> float:
        """What each endpoint of the fullest leaf can send out of it."""
        if self.leaves_in_use == 1:
            return self.endpoint_gbyte_s
        return min(self.endpoint_gbyte_s, self.up_ports * self.link_gbyte_s / self.fullest_leaf_endpoints)

    @property
    def transit_share(self) -> float:
        return min(1, self.gateway_local_ports / self.global_ports)

    @property
    def efficiency(self) -> float:
        per_endpoint = self.moved_gbyte_s
        if self.groups_in_use > 1:
            per_endpoint = min(per_endpoint, self.global_cut_gbyte_s / (self.endpoints / 2))
        return per_endpoint / self.endpoint_gbyte_s

    @property
    def bisection_is(self) -> Certainty:
        """A spine with more global than local ports can be cut away from its group more cheaply."""
        if self.groups_in_use > 1 and self.global_ports > self.gateway_local_ports:
            return "estimate"
        if self.groups == 1:
            halves = self.group_size % 2 == 0
        else:
            halves = self.groups % 2 == 0 and self.used_global_ports == self.global_ports_per_group
        return "exact" if halves and self.is_full else "at least"

    def _spine_gbyte_s(self, share: float) -> float:
        """The rate at which a leaf fills its links to a spine that takes `share` of what it sends."""
        return self.bundle * self.link_gbyte_s / (self.fullest_leaf_endpoints * share)

    def _rate(self, even_limits: list[float], busiest_spine_gbyte_s: float = float("inf")) -> Rate:
        even = min([self.endpoint_gbyte_s, *even_limits])
        if busiest_spine_gbyte_s < even * (1 - 1e-12):
            return Rate(busiest_spine_gbyte_s, "at least", "the links to the busiest spine")
        return self.lower_bound_rate(even, is_tight=self.is_full)

    @property
    def all_to_all(self) -> Rate:
        leaf = self.uniform_rate_gbyte_s(self.fullest_leaf_endpoints, self.up_ports)
        if self.groups_in_use == 1:
            return self._rate([leaf])
        inside = self.fullest_group_endpoints
        reached = min(self.global_ports * inside / self.usable_links_per_pair, self.endpoints - 1)
        return self._rate([leaf, self.global_all_to_all_gbyte_s], self._spine_gbyte_s(reached / (self.endpoints - 1)))

    @property
    def worst_case(self) -> Rate:
        if self.groups_in_use == 1:
            return self._rate([self.moved_gbyte_s])
        spine = self._spine_gbyte_s(self.most_links_to_one_group / self.links_per_pair)
        return self._rate([self.moved_gbyte_s, self.global_worst_case_gbyte_s], spine)

    def _detour_gbyte_s(self, leaves: int) -> float:
        """The Valiant rate that uplinks allow. A leaf sends its own traffic, and nearly as much of others'."""
        return self.up_ports * self.link_gbyte_s / (self.fullest_leaf_endpoints * (2 - 2 / leaves))

    @property
    def valiant(self) -> Rate:
        if self.leaves_in_use == 1:
            return self._rate([])
        if self.groups_in_use == 1:
            return self._rate([self._detour_gbyte_s(self.group_size)])
        spine = self._spine_gbyte_s(2 * self.global_ports / (self.links_per_pair * self.groups))
        return self._rate([self._detour_gbyte_s(self.leaves), self.global_valiant_gbyte_s], spine)

    @property
    def resolved(self) -> dict[str, int | str]:
        return super().resolved | {"spines_per_group": self.gateways_per_group}
