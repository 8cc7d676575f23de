"""CSV files for NetBox's import pages, numbered in the order in which they go in."""

import re
from collections.abc import Iterator
from itertools import repeat
from math import ceil

import numpy as np

from fabric.formats.comments import readme
from fabric.formats.networking.addresses_csv import (
    PURPOSES,
    Addresses,
    addresses_refusal,
    dotted,
    list_addresses,
    plan_of,
)
from fabric.formats.networking.netbox_ports import Columns, cable_columns, interface_groups, texts_of
from fabric.formats.request import ExportRequest
from fabric.formats.site_csv import cabling_notes, height_notes
from fabric.formats.table import guard
from fabric.formats.wirings.columns import cell_texts
from fabric.model.errors import FabricError, printable
from fabric.model.switches import switch_catalogue
from fabric.physical.breakouts import breakouts_of
from fabric.physical.installation import Installation, Texts
from fabric.planning.addressing import switches_of

# NetBox imports about three cables a second, and its server gives up on a request after 120 s.
ROWS_A_FILE = {"dcim-cables": 100}
USUAL_ROWS_A_FILE = 400

_README = """\
These files are for NetBox 4.7. Import them in the order of their numbers.

Each is named after its import page: 01-dcim-sites.csv goes in at /dcim/sites/import/, and a file
that ends in ipam-ip-addresses.csv at /ipam/ip-addresses/import/. Long tables are split over several
files, so that no import times out.

First delete the rows of the manufacturers, device roles and device types that your NetBox already has.
Devices and cables arrive with the status Planned.
"""

_MOST_CHARACTERS, _TALLEST_RACK_UNITS = 100, 100
_MOST_LEGS = 8
_NO_MAKER = "Unspecified"
_ROLE_COLOURS = {"leaf": "2196f3", "spine": "3f51b5", "core": "9c27b0"}
_INTERFACE_COLUMNS = ("device", "name", "type", "speed", "parent", "channels", "channel_id", "mgmt_only", "description")


def netbox_refusal(request: ExportRequest) -> str:
    if (legs := request.study.sizing.topology.split) > _MOST_LEGS:
        return f"NetBox has no breakout of {legs} legs. Split ports at most {_MOST_LEGS} ways, or use the links CSV."
    return addresses_refusal(request)


def netbox_notes(request: ExportRequest) -> list[str]:
    loading = "Load them in order, each on the import page of NetBox 4.7 that it is named after."
    return [loading, *cabling_notes(request)]


def netbox_readme(request: ExportRequest) -> str:
    remedy = ["Correct their positions from the vendor's drawing of the rack."] * bool(height_notes(request))
    return readme(_README, cabling_notes(request) + remedy)


def write_netbox(request: ExportRequest) -> dict[str, str]:
    """Write the import files, keyed by names such as `01-dcim-sites.csv`. A long table is split over several."""
    if refusal := netbox_refusal(request):
        raise FabricError(refusal)
    pieces: list[tuple[str, str]] = []
    for page, groups in _tables(request):
        header, size = ",".join(groups[0]), ROWS_A_FILE.get(page, USUAL_ROWS_A_FILE)
        lines = [line for group in groups for line in _lines(group)]
        pieces += [(page, "\n".join([header, *lines[at : at + size], ""])) for at in range(0, len(lines), size)]
    digits = max(2, len(str(len(pieces))))
    return {f"{number:0{digits}}-{page}.csv": text for number, (page, text) in enumerate(pieces, start=1)}


def _lines(columns: Columns) -> Iterator[str]:
    cells = (repeat(column) if isinstance(column, str) else column.tolist() for column in columns.values())
    return map(",".join, zip(*cells, strict=False))


def _cells(texts: list[str]) -> Texts:
    return cell_texts(np.array(texts, dtype=object))


