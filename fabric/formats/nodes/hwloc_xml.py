"""hwloc's XML, versions 1 to 3. It lists GPU links only where hwloc was built with NVML or ROCm SMI.

Display adapters, GPUs that the driver does not see, virtual functions and NICs on less than 3 GB/s of PCIe are left
out, as are NICs without RDMA where some have it. The PCIe speed is that of the moment, so a known model's is used.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from xml.etree.ElementTree import Element

from fabric.formats.nodes.assemble import UNDO_PARTITIONS, PcieBranch, assemble, only_node, pcie_paths, switch_link
from fabric.formats.nodes.paste import xml_elements
from fabric.model.errors import quote
from fabric.model.node import MAX_GPUS, MAX_NICS, NIC_NAME, Fact, Link, Nic, NodeError, NodeTopology, Place
from fabric.model.units import count
from fabric.nodes.defaults import gpu_models, model_named

COMMAND = "lstopo --of xml"
MARK = re.compile(r"<topology(?:\s+version|>\s*<object)|<object\s[^<>]{0,500}type=.(?:Machine|PCIDev)")

_OPENING = re.compile(r"<topology(?:\s[^<>]{0,200})?>")
_PCI_TYPE = re.compile(r"([0-9a-f]{4}) \[([0-9a-f]{4}):([0-9a-f]{4})\]")
_NVIDIA, _AMD, _INTEL, _HABANA = "10de", "1002", "8086", "1da3"
_DISPLAY_CLASS = "0300"
_GPU_VENDORS_BY_CLASS = {
    _DISPLAY_CLASS: (_NVIDIA, _AMD),
    "0302": (_NVIDIA,),
    "0380": (_AMD, _INTEL),
    "1200": (_AMD, _HABANA),
}
_NIC_CLASSES = ("0200", "0207", "0208", "0c06")
_DRIVER_NAME = re.compile(r"(?:nvml|rsmi)([0-9]{1,3})")
_SOCKET_TYPES = ("Package", "Socket")
_MOST_LEVELS = 64
# Below this a port serves management. Virtual functions show no speed at all.
_LEAST_NIC_PCIE_GBYTE_S = 3
_NVLINK_MBYTE_S = (25_000, 20_000)
_XGMI_MBYTE_S = 50_000
_XGMI_PLACEHOLDER_MBYTE_S = 100_000

_Matrix = dict[tuple[str, str], int]
"""Values by the `gp_index` of two objects."""


@dataclass(frozen=True)
class _Device:
    """A PCI device. `above` runs from the machine down to its parent."""

    element: Element
    above: tuple[Element, ...]
    pci_class: str
    vendor: str
    device_id: str

    @property
    def handles(self) -> list[Element]:
        """Its devices in the operating system, such as nvml0 or mlx5_0."""
        return self.element.findall("object[@type='OSDev']")

    @property
    def driver_numbers(self) -> list[int]:
        return [int(name[1]) for each in self.handles if (name := _DRIVER_NAME.fullmatch(each.get("name", "")))]

    @property
    def rdma_handle(self) -> Element | None:
        return next((each for each in self.handles if each.find("info[@name='NodeGUID']") is not None), None)

    @property
    def pcie_gbyte_s(self) -> float:
        speed = re.fullmatch(r"[0-9]{1,4}(?:\.[0-9]+)?", self.element.get("pci_link_speed", "").replace(",", "."))
        return round(float(speed[0]), 1) if speed else 0

    def nearest(self, types: Sequence[str]) -> Element | None:
        """The NUMA node or socket that holds the device; None if it hangs above several."""
        for holder in reversed(self.above):
            if found := [each for each in holder.iter("object") if each.get("type") in types]:
                # Of several memories side by side, the first is the CPU's own.
                side_by_side = holder.get("type") != "Machine" and all(each in holder for each in found)
                return found[0] if len(found) == 1 or side_by_side else None
        return None


def read(text: str) -> NodeTopology:
    return only_node(map(_node, xml_elements(text, _OPENING, "topology")))


def _node(topology: Element) -> NodeTopology:
    devices = list(_devices(topology, ()))
    (gpus, notes), cards = _gpus(devices), _network_cards(devices)
    if not 0 < len(gpus) <= MAX_GPUS or len(cards) > MAX_NICS:
        raise NodeError(
            f"The XML lists {len(gpus)} GPUs and {len(cards)} NICs among its PCI devices; a node has 1 to {MAX_GPUS} "
            f"GPUs, and up to {MAX_NICS} NICs."
        )
    sockets = [each for each in topology.iter("object") if each.get("type") in _SOCKET_TYPES]
    places = _places(gpus, cards, sockets)
    nics = [Nic(None, place, _nic_name(card)) for card, place in zip(cards, places[len(gpus) :], strict=True)]
    named = _named_model(gpus[0])
    model = named or next((name for name, each in gpu_models().items() if f"0x{gpus[0].device_id}" in each.marks), None)
    facts = gpu_models().get(model or "")
    links, assumed, link_notes = _links(topology, gpus, model)
    known = bool(links) or len(gpus) == 1 or bool(facts and facts.link == "pcie")
    if not known and not link_notes:
        link_notes = [
            "The file lists no GPU links, so they are unknown. nvidia-smi topo -m or amd-smi topology shows them."
        ]
    if facts and links and facts.link == links[0].kind:
        links = [replace(link, gbyte_s=facts.link_gbyte_s) for link in links]
    if links and not named:
        assumed.append("link_gbyte_s")
    # An idle GPU slows its PCIe link, and hwloc writes the speed of the moment, so the model's comes first.
    pcie_gbyte_s = None if facts else max(gpu.pcie_gbyte_s for gpu in gpus) or None
    node = assemble(
        places[: len(gpus)],
        nics,
        links if known else None,
        likely_model=model,
        is_model_stated=bool(named),
        assumed=[*assumed, "pcie_gbyte_s"] if pcie_gbyte_s else assumed,
        notes=notes + link_notes,
        pcie_gbyte_s=pcie_gbyte_s,
    )
    return replace(node, sockets=len(sockets) or None, cores=len(topology.findall(".//object[@type='Core']")) or None)


def _devices(parent: Element, above: tuple[Element, ...]) -> Iterator[_Device]:
    if len(above) > _MOST_LEVELS:
        raise NodeError(f"The XML nests more than {_MOST_LEVELS} objects.")
    for child in parent.findall("object"):
        if child.get("type") != "PCIDev":
            yield from _devices(child, (*above, child))
        elif kind := _PCI_TYPE.match(child.get("pci_type", "").lower()):
            yield _Device(child, above, kind[1], kind[2], kind[3])
        else:
            raise NodeError(
                f"The XML is damaged at the PCI device {quote(child.get('pci_busid', ''))}: it has no type."
            )


def _gpus(devices: Sequence[_Device]) -> tuple[list[_Device], list[str]]:
    """List the GPUs in the driver's order, or else in that of the bus as nvidia-smi does, and note any left out."""
    found = [each for each in devices if each.vendor in _GPU_VENDORS_BY_CLASS.get(each.pci_class, ())]
    if any(len(each.driver_numbers) > 1 for each in found):
        raise NodeError(f"Several GPUs share one PCI device, so they are partitions. {UNDO_PARTITIONS}")
    gpus = [each for each in found if each.driver_numbers]
    gpus = gpus or [each for each in found if each.pci_class != _DISPLAY_CLASS] or found
    others = count(len(found) - len(gpus), "more GPU")
    notes = [f"Left out: {others} on the PCI bus, hidden from the driver or serving a display."]
    gpus.sort(key=lambda gpu: (gpu.driver_numbers, gpu.element.get("pci_busid", "")))
    return gpus, notes * (len(gpus) < len(found))


