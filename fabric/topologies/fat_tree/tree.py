"""A sized fat tree and its closed-form figures."""

from dataclasses import dataclass

import numpy as np

from fabric.model.certainty import Certainty
from fabric.model.numbers import ceil_div
from fabric.model.sizing import Level, Rate, Sizing, spanned_cages
from fabric.model.wiring import Ints

POD_FIELDS = ("leaves_per_pod", "spine_up", "cores")


def _dealt_cages(ports: int, switches: int, per_cage: int) -> int:
    """Count the cages that ports fill when they are dealt evenly over switches."""
    each, extra = divmod(ports, switches)
    return extra * ceil_div(each + 1, per_cage) + (switches - extra) * ceil_div(each, per_cage)


@dataclass(frozen=True, kw_only=True)
class FatTree(Sizing):
    """A sized fat tree. The pod fields are 0 below three tiers.

    Where links cannot be dealt evenly, the figures count only those that every switch above
    gets. That part of the fabric is an even tree, so they are floors for the whole.
    """

    spine_radix: int
    pods: int = 0
    leaves_per_pod: int = 0
    spine_up: int = 0

    tier_names = ("leaf to spine", "spine to core")

    def levels(self, *, within_block: bool) -> list[Level]:
        pod = Level("pod uplinks", self.nodes_per_block, self.counted_pod_uplinks)
        return super().levels(within_block=within_block) + [pod] * (self.pods > 1)

    @property
    def tier_boundaries(self) -> list[int]:
        return [self.down_ports, self.leaves_per_pod] if self.up_ports else []

    def cages_by_tier(self, per_cage: int) -> tuple[int, int, int]:
        down, pod_ports = self.tier_boundaries or (0, 0)
        full, rest = divmod(self.leaves, self.leaves_per_block)
        in_full, in_last = (
            _dealt_cages(min(leaves, pod_ports - pod_ports % per_cage if self.cores else leaves) * self.up_ports,
                        self.spines // self.blocks, per_cage) if self.spines else 0
            for leaves in (self.leaves_per_block, rest)
        )  # fmt: skip
        local = self.leaves * spanned_cages(down, self.up_ports, per_cage) + full * in_full + in_last
        long = 0
        if self.cores:
            on_spine = spanned_cages(pod_ports, self.long_links // self.spines, per_cage)
            long = self.spines * on_spine + _dealt_cages(self.long_links, self.cores, per_cage)
        return self.down_cages(per_cage, down - down % per_cage if down else self.down_ports), local, long

    @property
    def cores_per_group(self) -> int:
        """The cores in a group. Spine j of every pod joins core group j."""
        return self.cores // self.up_ports if self.cores else 1

    def lasting_core_numbers(self) -> Ints:
        core = np.arange(self.cores)
        return core % self.cores_per_group * self.up_ports + core // self.cores_per_group

    @property
    def block_noun(self) -> str:
        return "pod" if self.pods else ""

    @property
    def defining_ratio(self) -> float:
        return self.speed_ratio

    @property
    def switch_links(self) -> int:
        return self.leaves * self.up_ports + self.long_links

    @property
    def long_links(self) -> int:
        return self.spines * self.spine_up

    @property
    def hops_across_blocks(self) -> float:
        return 4

    @property
    def leaves_per_block(self) -> int:
        return self.leaves_per_pod or self.leaves

    @property
    def counted_up(self) -> int:
        return self.up_ports - self.up_ports % self.spines if self.tier_count == 2 else self.up_ports

    @property
    def counted_spine_up(self) -> int:
        return self.spine_up - self.spine_up % self.cores_per_group

    @property
    def counted_pod_uplinks(self) -> int:
        return self.up_ports * self.counted_spine_up

    @property
    def is_even(self) -> bool:
        return self.counted_up == self.up_ports and self.counted_spine_up == self.spine_up

    @property
    def max_hops(self) -> int:
        if self.leaves_in_use == 1:
            return 0
        return 4 if self.pods and self.leaves_in_use > self.leaves_per_pod else 2

    @property
    def bottlenecks(self) -> list[tuple[int, int]]:
        """Endpoints inside and links out, of the fullest leaf and pod, where traffic leaves them."""
        levels = [
            (self.fullest_leaf_endpoints, self.counted_up),
            (self.endpoints_on_first(self.leaves_per_pod), self.counted_pod_uplinks),
        ]
        return levels[: self.max_hops // 2]

    @property
    def efficiency(self) -> float:
        shares = (links * self.link_gbyte_s / (inside * self.endpoint_gbyte_s) for inside, links in self.bottlenecks)
        return min([1.0, *shares])

    @property
    def all_to_all(self) -> Rate:
        limits = (self.uniform_rate_gbyte_s(*level) for level in self.bottlenecks)
        return self.lower_bound_rate(min([self.endpoint_gbyte_s, *limits]), is_tight=self.is_even)

    @property
    def worst_case(self) -> Rate:
        """A leaf or pod sends all it has only if another is as full. Else some of its endpoints have no receiver."""
        part = self.leaves_per_pod if self.max_hops == 4 else self.attachment.rails
        has_like = self.node_count >= 2 * self.attachment.nodes_on(part) or (self.max_hops == 2 and part > 1)
        return self.lower_bound_rate(self.per_endpoint_gbyte_s, is_tight=self.is_even and has_like)

    @property
    def bisection_is(self) -> Certainty:
        """Exact where a cut between whole leaves or pods meets the floor."""
        if self.tier_count == 1:
            halves = self.endpoints % 2 == 0
        else:
            halves = self.is_full and self.is_even and self.leaves % (2 * (self.leaves_per_pod or 1)) == 0
        return "exact" if halves else "at least"

    @property
    def resolved(self) -> dict[str, int | str]:
        values: dict[str, int | str] = {"leaves": self.leaves, "up": self.up_ports, "tiers": self.tier_count}
        if self.tier_count > 1:
            values["spine_radix"] = self.spine_radix
        if self.tier_count == 2:
            values["spines"] = self.spines
        if self.tier_count == 3:
            values |= {"leaves_per_pod": self.leaves_per_pod, "spine_up": self.spine_up, "cores": self.cores}
        return values
