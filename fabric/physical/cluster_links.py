"""Cable a racked cluster: give each end its port, cage and interface, and each kind of link its tier."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from fabric.model.cages import Cage, Plug
from fabric.model.cluster import COMPUTE, MAIN_POOL, OUT_OF_BAND
from fabric.model.numbers import ceil_div, place_in_group
from fabric.model.prices import Prices
from fabric.model.wiring import Ints, Role
from fabric.physical.cabling import NODE_TIER, Tier
from fabric.physical.cluster_floor import Placed, Racked, seated_devices
from fabric.physical.cluster_plan import MANAGEMENT_SWITCHES, SITE, Network
from fabric.physical.hardware import Hardware
from fabric.physical.installation import Cables, Ends, Installation, LateTexts, Links, Modules
from fabric.physical.media import Span
from fabric.physical.networks import on_nodes
from fabric.physical.patching import NewLinks, add_links, interface_names
from fabric.topologies.seating import Group

PEER_TIER = "leaf to leaf"

_Part = tuple[Tier, Ends, Ends, float, Ints]
"""Like links: their tier, their two ends, their Gbit/s and the plane of each."""

# A NIC's cage by the most Gbit/s that it takes.
_NIC_CAGES = ((25, "SFP28"), (100, "QSFP28"), (200, "QSFP56"), (400, "QSFP112"), (float("inf"), "OSFP flat"))


def cable_cluster(racked: Racked, prices: Prices) -> Installation:
    """Raises FabricError if no cable fits some link or reaches."""
    return add_links(racked.installation, map(_Cabler(racked).links_of, racked.placed), prices)


def _ends(device: Ints, port: Ints, leg: Ints, cage: Ints, slot: Ints, interface: LateTexts) -> Ends:
    wide = (np.asarray(column, dtype=np.int32) for column in (device, port, cage, slot))
    return Ends(next(wide), next(wide), np.asarray(leg, dtype=np.int8), next(wide), next(wide), interface)


def _on_switch(hardware: Hardware, device: Ints, place: Ints, ways: int) -> Ends:
    """`place` counts links from the first cage, of which each holds `ways`."""
    (cage, slot), legs = np.divmod(place, ways), ways // hardware.ports_per_cage
    port, leg = np.divmod(place, legs)
    names = interface_names(hardware, cage, slot, ways)
    return _ends(device, port + 1, (leg + 1) * (legs > 1), cage, slot, names)


def _on_uplink(network: Network, device: Ints, uplink: Ints) -> Ends:
    """The ends of links that plug into a management switch's own cages for uplinks."""
    assert network.uplinks
    cage = network.uplinks.first_cage + uplink
    ends = _on_switch(replace(network.leaf, ports_per_cage=1), device, cage, 1)
    return replace(ends, port=ends.port + network.leaf.leaf_cages * (network.leaf.ports_per_cage - 1))


def _uplink_plug(network: Network, gbit_s: float) -> Plug:
    if not (uplinks := network.uplinks):
        return Plug(network.leaf.cage, network.leaf.ports_per_cage, gbit_s)
    return Plug(Cage.of(uplinks.form, uplinks.gbit_s, network.leaf.cage.vendor), 1, gbit_s)


def _nic_cage(gbit_s: float, head: Cage) -> Cage:
    """The usual cage of a NIC of this speed, with lanes as fast as the switch's where there is a choice."""
    if head.form in ("", "RJ45"):
        return head
    wanted = 400 if head.lane_gbit_s >= 100 and gbit_s >= 100 else gbit_s
    most, form = next(each for each in _NIC_CAGES if max(gbit_s, wanted) <= each[0])
    return Cage.of(form, min(most, 2 * gbit_s) if form == "OSFP flat" else most, head.vendor)


