"""An InfiniBand subnet as its tools list it, port by port. GUIDs identify its devices."""

import re
from array import array
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from fabric.model.errors import FileError, quote
from fabric.model.findings import Finding
from fabric.model.units import count
from fabric.model.wiring import Ints
from fabric.planning.audit.built import disagreement
from fabric.traffic.arrays import Floats, Mask

Kind = Literal["switch", "adapter", "aggregation node", "router", "unknown"]

PORTS_A_DEVICE = 10_000
# One of the four chips of a Quantum-X800 switch. The two chips of a Q3200 are switches of their own.
CHIP = re.compile(r"MF\d+;([^:]+):Q34[^/]*/U([1-4])")

# The rates that parts are sold under: 4xQDR is 40 Gbit/s, though its encoding leaves 32 for data.
_LANE_GBIT_S = {"SDR": 2.5, "DDR": 5, "QDR": 10, "FDR10": 10, "FDR": 14, "EDR": 25, "HDR": 50, "NDR": 100, "XDR": 200}
# A lane signals up to this much faster than it is sold: HDR at 53.125 Gbit/s.
_SIGNALLING_OVERHEAD = 1.07
_SPEED = re.compile(r"\s*(1|2|4|8|12)X\s*(?:([A-Z]DR(?:10)?)|([0-9]{1,3}(?:[.,][0-9]{1,6})?))(?:\s|$)")
_SWITCH_DESCRIPTION = re.compile(
    r"MF\d+;|(?:MT\d+ )?(?:Quantum|SwitchX|Switch-?IB|Infiniscale).* Mellanox Technologies"
)
_MOST_ADAPTER_PORTS = 4


class Device(NamedTuple):
    kind: Kind
    description: str


class Links(NamedTuple):
    """Each link once. An end is its device's place in `guids` and its port; an unknown speed is NaN.

    `lone_line` is the line of a link that is listed from one end only, and 0 for the others.
    """

    guids: list[str]
    device: Ints
    port: Ints
    speed_gbit_s: Floats
    lone_line: Ints


@lru_cache(maxsize=256)
def speed_gbit_s(printed: str) -> float:
    """The nominal speed of a width and a lane's rate, such as `4xNDR` or `4X 106.25 Gbps`. NaN if it is unknown."""
    if not (parts := _SPEED.match(printed.upper())):
        return np.nan
    lane = _LANE_GBIT_S.get(parts[2]) or float((parts[3] or "nan").replace(",", "."))
    sold = (rate for rate in _LANE_GBIT_S.values() if rate <= lane <= rate * _SIGNALLING_OVERHEAD)
    return int(parts[1]) * next(sold, np.nan)


def damaged(number: int, line: str, again: str) -> FileError:
    return FileError(f"The dump is truncated or damaged at line {number:,}: {quote(line.strip())}. {again}")


def check_whole(lone_line: Ints, again: str) -> None:
    """Refuse a dump in which any of these links is listed from one end only."""
    if lone_line.any():
        raise FileError(f"The dump is truncated: {_lacks(lone_line)}. {again}")


def extract_warning(lone_line: Ints, again: str) -> list[Finding]:
    """Warn of links that are listed from one end only, for the formats in which each line describes a whole link."""
    if not lone_line.any():
        return []
    what = f"The dump is truncated or an extract: {_lacks(lone_line)}. The figures cover only what it lists."
    return [Finding(what, "file", again)]


def _lacks(lone_line: Ints) -> str:
    lines = lone_line[lone_line > 0]
    return f"it lacks the other end of {count(len(lines), 'link')}, the first on line {lines.min():,}"


def silent_peers_warning(lines: list[int]) -> list[Finding]:
    """Warn of ports that are up, though the tool got no answer from their far end."""
    if not lines:
        return []
    what = f"Left out {count(len(lines), 'link')} whose far end did not answer, the first on line {lines[0]:,}."
    return [Finding(what, "file", "Check that device, and save the dump again.")]


