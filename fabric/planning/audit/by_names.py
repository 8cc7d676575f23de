"""A listing from LLDP or NetBox in the design's terms: which links it can speak of, and which port each name is."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fabric.model.errors import FileError, quote
from fabric.model.findings import Finding
from fabric.model.units import count, listed
from fabric.model.wiring import Ints, Role
from fabric.physical.addresses import management_links
from fabric.physical.breakouts import breakouts_of
from fabric.physical.installation import Installation
from fabric.planning.audit.built import LEGS, Alias, ImportedFabric, ListedLink, Listing, Port, map_key, natural_key
from fabric.planning.audit.listing import MANAGEMENT_PORT, likely_switches, wired
from fabric.planning.audit.matching import plain_name
from fabric.traffic.arrays import Mask

_UNKNOWN = -1


class Comparable(NamedTuple):
    """`rows` are the installation's links that the file can speak of. It leaves others of their networks unchecked."""

    rows: Ints
    built: ImportedFabric
    unchecked_count: int


class _DesignPort(NamedTuple):
    interface: str
    code: int
    network: str
    far_device: int
    far_interface: str


def comparable(
    built: ImportedFabric,
    installation: Installation,
    ethernet: Collection[str],
    aliases: Mapping[str, Alias],
    only: str | None,
) -> Comparable:
    """`ethernet` names the networks on which LLDP runs, and `only` picks one."""
    assert built.listing
    return _Translation(built.listing, installation, aliases).of(built.format, ethernet, only)


def _places(names: Collection[str], design: list[str], aliases: Mapping[str, Alias]) -> dict[str, int]:
    """The design's device for each of these names: by the name map, by its spelling, or else _UNKNOWN."""
    exact = {name.casefold(): place for place, name in enumerate(design)}
    meant = {name: alias.device if aliases and (alias := aliases.get(map_key(name))) else name for name in names}
    places = {name: exact.get(target.casefold(), _UNKNOWN) for name, target in meant.items()}
    if strangers := [name for name, place in places.items() if place == _UNKNOWN]:
        taken = set(places.values())
        plain = {plain_name(name): place for place, name in enumerate(design) if place not in taken}
        places |= {name: plain.get(plain_name(name), _UNKNOWN) for name in strangers}
    return places


