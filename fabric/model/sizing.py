"""A sized fabric: whole counts and closed-form figures. Figures and wiring both come from it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from fabric.model.attachment import Attachment
from fabric.model.certainty import Certainty
from fabric.model.limits import MAX_WIRED_LINKS
from fabric.model.node import NodeTopology
from fabric.model.numbers import ceil_div
from fabric.model.topology import Topology
from fabric.model.units import BITS_PER_BYTE
from fabric.model.wiring import Ints

DEFAULT_THRESHOLD = 0.7


class Rate(NamedTuple):
    """What each endpoint can send. `limit` names the links that set it, where no common formula does."""

    gbyte_s: float
    certainty: Certainty
    limit: str = ""


def spanned_cages(first_port: int, ports: int, per_cage: int) -> int:
    """Count the cages that hold a run of ports, which count from 0."""
    return ceil_div(first_port + ports, per_cage) - first_port // per_cage if ports else 0


@dataclass(frozen=True)
class Level:
    """Each run of `nodes_each` nodes is one part, made of `rails` switches with `links` links out of each.

    Where parts are joined pair by pair, `peers` is the number of others that those links are spread over.
    """

    name: str
    nodes_each: int
    links: float
    rails: int = 1
    peers: int = 0

    def usable_links(self, targets: int) -> float:
        """Count the links that adaptive routing can use towards `targets` other parts. A detour counts half."""
        if not self.peers:
            return self.links
        direct = min(targets, self.peers)
        return self.links * (direct + (self.peers - direct) / 2) / self.peers


@dataclass(frozen=True, kw_only=True)
class Sizing(ABC):
    """What every family resolves a topology to.

    Plain plurals (`leaves`) are per plane; `_count` and bandwidths cover all planes. An early phase has
    the `whole` fabric that it is a part of, and from which its devices take their names.
    """

    topology: Topology
    attachment: Attachment
    node_count: int
    tier_count: int
    up_ports: int
    leaves: int
    spines: int
    cores: int = 0
    whole: "Sizing | None" = None

    tier_names: ClassVar[tuple[str, str]]
    """What the links within a pod or group are called, and those between two."""

    @property
    @abstractmethod
    def switch_links(self) -> int: ...

    @property
    @abstractmethod
    def efficiency(self) -> float:
        """Bisection ÷ full bisection."""

    @property
    @abstractmethod
    def bisection_is(self) -> Certainty: ...

    @property
    @abstractmethod
    def all_to_all(self) -> Rate:
        """The rate when all endpoints send equally to all others."""

    @property
    @abstractmethod
    def worst_case(self) -> Rate:
        """The rate when each pod or group, or else each leaf, sends to the next on minimal routes."""

    @property
    def valiant(self) -> Rate | None:
        """The worst case by way of a random leaf, in families where a detour helps."""
        return None

    @property
    @abstractmethod
    def long_links(self) -> int:
        """Links that leave a pod or group."""

    @property
    def hops_within_block(self) -> int:
        return 2

    @property
    @abstractmethod
    def hops_across_blocks(self) -> float: ...

    @property
    def hops_are(self) -> Certainty:
        return "exact"

    @property
    @abstractmethod
    def max_hops(self) -> int:
        """Links between switches on the longest shortest path between two endpoints."""

    @property
    @abstractmethod
    def leaves_per_block(self) -> int:
        """Leaves in a pod or group, numbered one after another; all leaves where there are neither."""

    @property
    @abstractmethod
    def block_noun(self) -> str:
        """What a block of leaves is called: "pod", "group", or "" where there is neither."""

    @property
    def needs_longer_paths(self) -> bool:
        """Whether routing over shortest paths alone leaves much of the bandwidth unused."""
        return False

    @property
    def blocks(self) -> int:
        return ceil_div(self.leaves, self.leaves_per_block)

    @property
    def nodes_per_block(self) -> int:
        """The nodes that a full pod or group holds."""
        return self.attachment.nodes_on(self.leaves_per_block)

    @property
    def switches_per_block(self) -> int | None:
        """The switches of one pod or group. None unless every switch belongs to one, and all are alike."""
        return None

    @property
    def cores_per_group(self) -> int:
        """Cores that join the same spines; 1 where there are no cores."""
        return 1

    def lasting_core_numbers(self) -> Ints:
        """A number for each core that stays the same when the fabric gains cores."""
        return np.arange(self.cores)

    @property
    def top_field(self) -> str:
        """The field that counts the top level, which can be bought at full size before the nodes come."""
        return "cores" if self.cores else "spines"

    @property
    def defining_ratio(self) -> float | None:
        """The oversubscription, in a family whose designs are known by it."""
        return None

    def levels(self, *, within_block: bool) -> list[Level]:
        """The levels of one plane that a job's traffic leaves. `within_block` says it stays in one pod or group."""
        leaf = Level("leaf uplinks", self.attachment.nodes_per_rail_group, self.counted_up, self.attachment.rails)
        return [leaf] if self.up_ports else []

    @property
    def counted_up(self) -> int:
        """The uplinks of a leaf that the figures count."""
        return self.up_ports

    @property
    def within_block_is(self) -> Certainty:
        """The certainty of the bandwidth between two leaves of a pod or group, where uplinks limit it."""
        return "at least" if self.counted_up < self.up_ports else "exact"

    @property
    def may_overstate_bisection(self) -> bool:
        """Whether the bisection is an estimate that a search would seek out because it is too high."""
        return self.bisection_is == "estimate"

    @property
    def first_down_port(self) -> int:
        """A leaf's first port to nodes, from 0."""
        return 0

    @property
    @abstractmethod
    def tier_boundaries(self) -> list[int]:
        """The ports at which links to nodes meet those to switches, then local links meet long ones; or neither."""

    def tiers_sharing_cages(self, per_cage: int) -> set[int]:
        """The tiers whose ports end inside a cage, where another's begin: 0 to nodes, 1 local and 2 long."""
        meeting = ({0, 1} if self.spines else {0, 1, 2}, {1, 2})
        pairs = zip(self.tier_boundaries, meeting, strict=False)
        return {tier for port, tiers in pairs if port % per_cage for tier in tiers}

    @abstractmethod
    def cages_by_tier(self, per_cage: int) -> tuple[int, int, int]:
        """The switches' cages that each tier fills in one plane. A cage of two tiers counts for the later one."""

    def down_cages(self, per_cage: int, most_ports: int) -> int:
        """The cages that links to nodes fill, among the first `most_ports` down ports of each leaf."""
        attachment = self.attachment
        full, rest = divmod(self.node_count, attachment.nodes_per_rail_group)
        on_full, on_last = (
            min(most_ports, ceil_div(nodes * attachment.ports_per_leaf, attachment.split))
            for nodes in (attachment.nodes_per_rail_group, rest)
        )
        in_full, in_last = (spanned_cages(self.first_down_port, ports, per_cage) for ports in (on_full, on_last))
        return (full * in_full + in_last) * attachment.rails

    def gateway_pairs(self) -> tuple[Ints, Ints]:
        """The two ends of each long link that meets no core, by their places among the spines, or else the leaves."""
        return np.arange(0), np.arange(0)

    @property
    @abstractmethod
    def resolved(self) -> dict[str, int | str]:
        """The values that this family's fields took, those on auto included."""

    @property
    def inputs(self) -> dict[str, int | float | str]:
        """Every field that bears on this fabric, with auto replaced by its value."""
        topology = self.topology
        return {
            "family": topology.family,
            "radix": topology.radix,
            "link_gbit_s": topology.link_gbit_s,
            "down": self.down_ports,
            "split": topology.split,
            "planes": topology.planes,
            **({"node": self.node.name} if self.node else {}),
            "ports_per_node": self.attachment.ports_per_node,
            "rails": topology.rails,
            "nodes": self.node_count,
            **self.resolved,
        }

    @property
    def node(self) -> NodeTopology | None:
        return self.attachment.node

    @property
    def gpu_count(self) -> int | None:
        return self.node_count * self.node.gpu_count if self.node else None

    @property
    def down_ports(self) -> int:
        return self.attachment.down

    @property
    def link_gbyte_s(self) -> float:
        return self.topology.link_gbit_s / BITS_PER_BYTE

    @property
    def endpoint_gbyte_s(self) -> float:
        return self.attachment.endpoint_gbit_s / BITS_PER_BYTE

    @property
    def endpoints(self) -> int:
        return self.node_count * self.attachment.ports_per_node

    @property
    def leaves_in_use(self) -> int:
        return self.attachment.leaves_for(self.node_count)

    @property
    def is_full(self) -> bool:
        return self.node_count == self.attachment.nodes_on(self.leaves)

    @property
    def fullest_leaf_endpoints(self) -> int:
        return min(self.node_count, self.attachment.nodes_per_rail_group) * self.attachment.ports_per_leaf

    def endpoints_on_first(self, leaves: int) -> int:
        """Endpoints on the first leaves, a whole number of units: the fullest pod or group."""
        return min(self.node_count, self.attachment.nodes_on(leaves)) * self.attachment.ports_per_node

    @property
    def endpoint_count(self) -> int:
        return self.endpoints * self.topology.planes

    @property
    def leaf_count(self) -> int:
        return self.leaves * self.topology.planes

    @property
    def spine_count(self) -> int:
        return self.spines * self.topology.planes

    @property
    def core_count(self) -> int:
        return self.cores * self.topology.planes

    @property
    def has_one_top_switch(self) -> bool:
        """Whether one spine or core is all that joins the leaves or the pods."""
        return self.core_count == 1 or (self.spine_count == 1 and self.leaves_in_use > 1)

    @property
    def switch_count(self) -> int:
        return self.leaf_count + self.spine_count + self.core_count

    @property
    def endpoint_link_count(self) -> int:
        return self.endpoint_count

    @property
    def switch_link_count(self) -> int:
        return self.switch_links * self.topology.planes

    @property
    def is_wirable(self) -> bool:
        """Whether the fabric is small enough to lay out and to wire port by port."""
        return self.endpoint_link_count + self.switch_link_count <= MAX_WIRED_LINKS

    @property
    def long_link_count(self) -> int:
        return self.long_links * self.topology.planes

    @property
    def pair_shares(self) -> tuple[float, float]:
        """The shares of endpoint pairs that are on two leaves of one pod or group, and in two pods or groups."""
        attachment = self.attachment

        def squares(nodes_each: int) -> int:
            full, rest = divmod(self.node_count, nodes_each)
            return full * nodes_each**2 + rest**2

        on_one_leaf = squares(attachment.nodes_per_rail_group) * attachment.ports_per_leaf**2 * attachment.rails
        in_one_block = squares(self.nodes_per_block) * attachment.ports_per_node**2
        pairs = max(1, self.endpoints * (self.endpoints - 1))
        return (in_one_block - on_one_leaf) / pairs, (self.endpoints**2 - in_one_block) / pairs

    @property
    def mean_hops(self) -> float:
        within, across = self.pair_shares
        return within * self.hops_within_block + across * self.hops_across_blocks

    @property
    def oversubscription(self) -> float:
        """Down ÷ up ports at the leaf; a lone switch has no uplinks to oversubscribe."""
        return self.down_ports / self.up_ports if self.up_ports else 1.0

    @property
    def down_port_share(self) -> float:
        """The share of a down port's speed that its NICs can use."""
        return min(1, self.attachment.split * self.attachment.endpoint_gbit_s / self.topology.link_gbit_s)

    @property
    def speed_ratio(self) -> float:
        """Down ÷ up by speed, which is below the ratio of ports where the NICs are slower than their ports."""
        return self.oversubscription * self.down_port_share if self.up_ports else 1.0

    @property
    def comparable_oversubscription(self) -> float | None:
        """Down ÷ up by speed, or None in a family whose ratio does not compare with the others'."""
        return self.speed_ratio

    @property
    def down_up(self) -> str:
        return f"{self.down_ports}:{self.up_ports}"

    @property
    def full_bisection_gbyte_s(self) -> float:
        return self.endpoint_count / 2 * self.endpoint_gbyte_s

    @property
    def bisection_gbyte_s(self) -> float:
        return self.full_bisection_gbyte_s * self.efficiency

    @property
    def node_line_gbyte_s(self) -> float:
        """The line rate of all of one node's ports."""
        return self.attachment.ports_per_node * self.topology.planes * self.endpoint_gbyte_s

    @property
    def per_node_gbyte_s(self) -> float:
        return self.bisection_gbyte_s / (self.node_count / 2)

    @property
    def per_gpu_gbyte_s(self) -> float | None:
        return self.per_node_gbyte_s / self.node.gpu_count if self.node else None

    @property
    def per_endpoint_gbyte_s(self) -> float:
        return self.endpoint_gbyte_s * self.efficiency

    def lower_bound_rate(self, gbyte_s: float, *, is_tight: bool) -> Rate:
        """A rate that some routing carries. At line rate no other can carry more."""
        is_line_rate = gbyte_s >= self.endpoint_gbyte_s * (1 - 1e-12)
        return Rate(gbyte_s, "exact" if is_tight or is_line_rate else "at least")

    @property
    def all_to_all_gbyte_s(self) -> float:
        return self.all_to_all.gbyte_s

    @property
    def all_to_all_share(self) -> float:
        """The all-to-all rate as a share of an endpoint's line rate."""
        return self.all_to_all_gbyte_s / self.endpoint_gbyte_s

    def fits_all_to_all(self, threshold: float) -> bool:
        # A rate exactly on the threshold must not fail by a rounding error.
        return self.all_to_all_share >= threshold - 1e-12

    def uniform_rate_gbyte_s(self, endpoints_inside: int, links_out: float) -> float:
        """The all-to-all rate that the links out of a leaf, pod or group allow."""
        pairs_across = endpoints_inside * (self.endpoints - endpoints_inside)
        if not pairs_across:
            return float("inf")
        return (self.endpoints - 1) * links_out * self.link_gbyte_s / pairs_across
