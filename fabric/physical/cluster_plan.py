"""A cluster's pools and networks, and the size of each network. Nothing has a rack yet."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import ceil
from typing import NamedTuple

from fabric.model.adapters import Adapter
from fabric.model.cluster import (
    COMPUTE,
    IN_BAND,
    MAIN_POOL,
    OUT_OF_BAND,
    STORAGE,
    NetworkSpec,
    PoolSpec,
    Ports,
)
from fabric.model.errors import DesignError, quote
from fabric.model.numbers import ceil_div
from fabric.model.sizing import Sizing
from fabric.physical.hardware import Hardware
from fabric.physical.racks import Load
from fabric.topologies.mixed import Mixed, Rules, Shape, share_network, size_network
from fabric.topologies.seating import Group

SITE, MANAGEMENT_SWITCHES = "the site", "out-of-band switches"
"""Groups of ports that are no pool's. Neither can be a pool's name."""

_USUAL_RATIOS = {STORAGE: 1, IN_BAND: 12, OUT_OF_BAND: 12}
_SITE_PORT_GBIT_S = 100
# 40 of 48 ports, fitted to the published designs.
_OUT_OF_BAND_FILL = 5 / 6
_OUT_OF_BAND_LEAVES_PER_DOMAIN = 2


class Uplinks(NamedTuple):
    """A management switch's few fast cages: the first of them among all its cages, their form and their speed."""

    amount: int
    first_cage: int
    form: str
    gbit_s: float


@dataclass(frozen=True, eq=False)
class Network:
    """`spine` is the hardware of its spines and cores."""

    spec: NetworkSpec
    roles: tuple[str, ...]
    leaf: Hardware
    spine: Hardware
    switch: str | None
    uplinks: Uplinks | None = None

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def ratio(self) -> float:
        return self.spec.oversubscription or _USUAL_RATIOS.get(self.roles[0], 1)

    @property
    def redundancy(self) -> int:
        return self.spec.redundancy or (2 if self.roles[0] in (STORAGE, IN_BAND) else 1)

    @property
    def up_gbit_s(self) -> float:
        return min(self.uplinks.gbit_s if self.uplinks else self.leaf.link_gbit_s, self.spine.link_gbit_s)

    @property
    def slowest_gbit_s(self) -> float:
        """An Ethernet lane also runs at a quarter of its speed, and only a twisted pair below 10G."""
        cage = self.leaf.cage
        if not cage.form:
            return self.leaf.link_gbit_s / 16
        if cage.form == "RJ45":
            return 0
        return max(10, cage.lane_gbit_s / 4) if self.leaf.technology == "ethernet" else min(100, cage.lane_gbit_s)

    def nearest_gbit_s(self, gbit_s: float) -> float:
        """The speed nearest to this one that a leaf's port can run at."""
        return min(max(gbit_s, self.slowest_gbit_s), self.leaf.link_gbit_s)

    def ways(self, gbit_s: float) -> int:
        """The links of this speed in one cage."""
        leaf = self.leaf
        most = leaf.model.most_links_per_cage // leaf.ports_per_cage if leaf.model else max(4, leaf.split)
        return leaf.ports_per_cage * max(n for n in (1, 2, 4, 8) if n <= most and n * gbit_s <= leaf.link_gbit_s)


@dataclass(frozen=True, eq=False)
class Pool:
    """`ports` go by role. The main pool's compute ports and load are its design's."""

    name: str
    kind: str
    title: str
    nodes: int
    load: Load
    ports: dict[str, Ports]
    adapter: Adapter
    spec: PoolSpec
    gbyte_s: float | None = None
    sends: bool = True


def spec_refusal(message: str) -> DesignError:
    return DesignError(message, "cluster_spec")