class _Translation:
    def __init__(self, listing: Listing, installation: Installation, aliases: Mapping[str, Alias]) -> None:
        self.listing, self.installation, self.findings = listing, installation, list(listing.findings)
        names = {port.device for link in listing.links for port in link[:2]} | (listing.reporters or set())
        self.place = _places(sorted(names), installation.devices.name.tolist(), aliases)
        self.is_management = management_links(installation)
        self.is_switch, likely = installation.devices.role != Role.NODE, likely_switches(listing)
        self.switches = {
            name
            for name, place in self.place.items()
            if (name in likely if place == _UNKNOWN else self.is_switch[place])
        }

    def of(self, kind: str, ethernet: Collection[str], only: str | None) -> Comparable:
        is_due = self._due([only] if only else self.installation.networks, ethernet)
        rows = self._checked_rows(is_due)
        ports = self._design_ports(rows)
        links = self._with_design_names(self._relevant(rows))
        if not len(rows) or not links:
            raise FileError("The file shows no link of the design's networks. Check the design and the names.")
        codes = self._node_codes(links, ports)
        links = self._with_unnamed_placed(links, ports, codes)
        if unknown := sum(not link.gbit_s for link in links):
            self._note(f"The file gives no speed for {count(unknown, 'link')}, so slow ones among them go unseen.")
        # Planes are the design's, as a file of some switches or of several networks falls into other parts.
        planes = np.resize(np.unique(self.installation.links.plane[rows]), len(links))
        built = wired(links, self.switches, kind, codes, planes)
        built = replace(built, findings=tuple(self.findings), listing=self.listing)
        return Comparable(rows, built, int(is_due.sum()) - len(rows))

    def _note(self, what: str) -> None:
        self.findings.append(Finding(what, "file", level="note"))

    def _marked(self, names: Collection[str]) -> Mask:
        """Which of the design's devices have one of these names."""
        marks = np.zeros(len(self.is_switch) + 1, dtype=bool)
        marks[[self.place[name] for name in names]] = True
        return marks[:-1]

    def _due(self, every: list[str], ethernet: Collection[str]) -> Mask:
        """Which links are of the networks that the file shows."""
        devices, reporters = self.installation.devices, self.listing.reporters
        possible = every if reporters is None else [name for name in every if name in ethernet]
        if not possible:
            raise FileError(
                f"LLDP runs on Ethernet, and the design's {listed(every)} switches are not Ethernet ones. "
                "Load a dump or a links CSV."
            )
        shown = set(devices.network[self._marked(self.place if reporters is None else reporters) & self.is_switch])
        networks = [name for name in possible if name in shown] or possible
        if others := [name for name in every if name not in networks]:
            self._note(f"The file covers {listed(networks)}. Not checked: {listed(others)}.")
        return np.isin(self.installation.link_networks, networks)

    def _checked_rows(self, is_due: Mask) -> Ints:
        """The due links that the file can speak of: for LLDP, those at a device that lists its neighbours."""
        devices, links, reporters = self.installation.devices, self.installation.links, self.listing.reporters
        a, b = links.a.device, links.b.device
        if reporters is None or (
            any(self.place[name] == _UNKNOWN for name in reporters & self.switches)
            and not (self._marked(reporters)[b[is_due]].all())
        ):
            return np.flatnonzero(is_due)
        lists = self._marked(reporters)
        if (unseen := is_due & ~lists[a] & ~lists[b]).any():
            silent = devices.name[np.unique(b[unseen])]
            what = (
                f"Not checked: {count(int(unseen.sum()), 'link')} of {count(len(silent), 'switch')} "
                f"that the file has no list from, such as {quote(silent[0])}."
            )
            self.findings.append(Finding(what, "file", "Add the neighbours of every switch."))
        is_due = is_due & ~unseen
        to_node = is_due & ~self.is_switch[a]
        if to_node.any() and (is_due & ~to_node).any() and self.place.keys() <= self.switches:
            what = f"Not checked: {count(int(to_node.sum()), 'link')} to servers, as no server is among the neighbours."
            self.findings.append(Finding(what, "file", "Run lldpd on the servers, and collect the lists again."))
            is_due &= ~to_node
        return np.flatnonzero(is_due)

    def _design_ports(self, rows: Ints) -> dict[int, list[_DesignPort]]:
        links, networks, ports = self.installation.links.take(rows), self.installation.link_networks, defaultdict(list)
        for near, far in ((links.a, links.b), (links.b, links.a)):
            code = near.port.astype(np.int64) * LEGS + near.leg
            columns = (near.device, near.interface, code, networks[rows], far.device, far.interface)
            for device, *port in zip(*(column.tolist() for column in columns), strict=True):
                ports[device].append(_DesignPort(*port))
        return ports

    def _relevant(self, rows: Ints) -> list[ListedLink]:
        """Drop the listed links of other networks, such as those to management ports where the design has none."""
        devices, links = self.installation.devices, self.installation.links
        networks = set(self.installation.link_networks[rows])
        is_ours = np.append(np.isin(devices.network, list(networks)), False)
        is_managed = np.zeros(len(is_ours), dtype=bool)
        is_managed[links.a.device[rows][self.is_management[rows]]] = True
        # Until every switch is found, an unknown one may be the design's under another name.
        is_complete = self._marked(self.place)[links.b.device[rows]].all()
        kept = []
        for link in self.listing.links:
            ends = [(port, self.place[port.device]) for port in link[:2] if port.device in self.switches]
            unplanned = any(MANAGEMENT_PORT.fullmatch(port.interface) and not is_managed[at] for port, at in ends)
            is_far = not any(is_ours[at] or (at == _UNKNOWN and not is_complete) for _, at in ends)
            upper = self._upper_ends.keys() & {(at, port.interface) for port, at in ends}
            is_others = any(self._upper_ends[end] not in networks for end in upper)
            if not (unplanned or is_others or (is_far and (ends or is_complete))):
                kept.append(link)
        if left_out := len(self.listing.links) - len(kept):
            self._note(f"Left out {count(left_out, 'link')} of other networks, such as those to management ports.")
        return kept

    @cached_property
    def _upper_ends(self) -> dict[tuple[int, str], str]:
        """The network of each port that serves a switch of another network."""
        links, networks = self.installation.links, self.installation.link_networks
        rows = np.flatnonzero(
            self.is_switch[links.a.device] & (self.installation.devices.network[links.a.device] != networks)
        )
        ends = zip(links.b.device[rows].tolist(), links.b.interface[rows].tolist(), strict=True)
        return dict(zip(ends, networks[rows].tolist(), strict=True))

    def _with_design_names(self, links: list[ListedLink]) -> list[ListedLink]:
        """Channels of breakouts, and switches' management ports, get the design's interface names."""
        ours, breakouts = self.installation.links, breakouts_of(self.installation)
        legs = np.flatnonzero(breakouts.legs[ours.cable] * (self.listing.reporters is None))
        columns = (ours.b.device, breakouts.port[ours.cable], breakouts.position, ours.b.interface)
        channels: dict[tuple[int, str, int], str] = {}
        for device, port, position, interface in zip(*(column[legs].tolist() for column in columns), strict=True):
            channels[device, port, position] = channels[_UNKNOWN, port, position] = interface
        management = dict(zip(ours.a.device[self.is_management], ours.a.interface[self.is_management], strict=True))

        def renamed(port: Port) -> Port:
            if port.device not in self.switches:
                return port
            place = self.place[port.device]
            # A breakout with one leg in use is listed like a plain cable.
            name = channels.get((place, port.interface, port.channel or 1))
            if place in management and MANAGEMENT_PORT.fullmatch(port.interface):
                name = management[place]
            return Port(port.device, name) if name else port

        return [ListedLink(renamed(a), renamed(b), gbit_s) for a, b, gbit_s in links]

    def _node_codes(self, links: list[ListedLink], ports: dict[int, list[_DesignPort]]) -> dict[Port, int]:
        """The design's code for each named port of a server; none where its name does not tell.

        Where a pool's servers name their ports otherwise, those most in use on a network count in natural order.
        """
        devices, ends = self.installation.devices, defaultdict(list)
        pools = [f"{pool} {kind}" for pool, kind in zip(devices.pool.tolist(), devices.kind.tolist(), strict=True)]
        due = defaultdict[str, dict[str, _DesignPort]](dict)
        for device, own in ports.items():
            if not self.is_switch[device]:
                due[pools[device]] |= {port.interface: port for port in own}
        pools.append(next(iter(due), ""))
        networks = [*devices.network.tolist(), self.installation.networks[0]]
        for a, b, _ in links:
            for near, far in ((a, b), (b, a)):
                if near.is_named and near.device not in self.switches:
                    ends[pools[self.place[near.device]]].append((near, networks[self.place[far.device]]))
        codes: dict[Port, int] = {}
        for pool, own_ends in ends.items():
            by_name = self._by_spelling(Counter((near.interface, network) for near, network in own_ends), due[pool])
            codes |= {near: by_name[near.interface] for near, _ in own_ends if near.interface in by_name}
        return codes

    def _by_spelling(self, uses: Counter[tuple[str, str]], due: dict[str, _DesignPort]) -> dict[str, int]:
        home: dict[str, str] = {}
        for (name, network), _ in uses.most_common():
            home.setdefault(name, network)
        taken, untold = dict[str, _DesignPort](), set[str]()
        for network in dict.fromkeys(port.network for port in due.values()):
            wanted = sorted((port for port in due.values() if port.network == network), key=lambda port: port.code)
            names = sorted((name for name in home if home[name] == network), key=lambda name: -uses[name, network])
            ours = [name for name in names if name in due and due[name].network == network]
            usual = sorted(names[: len(wanted)], key=natural_key)
            if len(ours) >= len(usual):
                taken |= {name: due[name] for name in ours}
            elif len(usual) < len(wanted):
                untold |= set(names)
            else:
                taken |= dict(zip(usual, wanted, strict=True))
                pairs = ", ".join(f"{taken[name].interface} is {quote(name)}" for name in usual[:16])
                self._note(f"A server's ports on {network} are taken to be its interfaces in order: {pairs}.")
        codes, spare = {name: port.code for name, port in taken.items()}, self._spare_port
        for name in sorted(home.keys() - codes.keys() - untold, key=natural_key):
            is_free = name in due and due[name].code not in codes.values()
            codes[name] = due[name].code if is_free else (spare := spare + 1) * LEGS
        return codes

    @cached_property
    def _spare_port(self) -> int:
        """The highest port that a server of the design has."""
        a = self.installation.links.a
        return int(a.port[~self.is_switch[a.device]].max(initial=0))

    def _with_unnamed_placed(
        self, links: list[ListedLink], ports: dict[int, list[_DesignPort]], codes: dict[Port, int]
    ) -> list[ListedLink]:
        """Take a port that goes by its MAC address for the free one of its device that fits best. Adds to `codes`."""
        waiting, used = defaultdict(list), defaultdict[str, set[object]](set)
        for a, b, _ in links:
            for near, far in ((a, b), (b, a)):
                if near in codes or (near.is_named and near.device in self.switches):
                    used[near.device].add(codes.get(near, near.interface))
                else:
                    waiting[near.device].append((near, far))
        new: dict[Port, Port] = {}
        spare = max([self._spare_port * LEGS, *codes.values()])
        for device, ends in waiting.items():
            own, is_switch = ports.get(self.place[device], []), device in self.switches
            free = [port for port in own if (port.interface if is_switch else port.code) not in used[device]]
            ends.sort(key=lambda end: natural_key(end[1].interface))
            for likeness in (2, 1, 0):
                for near, far in (end for end in ends if end[0] not in new):
                    seen = (self.place[far.device], far.interface)[:likeness]
                    if port := next((port for port in free if port[3 : 3 + likeness] == seen), None):
                        free.remove(port)
                        new[near] = Port(device, port.interface) if is_switch else near
                        codes[near] = port.code
            for place, near in enumerate((near for near, _ in ends if near not in new), start=1):
                codes[near] = spare + place * LEGS
        if total := sum(map(len, waiting.values())):
            what = f"At {count(total, 'end')} the file tells the device, but not which of its ports it is."
            remedy = "To check the ports too, set lldpd there to 'configure lldp portidsubtype ifname'."
            self.findings.append(Finding(what, "file", remedy * (self.listing.reporters is not None), level="note"))
        return [ListedLink(new.get(a, a), new.get(b, b), gbit_s) for a, b, gbit_s in links]
