"""FRR's configuration for each switch of the Ethernet fat trees: eBGP, with multipath over every uplink."""

from collections import Counter
from dataclasses import replace

import numpy as np

from fabric.formats.comments import comment, title
from fabric.formats.networking.addresses_csv import LOOPBACK, MANAGEMENT_GATEWAY, addresses_refusal, dotted, plan_of
from fabric.formats.networking.containerlab import lab_files, linux_names
from fabric.formats.request import ExportRequest
from fabric.formats.site_csv import installation_refusal
from fabric.model.cluster import COMPUTE
from fabric.model.errors import FabricError
from fabric.model.switches import TECHNOLOGY_TITLES
from fabric.model.units import listed
from fabric.model.wiring import Ints
from fabric.physical.addresses import Mask
from fabric.physical.installation import Texts
from fabric.planning.addressing import ethernet_networks, technologies_of

# The most that FRR's own packages are built for.
_MOST_PATHS = 256
_NO_QOS = "Port settings and the QoS that RoCE needs (PFC, ECN) are left out"
# A route that came from above never goes up again, so no leaf carries traffic between spines.
_POLICY = """\
bgp community-list standard FROM-ABOVE seq 5 permit 64512:1
!
route-map ALL permit 10
exit
!
route-map MARK permit 10
 set community 64512:1
exit
!
route-map UNMARKED deny 10
 match community FROM-ABOVE
exit
!
route-map UNMARKED permit 20
exit
!
"""
_GROUPS = "".join(
    f" neighbor {group} {setting}\n"
    for group in ("UP", "DOWN")
    for setting in ("peer-group", "remote-as external", "advertisement-interval 0", "timers connect 5")
)
_GROUP_POLICIES = """\
  neighbor UP route-map MARK in
  neighbor UP route-map UNMARKED out
  neighbor DOWN route-map ALL in
  neighbor DOWN route-map ALL out
"""


def _left_out(request: ExportRequest) -> dict[str, str]:
    """The reason for each network that gets no configuration."""
    reasons = {
        network: f"BGP does not route {TECHNOLOGY_TITLES[technology]}."
        for network, technology in technologies_of(request.study).items()
        if technology and network not in ethernet_networks(request.study)
    }
    if COMPUTE not in reasons and request.study.sizing.needs_longer_paths:
        reasons[COMPUTE] = (
            "A Megafly or dragonfly needs adaptive routing over longer paths, and BGP takes only the shortest, "
            "which would leave most links between groups idle."
        )
    return {network: reason for network, reason in reasons.items() if request.study.network in (None, network)}


def _configured(request: ExportRequest) -> list[str]:
    asked = [request.study.network] if request.study.network else technologies_of(request.study)
    return [network for network in asked if network not in _left_out(request)]


def frr_refusal(request: ExportRequest) -> str:
    if refusal := installation_refusal(request):
        return refusal
    if not _configured(request):
        return " ".join([*_left_out(request).values(), "FRR's files are for a fat tree of Ethernet switches."])
    return addresses_refusal(request)


def frr_notes(request: ExportRequest) -> list[str]:
    installation = request.study.installation
    notes, left_out = [f"{_NO_QOS}."], _left_out(request)
    for reason in dict.fromkeys(left_out.values()):
        networks = [network for network, own in left_out.items() if own == reason]
        notes.append(f"The {listed(networks)} switches get no files. {reason}")
    is_router, ends = np.isin(installation.devices.network, _configured(request)), installation.links.b
    lower = installation.links.a.device
    if (uplinks := np.bincount(lower[is_router[lower]]).max(initial=0)) > _MOST_PATHS:
        notes.append(f"FRR spreads a route over at most {_MOST_PATHS} paths, and a switch has {uplinks:,} uplinks.")
    names = ends.interface[is_router[ends.device]]
    if changed := sorted(name for name in set(names.tolist()) if "/" in name or ":" in name)[:1]:
        renamed = f"{changed[0]} is written {linux_names(np.array(changed, dtype=object))[0]}"
        notes.append(f"Linux allows no / or : in an interface's name, so {renamed}. Check the names on the switch.")
    return notes


def _by_device(device: Ints, lines: Texts, device_count: int) -> list[str]:
    """The lines of each device, joined."""
    ends = np.cumsum(np.bincount(device, minlength=device_count)).tolist()
    ordered = lines[np.argsort(device, kind="stable")].tolist()
    return ["".join(ordered[start:end]) for start, end in zip([0, *ends], ends, strict=False)]