class _Cabler:
    """Counts each device's ports, cages and interfaces on from one network to the next."""

    def __init__(self, racked: Racked) -> None:
        self.plan, self.installation = racked.plan, racked.installation
        devices, main, compute = racked.installation.devices, racked.plan.main, racked.plan.networks[0].leaf
        self.ports, self.cages = (np.zeros(len(devices), dtype=np.int32) for _ in range(2))
        self.interfaces: dict[str, Ints] = defaultdict(lambda: np.zeros(len(devices), dtype=np.int32))
        is_main, ports = devices.pool == MAIN_POOL, main.attachment.ports_per_node * compute.planes
        self.ports[is_main], self.cages[is_main] = ports, ceil_div(ports, compute.ports_per_node_cage)
        self.interfaces[compute.node_interface[0]][is_main] = ports
        # A switch's management port follows all its others.
        for network in racked.plan.networks:
            is_its = devices.network == network.name
            for hardware, rows in (
                (network.leaf, devices.role == Role.LEAF),
                (network.spine, devices.role > Role.LEAF),
            ):
                cages = max(hardware.leaf_cages, hardware.spine_cages)
                extra = sum(each[0] for each in hardware.model.extra_cages) if hardware.model else 0
                self.cages[is_its & rows] = cages + extra
                self.ports[is_its & rows] = cages * hardware.ports_per_cage + extra

    def links_of(self, placed: Placed) -> NewLinks:
        """List a network's links: to servers, group by group, and then between switches."""
        network, mixed, planes = placed.network, placed.mixed, len(placed.switches)
        seats, devices = mixed.seats, seated_devices(mixed, placed.servers)
        parts: list[_Part] = []
        for place, group in enumerate(mixed.groups):
            if group.pool != SITE:
                rows = np.flatnonzero(seats.group == place)
                plane = np.repeat(np.arange(planes), len(rows))
                leaves = placed.switches[:, seats.leaf[rows]].ravel()
                b = _on_switch(network.leaf, leaves, np.tile(seats.place[rows], planes), group.ways)
                is_main = network.name == COMPUTE and place == 0
                a, span = self._to_servers(network, group, np.tile(devices[rows], planes), is_main=is_main)
                parts.append((Tier(NODE_TIER, span), a, b, group.gbit_s, plane))
        parts += self._between_switches(placed)
        tiers = list(dict.fromkeys(part[0] for part in parts))
        amounts = [len(part[1]) for part in parts]
        return NewLinks(
            network.name,
            tiers,
            np.repeat(np.array([tiers.index(part[0]) for part in parts], dtype=np.int32), amounts),
            Ends.joined(*(part[1] for part in parts)),
            Ends.joined(*(part[2] for part in parts)),
            np.repeat([float(part[3]) for part in parts], amounts),
            (np.concatenate([part[4] for part in parts]) + 1).astype(np.int8),
        )

    def _to_servers(self, network: Network, group: Group, devices: Ints, *, is_main: bool) -> tuple[Ends, Span]:
        leaf, turn = network.leaf, place_in_group(devices)
        if is_main:
            return on_nodes(self.installation, leaf, devices.astype(np.int32), turn.astype(np.int32) + 1), leaf.to_nodes
        head = Plug(leaf.cage, group.ways, group.gbit_s)
        span = Span(leaf.technology, head, head, port_links=group.ways // leaf.ports_per_cage)
        if group.pool == MANAGEMENT_SWITCHES and (below := self.plan.carrier(OUT_OF_BAND)):
            return _on_uplink(below, devices, turn), span._replace(tail=_uplink_plug(below, group.gbit_s))
        pool = next((pool for pool in self.plan.pools if pool.name == group.pool), None)
        cage, in_cage = _nic_cage(group.gbit_s, leaf.cage), 1
        if pool and network.name == COMPUTE and pool.adapter.cage.form and leaf.cage.form != "RJ45":
            cage, in_cage = pool.adapter.cage, min(pool.adapter.nics_per_cage, group.ports)
        stem, first = leaf.node_interface if pool else ("mgmt", 0)
        number = self.interfaces[stem][devices] + turn
        names = LateTexts(lambda: np.array([f"{stem}{first + n}" for n in range(number.max() + 1)], object)[number])
        own_cage, slot = np.divmod(turn, in_cage)
        ends = _ends(devices, self.ports[devices] + turn + 1, turn * 0, self.cages[devices] + own_cage, slot, names)
        links = np.bincount(devices, minlength=len(self.ports)).astype(np.int32)
        self.ports += links
        self.interfaces[stem] += links
        self.cages += ceil_div(links, in_cage)
        return ends, span._replace(tail=Plug(cage, in_cage, group.gbit_s), is_shared=in_cage > 1)

    def _between_switches(self, placed: Placed) -> list[_Part]:
        network, mixed, planes = placed.network, placed.mixed, len(placed.switches)
        links, backbone, gbit_s = mixed.switch_links, mixed.backbone, network.up_gbit_s
        local = len(links.a_switch) - (backbone.long_links if backbone else 0)
        names, parts = backbone.tier_names if backbone else (PEER_TIER, ""), list[_Part]()

        def on(switch: Ints, port: Ints) -> tuple[Ends, Plug]:
            devices, port, is_leaf = placed.switches[:, switch].ravel(), np.tile(port, planes), switch[0] < mixed.leaves
            if is_leaf and network.uplinks:
                return _on_uplink(network, devices, port - mixed.shape.ports), _uplink_plug(network, gbit_s)
            hardware = network.leaf if is_leaf else network.spine
            per_cage = hardware.ports_per_cage
            return _on_switch(hardware, devices, port, per_cage), Plug(hardware.cage, per_cage, gbit_s)

        for name, rows in zip(names, (slice(local), slice(local, None)), strict=True):
            if amount := len(links.a_switch[rows]):
                (a, tail), (b, head) = (
                    on(links.a_switch[rows], links.a_port[rows]),
                    on(links.b_switch[rows], links.b_port[rows]),
                )
                # One cable fills two cages only where all their ports lead to each other.
                is_shared = max(head.links, tail.links) > 1 and backbone is not None
                span = Span(network.leaf.technology, head, tail, is_shared)
                parts.append((Tier(name, span), a, b, gbit_s, np.repeat(np.arange(planes), amount)))
        return parts


def with_compute_of(cluster: Installation, compute: Installation) -> Installation:
    """A cluster with the compute network's links and parts from another installation of the same first devices."""
    items, tiers, cables = len(cluster.items), len(cluster.tiers), len(compute.cables)
    links = cluster.links.take(np.flatnonzero(cluster.link_networks != COMPUTE))
    kept, cable = np.unique(links.cable, return_inverse=True)
    is_other = np.array([item.network != COMPUTE for item in cluster.items])
    own_links: Links = replace(compute.links, tier=compute.links.tier + tiers)
    own_modules: Modules = replace(compute.modules, item=compute.modules.item + items)
    return replace(
        cluster,
        links=own_links.joined(replace(links, cable=cable + cables)),
        cables=Cables(compute.cables.item + items, compute.cables.phase).joined(cluster.cables.take(kept)),
        modules=own_modules.joined(cluster.modules.take(np.flatnonzero(is_other[cluster.modules.item]))),
        items=cluster.items + compute.items,
        tiers=cluster.tiers + compute.tiers,
        retired=compute.retired,
    )
