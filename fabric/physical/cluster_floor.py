"""Rack a whole cluster: the main pool on its own floor, the other pools after it, and switches amid what they serve."""

from copy import copy
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fabric.model.cluster import COMPUTE, MAIN_POOL, OUT_OF_BAND, PDU
from fabric.model.errors import FabricError
from fabric.model.sizing import Sizing
from fabric.model.wiring import Ints, Role
from fabric.physical.cluster_plan import MANAGEMENT_SWITCHES, ClusterPlan, Network
from fabric.physical.floor import Floor
from fabric.physical.installation import Installation, empty_installation
from fabric.physical.networks import SWITCH_TIERS, label_stems, served, switch_batch
from fabric.physical.phases import Rollout
from fabric.physical.racking import Batch, add_devices, put
from fabric.physical.racks import Load
from fabric.topologies.assembly import numbered
from fabric.topologies.mixed import Mixed
from fabric.topologies.naming import Naming, device_names
from fabric.topologies.seating import Group

# From the DGX SuperPOD H100 reference architecture.
PDUS_OF_COMPUTE_RACK, PDUS_OF_OTHER_RACK = 3, 2
_MANAGEMENT_PORT_GBIT_S = 1
_MOST_ATTEMPTS = 8


class Placed(NamedTuple):
    """A network on the floor. `switches` are devices by plane and switch, and `servers` those of each group."""

    network: Network
    mixed: Mixed
    switches: Ints
    servers: tuple[Ints, ...]


@dataclass(frozen=True)
class Racked:
    """`placed` lacks the compute network where that is just as its design has it, and is cabled already."""

    plan: ClusterPlan
    installation: Installation
    placed: tuple[Placed, ...]


def with_counts(main: Sizing, mixed: Mixed) -> Sizing:
    """The main pool's sizing with the switches of the shared network, from which to name them."""
    return replace(main, leaves=mixed.leaves, spines=mixed.spines, cores=mixed.cores)


def rack_cluster(plan: ClusterPlan, rollout: Rollout) -> Racked:
    """The out-of-band switches take ports of another network and room in racks, whose switches and PDUs they serve in
    turn. So the floor is laid out again until their number stands.
    """
    if rollout.refusal:
        raise FabricError(rollout.refusal)
    switches, racks, begun = 0, np.arange(0), dict[object, _Attempt]()
    for _ in range(_MOST_ATTEMPTS):
        attempt = _with_data_networks(plan.settled(switches), rollout, switches, begun)
        attempt.add_out_of_band(racks, switches)
        needed, used = len(attempt.pools[MANAGEMENT_SWITCHES]), np.unique(attempt.installation.devices.rack)
        if needed == switches and (not needed or np.isin(used, attempt.powered).all()):
            return attempt.racked()
        switches, racks = needed, np.union1d(racks, np.setdiff1d(used, attempt.occupied))
    raise FabricError(
        "The out-of-band switches find no room in the halls that they serve. Raise the site's rack height or power, "
        "or the racks of a hall."
    )


def _with_data_networks(
    plan: ClusterPlan, rollout: Rollout, management_switches: int, begun: "dict[object, _Attempt]"
) -> "_Attempt":
    """`begun` keeps the floor after each network, so that a later attempt goes on from the first whose ports differ."""
    groups = plan.groups(plan.networks[0], management_switches)
    key: object = plan, groups
    if key not in begun:
        begun[key] = _Attempt(plan, rollout, groups)
    for network in plan.networks[1:]:
        if OUT_OF_BAND not in network.roles:
            groups = plan.groups(network, management_switches)
            before, key = begun[key], (key, groups)
            if key not in begun:
                begun[key] = before.with_network(network, groups)
    return begun[key].copy()