def _path_counts(near: Ints, far_asn: Ints, is_uplink: Mask) -> Counter[int]:
    """The most equal paths that each switch can have: its uplinks, or its links to one system below."""
    paths = Counter[int]()
    pairs, counts = np.unique(near.astype(np.int64) << 32 | np.where(is_uplink, 0, far_asn), return_counts=True)
    for device, count in zip((pairs >> 32).tolist(), counts.tolist(), strict=True):
        paths[device] = max(paths[device], count)
    return paths


def write_frr(request: ExportRequest) -> dict[str, str]:
    """Write `NAME/frr.conf` for each switch, and the files of the lab, keyed by file name."""
    if refusal := frr_refusal(request):
        raise FabricError(refusal)
    networks = _configured(request)
    if request.study.network:
        # A switch may also have sessions on another network's links.
        request = replace(request, choices=replace(request.choices, network=None))
    installation, of_devices = request.installation, plan_of(request).devices
    devices, count = installation.devices, len(installation.devices)
    is_router = np.isin(devices.network, networks)
    routers, rows = np.flatnonzero(is_router), np.flatnonzero(plan_of(request).links.is_routed)
    links, of_links = installation.links.take(rows), plan_of(request).links.take(rows)
    # Every link's upper end, then the lower end of those between switches.
    up = np.flatnonzero(of_links.is_peering)
    a_name, b_name = linux_names(links.a.interface), linux_names(links.b.interface)
    near, far = np.append(links.b.device, links.a.device[up]), np.append(links.a.device, links.b.device[up])
    port, far_port = np.append(b_name, a_name[up]), np.append(links.a.interface, links.b.interface[up])
    own, peer = np.append(of_links.b, of_links.a[up]), np.append(of_links.a, of_links.b[up])
    peers = np.flatnonzero(np.append(of_links.is_peering, np.ones(len(up), dtype=bool)))

    address = np.where(own > 0, " ip address " + dotted(own) + "/31\n", "")
    stanzas = "interface " + port + ("\n description " + devices.name + " ")[far] + far_port + "\n" + address + "exit\n"
    neighbours = np.where(peer[peers] > 0, dotted(peer[peers]), port[peers] + " interface")
    ports = _by_device(near, stanzas, count)
    # Two leaves that are joined directly pass on to each other only what lies below them.
    is_peer = (devices.role[near] == devices.role[far]) & (devices.network[near] == devices.network[far])
    is_up = (peers >= len(rows)) | is_peer[peers]
    groups = np.array([" peer-group DOWN\n", " peer-group UP\n"], dtype=object)[is_up.astype(np.int8)]
    sessions = _by_device(near[peers], " neighbor " + neighbours + groups, count)
    paths = _path_counts(near[peers], of_devices.asn[far[peers]], is_up)

    heading = title(request.study.design.name) + comment(f"{_NO_QOS}.")
    loopbacks, management = dotted(of_devices.loopback), of_devices.management_block
    blocks = [dotted(block.start, block.bits) for block in (of_devices.node_block, management)]
    gateways = dotted(management.start + (management.start > 0), management.bits)
    files = lab_files(
        request, routers, rows[is_router[links.b.device] & (is_router[links.a.device] | ~of_links.is_peering)]
    )
    for router in routers.tolist():
        name, loopback = devices.name[router], loopbacks[router]
        prefixes = filter(None, [f"{loopback}/32", *(block[router] for block in blocks)])
        files[f"{name}/frr.conf"] = "".join(
            [
                f"{heading}frr defaults datacenter\nhostname {name}\n!\n",
                f"interface {LOOPBACK}\n ip address {loopback}/32\nexit\n",
                f"interface {MANAGEMENT_GATEWAY}\n ip address {gateways[router]}\nexit\n" * bool(gateways[router]),
                f"{ports[router]}!\n{_POLICY}router bgp {of_devices.asn[router]}\n bgp router-id {loopback}\n",
                f" no bgp network import-check\n bgp bestpath as-path multipath-relax\n{_GROUPS}",
                f"{sessions[router]} address-family ipv4 unicast\n",
                *(f"  network {prefix}\n" for prefix in prefixes),
                _GROUP_POLICIES,
                f"  maximum-paths {min(paths[router] or 1, _MOST_PATHS)}\n exit-address-family\nexit\n",
            ]
        )
    return files
