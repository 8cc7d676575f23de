"""Links as LLDP and NetBox list them: by the names of devices and interfaces, with no roles and often no speeds."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fabric.model.errors import FileError
from fabric.model.findings import Finding
from fabric.model.units import count, number
from fabric.model.wiring import Ints, Role
from fabric.planning.audit.built import (
    ANY_SWITCH,
    LEGS,
    MOST_PORTS,
    ImportedFabric,
    ListedLink,
    Listing,
    Port,
    by_link_end,
    ordered_wiring,
)
from fabric.planning.audit.interfaces import node_port_codes, switch_port_codes

MANAGEMENT_PORT = re.compile(r"eth0|(?:mgmt|management|ma|em|me|fxp) ?[0-9/]*", re.IGNORECASE)
"""What switches call their management port."""

_SWITCH_PORT = re.compile(r"(?:swp|ethernet ?|etp|[egx][et]-|ib\d+/|sw\d+p|port|e(?:th)?\d+/)\d", re.IGNORECASE)
_USUAL_GBIT_S = 400.0


def leg_name(port: Port) -> str:
    """The usual name of a channel of a breakout."""
    if not port.channel:
        return port.interface
    is_cumulus = re.fullmatch(r"swp\d+", port.interface)
    return f"{port.interface}s{port.channel - 1}" if is_cumulus else f"{port.interface}/{port.channel}"


def likely_switches(listing: Listing) -> set[str]:
    """Take devices with a switch's interface names for switches; failing those, the reporters or the a ends."""
    ports = {port for link in listing.links for port in link[:2]}
    like = {name for name in {port.interface for port in ports} if _SWITCH_PORT.match(name)}
    by_port = {port.device for port in ports if port.interface in like}
    return by_port or set(listing.reporters or (link.a.device for link in listing.links))


def fabric_of_listing(listing: Listing, kind: str, findings: Sequence[Finding] = ()) -> ImportedFabric:
    """Build the fabric that a listing describes, as far as it can be told without a design."""
    switches = likely_switches(listing)
    links = [
        link
        for link in listing.links
        if not any(port.device in switches and MANAGEMENT_PORT.fullmatch(port.interface) for port in link[:2])
    ] or list(listing.links)
    if not links:
        raise FileError("The file lists no link between two devices.")
    speeds = Counter(link.gbit_s for link in links if link.gbit_s)
    usual = speeds.most_common(1)[0][0] if speeds else _USUAL_GBIT_S
    built = wired([link if link.gbit_s else ListedLink(link.a, link.b, usual) for link in links], switches, kind)
    said = [*findings, *built.findings]
    if unknown := len(links) - speeds.total():
        what = f"The file gives no speed for {count(unknown, 'link')}, so {number(usual)} Gbit/s is assumed."
        said.append(Finding(what, "assumed speed", "Load a links CSV for other speeds."))
    return replace(built, findings=tuple(said), listing=replace(listing, findings=tuple(findings)))


def wired(
    links: Sequence[ListedLink],
    switches: Container[str],
    kind: str,
    node_codes: Mapping[Port, int] | None = None,
    planes: Ints | None = None,
) -> ImportedFabric:
    """Number the ports by their names, but for those of nodes that have `node_codes`."""
    ports = [*(link.a for link in links), *(link.b for link in links)]
    spelled = [leg_name(port) for port in ports]
    on_switch = [port.device in switches for port in ports]
    of_switches = switch_port_codes({name for name, is_on in zip(spelled, on_switch, strict=True) if is_on})
    of_nodes = node_port_codes(
        name for name, port, is_on in zip(spelled, ports, on_switch, strict=True) if port.is_named and not is_on
    )
    codes, by_device = np.zeros(len(ports), dtype=np.int64), defaultdict(list)
    for place, (port, name, is_on) in enumerate(zip(ports, spelled, on_switch, strict=True)):
        own = node_codes.get(port, 0) if node_codes is not None else of_nodes.get(name, 0)
        codes[place] = of_switches.get(name, 0) * port.is_named if is_on else own
        by_device[port.device].append(place)
    device = np.zeros(len(ports), dtype=np.int64)
    for row, places in enumerate(by_device.values()):
        device[places] = row
        if len(set(codes[places].tolist()) - {0}) < len(places):
            in_order = node_port_codes(f"{spelled[place]} {place}" for place in places)
            codes[places] = [in_order[f"{spelled[place]} {place}"] for place in places]
    if codes.max() // LEGS > MOST_PORTS:
        raise FileError(f"The file has more than {MOST_PORTS:,} names of ports. Check that they are interfaces.")
    names = list(by_device)
    roles = np.array([ANY_SWITCH if name in switches else Role.NODE for name in names])
    ends = np.stack([device.reshape(2, -1), *np.divmod(codes.reshape(2, -1), LEGS)], axis=1)
    wiring, findings = ordered_wiring(names, roles, ends, np.array([link.gbit_s for link in links], float), planes)
    interfaces = by_link_end(wiring, names, device, codes, np.array(spelled, dtype=object))
    return ImportedFabric(wiring, kind, tuple(findings), interfaces=interfaces)
