"""Audit a listing from LLDP or NetBox against every network of the design that it covers."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from fabric.model.cages import linux_name
from fabric.model.cluster import COMPUTE
from fabric.model.findings import Finding
from fabric.model.sizing import Sizing
from fabric.model.wiring import Ints, Role, Wiring, port_label
from fabric.physical.installation import Installation
from fabric.planning.audit.bandwidth import BandwidthCost, bandwidth_between, bandwidth_cost
from fabric.planning.audit.built import ANY_SWITCH, Alias, ImportedFabric, ordered_wiring
from fabric.planning.audit.by_names import comparable
from fabric.planning.audit.faults import compare
from fabric.planning.audit.links import End
from fabric.planning.audit.result import AS_BUILT, Audit
from fabric.planning.audit.tags import tags_in


def audit_listing(
    installation: Installation,
    sizing: Sizing,
    ethernet: Collection[str],
    listed: ImportedFabric,
    aliases: Mapping[str, Alias],
    only: str | None = None,
) -> tuple[Audit, BandwidthCost]:
    """`ethernet` names the networks on which LLDP runs, and `only` picks one. The cost is the first one's."""
    rows, built, unchecked_count = comparable(listed, installation, ethernet, aliases, only)
    design = replace(installation, links=installation.links.take(rows)).wiring
    tags = tags_in(installation, rows)
    result = compare(design, 1, built, aliases, lambda: tags)

    # Where the file spells interfaces as the design does, the design knows the name of an empty port.
    assert built.interfaces is not None
    spellings, interfaces = set(built.interfaces.flat), dict(result.interfaces)
    ours = set(tags.interfaces.flat)
    is_alike = 2 * len(spellings & {*ours, *map(linux_name, ours)}) > len(spellings)
    for fault in result.faults["missing"] + result.faults["miswired"] if is_alike else ():
        for side, devices in enumerate((design.a_device, design.b_device)):
            row = fault.link.row
            if design.roles[devices[row]] != Role.NODE or tags.interfaces[side, row] in spellings:
                end = End(design.names[devices[row]], port_label(design, row, side))
                interfaces[end] = tags.interfaces[side, row]
    result = replace(result, interfaces=interfaces, unchecked_link_count=unchecked_count)

    network = min(set(installation.link_networks[rows]), key=installation.networks.index)
    as_built = _with_faults(installation, network, rows, result, built.wiring)
    if installation.networks == [COMPUTE] and len(installation.devices) == sizing.switch_count + sizing.node_count:
        return result, bandwidth_cost(sizing, sizing.topology.planes, as_built)
    note = Finding(f"The bandwidth is that of the {network} network.", "bandwidth", level="note")
    designed = _with_faults(installation, network, rows, None, built.wiring)
    return replace(result, findings=[*result.findings, note]), bandwidth_between(designed, as_built)


def _with_faults(installation: Installation, network: str, rows: Ints, result: Audit | None, built: Wiring) -> Wiring:
    """One network as designed, changed by the faults found. Links that were not checked count as designed."""
    links, devices, is_its = installation.links, installation.devices, installation.link_networks == network
    ends = np.array([(end.device, end.port, end.leg) for end in (links.a, links.b)], dtype=np.int64)
    names, roles = devices.name.tolist(), np.where(devices.network == network, devices.role, Role.NODE).tolist()
    speeds, added = links.speed_gbit_s.copy(), []
    if result:
        built_roles = dict(zip(built.names, built.roles.tolist(), strict=True))
        names += result.strangers
        roles += [ANY_SWITCH * (built_roles[name.removesuffix(AS_BUILT)] != Role.NODE) for name in result.strangers]
        places, faults = {name: place for place, name in enumerate(names)}, result.faults
        for difference in result.speed_differences:
            speeds[rows[links.speed_gbit_s[rows] == difference.designed_gbit_s]] = difference.found_gbit_s
        for fault in faults["slow"]:
            speeds[rows[fault.link.row]] = fault.found.speed_gbit_s if fault.found else 0
        usual_gbit_s, port = float(np.median(speeds[is_its])), int(ends[:, 1].max())
        is_its[rows[[fault.link.row for fault in faults["missing"] + faults["miswired"]]]] = False
        for found in filter(None, (fault.found for fault in faults["miswired"] + faults["unexpected"])):
            pair = [places[end.device] for end in found[:2]]
            is_far = any(place < len(devices) and devices.network[place] not in ("", network) for place in pair)
            if any(roles[place] for place in pair) and not is_far:
                added.append(([(place, port + 1, 0) for place in pair], found.speed_gbit_s or usual_gbit_s))
    more = np.array([pair for pair, _ in added], dtype=np.int64).reshape(-1, 2, 3).transpose(1, 2, 0)
    ends, speeds = np.concatenate([ends[:, :, is_its], more], axis=2), np.append(speeds[is_its], [s for _, s in added])
    if not len(speeds):
        return built
    used = np.unique(ends[:, 0])
    ends[:, 0] = np.searchsorted(used, ends[:, 0])
    return ordered_wiring([names[device] for device in used], np.array(roles)[used], ends, speeds)[0]
