"""An InfiniBand subnet as either format of ibnetdiscover lists it. GUIDs identify its devices."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from fabric.importers.fabrics.imported import ANY_SWITCH, Adapter, ImportedFabric, natural_key, ordered_wiring
from fabric.model.errors import FileError, quote
from fabric.model.findings import Finding
from fabric.model.units import count
from fabric.model.wiring import Role

Kind = Literal["switch", "adapter", "aggregation node", "router"]
Port = tuple[str, int]

# The rates that parts are sold under: 4xQDR is 40 Gbit/s, though its encoding leaves 32 for data.
_LANE_GBIT_S = {"SDR": 2.5, "DDR": 5, "QDR": 10, "FDR10": 10, "FDR": 14, "EDR": 25, "HDR": 50, "NDR": 100, "XDR": 200}
_SPEEDS_GBIT_S = {f"{lanes}X{name}": lanes * rate for lanes in (1, 2, 4, 8, 12) for name, rate in _LANE_GBIT_S.items()}
_NO_HOST_NAME = re.compile(
    r"$|(?:localhost(?:\.\S+)?|ubuntu|\(none\)|@|HCA-\d+|mlx\d_\d+|hfi1_\d+|MT\d{4,5})(?:\s|$)"
    r"|.*(?:Mellanox Technologies|ConnectX|BlueField-?\d* |Infiniband HCA)",
    re.IGNORECASE,
)
_MANAGED_SWITCH = re.compile(r"MF\d+;([^:]+):[^/]*(?:/([^/]+))?/U\d+")
_ADAPTER_NUMBER = re.compile(r"\s(?:HCA-(\d{1,3})|(?:mlx\d|hfi1)_(\d{1,3}))$")


class Device(NamedTuple):
    kind: Kind
    description: str


class Listing(NamedTuple):
    """One end's account of a link. `speed` is as printed, such as `4xNDR`."""

    peer: Port
    speed: str
    line: int


@dataclass
class Subnet:
    devices: dict[str, Device] = field(default_factory=dict)
    listings: dict[Port, Listing] = field(default_factory=dict)

    def add_device(self, guid: str, kind: Kind, description: str) -> None:
        if guid not in self.devices:
            is_aggregator = kind == "adapter" and "aggregation node" in description.lower()
            self.devices[guid] = Device("aggregation node" if is_aggregator else kind, description.strip())

    def add_listing(self, port: Port, listing: Listing) -> None:
        earlier = self.listings.setdefault(port, listing)
        if earlier.peer != listing.peer:
            raise self._contradiction(port, earlier.line, listing.line)

    def one_sided(self) -> list[Listing]:
        """A whole dump lists every link from both ends."""
        claims: dict[Port, Listing] = {}
        for port, listing in self.listings.items():
            back = self.listings.get(listing.peer)
            if back is None and (rival := claims.setdefault(listing.peer, listing)) is not listing:
                raise self._contradiction(listing.peer, rival.line, listing.line)
            if back is not None and back.peer != port:
                raise self._contradiction(listing.peer, back.line, listing.line)
        return list(claims.values())

    def _contradiction(self, port: Port, line: int, other_line: int) -> FileError:
        name = self.devices[port[0]].description if port[0] in self.devices else port[0]
        return FileError(
            f"Lines {min(line, other_line):,} and {max(line, other_line):,} give port {port[1]} of {quote(name)} "
            "different peers. Load the output of one run of ibnetdiscover."
        )


