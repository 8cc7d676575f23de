"""The address plan: loopbacks, links, node ports, management addresses and ASNs, numbered on the last phase.

Addresses are integers, and 0 stands for none.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from ipaddress import IPv4Network
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fabric.model.address_pools import POOL_TITLES, PRIVATE_ASNS, UNNUMBERED, AddressPools
from fabric.model.errors import FabricError
from fabric.model.numbers import place_in_group
from fabric.model.wiring import Ints, Role
from fabric.physical.installation import Installation, Table

Mask = NDArray[np.bool_]

# A subnet's first address names it, its second is the gateway's, and its last is for broadcasts.
_FIRST_HOST, _RESERVED = 2, 3


@dataclass(frozen=True, eq=False)
class Blocks(Table):
    """Prefixes, each as its first address and its length in bits."""

    start: Ints
    bits: Ints


@dataclass(frozen=True, eq=False)
class DeviceAddresses(Table):
    """A leaf announces its `node_block` and its `management_block`, of which it is the gateway.

    `management` is set only where the cluster has no out-of-band network, whose links would hold it.
    """

    loopback: Ints
    asn: Ints
    node_block: Blocks
    management_block: Blocks
    management: Blocks


@dataclass(frozen=True, eq=False)
class LinkAddresses(Table):
    """`a` and `b` have an address on a /31; only `a` has one in a larger subnet. `reach` covers all of its peers."""

    a: Ints
    b: Ints
    bits: Ints
    reach: Blocks
    is_peering: Mask
    is_management: Mask

    @property
    def is_routed(self) -> Mask:
        return self.is_peering | (self.b > 0)


class Subnet(NamedTuple):
    start: int
    bits: int
    purpose: str


@dataclass(frozen=True, eq=False)
class AddressPlan:
    """The addresses of an installation's devices and links. `subnets` lists those that belong to no one leaf."""

    devices: DeviceAddresses
    links: LinkAddresses
    subnets: tuple[Subnet, ...]


class _Pool:
    """Hands out blocks in order. It counts on past its end, so that a refusal can name the size needed."""

    def __init__(self, prefix: str) -> None:
        self.prefix, self.used = IPv4Network(prefix), 0

    def take(self, count: int, alignment: int = 1) -> int:
        offset = self.used + -self.used % alignment
        self.used = offset + count
        return int(self.prefix.network_address) + offset

    def block(self, size: int) -> tuple[int, int]:
        """The start and the length of the smallest prefix that holds so many."""
        size = _power_of_two(size)
        return self.take(size, size), _bits(size)


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()


def _bits(size: int) -> int:
    return 32 - (size - 1).bit_length()


def _zeros(count: int, columns: int) -> list[Ints]:
    return [np.zeros(count, dtype=np.int64) for _ in range(columns)]


def management_links(installation: Installation) -> Mask:
    """Which links end in a management port."""
    names = installation.links.a.interface.tolist()
    managing = {name for name in set(names) if name.startswith("mgmt")}
    return np.array([name in managing for name in names]) if managing else np.zeros(len(names), dtype=bool)