def _name(text: str, noun: str) -> str:
    """One line that NetBox takes. It would keep an apostrophe, so a word guards what reads like a formula."""
    line = " ".join(printable(text).split())
    return (line if line and guard(line) == line else f"{noun} {line}")[: _MOST_CHARACTERS - 10].strip()


def _slugs(names: list[str]) -> Texts:
    """A slug that repeats gets a number."""
    slugs: dict[str, None] = {}
    for name in names:
        slug = "-".join(re.findall("[a-z0-9]+", name.lower()))
        slug = slug if slug[:1].isalpha() and guard(slug) == slug else f"x-{slug}".rstrip("-")
        slugs[f"{slug}_{len(slugs) + 1}" if slug in slugs else slug] = None
    return np.array(list(slugs), dtype=object)


def _tables(request: ExportRequest) -> Iterator[tuple[str, list[Columns]]]:
    installation, site_name = request.installation, _name(request.study.design.name, "Site")
    site, addresses, breakouts = _cells([site_name]), list_addresses(request), breakouts_of(installation)
    yield "dcim-sites", [{"name": site, "slug": _slugs([site_name]), "status": "planned"}]
    yield from _device_tables(request, site[0])
    names, is_management = cell_texts(installation.devices.name), plan_of(request).links.is_management
    groups = interface_groups(installation, switches_of(request.study), breakouts, is_management)
    groups.append(_uncabled_interfaces(addresses, names, has_own_ports=not is_management.any()))
    yield "dcim-interfaces", [{column: group.get(column, "") for column in _INTERFACE_COLUMNS} for group in groups]
    request.progress(0.5)
    yield "dcim-cables", [cable_columns(installation, breakouts)]
    yield "ipam-prefixes", _prefixes(request)
    request.progress(0.7)
    yield "ipam-ip-addresses", [_address_columns(addresses, names)]


def _device_tables(request: ExportRequest, site: str) -> Iterator[tuple[str, list[Columns]]]:
    installation = request.installation
    devices, rack_names = installation.devices, cell_texts(installation.halls.rack_names)
    top = devices.bottom_units + devices.units
    # NetBox counts in half units, so a blade is in its rack at no height.
    units = np.where(devices.units * 2 % 1 == 0, devices.units, 0)
    is_placed = (units > 0) & (devices.bottom_units * 2 % 1 == 0) & (top <= _TALLEST_RACK_UNITS)
    types, which = _device_types(installation, units.tolist())
    makers = sorted(set(types["manufacturer"]))
    yield "dcim-manufacturers", [{"name": _cells(makers), "slug": _slugs(makers)}]
    kinds = {kind: _name(kind, "Role") for kind in dict.fromkeys(devices.kind.tolist())}
    roles = dict(zip(kinds, _cells(list(kinds.values())), strict=True))
    colours = np.array([_ROLE_COLOURS.get(kind, "607d8b") for kind in kinds], dtype=object)
    yield "dcim-device-roles", [{"name": _cells(list(kinds.values())), "slug": _slugs(list(kinds)), "color": colours}]
    height = min(ceil(max(installation.rack.units, top.max()) - 1e-9), _TALLEST_RACK_UNITS)
    yield (
        "dcim-racks",
        [{"site": site, "name": rack_names, "status": "planned", "width": "19", "u_height": str(height)}],
    )
    columns: Columns = {name: _cells(cells) for name, cells in types.items()}
    yield "dcim-device-types", [columns | {"slug": _slugs(types["slug"]), "u_height": np.array(types["u_height"])}]
    asns = texts_of(plan_of(request).devices.asn)
    described: Columns = {
        "name": cell_texts(devices.name),
        "role": np.array([roles[kind] for kind in devices.kind.tolist()], dtype=object),
        "manufacturer": _cells(types["manufacturer"])[which],
        "device_type": _cells(types["model"])[which],
        "status": "planned",
        "site": site,
        "rack": rack_names[devices.rack],
        "position": texts_of(np.where(is_placed, devices.bottom_units + 1, 0)),
        "face": np.array(["", "front"], dtype=object)[is_placed.astype(np.int8)],
        "description": np.where(asns == "", "", "AS" + asns),
    }
    yield "dcim-devices", [described]