def _network_cards(devices: Sequence[_Device]) -> list[_Device]:
    """List the NICs, only those with RDMA if any has it. Virtual machines show no PCIe speeds, so none is too slow."""
    cards = [each for each in devices if each.pci_class in _NIC_CLASSES]
    cards = [each for each in cards if each.rdma_handle is not None] or cards
    if any(each.pcie_gbyte_s for each in cards):
        cards = [each for each in cards if each.pcie_gbyte_s >= _LEAST_NIC_PCIE_GBYTE_S]
    # As nvidia-smi lists them: mlx5_2 before mlx5_10.
    return sorted(cards, key=lambda card: (len(name := _nic_name(card) or ""), name))


def _nic_name(card: _Device) -> str | None:
    names = [each.get("name", "") for each in (card.rdma_handle, *card.handles) if each is not None]
    return next((name for name in names if NIC_NAME.fullmatch(name)), None)


def _places(gpus: Sequence[_Device], cards: Sequence[_Device], sockets: Sequence[Element]) -> list[Place]:
    devices = (*gpus, *cards)
    memories = [device.nearest(["NUMANode"]) for device in devices]
    branches = []
    for device, memory in zip(devices, memories, strict=True):
        bridges = [each for each in device.above if each.get("type") == "Bridge"]
        holders = [each for each in device.above if each.get("type") != "Bridge"]
        domain = next(reversed(holders), None) if memory is None else memory
        # Below the host bridge and its root port, each switch is two bridges: a port up and a port down.
        branches.append(PcieBranch(domain, bridges[0] if bridges else None, tuple(bridges[2::2])))
    paths = pcie_paths(branches[: len(gpus)], branches[len(gpus) :])
    places = []
    for device, memory, path in zip(devices, memories, paths, strict=True):
        socket = device.nearest(_SOCKET_TYPES)
        numa = None if memory is None else _whole(memory.get("os_index", ""), "a NUMA node's number")
        places.append(Place(None if socket is None else sockets.index(socket), numa, path))
    return places


