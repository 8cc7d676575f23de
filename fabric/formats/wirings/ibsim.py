"""The net file of ibsim, the InfiniBand simulator: one plane, as one subnet."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from fabric.formats.comments import comment, title
from fabric.formats.request import ExportRequest
from fabric.model.cluster import COMPUTE
from fabric.model.errors import FabricError
from fabric.model.switches import switch_of, technology_of
from fabric.model.units import number
from fabric.model.wiring import Ints, Role, Wiring
from fabric.planning.study import Study
from fabric.topologies import wiring_refusal

MAX_SWITCH_PORTS = 254
SUBNET_ADDRESSES = 49_151

# What ibsim 0.10 can parse, by Gbit/s.
_RATES = {
    2.5: "1xSDR", 10: "4xSDR", 20: "4xDDR", 25: "1xEDR", 40: "4xQDR", 50: "1xHDR", 56: "4xFDR", 100: "4xEDR",
    200: "4xHDR",
}  # fmt: skip


def ways_split(wiring: Wiring, split: int) -> Ints:
    """Count the legs of each device's ports; 1 where no port is split."""
    ways = np.ones(len(wiring.names), dtype=np.int64)
    ways[wiring.b_device[wiring.b_leg > 0]] = split
    return ways


def flat_port(port: Ints, leg: Ints | int, ways: Ints) -> Ints:
    return np.asarray((port - 1) * ways + np.maximum(leg, 1))


def _rate_gbit_s(gbit_s: float) -> float:
    return max((rate for rate in _RATES if rate <= gbit_s), default=min(_RATES))


class _Subnet(NamedTuple):
    """What the file needs of a network beside its wiring. A leaf's ports count the legs of split ones."""

    switch: str | None
    leaf_ports: int
    spine_ports: int
    planes: int
    speeds_gbit_s: set[float]
    addresses: int

    def ports(self, role: int) -> int:
        return self.leaf_ports if role == Role.LEAF else self.spine_ports


def _subnet(study: Study) -> _Subnet:
    sizing, topology, switch = study.sizing, study.sizing.topology, study.design.switch
    if study.is_as_sized or not study.cluster:
        spine_ports = (topology.spine_radix or topology.radix) * bool(sizing.spines)
        addresses = sizing.endpoints + sizing.leaves + sizing.spines + sizing.cores
        speeds = {topology.link_gbit_s, sizing.attachment.endpoint_gbit_s}
        return _Subnet(switch, topology.radix * topology.split, spine_ports, topology.planes, speeds, addresses)
    network = next(each for each in study.cluster.plan.networks if each.name == (study.network or COMPUTE))
    mixed = study.cluster.sized[network.name]
    return _Subnet(
        switch if network.name == COMPUTE else network.switch,
        mixed.shape.ports * study.most_split,
        mixed.shape.spine_ports * bool(mixed.spines),
        network.leaf.planes,
        {network.up_gbit_s, *(group.gbit_s for group in mixed.groups)},
        len(mixed.seats.leaf) + mixed.leaves + mixed.spines + mixed.cores,
    )


def ibsim_refusal(request: ExportRequest) -> str:
    study, subnet = request.study, _subnet(request.study)
    switch = subnet.switch
    if switch and technology_of(switch) != "infiniband":
        return (
            f"ibsim simulates InfiniBand, and the {switch_of(switch).title} is no InfiniBand switch. "
            "Export the links or the GraphML, or choose an InfiniBand switch."
        )
    ports = max(subnet.leaf_ports, subnet.spine_ports)
    if ports <= MAX_SWITCH_PORTS:
        return wiring_refusal(study.sizing) if study.is_as_sized else study.refusal
    return (
        f"An InfiniBand switch has at most {MAX_SWITCH_PORTS} ports, and one of this design has {ports:,}, "
        "counting the legs of split ports. Lower radix, split or spine_radix; model a director as three tiers."
    )


def ibsim_notes(request: ExportRequest) -> list[str]:
    """Where the file differs from the design."""
    subnet, notes = _subnet(request.study), []
    for speed in sorted(subnet.speeds_gbit_s):
        if (rate := _rate_gbit_s(speed)) != speed:
            notes.append(
                f"ibsim has no rate of {number(speed)} Gbit/s, so those links are written as "
                f"{_RATES[rate]}, {number(rate)} Gbit/s."
            )
    if (planes := subnet.planes) > 1:
        notes.append(f"Each plane is a subnet of its own. This is plane {request.choices.plane} of {planes}.")
    if (split := request.study.most_split) > 1:
        notes.append(f"Each leaf port takes {split} numbers, so leg 2a is port {split + 1}.")
    if (addresses := subnet.addresses) > SUBNET_ADDRESSES:
        notes.append(f"A subnet has {SUBNET_ADDRESSES:,} addresses, and this plane needs {addresses:,}.")
    return notes


def write_ibsim(request: ExportRequest) -> str:
    """Every link is listed from both ends. A node's port p is its adapter mlx5_(p-1)."""
    subnet, plane = _subnet(request.study), request.choices.plane
    if refusal := ibsim_refusal(request):
        raise FabricError(refusal)
    if not 1 <= plane <= subnet.planes:
        raise FabricError(f"plane cannot be {plane}. Choose from 1 to {subnet.planes}.")
    wiring = request.study.named_wiring(request.workspace.naming)
    links, ways = np.flatnonzero(wiring.plane == plane), ways_split(wiring, request.study.most_split)
    a_device, b_device = wiring.a_device[links], wiring.b_device[links]
    a_port = flat_port(wiring.a_port[links], 0, ways[a_device])
    b_port = flat_port(wiring.b_port[links], wiring.b_leg[links], ways[b_device])
    rates = {speed: _RATES[_rate_gbit_s(speed)] for speed in np.unique(wiring.speed_gbit_s).tolist()}
    names, roles = wiring.names, wiring.roles.tolist()
    switches: dict[int, dict[int, str]] = defaultdict(dict)
    adapters = []
    columns = (a_device, a_port, b_device, b_port, wiring.speed_gbit_s[links])
    for a, port, b, far_port, speed in zip(*(column.tolist() for column in columns), strict=True):
        to_b = _peer(names[b], far_port, rates[speed])
        if roles[a] == Role.NODE:
            adapter = f"{names[a]} mlx5_{port - 1}"
            adapters.append(f'Hca\t1 "{adapter}"\n[1]{to_b}\n')
            switches[b][far_port] = _peer(adapter, 1, rates[speed])
        else:
            switches[a][port], switches[b][far_port] = to_b, _peer(names[a], port, rates[speed])
    records = [
        f'Switch\t{subnet.ports(roles[switch])} "{names[switch]}"\n'
        + "".join(f"[{port}]{peer}" for port, peer in sorted(ports.items()))
        + "\n"
        for switch, ports in sorted(switches.items())
    ]
    # ibsim's tables are fixed when it starts. A port more for each device is its port 0, and one entry is spare.
    devices = len(switches) + len(adapters)
    ports = sum(subnet.ports(roles[switch]) for switch in switches) + len(adapters) + devices
    start = comment(
        "ibsim stops at 2,048 nodes, 256 switches or 13,312 ports unless it is told more. Start it with:",
        f"ibsim -s -N {devices + 1} -S {len(switches) + 1} -P {ports + 1} FILE",
    )
    heading = [title(request.study.design.name), start, comment(*ibsim_notes(request)), "\n"]
    return "".join([*heading, *records, *adapters])


def _peer(name: str, port: int, rate: str) -> str:
    return f'\t"{name}"[{port}]\t# lid 0 {rate}\n'
