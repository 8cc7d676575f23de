"""What a sized Megafly and a sized dragonfly share."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fabric.model.errors import FabricError
from fabric.model.limits import MAX_WIRED_LINKS
from fabric.model.numbers import ceil_div
from fabric.model.sizing import Level, Rate, Sizing
from fabric.model.wiring import Ints


class GlobalEnds(NamedTuple):
    """A row for each group asked for, and a column for each of its global links."""

    port: Ints
    far_group: Ints
    far_port: Ints


@lru_cache(maxsize=2)
def _shuffled_ports(groups: int, ports: int) -> Ints:
    """Shuffle each group's ports by SplitMix64's hash. NumPy's generators may change, and a cable list must not."""
    keys = np.arange(1, groups * ports + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
    return np.argsort(keys.reshape(groups, ports), axis=1).astype(np.int32)


@dataclass(frozen=True, kw_only=True)
class Grouped(Sizing):
    """A fabric of groups. A gateway is a switch with global links: a Megafly's spine, or any dragonfly switch."""

    groups: int
    group_size: int
    gateways_per_group: int
    global_ports: int

    tier_names = ("within groups", "between groups")

    @property
    @abstractmethod
    def gateway_local_ports(self) -> int:
        """A gateway's ports within its group. They come first, and the global ports follow."""

    @property
    @abstractmethod
    def first_gateway(self) -> int:
        """The first gateway's place among a plane's switches."""

    @property
    @abstractmethod
    def local_links(self) -> int: ...

    @property
    @abstractmethod
    def valiant(self) -> Rate:
        """The worst case, with each packet sent by way of a random leaf."""

    @property
    def global_levels(self) -> list[Level]:
        level = Level("global links", self.nodes_per_block, self.used_global_ports, peers=self.groups - 1)
        return [level] * (self.groups > 1)

    @property
    def tier_boundaries(self) -> list[int]:
        return [self.first_down_port, self.gateway_local_ports]

    def cages_by_tier(self, per_cage: int) -> tuple[int, int, int]:
        local_ports, is_random = self.gateway_local_ports, self.topology.arrangement == "random"
        first_cage, offset = divmod(local_ports, per_cage)
        # By group, gateway and cage from the first global port's. In a palmtree one group stands for all.
        shown = self.groups if is_random and self.long_links <= MAX_WIRED_LINKS else 1
        ports = self.global_ends(np.arange(shown)).port if shown > 1 else np.arange(self.used_global_ports)[None]
        gateway, port = np.divmod(ports, max(1, self.global_ports))
        used = np.zeros((shown, self.gateways_per_group, (offset + self.global_ports) // per_cage + 1), dtype=bool)
        used[np.arange(shown)[:, None], gateway, (offset + port) // per_cage] = True
        repeats = self.groups // shown
        long = int(used.sum()) * repeats
        local = self.groups * self.gateways_per_group * ceil_div(local_ports, per_cage)
        local -= int(used[..., 0].sum()) * repeats if offset else 0
        local += self.leaves * ceil_div(self.up_ports, per_cage) if self.spines else 0
        mixed = self.leaves_in_use if self.first_down_port % per_cage else 0
        if mixed and not self.spines and not (offset and self.first_down_port // per_cage == first_cage):
            has_global_link = used[..., -1].ravel()
            rounds, rest = divmod(self.leaves_in_use, len(has_global_link))
            mixed = int(rounds * has_global_link.sum() + has_global_link[:rest].sum())
        return self.down_cages(per_cage, self.down_ports) - mixed, local, long

    def global_ends(self, groups: Ints) -> GlobalEnds:
        """Palmtree: port s of group i joins port U − 1 − s of group i − 1 − s mod (g − 1), with U ports in use.

        The random arrangement joins the same groups, on shuffled ports.
        """
        used = self.used_global_ports
        group, slot = np.broadcast_arrays(groups[:, None], np.arange(used))
        far_group, far_slot = (group - 1 - slot % max(1, self.groups - 1)) % self.groups, used - 1 - slot
        if self.topology.arrangement == "palmtree":
            return GlobalEnds(slot, far_group, far_slot)
        if self.long_links > MAX_WIRED_LINKS:
            raise FabricError(
                f"This design has {self.long_links:,} global links, and random ones are laid out up to "
                f"{MAX_WIRED_LINKS:,}. Its figures still hold. Choose palmtree, or fewer groups."
            )
        ports = _shuffled_ports(self.groups, self.global_ports_per_group)
        return GlobalEnds(ports[group, slot], far_group, ports[far_group, far_slot])

    def gateway_pairs(self) -> tuple[Ints, Ints]:
        groups, used = np.arange(self.groups), self.used_global_ports
        # In a palmtree each group is the first one shifted, which spares laying out the others.
        is_palmtree = self.topology.arrangement == "palmtree"
        # A group's links pair off from both ends of its list, so half the list holds each link once.
        ends = self.global_ends(groups[:1] if is_palmtree else groups)
        port, far_group, far_port = (column[:, : (used + 1) // 2] for column in ends)
        firsts = groups[:, None] * self.gateways_per_group
        near = firsts + port // self.global_ports
        far = far_group * self.gateways_per_group + far_port // self.global_ports
        if is_palmtree:
            far = (far + firsts) % (self.groups * self.gateways_per_group)
        if used % 2 == 0:
            return near.ravel(), far.ravel()
        # The middle of an odd list pairs with itself, and so stands in it twice.
        once = near[:, -1] < far[:, -1]
        return np.append(near[:, :-1], near[once, -1]), np.append(far[:, :-1], far[once, -1])

    @property
    def bundle(self) -> int:
        return self.topology.bundle

    @property
    def leaves_per_block(self) -> int:
        return self.group_size

    @property
    def needs_longer_paths(self) -> bool:
        return True

    @property
    def top_field(self) -> str:
        return "groups"

    @property
    def block_noun(self) -> str:
        return "group"

    @property
    def switches_per_block(self) -> int:
        return (self.leaves + self.spines) // self.groups

    @property
    def global_ports_per_group(self) -> int:
        return self.gateways_per_group * self.global_ports

    @property
    def links_per_pair(self) -> int:
        """Global links between any two groups."""
        return self.global_ports_per_group // (self.groups - 1) if self.groups > 1 else 0

    @property
    def used_global_ports(self) -> int:
        """The global ports of one group that have a link."""
        return self.links_per_pair * (self.groups - 1)

    @property
    def most_links_to_one_group(self) -> int:
        """The most links that one gateway can have to one other group."""
        if self.topology.arrangement == "random":
            return min(self.global_ports, self.links_per_pair)
        return min(self.links_per_pair, ceil_div(self.global_ports, self.groups - 1))

    @property
    def long_links(self) -> int:
        return self.groups * self.used_global_ports // 2

    @property
    def switch_links(self) -> int:
        return self.local_links + self.long_links

    @property
    def groups_in_use(self) -> int:
        return ceil_div(self.leaves_in_use, self.group_size)

    @property
    def fullest_group_endpoints(self) -> int:
        return self.endpoints_on_first(self.group_size)

    @property
    def busiest_pair_flows(self) -> int:
        """Pairs of endpoints from the fullest group to the next fullest."""
        first = self.fullest_group_endpoints
        return first * (self.endpoints_on_first(2 * self.group_size) - first)

    @property
    def moved_gbyte_s(self) -> float:
        """What a cut pays to move one endpoint away from its group."""
        return self.endpoint_gbyte_s

    def _cut_around_gbyte_s(self, groups: int) -> float:
        return self.links_per_pair * groups * (self.groups - groups) * self.link_gbyte_s

    @property
    def halving_cut_gbyte_s(self) -> float:
        return self._cut_around_gbyte_s(self.groups // 2)

    @property
    def global_cut_gbyte_s(self) -> float:
        """The smallest cut between whole groups, in one plane.

        With full groups it halves them. Otherwise fewer groups may hold half the endpoints, or
        nearly, with the rest moved across. The cost is concave in the number of groups, so only
        the counts around that half need trying.
        """
        half, inside = self.endpoints // 2, self.fullest_group_endpoints
        nearly = half // inside
        counts = [groups for groups in (nearly, nearly + 1) if 0 < groups < self.groups // 2]
        uneven = [self._cut_around_gbyte_s(k) + max(0, half - k * inside) * self.moved_gbyte_s for k in counts]
        return min([self.halving_cut_gbyte_s, *uneven])

    @property
    def transit_share(self) -> float:
        """How much of its global links' traffic a gateway can hand on within its group."""
        return 1

    @property
    def usable_links_per_pair(self) -> float:
        """The links between two groups with nodes: their own, and their share of those through empty groups."""
        empty = self.groups - self.groups_in_use
        return self.links_per_pair * (1 + self.transit_share * empty / (self.groups_in_use - 1))

    @property
    def global_all_to_all_gbyte_s(self) -> float:
        return (self.endpoints - 1) * self.usable_links_per_pair * self.link_gbyte_s / self.busiest_pair_flows

    @property
    def global_worst_case_gbyte_s(self) -> float:
        return self.links_per_pair * self.link_gbyte_s / self.fullest_group_endpoints

    @property
    def global_valiant_gbyte_s(self) -> float:
        """The rate that global links allow when each packet takes two, and the load spreads over all of them."""
        return self.groups * self.global_worst_case_gbyte_s / 2

    @property
    def resolved(self) -> dict[str, int | str]:
        return {
            "groups": self.groups,
            "group_size": self.group_size,
            "global_ports": self.global_ports,
            "bundle": self.bundle,
            "arrangement": self.topology.arrangement,
        }