def _whole(text: str, what: str) -> int:
    if not re.fullmatch(r"[0-9]{1,20}", text):
        raise NodeError(f"The XML is damaged: {quote(text)} stands where {what} should.")
    return int(text)


def _named_model(gpu: _Device) -> str | None:
    names = [info.get("value", "") for info in gpu.element.findall(".//info[@name='GPUModel']")]
    names += [info.get("value", "") for info in gpu.element.findall("info[@name='PCIDevice']")]
    return next(filter(None, map(model_named, names)), None)


def _matrix(topology: Element, name: str) -> _Matrix:
    found = topology.find(f"*[@name='{name}']")
    if found is None:
        return {}
    indexes, values = (
        " ".join(each.text or "" for each in found.findall(tag)).split() for tag in ("indexes", "u64values")
    )
    if len(values) != len(indexes) ** 2:
        raise NodeError(f"The {name} matrix is damaged: it has {len(indexes)} objects but {len(values)} values.")
    objects = [index.rpartition(":")[2] for index in indexes]
    if unknown := set(objects) - {each.get("gp_index") for each in topology.iter("object")}:
        raise NodeError(f"The {name} matrix names the object {quote(min(unknown))}, which the XML lacks.")
    pairs = ((a, b) for a in objects for b in objects)
    matrix = {pair: _whole(value, f"a value of {name}") for pair, value in zip(pairs, values, strict=True)}
    if any(value != matrix[b, a] for (a, b), value in matrix.items()):
        raise NodeError(f"The {name} matrix is damaged: it differs between the way there and the way back.")
    return matrix


def _links(topology: Element, gpus: Sequence[_Device], model: str | None) -> tuple[list[Link], list[Fact], list[str]]:
    """The links, what they assume, and notes."""
    numbers = {handle.get("gp_index"): gpu for gpu, device in enumerate(gpus) for handle in device.handles}

    def between_gpus(matrix: _Matrix) -> dict[tuple[int, int], int]:
        cells = {(numbers[a], numbers[b]): value for (a, b), value in matrix.items() if a in numbers and b in numbers}
        return {pair: cells[pair] for pair in combinations(range(len(gpus)), 2) if cells.get(pair)}

    if xgmi := between_gpus(_matrix(topology, "XGMIBandwidth")):
        return _xgmi_links(xgmi, between_gpus(_matrix(topology, "XGMIHops")), model)
    matrix = _matrix(topology, "NVLinkBandwidth")
    switches = {each.get("gp_index") for each in topology.findall(".//object[@type='PCIDev']")}
    to_switch: Counter[int] = Counter()
    for (a, b), mbyte_s in matrix.items():
        if a in numbers and b in switches and mbyte_s:
            to_switch[numbers[a]] += mbyte_s
    direct = {pair: mbyte_s for pair, mbyte_s in between_gpus(matrix).items() if not to_switch.keys() >= set(pair)}
    totals = [*to_switch.values(), *direct.values()]
    # hwloc adds up a pair's links, so their number follows from the speed of one.
    speeds = [round(gpu_models()[model].link_gbyte_s * 1000)] if model else []
    one = next((speed for speed in (*speeds, *_NVLINK_MBYTE_S) if not any(total % speed for total in totals)), None)
    if one is None:
        raise NodeError("The NVLinkBandwidth matrix is damaged: its values are no whole numbers of links.")
    links = [Link(pair, "nvlink", one / 1000, mbyte_s // one) for pair, mbyte_s in direct.items()]
    if len(to_switch) < 2:
        return links, [], []
    switch, notes = switch_link({gpu: mbyte_s // one for gpu, mbyte_s in to_switch.items()}, "nvlink", one / 1000)
    return [*links, switch], [], notes


def _xgmi_links(
    mbyte_s: dict[tuple[int, int], int], hops: dict[tuple[int, int], int], model: str | None
) -> tuple[list[Link], list[Fact], list[str]]:
    """With ROCm SMI, hwloc writes one placeholder and one hop for every pair that XGMI reaches, even through others."""
    direct = {pair: total for pair, total in mbyte_s.items() if hops.get(pair, 1) == 1}
    if set(mbyte_s.values()) != {_XGMI_PLACEHOLDER_MBYTE_S}:
        counts = {pair: max(1, total // _XGMI_MBYTE_S) for pair, total in direct.items()}
        return [Link(pair, "xgmi", direct[pair] / 1000 / links, links) for pair, links in counts.items()], [], []
    if model == "mi250x":
        return [], [], ["The file does not say which MI250 dies have their own links. rocm-smi --shownodesbw does."]
    return [Link(pair, "xgmi", _XGMI_MBYTE_S / 1000) for pair in direct], ["link_count", "wiring"], []