def to_fabric(subnet: Subnet, format_name: str, findings: list[Finding]) -> ImportedFabric:
    """Adapters of one host become the ports of one node. Aggregation nodes and routers are no hosts."""
    devices, listings = subnet.devices, subnet.listings
    kept = {guid for guid, device in devices.items() if device.kind in ("switch", "adapter")}
    links = [
        (port, listing.peer, _speed_gbit_s(listing, listings.get(listing.peer)))
        for port, listing in listings.items()
        if (port < listing.peer or listing.peer not in listings) and port[0] in kept and listing.peer[0] in kept
    ]
    if not links:
        raise FileError("The dump has no link between switches or hosts. Check that it is whole, and the fabric up.")
    switches = _switch_names({guid: device.description for guid, device in devices.items() if device.kind == "switch"})
    hosts = _hosts(
        devices, [end for link in links for end in link[:2] if end[0] not in switches], set(switches.values())
    )
    numbers = {guid: number for number, guid in enumerate(switches)}
    node_ends = {
        port: (number, place)
        for number, ports in enumerate(hosts.values(), len(switches))
        for place, port in ports.items()
    }
    flat = [node_ends.get(end) or (numbers[end[0]], end[1]) for link in links for end in link[:2]]
    ends = np.zeros((2, 3, len(links)), dtype=np.int64)
    ends[:, :2] = np.array(flat).reshape(-1, 2, 2).transpose(1, 2, 0)
    speeds = np.array([link[2] for link in links], dtype=float)
    if unknown := int(np.count_nonzero(speeds == 0)):
        if unknown == len(speeds):
            raise FileError("No link has a known speed, such as 4xHDR. Keep the comments that ibnetdiscover prints.")
        speeds[speeds == 0] = usual = Counter(speeds[speeds > 0].tolist()).most_common(1)[0][0]
        findings = [
            *findings,
            Finding(f"Took {usual:g} Gbit/s for {count(unknown, 'link')} of unknown speed.", "speed"),
        ]
    roles = np.repeat([ANY_SWITCH, Role.NODE], [len(switches), len(hosts)])
    wiring, notes = ordered_wiring([*switches.values(), *hosts], roles, ends, speeds)
    adapters = {
        (host, place): Adapter(devices[guid].description, guid, port)
        for host, ports in hosts.items()
        for place, (guid, port) in ports.items()
    }
    guids = {name: guid for guid, name in switches.items()}
    return ImportedFabric(wiring, format_name, (*findings, *_left_out(devices), *notes), guids, adapters)


def _speed_gbit_s(listing: Listing, back: Listing | None) -> float:
    """0 where neither end gives one."""
    return _SPEEDS_GBIT_S.get(listing.speed.upper()) or _SPEEDS_GBIT_S.get(back.speed.upper() if back else "", 0)


def _switch_names(descriptions: dict[str, str]) -> dict[str, str]:
    """`MF0;ib01:MQM9700/U1` is `ib01`, and a director's module `ib01/L05`. A name that repeats gets the GUID."""
    names = {}
    for guid, description in descriptions.items():
        managed = _MANAGED_SWITCH.fullmatch(description)
        names[guid] = "/".join(filter(None, managed.groups())) if managed else description
    uses = Counter(names.values())
    return {guid: name if name and uses[name] == 1 else f"{name or 'switch'} {guid}" for guid, name in names.items()}


def _hosts(devices: dict[str, Device], ports: list[Port], taken: set[str]) -> dict[str, dict[int, Port]]:
    """Each host's adapter ports by their number on the node: `mlx5_2` and `HCA-3` are both port 3."""
    by_host = defaultdict(list)
    for port in ports:
        description = devices[port[0]].description
        host = f"adapter {port[0]}" if _NO_HOST_NAME.match(description) else description.split()[0]
        by_host[f"{host} (host)" if host in taken else host].append(port)
    hosts = {}
    for host, own in by_host.items():
        hosts[host] = {_port_number(devices[guid].description, port): (guid, port) for guid, port in own}
        if len(hosts[host]) < len(own):
            own.sort(key=lambda port: (natural_key(devices[port[0]].description), port[1], port[0]))
            hosts[host] = dict(enumerate(own, start=1))
    return hosts


def _port_number(description: str, port: int) -> int:
    found = _ADAPTER_NUMBER.search(description)
    return port if found is None else max(1, int(found[1])) if found[1] else int(found[2]) + 1


def _left_out(devices: dict[str, Device]) -> list[Finding]:
    kinds = Counter(device.kind for device in devices.values())
    notes = [
        f"Left out {count(kinds[kind], kind)}, as only hosts are endpoints."
        for kind in ("aggregation node", "router")
        if kinds[kind]
    ]
    if nameless := sum(kind == "adapter" and bool(_NO_HOST_NAME.match(text)) for kind, text in devices.values()):
        notes.append(f"No host name is on {count(nameless, 'adapter')}, so each counts as a node of its own.")
    return [Finding(note, "devices", level="note") for note in notes]
