"""The address plan as a table, with one row an address."""

from typing import NamedTuple

import numpy as np

from fabric.formats.request import ExportRequest
from fabric.formats.site_csv import installation_refusal
from fabric.formats.wirings.columns import cell_texts, csv_lines
from fabric.model.address_pools import UNNUMBERED
from fabric.model.errors import FabricError
from fabric.model.phasing import SPINES_FIRST
from fabric.model.wiring import Ints
from fabric.physical.addresses import AddressPlan
from fabric.physical.installation import Texts
from fabric.planning.addressing import address_plan

LOOPBACK, MANAGEMENT_PORT, MANAGEMENT_GATEWAY = "lo", "eth0", "vlan1"
PURPOSES = ("loopback", "management", "management gateway", "switch link", "node link")


class Addresses(NamedTuple):
    """One entry an address, device by device. `purpose` is a place in PURPOSES, and `gateway` is 0 on a router."""

    device: Ints
    interface: Texts
    address: Ints
    bits: Ints
    gateway: Ints
    network: Texts
    purpose: Ints


def dotted(addresses: Ints, bits: Ints | None = None) -> Texts:
    """Write addresses as `10.0.0.1`, or with `bits` as `10.0.0.1/31`. Address 0 gives an empty text."""
    highs, which = np.unique(addresses >> 8, return_inverse=True)
    heads = np.array([f"{high >> 16}.{high >> 8 & 255}.{high & 255}." for high in highs.tolist()], dtype=object)
    lengths = [f"/{length}" for length in range(33)] if bits is not None else [""]
    tails = np.array([[f"{low}{length}" for length in lengths] for low in range(256)], dtype=object)
    texts, rows = np.full(len(addresses), "", dtype=object), np.flatnonzero(addresses)
    texts[rows] = heads[which[rows]] + tails[addresses[rows] & 255, 0 if bits is None else bits[rows]]
    return texts


def plan_of(request: ExportRequest) -> AddressPlan:
    return address_plan(request.study, request.workspace.addressing)


def list_addresses(request: ExportRequest) -> Addresses:
    installation, of_devices, of_links = request.installation, plan_of(request).devices, plan_of(request).links
    every, links, networks = np.arange(len(installation.devices)), installation.links, installation.devices.network
    own, block = of_devices.management, of_devices.management_block
    subnet = of_links.a & -(1 << 32 - of_links.bits)
    gateway = np.select([of_links.is_management, of_links.is_peering], [subnet + 1, 0], of_links.b)
    purpose = np.select([of_links.is_management, of_links.is_peering], [1, 3], 4)
    groups = (
        (every, LOOPBACK, of_devices.loopback, 32, 0, networks, 0),
        (every, MANAGEMENT_PORT, own.start, own.bits, (own.start & -(1 << 32 - own.bits)) + 1, "", 1),
        (every, MANAGEMENT_GATEWAY, block.start + (block.start > 0), block.bits, 0, networks, 2),
        (links.b.device, links.b.interface, of_links.b, of_links.bits, 0, installation.link_networks, purpose),
        (links.a.device, links.a.interface, of_links.a, of_links.bits, gateway, installation.link_networks, purpose),
    )
    parts = []
    for group in groups:
        has_address = np.asarray(group[2]) > 0
        cells = (np.array(cell, dtype=object) if isinstance(cell, str) else np.asarray(cell) for cell in group)
        parts.append([np.broadcast_to(cell, has_address.shape)[has_address] for cell in cells])
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return Addresses(*(column[order] for column in columns))


def addresses_refusal(request: ExportRequest) -> str:
    if refusal := installation_refusal(request):
        return refusal
    try:
        plan_of(request)
    except FabricError as error:
        return str(error)
    return ""


def addresses_notes(request: ExportRequest) -> list[str]:
    study = request.study
    moves = len(study.sizings) > 1 and study.design.phase_policy != SPINES_FIRST
    if not moves or request.workspace.addressing.links == UNNUMBERED or not plan_of(request).links.is_peering.any():
        return []
    return [
        "A link that a later phase moves takes its /31 along to its new port on the upper switch. "
        "Unnumbered links, or buying the spines first, avoid that."
    ]


def write_addresses_csv(request: ExportRequest) -> str:
    rows = list_addresses(request)
    asns = np.array([str(asn or "") for asn in plan_of(request).devices.asn.tolist()], dtype=object)
    columns = {
        "device": cell_texts(request.installation.devices.name)[rows.device],
        "interface": cell_texts(rows.interface),
        "address": dotted(rows.address, rows.bits),
        "asn": asns[rows.device],
        "gateway": dotted(rows.gateway),
        "network": cell_texts(rows.network),
        "purpose": np.array(PURPOSES, dtype=object)[rows.purpose],
    }
    return "\n".join([",".join(columns), *csv_lines(columns), ""])