@dataclass(frozen=True, eq=False)
class ClusterPlan:
    """The main pool and the compute network come first. `converges` may move onto the compute switches."""

    main: Sizing
    pools: tuple[Pool, ...]
    networks: tuple[Network, ...]
    converges: str = ""

    def carrier(self, role: str) -> Network | None:
        return next((network for network in self.networks if role in network.roles), None)

    @property
    def storage_network(self) -> Network:
        """The network that storage servers are reached by: the compute network, unless another carries storage."""
        return self.carrier(STORAGE) or self.networks[0]

    @property
    def hanging_from(self) -> Network | None:
        """The network that the out-of-band switches' uplinks go to. Without one they are joined among themselves."""
        below, above = self.carrier(OUT_OF_BAND), self.carrier(IN_BAND)
        if not (below and above and below.uplinks) or below is above or below.spec.spines or above.leaf.planes > 1:
            return None
        speed = min(below.uplinks.gbit_s, above.leaf.link_gbit_s)
        fits = above.leaf.technology in (None, "ethernet") and speed >= max(10, above.slowest_gbit_s)
        return above if fits else None

    def groups(self, network: Network, management_switches: int = 0) -> tuple[Group, ...]:
        """List a network's groups of ports, the main pool's first. Out-of-band ports go by rack and are left out."""
        groups, is_compute, planes = [], network.name == COMPUTE, network.leaf.planes
        if is_compute:
            main, ways = self.main.attachment, network.leaf.ports_per_cage * network.leaf.split
            groups.append(Group(MAIN_POOL, self.main.node_count, main.ports_per_node, main.endpoint_gbit_s, ways))
        for pool in self.pools:
            for role in network.roles:
                if role != OUT_OF_BAND and (ports := pool.ports.get(role)):
                    rails = None if pool.name == MAIN_POOL else pool.spec.rails
                    spread = (is_compute and rails) or network.redundancy
                    group = Group(
                        pool.name, pool.nodes, ports.amount // planes, ports.gbit_s, network.ways(ports.gbit_s)
                    )
                    groups.append(
                        group._replace(ratio=pool.spec.oversubscription, spread=spread, sends=pool.sends, role=role)
                    )
        if management_switches and network is self.hanging_from and (below := self.carrier(OUT_OF_BAND)):
            speed = min(below.uplinks.gbit_s if below.uplinks else 0, network.leaf.link_gbit_s)
            groups.append(Group(MANAGEMENT_SWITCHES, management_switches, 2, speed, network.ways(speed)))
        if network.spec.site_gbit_s:
            speed = network.nearest_gbit_s(_SITE_PORT_GBIT_S)
            groups.append(Group(SITE, ceil(network.spec.site_gbit_s / speed / planes), 1, speed, network.ways(speed)))
        return tuple(
            g._replace(spread=network.redundancy) if g.pool in (SITE, MANAGEMENT_SWITCHES) else g for g in groups
        )

    def sized(self, network: Network, groups: tuple[Group, ...], least_leaves: int = 1) -> Mixed | None:
        """Size a network. Returns None if it serves no device, or is a compute network just as its design has it."""
        leaf, spec = network.leaf, network.spec
        try:
            if network.name != COMPUTE:
                if all(group.pool == SITE for group in groups):
                    return None
                return _size_network(groups, self._shape(network), self._rules(network, least_leaves))
            if len(groups) == 1 and not (spec.spineless and self.main.leaves == 2):
                return None
            mixed = _share_network(self.main, groups, leaf.ports_per_cage, spineless=bool(spec.spineless))
            return mixed if len(groups) > 1 or mixed.is_pair else None
        except DesignError as error:
            raise spec_refusal(f"The network {quote(network.name)} cannot be wired: {error}.") from None

    def _shape(self, network: Network) -> Shape:
        leaf, spine = network.leaf, network.spine
        own_uplinks = network.uplinks.amount if network.uplinks else 0
        spine_ports = spine.leaf_cages * spine.ports_per_cage
        return Shape(leaf.leaf_cages, leaf.ports_per_cage, network.up_gbit_s, spine_ports, own_uplinks)

    def _rules(self, network: Network, least_leaves: int) -> Rules:
        spec = network.spec
        rules = Rules(network.ratio, network.redundancy, spec.spineless is not False, spec.leaves, spec.spines)
        if network.roles != (OUT_OF_BAND,):
            return rules
        domain = self.main.attachment.nodes_per_domain
        least = _OUT_OF_BAND_LEAVES_PER_DOMAIN * ceil_div(self.main.node_count, domain) if domain > 1 else 1
        # A count that the user gave may fill the switches.
        cages = round(network.leaf.leaf_cages * (1 if spec.leaves else _OUT_OF_BAND_FILL))
        return rules._replace(
            least_leaves=max(least, least_leaves), most_cages=cages, is_joined=self.hanging_from is None
        )

    @cached_property
    def _converged(self) -> "ClusterPlan | None":
        compute, moved = self.networks[0], next((each for each in self.networks if each.name == self.converges), None)
        if not moved or self.main.leaves > 2 or compute.leaf.planes > 1 or compute.leaf.model != moved.leaf.model:
            return None
        speeds = [pool.ports[role].gbit_s for pool in self.pools for role in moved.roles if role in pool.ports]
        if max(speeds, default=0) > compute.leaf.link_gbit_s or moved.spec.leaves or moved.spec.spines is not None:
            return None
        spec = compute.spec.model_copy(update={"site_gbit_s": moved.spec.site_gbit_s})
        compute = replace(compute, spec=spec, roles=(*compute.roles, *moved.roles))
        return replace(self, networks=(compute, *(n for n in self.networks[1:] if n is not moved)), converges="")

    def settled(self, management_switches: int) -> "ClusterPlan":
        """Move the converging network onto the compute switches, if two of them then hold everything."""
        if plan := self._converged:
            mixed = plan.sized(plan.networks[0], plan.groups(plan.networks[0], management_switches))
            if mixed and mixed.backbone is None:
                return plan
        return self


_size_network, _share_network = lru_cache(maxsize=32)(size_network), lru_cache(maxsize=8)(share_network)
