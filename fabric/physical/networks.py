"""Install the compute network on its floor, from its sizing and wiring."""

from dataclasses import replace

import numpy as np

from fabric.model.cluster import COMPUTE, MAIN_POOL
from fabric.model.prices import Prices
from fabric.model.sizing import Sizing
from fabric.model.wiring import Ints, Role, Wiring
from fabric.physical.cabling import tiers_of
from fabric.physical.floor import Floor
from fabric.physical.hardware import Hardware
from fabric.physical.installation import Ends, Installation, Item, LateTexts, empty_installation
from fabric.physical.patching import NewLinks, add_links, interface_names
from fabric.physical.racking import Batch, put
from fabric.physical.racks import switch_load
from fabric.topologies import FAMILIES
from fabric.topologies.assembly import assemble
from fabric.topologies.naming import Naming, device_names
from fabric.topologies.subset import places_in_whole

SWITCH_TIERS = {Role.LEAF: "leaves", Role.SPINE: "spines", Role.CORE: "cores"}

_NEVER = 1_000_000


def install_compute(
    floor: Floor, hardware: Hardware, prices: Prices, sizing: Sizing | None = None, phases: Ints | int = 1
) -> Installation:
    """The floor's fabric, or the `sizing` of one of its phases. `phases` has one for each device of the whole.

    Devices and links keep the wiring's order. Cables are chosen as if the leaves in use were full of nodes.
    """
    whole, sizing = floor.sizing, sizing or floor.sizing
    filled = replace(sizing, node_count=sizing.attachment.nodes_on(sizing.leaves_in_use), whole=None)
    wiring = assemble(filled, FAMILIES[sizing.topology.family].wire(sizing))
    places, free = places_in_whole(sizing), filled.node_count - sizing.node_count
    every = np.concatenate([places, places[-1] + 1 + np.arange(free)])
    # Heights must not depend on the phase, so all switches of the whole are racked, and the phase's then picked out.
    racks, plan = floor.device_racks(filled.node_count), floor.rack_plan
    roles = np.tile(np.repeat(list(SWITCH_TIERS), [whole.leaves, whole.spines, whole.cores]), floor.planes)
    roles, phase = np.append(roles, np.full(filled.node_count, Role.NODE)), np.full(len(racks), _NEVER)
    phase[places] = np.broadcast_to(phases, whole.switch_count + whole.node_count)[places]
    names = np.array([*device_names(whole, Naming()), *[""] * free], dtype=object)
    stems = np.array(label_stems(whole, filled.node_count), dtype=object)

    installation, order = empty_installation(floor.halls, plan.rack), []
    for role in Role:
        rows = np.flatnonzero(roles == role)
        if role == Role.NODE:
            batch = Batch([], plan.node, sizing.node.name if sizing.node else "Server", pool=MAIN_POOL)
        else:
            batch = switch_batch(COMPUTE, role, hardware, prices)
        batch = batch._replace(names=names[rows].tolist(), phase=phase[rows], label_stems=stems[rows].tolist())
        installation = put(installation, batch, racks[rows]) if len(rows) else installation
        order.append(rows)
    installation = replace(installation, devices=installation.devices.take(np.argsort(np.concatenate(order))[every]))
    links = wiring_links(installation, COMPUTE, filled, wiring, hardware, np.arange(len(every)))
    installation = add_links(installation, [links], prices).until(_NEVER - 1)
    return replace(installation, halls=floor.halls.cut_to(floor.rack_count))