def _device_types(installation: Installation, units: list[float]) -> tuple[dict[str, list[str]], list[int]]:
    """The columns of the types, and each device's row among them. A model of two heights is two types."""
    devices, places = installation.devices, dict[tuple[str, float], int]()
    which = [places.setdefault(key, len(places)) for key in zip(devices.model.tolist(), units, strict=True)]
    items = dict(zip(which, devices.item.tolist(), strict=True))
    types: dict[str, list[str]] = {name: [] for name in ("manufacturer", "model", "slug", "part_number", "u_height")}
    for (title, height), place in places.items():
        article = installation.items[items[place]].article if items[place] >= 0 else None
        switch = switch_catalogue().get(article.part.id) if article else None
        model = _name(title, "Model")
        model += f" ({place + 1})" * (model in types["model"])
        number = article.number if article and not article.is_generic else ""
        slug = switch.netbox_slug or switch.id if switch else model
        row = (switch.vendor if switch else _maker_in(title)) or _NO_MAKER, model, slug, number[:50], f"{height:g}"
        for column, cell in zip(types.values(), row, strict=True):
            column.append(cell)
    return types, which


def _maker_in(title: str) -> str:
    """A DGX's name starts with its maker. Many firms build an `8x MI300X`, so that has none."""
    return next((each.vendor for each in switch_catalogue().values() if title.startswith(f"{each.vendor} ")), "")


def _uncabled_interfaces(addresses: Addresses, names: Texts, *, has_own_ports: bool) -> Columns:
    """Loopbacks, gateways, and the management ports of a cluster that has no network for them."""
    is_port = (addresses.purpose == PURPOSES.index("management")) & has_own_ports
    rows = np.flatnonzero(
        np.isin(addresses.purpose, list(map(PURPOSES.index, ["loopback", "management gateway"]))) | is_port
    )
    which = is_port[rows].astype(np.int8)
    return {
        "device": names[addresses.device[rows]],
        "name": addresses.interface[rows],
        "type": np.array(["virtual", "1000base-t"], dtype=object)[which],
        "mgmt_only": np.array(["false", "true"], dtype=object)[which],
    }


def _prefixes(request: ExportRequest) -> list[Columns]:
    plan, names = plan_of(request), request.installation.devices.name
    starts, bits, purposes = zip(*plan.subnets, strict=True)
    groups = [(np.array(starts), np.array(bits), np.array(purposes, dtype=object))]
    for block, words in ((plan.devices.node_block, "Node ports"), (plan.devices.management_block, "Management ports")):
        # The block of a network's only leaf is the network's.
        leaves = np.flatnonzero((block.start > 0) & ~np.isin(block.start << 6 | block.bits, groups[0][0] << 6 | bits))
        groups.append((block.start[leaves], block.bits[leaves], f"{words} on " + names[leaves]))
    return [
        {"prefix": dotted(start, length), "status": "active", "description": cell_texts(words)}
        for start, length, words in groups
    ]


def _address_columns(addresses: Addresses, names: Texts) -> Columns:
    """A device's first management address is its primary one."""
    managed = np.flatnonzero(addresses.purpose == PURPOSES.index("management"))
    is_primary = np.zeros(len(addresses.device), dtype=np.int8)
    is_primary[managed[np.unique(addresses.device[managed], return_index=True)[1]]] = 1
    roles = np.array([purpose * (purpose == "loopback") for purpose in PURPOSES], dtype=object)
    return {
        "address": dotted(addresses.address, addresses.bits),
        "status": "active",
        "role": roles[addresses.purpose],
        "device": names[addresses.device],
        "interface": cell_texts(addresses.interface),
        "is_primary": np.array(["", "true"], dtype=object)[is_primary],
    }
