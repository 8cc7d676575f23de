"""The nearest NIC of each GPU, and warnings about far ones."""

from collections import Counter
from dataclasses import dataclass

from fabric.model.findings import Finding
from fabric.model.node import PCIE_LEVELS, NodeTopology, PcieLevel, Place
from fabric.model.node_record import write_numbers


@dataclass(frozen=True)
class NicPath:
    """A GPU's path to a NIC. `nic` is None without a fabric NIC, and `level` where places are unknown."""

    gpu: int
    nic: int | None = None
    level: PcieLevel | None = None
    crosses_socket: bool | None = None


def distance(level: PcieLevel | None) -> int:
    """Rank a PCIe path from 1 for PIX to 5 for SYS. An unknown path is taken as the longest."""
    return PCIE_LEVELS.index(level or "SYS") + 1


def nearest_nics(node: NodeTopology) -> list[NicPath]:
    """Find each GPU's nearest fabric NIC. GPUs share equally near NICs evenly."""
    paths = []
    users: Counter[int | None] = Counter()
    for gpu, place in enumerate(node.gpus):
        options = [
            NicPath(gpu, index, place.level_to(nic.place), _crosses_socket(place, nic.place))
            for index, nic in enumerate(node.nics)
            if nic.fabric
        ]
        path = min(
            options,
            key=lambda option: (distance(option.level), bool(option.crosses_socket), users[option.nic]),
            default=NicPath(gpu),
        )
        users[path.nic] += 1
        paths.append(path)
    return paths


def _crosses_socket(gpu: Place, nic: Place) -> bool | None:
    """Whether the path leaves its socket. Where sockets are unknown, leaving the NUMA node counts."""
    if gpu.socket is not None and nic.socket is not None:
        return gpu.socket != nic.socket
    level = gpu.level_to(nic)
    return None if level is None else level == "SYS"


def nic_findings(node: NodeTopology) -> list[Finding]:
    if not node.fabric_nics:
        remedy = "Give the number of NICs and their speed, under Edit on the GPU nodes page."
        return [Finding("The node has no NIC on the compute fabric.", "node", remedy, level="note")]
    crossing = [path.gpu for path in nearest_nics(node) if path.crosses_socket]
    if not crossing:
        return []
    who = f"GPU {crossing[0]} reaches its" if len(crossing) == 1 else f"GPUs {write_numbers(crossing)} reach their"
    border = "a socket" if node.gpus[crossing[0]].socket is not None else "NUMA nodes, which may be on two sockets"
    remedy = "That path is slow for GPUDirect RDMA: put a fabric NIC beside each GPU."
    return [Finding(f"{who} nearest NIC across {border}.", "node", remedy)]