def served(installation: Installation, above: Ints, below: Ints, switches: Ints) -> tuple[Ints, Ints]:
    """The middle rack and the first phase of the devices below each switch; of all devices, where it has none."""
    devices, most = installation.devices, max(above.max(), switches.max()) + 1
    racks, phases = devices.rack.take(below), devices.phase.take(below)
    amounts, first_phases = np.bincount(above, minlength=most), np.full(most, phases.max())
    np.minimum.at(first_phases, above, phases)
    rack_count, middle = installation.halls.rack_count, (np.cumsum(amounts) - (amounts + 1) // 2)[switches]
    middles = np.sort(above.astype(np.int64) * rack_count + racks).take(middle, mode="clip") % rack_count
    has_some = amounts[switches] > 0
    return np.where(has_some, middles, racks[len(racks) // 2]), np.where(has_some, first_phases[switches], phases.min())


def switch_batch(network: str, role: Role, hardware: Hardware, prices: Prices) -> Batch:
    is_leaf = role == Role.LEAF
    article, cages = (hardware.leaf, hardware.leaf_cages) if is_leaf else (hardware.spine, hardware.spine_cages)
    load = switch_load(article.part, cages, hardware.link_gbit_s * hardware.ports_per_cage, prices)
    return Batch([], load, article.title, role, Item(network, SWITCH_TIERS[role], article))


def label_stems(sizing: Sizing, node_count: int) -> list[str]:
    """`N17-`, `P1-L12-`: unpadded, so that a label outlasts growth."""
    tiers = (("L", sizing.leaves), ("S", sizing.spines), ("C", sizing.cores))
    switches = [f"{letter}{n + 1}-" for letter, total in tiers for n in range(total)]
    stems = [f"P{plane + 1}-{switch}" for plane in range(sizing.topology.planes) for switch in switches]
    return stems + [f"N{node + 1}-" for node in range(node_count)]


def wiring_links(
    installation: Installation, network: str, sizing: Sizing, wiring: Wiring, hardware: Hardware, rows: Ints
) -> NewLinks:
    """A wiring's links, with the cage and interface of each end. `rows` has the installation's device for each."""
    local = sizing.switch_links - sizing.long_links
    tier = np.repeat(np.arange(3, dtype=np.int32), [sizing.endpoints, local, sizing.long_links])
    tier, rows = np.tile(tier, sizing.topology.planes), rows.astype(np.int32)
    to_node, between = np.flatnonzero(tier == 0), np.flatnonzero(tier)
    is_leaf, no_leg = wiring.roles == Role.LEAF, np.zeros_like(wiring.b_leg)

    def on_switches(device: Ints, port: Ints, leg: Ints) -> Ends:
        per_cage, first = hardware.ports_per_cage, sizing.first_down_port
        cage, place = np.divmod(port - 1, per_cage)
        faces_nodes = is_leaf[device] & (cage >= first // per_cage) & (cage * per_cage < first + sizing.down_ports)
        ways = np.where(faces_nodes, hardware.split, 1).astype(np.int32)
        slot = place * ways + np.maximum(leg, 1) - 1
        return Ends(rows[device], port, leg, cage, slot, interface_names(hardware, cage, slot, ways * per_cage))

    a = on_nodes(installation, hardware, rows[wiring.a_device[to_node]], wiring.a_port[to_node])
    a = a.joined(on_switches(wiring.a_device[between], wiring.a_port[between], no_leg[between]))
    a = a.take(np.argsort(np.concatenate([to_node, between])))
    b = on_switches(wiring.b_device, wiring.b_port, wiring.b_leg)
    return NewLinks(network, tiers_of(sizing, hardware), tier, a, b, wiring.speed_gbit_s, wiring.plane)


def on_nodes(installation: Installation, hardware: Hardware, device: Ints, port: Ints) -> Ends:
    """A split NIC has one port on each plane. Cages and interfaces count on from those of earlier networks."""
    plane, turn = np.divmod(port - 1, hardware.node_ports)
    in_order = turn * hardware.planes + plane if hardware.ports_per_nic > 1 else port - 1
    cage, slot = np.divmod(in_order, hardware.ports_per_node_cage)
    old, device_count = installation.links.a, len(installation.devices)
    cages = np.zeros(device_count, dtype=np.int32)
    for end in (old, installation.links.b):
        np.maximum.at(cages, end.device, end.cage + 1)
    number = port - 1 + np.bincount(old.device, minlength=device_count)[device]
    stem, first = hardware.node_interface
    names = [f"{stem}{first + each}" for each in range(number.max() + 1)]
    own = [nic.name or "" for nic in hardware.node.fabric_nics] if hardware.node else []
    if all(own) and len(set(own)) == len(own) >= len(names):
        names = own
    interface = LateTexts(lambda: np.array(names, dtype=object)[number])
    return Ends(device, port, np.zeros(len(port), dtype=np.int8), cage + cages[device], slot, interface)
