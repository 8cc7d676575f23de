"""What the links inside a node carry for some of its GPUs, efficiencies included."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fabric.model.node import LINK_LABELS, Link, NodeTopology
from fabric.nodes.link_efficiency import link_efficiencies
from fabric.nodes.nics import nearest_nics

Floats = NDArray[np.float64]


class InnerRate(NamedTuple):
    """A rate inside a node, or None if unknown. `on_nvswitch` says that one NVSwitch joins all the GPUs."""

    gbyte_s: float | None
    level: str
    on_nvswitch: bool = False


def _carried_gbyte_s(link: Link) -> float:
    return link.total_gbyte_s * link_efficiencies()[link.kind].share


def _rate_tables(node: NodeTopology, sets: NDArray[np.int64]) -> Floats:
    """For each row of GPU numbers, what each linked pair gets while all send. A switch's links are shared evenly."""
    carried = np.zeros((node.gpu_count, node.gpu_count))
    for link in node.links:
        for a, b in link.pairs():
            carried[a, b] = carried[b, a] = _carried_gbyte_s(link)
    rates = carried[sets[:, :, None], sets[:, None, :]]
    for link in node.links:
        if len(link.gpus) > 2:
            inside = np.isin(sets, link.gpus)
            peers = np.maximum(inside.sum(axis=1) - 1, 1)[:, None, None]
            np.divide(rates, peers, out=rates, where=inside[:, :, None] & inside[:, None, :])
    return rates


def _links_among(node: NodeTopology, gpus: tuple[int, ...]) -> list[Link]:
    chosen = set(gpus)
    return [link for link in node.links if len(chosen.intersection(link.gpus)) > 1]


def _on_links(gbyte_s: float, used: list[Link]) -> InnerRate:
    slowest = min(used, key=_carried_gbyte_s)
    on_nvswitch = len(used) == 1 and slowest.switched and slowest.kind == "nvlink"
    return InnerRate(gbyte_s, LINK_LABELS[slowest.kind], on_nvswitch)


def _pcie_gbyte_s(node: NodeTopology) -> float:
    """What a GPU's PCIe link carries, or 0 where the node does not say."""
    return (node.pcie_gbyte_s or 0) * node.links_known * link_efficiencies()["pcie"].share


def _on_pcie(node: NodeTopology, gbyte_s: float) -> InnerRate:
    return InnerRate(gbyte_s or None, "PCIe" if node.links_known else "GPU links")


def domain_rate(node: NodeTopology) -> InnerRate:
    """What one GPU sends into the switch of an NVLink domain."""
    switch = next(link for link in node.links if link.switched)
    return _on_links(_carried_gbyte_s(switch), [switch])


def ring_rates(node: NodeTopology, sets: NDArray[np.int64]) -> tuple[Floats, NDArray[np.bool_]]:
    """For each row of GPU numbers, the GB/s of all its rings together (0 if unknown), and whether links join it.

    Each ring crosses every cut of the GPUs, so the smallest cut limits them. A set that links do not join uses PCIe.
    """
    cuts = _smallest_cuts(_rate_tables(node, sets))
    return np.where(cuts > 0, cuts, _pcie_gbyte_s(node)), cuts > 0


def pair_rates(node: NodeTopology, sets: NDArray[np.int64]) -> tuple[Floats, NDArray[np.bool_]]:
    """For each row, the GB/s of the slowest pair while all send to all (0 if unknown), and whether it has a link.

    A GPU's peers without a link share its PCIe.
    """
    rates = _rate_tables(node, sets)
    linked = rates.min(axis=(1, 2), where=rates > 0, initial=np.inf)
    peers = (rates == 0).sum(axis=2).max(axis=1) - 1
    unlinked = np.where(peers > 0, _pcie_gbyte_s(node) / np.maximum(peers, 1), np.inf)
    return np.minimum(linked, unlinked), linked <= unlinked


def _rate_of(node: NodeTopology, gpus: tuple[int, ...], gbyte_s: Floats, on_links: NDArray[np.bool_]) -> InnerRate:
    rate = float(gbyte_s[0])
    return _on_links(rate, _links_among(node, gpus)) if on_links[0] else _on_pcie(node, rate)


@lru_cache(maxsize=1024)
def ring_rate(node: NodeTopology, gpus: tuple[int, ...]) -> InnerRate:
    """The rate of all rings over one set of two GPUs or more."""
    return _rate_of(node, gpus, *ring_rates(node, np.array([gpus])))


@lru_cache(maxsize=1024)
def pair_rate(node: NodeTopology, gpus: tuple[int, ...]) -> InnerRate:
    """The rate of the slowest pair in one set of two GPUs or more, while all send to all."""
    return _rate_of(node, gpus, *pair_rates(node, np.array([gpus])))


def _smallest_cuts(rates: Floats) -> Floats:
    """The smallest cut of each matrix in a stack."""
    cuts = rates.sum(axis=2).min(axis=1)
    # Where every pair is alike, as on a switch, the smallest cut takes one GPU off.
    uneven = ((rates != rates[:, :1, 1:2]) & ~np.eye(rates.shape[1], dtype=bool)).any(axis=(1, 2))
    if (unsolved := uneven & (cuts > 0)).any():
        cuts[unsolved] = _stoer_wagner(rates[unsolved])
    return np.asarray(cuts)


def _stoer_wagner(rates: Floats) -> Floats:
    """Stoer and Wagner's algorithm on all the matrices at once; networkx takes one graph at a time. Spoils `rates`."""
    rows, best = np.arange(len(rates)), np.full(len(rates), np.inf)
    for size in range(rates.shape[1], 1, -1):
        rates, pull = rates[:, :size, :size], np.zeros((len(rows), size))
        before = last = np.zeros_like(rows)
        for _ in range(size - 1):
            pull += rates[rows, last]
            pull[rows, last] = -np.inf
            before, last = last, pull.argmax(axis=1)
        best = np.minimum(best, pull[rows, last])
        # The last GPU merges into the one before it, and the one at the end takes its place.
        for side in (rates, rates.transpose(0, 2, 1)):
            side[rows, before] += side[rows, last]
            side[rows, last] = side[:, size - 1]
    return best


@lru_cache(maxsize=1024)
def nic_share(node: NodeTopology, gpus: tuple[int, ...]) -> float:
    """The share of the node's fabric ports that these GPUs drive: those of their nearest NICs."""
    if not node.fabric_nics:
        return len(gpus) / node.gpu_count
    nearest = [path.nic for path in nearest_nics(node)]
    return len({nearest[gpu] for gpu in gpus}) / len(set(nearest))