def plan_addresses(whole: Installation, routed: Collection[str], pools: AddressPools) -> AddressPlan:
    """`routed` names the Ethernet networks. Each plane of any other is one subnet, as with IP over InfiniBand.

    Raises FabricError for a pool that is too small or that overlaps another.
    """
    devices, a, b = whole.devices, whole.links.a.device, whole.links.b.device
    is_management = management_links(whole)
    prefixes = {name: getattr(pools, name) for name in ("loopbacks", "links", "nodes", "management")}
    taken = {name: _Pool(prefix) for name, prefix in prefixes.items() if prefix != UNNUMBERED}
    loopback, asn, *blocks = _zeros(len(devices), 8)
    of_devices = DeviceAddresses(loopback, asn, Blocks(*blocks[:2]), Blocks(*blocks[2:4]), Blocks(*blocks[4:]))
    at_a, at_b, bits, *reach = _zeros(len(a), 5)
    of_links = LinkAddresses(at_a, at_b, bits, Blocks(*reach), np.zeros(len(a), dtype=bool), is_management)
    subnets, asn_count = [], 0
    for name, network, rows, is_switch in _planes(whole):
        # The uplinks of out-of-band switches end on another network, and are routed like its own links.
        joins_switches = (devices.role[a[rows]] != Role.NODE) & ~is_management[rows]
        between, managed, ports = (
            rows[mask] for mask in (joins_switches, is_management[rows], ~joins_switches & ~is_management[rows])
        )
        if network in routed:
            switches, inner = np.flatnonzero(is_switch), between[is_switch[a[between]]]
            # The pool's very first address is left out, as it reads like the pool itself.
            taken["loopbacks"].used = max(taken["loopbacks"].used, 1)
            loopback[switches] = taken["loopbacks"].take(len(switches)) + np.arange(len(switches))
            systems = _systems(devices.role, switches, a[inner], b[inner])
            asn[switches] = pools.asn_range.start + asn_count + systems
            asn_count += int(systems.max()) + 1
            of_links.is_peering[between] = True
            if "links" in taken:
                at_b[between] = taken["links"].take(2 * len(between)) + 2 * np.arange(len(between))
                at_a[between], bits[between] = at_b[between] + 1, 31
        if len(ports):
            if network in routed:
                place, span = _by_leaf(taken["nodes"], b[ports], of_devices.node_block, each=2, more=0)
                at_b[ports] = of_devices.node_block.start[b[ports]] + 2 * place
                at_a[ports], bits[ports] = at_b[ports] + 1, 31
            else:
                span = taken["nodes"].block(len(ports) + _RESERVED)
                at_a[ports], bits[ports] = span[0] + _FIRST_HOST + np.arange(len(ports)), span[1]
            reach[0][ports], reach[1][ports] = span
            subnets.append(Subnet(*span, f"Node ports on {name}"))
        if len(managed):
            own = of_devices.management_block
            place, span = _by_leaf(taken["management"], b[managed], own, each=1, more=_RESERVED)
            at_a[managed], bits[managed] = own.start[b[managed]] + _FIRST_HOST + place, own.bits[b[managed]]
            reach[0][managed], reach[1][managed] = span
            subnets.append(Subnet(*span, f"Management ports on {name}"))
    if not is_management.any():
        cabled = np.flatnonzero(np.bincount(np.concatenate([a, b])))
        span = taken["management"].block(len(cabled) + _RESERVED)
        of_devices.management.start[cabled] = span[0] + _FIRST_HOST + np.arange(len(cabled))
        of_devices.management.bits[cabled] = span[1]
        subnets.append(Subnet(*span, "Management ports"))
    _check_prefixes({name: pool for name, pool in taken.items() if pool.used})
    _check_asns(pools, asn_count)
    for name, purpose in (("loopbacks", "Loopbacks"), ("links", "Links between switches")):
        if (pool := taken.get(name)) and pool.used:
            subnets.append(Subnet(int(pool.prefix.network_address), pool.prefix.prefixlen, purpose))
    return AddressPlan(of_devices, of_links, tuple(sorted(subnets)))


def _planes(whole: Installation) -> Iterator[tuple[str, str, Ints, Mask]]:
    """Yield each plane of each network: words for it, the network, its links, and which devices are its switches."""
    links = whole.links
    for network in whole.networks:
        is_its = np.array([name == network for name, _ in whole.tiers])[links.tier]
        planes, owns = np.flatnonzero(np.bincount(links.plane[is_its])).tolist(), whole.devices.network == network
        for plane in planes:
            rows, is_switch = np.flatnonzero(is_its & (links.plane == plane)), np.zeros(len(owns), dtype=bool)
            is_switch[links.a.device[rows]] = is_switch[links.b.device[rows]] = True
            yield network + f", plane {plane}" * (len(planes) > 1), network, rows, is_switch & owns


def _by_leaf(pool: _Pool, leaf: Ints, blocks: Blocks, each: int, more: int) -> tuple[Ints, tuple[int, int]]:
    """Give the leaves of some ports equal blocks, for `each` address a port and `more`.

    Returns each port's place on its leaf, and the prefix that covers all the blocks.
    """
    leaves, which, counts = np.unique(leaf, return_inverse=True, return_counts=True)
    size = _power_of_two(each * int(counts.max()) + more)
    start, bits = pool.block(size * len(leaves))
    blocks.start[leaves], blocks.bits[leaves] = start + size * np.arange(len(leaves)), _bits(size)
    return place_in_group(which), (start, bits)