class Subnet:
    """Listings are kept as plain numbers, since a dump has millions."""

    def __init__(self) -> None:
        self.devices: dict[str, Device] = {}
        self._numbers: dict[str, int] = {}
        self._listings, self._speeds = array("q"), array("d")

    def add_device(self, guid: str, kind: Kind, description: str) -> None:
        """The first description counts, and the first kind that is known."""
        known = self.devices.get(guid)
        if known and (known.kind != "unknown" or kind == "unknown"):
            return
        description = known.description if known else description.strip()
        if kind in ("adapter", "unknown") and "aggregation node" in description.lower():
            kind = "aggregation node"
        elif kind == "unknown" and description.endswith("/RT"):
            kind = "router"
        self.devices[guid] = Device(kind, description)

    def add_listing(self, guid: str, port: int, peer: str, peer_port: int, speed: str, line: int) -> None:
        """One end's account of a link. `speed` is as printed."""
        numbers = self._numbers
        near = numbers.setdefault(guid, len(numbers)) * PORTS_A_DEVICE + port
        far = numbers.setdefault(peer, len(numbers)) * PORTS_A_DEVICE + peer_port
        self._listings.extend((near, far, line))
        self._speeds.append(speed_gbit_s(speed))

    def port_zero(self, guid: str) -> int:
        """The number from which a device's ports count, for readers that keep it and call `add_ends`."""
        return self._numbers.setdefault(guid, len(self._numbers)) * PORTS_A_DEVICE

    def add_ends(self, near: int, far: int, speed: str, line: int) -> None:
        self._listings.extend((near, far, line))
        self._speeds.append(speed_gbit_s(speed))

    def add_all(self, listings: Ints, speeds_gbit_s: Iterable[float]) -> None:
        """Many listings at once, each a row of its near end, far end and line."""
        self._listings.frombytes(listings.astype(np.int64, copy=False).tobytes())
        self._speeds.extend(speeds_gbit_s)

    def links(self) -> Links:
        guids, listings = list(self._numbers), np.asarray(self._listings).reshape(-1, 3).T
        ends, lines = listings[:2], listings[2]
        if clash := disagreement(ends, ends[::-1], np.ones(ends.shape, dtype=bool)):
            device, port = divmod(clash[0], PORTS_A_DEVICE)
            name = known.description if (known := self.devices.get(guids[device])) else guids[device]
            raise FileError(
                f"Lines {lines[clash[1]]:,} and {lines[clash[2]]:,} give port {port} of {quote(name)} "
                "different peers. Load the output of one run."
            )
        _, rows, link = np.unique(ends.min(axis=0), return_index=True, return_inverse=True)
        speeds = np.full(len(rows), np.nan)
        np.fmin.at(speeds, link, self._speeds)
        from_one, from_other = (np.bincount(link, near <= far) for near, far in (ends, ends[::-1]))
        lone_line = np.where(from_one * from_other == 0, lines[rows], 0)
        return Links(guids, *np.divmod(ends[:, rows], PORTS_A_DEVICE), speeds, lone_line)

    def settle_kinds(self, links: Links) -> Mask:
        """Decide the kinds that the dump does not give, and return which links join two switches.

        These dumps name an adapter port by port. So a device with several ports is a switch, unless they are
        the lanes of one XDR port.
        """
        devices = [self.devices[guid] for guid in links.guids]
        is_chip = np.array(["/U" in text and bool(CHIP.fullmatch(text)) for _, text in devices], dtype=bool)
        has_many = np.bincount(links.device[~is_chip[links.device[::-1]]], minlength=len(devices)) > 1
        has_many[links.device[links.port > _MOST_ADAPTER_PORTS]] = True
        is_switch = np.array([device.kind == "switch" for device in devices], dtype=bool)
        for place, ((kind, description), many) in enumerate(zip(devices, has_many.tolist(), strict=True)):
            if kind == "unknown":
                if many or _SWITCH_DESCRIPTION.match(description):
                    is_switch[place] = many = True
                self.devices[links.guids[place]] = Device("switch" if many else "adapter", description)
        return np.asarray(is_switch[links.device].all(axis=0))