class _Attempt:
    """The whole floor, laid out for a given number of out-of-band switches. `pools` has each pool's devices."""

    def __init__(self, plan: ClusterPlan, rollout: Rollout, compute_groups: tuple[Group, ...]) -> None:
        self.plan, self.prices = plan, rollout.whole_bill.prices
        self.occupied: Ints = np.arange(0)
        self.powered: Ints = np.arange(0)
        self.networks: list[tuple[Network, Mixed, Ints, list[Ints]]] = []
        self.pools: dict[str, Ints] = {MANAGEMENT_SWITCHES: np.arange(0)}
        compute, floor = plan.networks[0], rollout.whole_bill.floor
        assert floor
        if mixed := plan.sized(compute, compute_groups):
            self._add_shared(floor, mixed, [sizing.node_count for sizing in rollout.sizings])
        else:
            self.installation = rollout.installation(len(rollout.sizings))
            self.pools[MAIN_POOL] = plan.main.switch_count + np.arange(plan.main.node_count)
            self._add_pools()

    def copy(self) -> "_Attempt":
        other = copy(self)
        other.networks, other.pools = [*self.networks], dict(self.pools)
        return other

    def with_network(self, network: Network, groups: tuple[Group, ...]) -> "_Attempt":
        other, (groups, by_rack) = self.copy(), self._by_hall(network, groups)
        if mixed := self.plan.sized(network, groups):
            other._add_network(network, mixed, by_rack)
        return other

    def _by_hall(self, network: Network, groups: tuple[Group, ...]) -> tuple[tuple[Group, ...], list[Ints]]:
        """A leaf serves one hall, as few NICs' modules reach another. Returns the servers of the parted groups too."""
        halls, racks = self.installation.halls, self.installation.devices.rack
        if halls.hall_count == 1:
            return groups, []
        parted, servers = [group for group in groups if not len(self.pools.get(group.pool, ()))], []
        # Out-of-band uplinks do leave their hall, on modules that no splitter parts.
        whole_ports = network.leaf.ports_per_cage
        parted = [group._replace(ways=whole_ports) if group.pool == MANAGEMENT_SWITCHES else group for group in parted]
        started = {(0, group.ratio, group.spread) for group in parted}
        for hall in range(halls.hall_count):
            for group in groups:
                rows = self.pools.get(group.pool, np.arange(0))
                if len(rows := rows[halls.hall[racks[rows]] == hall]):
                    key = hall, group.ratio, group.spread
                    parted.append(group._replace(nodes=len(rows), starts_a_leaf=key not in started))
                    servers.append(rows)
                    started.add(key)
        return tuple(parted), servers

    def _add_pools(self) -> None:
        """Small pools share racks, and one that fills a rack starts its own."""
        first_rack = self.installation.halls.rack_count
        for pool in self.plan.pools[1:]:
            names = numbered(pool.name, pool.nodes, least_digits=3)
            is_large = pool.nodes >= self.installation.rack.holds(pool.load)
            batch = Batch(names, pool.load, pool.title, pool=pool.name, kind=pool.kind)
            self.installation, self.pools[pool.name] = add_devices(
                self.installation, batch, first_rack=None if is_large else first_rack
            )

    def _add_shared(self, floor: Floor, mixed: Mixed, node_counts: list[int]) -> None:
        """The main pool and its switches stand where they would alone."""
        main, compute, planes = self.plan.main, self.plan.networks[0], self.plan.main.topology.planes
        sizing, each = with_counts(main, mixed), mixed.leaves + mixed.spines + mixed.cores
        names, stems = np.array(device_names(sizing, Naming())), np.array(label_stems(sizing, main.node_count))
        racks = floor.device_racks(main.node_count)
        alone, own = racks[: main.switch_count].reshape(planes, -1), np.full((planes, each), -1)
        first_spine, first_core = mixed.leaves, mixed.leaves + mixed.spines
        own[:, : main.leaves_in_use] = alone[:, : main.leaves_in_use]
        if main.tier_count == 3 or not mixed.cores:
            spines, cores = min(main.spines, mixed.spines), main.cores if main.cores == mixed.cores else 0
            own[:, first_spine : first_spine + spines] = alone[:, main.leaves : main.leaves + spines]
            own[:, first_core : first_core + cores] = alone[:, main.leaves + main.spines :][:, :cores]
        nodes, plan = racks[main.switch_count :], floor.rack_plan
        halls = floor.halls.cut_to(int(max(nodes.max(), own.max())) + 1)
        phases = np.searchsorted(node_counts, np.arange(main.node_count), "right") + 1
        batch = Batch(
            names[planes * each :].tolist(), plan.node, self.plan.pools[0].title, pool=MAIN_POOL, phase=phases
        )
        batch = batch._replace(label_stems=stems[planes * each :].tolist())
        self.installation = put(empty_installation(halls, plan.rack), batch, nodes)
        self.pools[MAIN_POOL] = np.arange(main.node_count)
        self._add_pools()
        rows = self._add_switches(compute, mixed, [], names, stems, own)
        # The compute network's devices come first, in its wiring's order.
        order = np.concatenate([rows.ravel(), np.arange(len(self.installation.devices) - rows.size)])
        self.installation = replace(self.installation, devices=self.installation.devices.take(order))
        self.pools = {name: devices + rows.size for name, devices in self.pools.items()}
        self.networks.append((compute, mixed, np.arange(rows.size).reshape(planes, each), []))

    def _add_network(self, network: Network, mixed: Mixed, by_rack: list[Ints]) -> Ints:
        tiers = {Role.LEAF: mixed.leaves, Role.SPINE: mixed.spines, Role.CORE: mixed.cores}
        names = np.array(
            [n for role, total in tiers.items() for n in numbered(f"{network.name}-{role.name.lower()}", total)]
        )
        stems = np.array(
            [f"{network.name}-{role.name[0]}{n + 1}-" for role, total in tiers.items() for n in range(total)]
        )
        rows = self._add_switches(network, mixed, by_rack, names, stems, np.full((1, len(names)), -1))
        self.networks.append((network, mixed, rows, by_rack))
        return rows[0, : mixed.leaves]

    def _servers(self, mixed: Mixed, by_rack: list[Ints]) -> tuple[Ints, ...]:
        """−1 for the site's ports, and for switches that have no rack yet. Groups that go by rack are the last."""
        pools = ((group, self.pools.get(group.pool, ())) for group in mixed.groups[: len(mixed.groups) - len(by_rack)])
        return (*(np.asarray(rows) if len(rows) else np.full(g.nodes, -1) for g, rows in pools), *by_rack)

    def _add_switches(
        self, network: Network, mixed: Mixed, by_rack: list[Ints], names: np.ndarray, stems: np.ndarray, own: Ints
    ) -> Ints:
        """`own` has a rack for each plane and switch, or −1 to put it amid what hangs below it."""
        rows, each, links = np.full(own.shape, -1), own.shape[1], mixed.switch_links
        servers = seated_devices(mixed, self._servers(mixed, by_rack))
        roles = np.repeat(list(SWITCH_TIERS), [mixed.leaves, mixed.spines, mixed.cores])
        for role in SWITCH_TIERS:
            if not len(switches := np.flatnonzero(roles == role)):
                continue
            above, below = (
                (mixed.seats.leaf, servers) if role == Role.LEAF else (links.b_switch, rows[0, links.a_switch])
            )
            if not (below >= 0).any():
                above, below = switches[:1], self.pools[MAIN_POOL][:1]
            near, phases = served(self.installation, above[below >= 0], below[below >= 0], switches)
            near = np.where(own[:, switches] < 0, near, own[:, switches]).ravel()
            places = (np.arange(len(own))[:, None] * each + switches).ravel()
            batch = switch_batch(network.name, role, network.leaf if role == Role.LEAF else network.spine, self.prices)
            batch = batch._replace(
                names=names[places].tolist(), phase=np.tile(phases, len(own)), label_stems=stems[places].tolist()
            )
            self.installation, added = add_devices(self.installation, batch, near, closed=self._closed_racks(network))
            rows[:, switches] = added.reshape(len(own), -1)
        return rows

    def _closed_racks(self, network: Network) -> Ints | None:
        """A rack that is sold whole has room for out-of-band switches only."""
        if self.plan.main.attachment.nodes_per_domain == 1 or {COMPUTE, OUT_OF_BAND} & set(network.roles):
            return None
        return np.unique(self.installation.devices.rack[self.pools[MAIN_POOL]])

    def add_out_of_band(self, more_racks: Ints, least_switches: int) -> None:
        """Every server, PDU and other network's switch takes a port, rack after rack and within its hall."""
        self.occupied = self.powered = np.unique(self.installation.devices.rack)
        if not (network := self.plan.carrier(OUT_OF_BAND)):
            return
        self._add_pdus(more_racks)
        devices, speed = self.installation.devices, network.nearest_gbit_s(_MANAGEMENT_PORT_GBIT_S)
        by_speed = {speed: [np.flatnonzero((devices.role != Role.NODE) | (devices.kind == PDU))]}
        for pool in self.plan.pools:
            if ports := pool.ports.get(OUT_OF_BAND):
                by_speed.setdefault(ports.gbit_s, []).append(np.repeat(self.pools[pool.name], ports.amount))
        groups, by_rack = list(self.plan.groups(network)), []
        hall_of = self.installation.halls.hall[devices.rack]
        for hall in np.unique(hall_of).tolist():
            is_first = True
            for gbit_s, parts in by_speed.items():
                rows = np.concatenate(parts)
                if len(rows := rows[hall_of[rows] == hall]):
                    by_rack.append(rows[np.lexsort((rows, devices.rack[rows]))])
                    group = Group(OUT_OF_BAND + " ports", len(rows), 1, gbit_s, network.ways(gbit_s))
                    groups.append(group._replace(spread=network.redundancy, starts_a_leaf=is_first))
                    is_first = False
        mixed = self.plan.sized(network, tuple(groups), least_switches)
        assert mixed
        self.pools[MANAGEMENT_SWITCHES] = self._add_network(network, mixed, by_rack)

    def _add_pdus(self, more_racks: Ints) -> None:
        """Add PDUs to each rack that is in use, or that the out-of-band switches will be the first to use."""
        installation, racks = self.installation, np.union1d(self.occupied, more_racks)
        devices, (_, kw) = installation.devices, installation.rack_loads()
        if (beyond := int(racks.max()) + 1 - len(kw)) > 0:
            installation = replace(installation, halls=installation.halls.extended(np.pad(kw, (0, beyond))))
        phases = np.full(installation.halls.rack_count, devices.phase.max())
        np.minimum.at(phases, devices.rack, devices.phase)
        phases[more_racks] = 1
        is_compute = np.isin(racks, devices.rack[self.pools[MAIN_POOL]])
        each = np.repeat(racks, np.where(is_compute, PDUS_OF_COMPUTE_RACK, PDUS_OF_OTHER_RACK))
        names = numbered(PDU, len(each), least_digits=3)
        self.installation = put(installation, Batch(names, Load(0, 0), "Rack PDU", kind=PDU, phase=phases[each]), each)
        self.powered = racks

    def racked(self) -> Racked:
        placed = (
            Placed(net, mixed, rows, self._servers(mixed, by_rack)) for net, mixed, rows, by_rack in self.networks
        )
        return Racked(self.plan, self.installation, tuple(placed))


def seated_devices(mixed: Mixed, servers: tuple[Ints, ...]) -> Ints:
    """The device at each seat."""
    firsts = np.cumsum([0, *map(len, servers)])
    return np.asarray(np.concatenate(servers)[firsts[mixed.seats.group] + mixed.seats.node])