def _systems(role: Ints, switches: Ints, below: Ints, above: Ints) -> Ints:
    """Number the autonomous systems: each leaf, the spines of each pod, and all cores (RFC 7938).

    BGP then refuses any path that goes down a tier and up again.
    """
    in_pod = (role[below] == Role.LEAF) & (role[above] == Role.SPINE)
    leaf, spine, label = below[in_pod], above[in_pod], np.arange(len(role))
    while (label[leaf] != label[spine]).any():
        np.minimum.at(label, spine, label[leaf])
        np.minimum.at(label, leaf, label[spine])
    own = role[switches]
    key = np.select([own == Role.LEAF, own == Role.SPINE], [switches, len(role) + label[switches]], 2 * len(role))
    # A spine that is joined to its like, as in a Megafly, cannot share their number.
    key = np.where(np.isin(switches, np.stack([below, above])[:, role[below] == role[above]]), switches, key)
    return np.unique(key, return_inverse=True)[1]


def _check_prefixes(pools: dict[str, _Pool]) -> None:
    def need(name: str) -> str:
        return f"a /{_bits(pools[name].used)}" if pools[name].used <= 2**32 else "more than IPv4 has"

    for name, pool in pools.items():
        if pool.used > pool.prefix.num_addresses:
            raise FabricError(
                f"The {POOL_TITLES[name]} {pool.prefix} are too few: the whole cluster takes {pool.used:,} addresses, "
                f"and they hold {pool.prefix.num_addresses:,}. Give {need(name)}, or a larger pool."
            )
    for one, other in combinations(pools, 2):
        if pools[one].prefix.overlaps(pools[other].prefix):
            raise FabricError(
                f"The {POOL_TITLES[one]} {pools[one].prefix} overlap the {POOL_TITLES[other]} {pools[other].prefix}. "
                f"Move or shrink one: the first need {need(one)} and the second {need(other)}."
            )


def _check_asns(pools: AddressPools, needed: int) -> None:
    if needed > len(pools.asn_range):
        first = pools.asn_range.start
        first = first if any(first + needed - 1 in private for private in PRIVATE_ASNS) else PRIVATE_ASNS[1].start
        raise FabricError(
            f"The ASNs {pools.asns} are too few: the whole cluster takes {needed:,}. "
            f"Give a range such as {first}-{first + needed - 1}."
        )


def _places_in(whole: Installation, part: Installation) -> tuple[Ints, Ints]:
    """The whole's row for each device and link of a part, or −1. A link goes by its lower end, which never moves."""
    places = {name: place for place, name in enumerate(whole.devices.name.tolist())}
    devices = np.array([places[name] for name in part.devices.name.tolist()])
    ours, theirs = part.links.a, whole.links.a
    rows = {end: row for row, end in enumerate(zip(theirs.device.tolist(), theirs.interface.tolist(), strict=True))}
    ends = zip(devices[ours.device].tolist(), ours.interface.tolist(), strict=True)
    return devices, np.array([rows.get(end, -1) for end in ends])


def with_passing_links(whole: Installation, phase: Installation) -> Installation:
    """Add the links of an early phase that start from a port which is empty in the end. They need addresses too."""
    devices, rows = _places_in(whole, phase)
    links = phase.links.take(np.flatnonzero(rows < 0))
    a, b = (replace(end, device=devices[end.device]) for end in (links.a, links.b))
    networks = [network for network, _ in whole.tiers]
    tiers = np.array([networks.index(network) for network, _ in phase.tiers])
    return replace(whole, links=whole.links.joined(replace(links, a=a, b=b, tier=tiers[links.tier])))


def plan_of_part(plan: AddressPlan, whole: Installation, part: Installation) -> AddressPlan:
    """The plan of one phase, or of one network."""
    devices, links = _places_in(whole, part)
    return replace(plan, devices=plan.devices.take(devices), links=plan.links.take(links))
