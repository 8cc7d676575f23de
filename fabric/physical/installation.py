"""Where each device stands, and which cable makes each link. The bill, the floor and all lists are views of it.

Tables are read-only columns of one length. Devices, racks, halls, cages and table rows count from 0;
ports, planes and phases from 1.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fabric.model.articles import Article
from fabric.model.cluster import COMPUTE
from fabric.model.numbers import plain_number
from fabric.model.wiring import Ints, Wiring, link_columns
from fabric.physical.halls import Halls
from fabric.physical.racks import Load

Texts = NDArray[Any]
Floats = NDArray[Any]

_SIDED = ("interface", "height", "hall")
DETAIL_COLUMNS = (
    *("a_rack", "b_rack", "length_m", "medium", "label", "cable", "part_number", "phase", "network"),
    *(f"{side}_{column}" for side in "ab" for column in _SIDED),
)


class LateTexts:
    """A column of text that is written when it is first read, which a bill never does."""

    def __init__(self, write: Callable[[], Texts]) -> None:
        self._texts: Callable[[], Texts] | Texts = write

    @property
    def texts(self) -> Texts:
        if callable(texts := self._texts):
            texts = self._texts = texts()
        return texts

    def take(self, rows: Ints) -> "LateTexts":
        return LateTexts(lambda: self.texts.take(rows))

    def joined(self, *others: "LateTexts") -> "LateTexts":
        return LateTexts(lambda: np.concatenate([part.texts for part in (self, *others)]))

    def __getstate__(self) -> dict[str, Texts]:
        return {"_texts": self.texts}


@dataclass(frozen=True, eq=False)
class Table:
    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def take(self, rows: Ints) -> Self:
        return type(self)(*(getattr(self, column.name).take(rows) for column in fields(self)))

    def joined(self, *others: Self) -> Self:
        """These rows, then those of the others."""
        columns = ([getattr(table, column.name) for table in (self, *others)] for column in fields(self))
        joined: list[Any] = [
            np.concatenate([first, *rest]) if isinstance(first, np.ndarray) else first.joined(*rest)
            for first, *rest in columns
        ]
        return type(self)(*joined)


class Item(NamedTuple):
    """An article, with the network and the tier that it is bought for."""

    network: str
    tier: str
    article: Article


@dataclass(frozen=True, eq=False)
class Devices(Table):
    """A switch has a `network` and an `item`. A server has a `pool`, and an item of −1, as it is on no bill.

    `kind` is "node", "leaf", "spine", "core" or a pool's own word. `bottom_units` lie below it in its rack;
    blades that share a unit take a fraction each. The labels of its links start with `label_stem`.
    """

    name: Texts
    kind: Texts
    role: Ints
    pool: Texts
    network: Texts
    model: Texts
    item: Ints
    rack: Ints
    bottom_units: Floats
    units: Floats
    kw: Floats
    phase: Ints
    label_stem: Texts

    @property
    def height(self) -> Ints:
        """The lowest rack unit of each, from 1."""
        heights: Ints = (self.bottom_units + 1e-9).astype(np.int32) + 1
        return heights


@dataclass(frozen=True, eq=False)
class Ends(Table):
    """One end of each link: its port and leg as in a wiring, and its `slot` among the links of its cage."""

    device: Ints
    port: Ints
    leg: Ints
    cage: Ints
    slot: Ints
    late_interface: LateTexts

    @property
    def interface(self) -> Texts:
        return self.late_interface.texts


@dataclass(frozen=True, eq=False)
class Links(Table):
    """The b end is on the switch above. `tier` is a place in the installation's `tiers`, and `cable` in its cables.

    A link is live from its `phase`, which may be later than that in which its cable is bought.
    """

    a: Ends
    b: Ends
    speed_gbit_s: Floats
    plane: Ints
    tier: Ints
    cable: Ints
    phase: Ints


@dataclass(frozen=True, eq=False)
class Cables(Table):
    """Copper, active optical cables and fibres, each with the phase in which it is bought."""

    item: Ints
    phase: Ints


@dataclass(frozen=True, eq=False)
class Modules(Table):
    item: Ints
    phase: Ints
    device: Ints
    cage: Ints


class Retired(NamedTuple):
    """Cables or modules that were bought in one phase and thrown away in a later one."""

    item: Item
    bought_phase: int
    phase: int
    amount: int


@dataclass(frozen=True, eq=False, repr=False)
class Installation:
    """Any number of networks and pools on one floor. `tiers` holds the network and the name of each tier of links."""

    halls: Halls
    rack: Load
    devices: Devices
    links: Links
    cables: Cables
    modules: Modules
    items: tuple[Item, ...] = ()
    tiers: tuple[tuple[str, str], ...] = ()
    retired: tuple[Retired, ...] = ()

    @property
    def networks(self) -> list[str]:
        return list(dict.fromkeys(network for network, _ in self.tiers))

    @cached_property
    def wiring(self) -> Wiring:
        """All links of all networks, in the order of `links`."""
        links, a, b = self.links, self.links.a, self.links.b
        names, a_leg = tuple(self.devices.name.tolist()), a.leg if a.leg.any() else None
        return Wiring(
            names, self.devices.role, a.device, a.port, b.device, b.port, b.leg, links.speed_gbit_s, links.plane, a_leg
        )

    def of_articles(self, attribute: str, items: Ints) -> Texts:
        """One attribute of the article of each of these items."""
        return np.array([getattr(item.article, attribute) for item in self.items], dtype=object)[items]

    @cached_property
    def link_networks(self) -> Texts:
        return np.array([network for network, _ in self.tiers], dtype=object)[self.links.tier]

    @cached_property
    def first_links(self) -> Ints:
        """The first link of each cable."""
        first = np.empty(len(self.cables), dtype=np.int64)
        first[self.links.cable[::-1]] = np.arange(len(self.links))[::-1]
        return first

    @cached_property
    def link_labels(self) -> Texts:
        """The first end and its port, such as `N17-3` or `gpu017-3`, after the name of any network but compute."""
        a = self.links.a
        ports = np.array([str(port) for port in range(a.port.max(initial=0) + 1)], dtype=object)
        labels: Texts = self.devices.label_stem[a.device] + ports[a.port]
        if a.leg.any():
            labels += np.array(["", *"abcdefghijklmnopqrstuvwxyz"], dtype=object)[a.leg]
        if self.networks != [COMPUTE]:
            prefixes = [f"{network}-" * (network != COMPUTE) for network, _ in self.tiers]
            # The stem of a network's own switch holds its name already.
            is_own = self.devices.network[a.device] == self.link_networks
            labels = np.where(is_own, labels, np.array(prefixes, dtype=object)[self.links.tier] + labels)
        return labels

    @property
    def cable_labels(self) -> Texts:
        """A cable goes by the label of its first link."""
        return self.link_labels[self.first_links]

    def link_table(self) -> dict[str, NDArray[Any]]:
        """The columns of the links CSV."""
        links, devices, items = self.links, self.devices, self.cables.item[self.links.cable]
        lengths = np.array([plain_number(item.article.length_m) for item in self.items], dtype=object)
        details = {
            "length_m": lengths[items],
            "medium": self.of_articles("medium", items),
            "label": self.link_labels,
            "cable": self.cable_labels[links.cable],
            "part_number": self.of_articles("number", items),
            "phase": links.phase,
            "network": self.link_networks,
        }
        for side, end in (("a", links.a), ("b", links.b)):
            racks = devices.rack[end.device]
            details[f"{side}_rack"], details[f"{side}_hall"] = self.halls.rack_names[racks], self.halls.hall[racks] + 1
            details[f"{side}_interface"], details[f"{side}_height"] = end.interface, devices.height[end.device]
        return link_columns(self.wiring) | {column: details[column] for column in DETAIL_COLUMNS}

    def module_numbers(self, ends: Ends) -> Texts:
        """The part number of the module in each end's cage; empty where a cable plugs in itself."""
        modules, numbers = self.modules, np.full(len(ends), "", dtype=object)
        held, wanted = (each.device.astype(np.int64) << 16 | each.cage for each in (modules, ends))
        if len(modules):
            order = np.argsort(held)
            rows = order[np.searchsorted(held, wanted, sorter=order).clip(max=len(order) - 1)]
            found = held[rows] == wanted
            numbers[found] = self.of_articles("number", modules.item[rows[found]])
        return numbers

    @property
    def is_rack_used(self) -> NDArray[np.bool_]:
        """Whether each rack holds a device. The others are kept free for later ones."""
        return np.bincount(self.devices.rack, minlength=self.halls.rack_count) > 0

    def rack_loads(self) -> tuple[Floats, Floats]:
        """Rack units and kW in each rack."""
        devices = self.devices
        units, kw = (np.bincount(devices.rack, each, self.halls.rack_count) for each in (devices.units, devices.kw))
        return units, kw

    def renamed(self, names: tuple[str, ...]) -> "Installation":
        """Give the first devices other names. Where a name changes, labels follow it."""
        new = np.concatenate([np.array(names, dtype=object), self.devices.name[len(names) :]])
        stems = np.where(new == self.devices.name, self.devices.label_stem, new + "-")
        return replace(self, devices=replace(self.devices, name=new, label_stem=stems))

    def until(self, phase: int) -> "Installation":
        """What stands after a phase, where no later one moves anything."""
        kept = self.links.phase <= phase
        return self._part(self.devices.phase <= phase, kept, self.modules.phase <= phase)

    def of_network(self, network: str) -> "Installation":
        """One network's switches, links and parts, and the devices that it reaches."""
        links, devices = self.link_networks == network, self.devices.network == network
        devices[self.links.a.device[links]] = devices[self.links.b.device[links]] = True
        is_its = np.array([item.network == network for item in self.items] + [False])
        part = self._part(devices, links, is_its[self.modules.item])
        # Another network's switch may be a mere endpoint here.
        devices_items = np.where(is_its[part.devices.item], part.devices.item, -1)
        retired = tuple(each for each in self.retired if each.item.network == network)
        return replace(part, devices=replace(part.devices, item=devices_items), retired=retired)

    def of_links(self, links: NDArray[np.bool_]) -> "Installation":
        """Some links and the devices at their ends, with no modules."""
        devices = np.zeros(len(self.devices), dtype=bool)
        devices[self.links.a.device[links]] = devices[self.links.b.device[links]] = True
        return self._part(devices, links, np.zeros(len(self.modules), dtype=bool))

    def _part(self, devices: NDArray[np.bool_], links: NDArray[np.bool_], modules: NDArray[np.bool_]) -> "Installation":
        if devices.all() and links.all():
            return self
        kept_links, kept_modules = self.links.take(np.flatnonzero(links)), self.modules.take(np.flatnonzero(modules))
        cables = np.bincount(kept_links.cable, minlength=len(self.cables)) > 0
        new_device, new_cable = (np.cumsum(kept, dtype=np.int32) - 1 for kept in (devices, cables))
        a, b = (replace(end, device=new_device[end.device]) for end in (kept_links.a, kept_links.b))
        return replace(
            self,
            devices=self.devices.take(np.flatnonzero(devices)),
            links=replace(kept_links, a=a, b=b, cable=new_cable[kept_links.cable]),
            cables=self.cables.take(np.flatnonzero(cables)),
            modules=replace(kept_modules, device=new_device[kept_modules.device]),
        )


def empty_installation(halls: Halls, rack: Load) -> Installation:
    whole, real, text = (np.zeros(0, dtype=kind) for kind in (np.int32, float, object))
    small = whole.astype(np.int8)
    ends = Ends(whole, whole, small, whole, whole, LateTexts(lambda: text))
    devices = Devices(text, text, small, text, text, text, whole, whole, real, real, real, whole, text)
    links = Links(ends, ends, real, small, whole, whole, whole)
    return Installation(halls, rack, devices, links, Cables(whole, whole), Modules(whole, whole, whole, whole))
