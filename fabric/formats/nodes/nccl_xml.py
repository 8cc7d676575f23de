"""NCCL's and RCCL's topology XML: dumps of a run, and the hint files of cloud vendors."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from fabric.formats.nodes.assemble import PcieBranch, assemble, only_node, pcie_paths, refuse_partitions, switch_link
from fabric.formats.nodes.paste import xml_elements
from fabric.model.node import (
    MAX_GPUS,
    MAX_NICS,
    NIC_NAME,
    Fact,
    Link,
    LinkKind,
    Nic,
    NodeError,
    NodeTopology,
    Place,
    check_range,
)
from fabric.nodes.defaults import gpu_models

COMMAND = "a job with NCCL_TOPO_DUMP_FILE=topo.xml"
MARK = re.compile(r"<(?:system|graphs)\s+version|<system>\s*<cpu|<(?:cpu\s[^<>]*numaid|pci\s+busid)=")

_OPENING = re.compile(r"<system(?:\s+version|>\s*<cpu)")
_GPU_CLASSES = ("0x03", "0x1200")
_NIC_CLASS = "0x02"
_CPU_CLASS = "0x068001"
_USUAL_LINK_GBYTE_S: dict[LinkKind, float] = {"nvlink": 25, "xgmi": 50}
_MOST_BRIDGES = 32
_MOST_FUSED_PORTS = 8


@dataclass(frozen=True)
class _Device:
    element: Element
    cpu: Element
    bridges: tuple[Element, ...]

    @property
    def branch(self) -> PcieBranch:
        return PcieBranch(self.cpu, self.bridges[0] if self.bridges else None, self.bridges)


def read(text: str) -> NodeTopology:
    if "<graphs" in text and not _OPENING.search(text):
        raise NodeError("This is an NCCL graph file, not a topology file.")
    return only_node(map(_node, xml_elements(text, _OPENING, "system")))


def _node(system: Element) -> NodeTopology:
    cpus = system.findall("cpu")
    notes = []
    if len({cpu.get("host_hash") for cpu in cpus}) > 1:
        cpus = [cpu for cpu in cpus if cpu.get("host_hash") == cpus[0].get("host_hash")]
        notes.append("The file holds several hosts, and this is the first. Give the size of their NVLink domain.")
    devices = [device for cpu in cpus for device in _devices(cpu, cpu, ())]
    gpus = [device for device in devices if _is_gpu(device.element)]
    if not 0 < len(gpus) <= MAX_GPUS or len(devices) - len(gpus) > MAX_NICS:
        raise NodeError(f"The XML lists {len(gpus)} GPUs; a node has 1 to {MAX_GPUS}, and up to {MAX_NICS} NICs.")
    refuse_partitions(gpu.element.get("busid", "") for gpu in gpus if gpu.element.find("gpu[@gcn]") is not None)
    gpus.sort(key=lambda gpu: _number(gpu.element.find("gpu"), "dev") or 0)
    ports = [
        (device, nic)
        for device in devices
        if not _is_gpu(device.element)
        for net in device.element.findall(".//net") or [device.element]
        for nic in _ports(net)
    ]
    check_range("The number of NICs", len(ports), 0, MAX_NICS)
    placed = gpus + [device for device, _ in ports]
    paths = pcie_paths([gpu.branch for gpu in gpus], [device.branch for device, _ in ports])
    places = [Place(None, _number(device.cpu, "numaid"), path) for device, path in zip(placed, paths, strict=True)]
    nics = [replace(nic, place=place) for (_, nic), place in zip(ports, places[len(gpus) :], strict=True)]
    model = _likely_model(gpus[0].element)
    links, link_notes = _links([gpu.element for gpu in gpus], model)
    notes += link_notes
    assumed: list[Fact] = ["link_gbyte_s"] if links else []
    if any(link.kind == "xgmi" for link in links):
        assumed.append("link_count")  # RCCL writes 1 however many links a pair has.
    if not links and len(gpus) > 1:
        listed = any(_link_elements(gpu.element) for gpu in gpus)
        why = "names no GPU at the far end of any link, as in a virtual machine" if listed else "lists no GPU links"
        notes.append(f"The file {why}, so the links are unknown. nvidia-smi topo -m or amd-smi topology shows them.")
    return assemble(
        places[: len(gpus)],
        nics,
        links if links or len(gpus) == 1 else None,
        likely_model=model,
        assumed=assumed,
        notes=notes,
        pcie_gbyte_s=_pcie_gbyte_s(gpus[0].element),
    )


def _is_gpu(element: Element) -> bool:
    return element.find("gpu") is not None or element.get("class", "").startswith(_GPU_CLASSES)


def _devices(parent: Element, cpu: Element, bridges: tuple[Element, ...]) -> Iterator[_Device]:
    if len(bridges) > _MOST_BRIDGES:
        raise NodeError(f"The XML nests more than {_MOST_BRIDGES} PCIe bridges.")
    for child in parent:
        is_nic = child.tag == "nic" or child.find("nic") is not None or child.get("class", "").startswith(_NIC_CLASS)
        if _is_gpu(child) or is_nic:
            yield _Device(child, cpu, bridges)
        elif child.tag == "pci":
            yield from _devices(child, cpu, (*bridges, child))


def _number(element: Element | None, key: str) -> int | None:
    """Read a whole-number attribute: None if it is missing or -1, which NCCL writes when it does not know."""
    value = "" if element is None else element.get(key, "").strip()
    return int(value) if re.fullmatch(r"[0-9]{1,9}", value) else None


def _ports(net: Element) -> list[Nic]:
    """NCCL lists ports that it has fused as one device, such as mlx5_0+mlx5_1, with the sum of their speeds."""
    mbit_s, names = _number(net, "speed"), net.get("name", "").split("+", _MOST_FUSED_PORTS - 1)
    gbit_s = mbit_s / 1000 / len(names) if mbit_s else None
    return [Nic(gbit_s, name=name if NIC_NAME.fullmatch(name) else None) for name in names]


def _likely_model(pci: Element) -> str | None:
    gpu = next(pci.iter("gpu"), pci)
    architecture = f"gfx{gpu.get('gcn', '').removeprefix('gfx')[:3]}" if gpu.get("gcn") else f"sm{gpu.get('sm')}"
    by_mark = {mark: name for name, model in gpu_models().items() for mark in model.marks}
    return by_mark.get(pci.get("device", "").lower()) or by_mark.get(architecture)


def _pcie_gbyte_s(pci: Element) -> float | None:
    speed = re.match(r"([0-9]{1,3}(?:\.[0-9])?) GT/s", pci.get("link_speed", ""))
    lanes = _number(pci, "link_width")
    # Beside a C2C link to its CPU, a GPU's PCIe link is slow and carries no traffic.
    if not speed or not lanes or pci.find("gpu/c2c") is not None:
        return None
    transfers = float(speed[1])
    return round(transfers * lanes / 8 * (128 / 130 if transfers >= 8 else 8 / 10), 1) or None


def _link_elements(pci: Element) -> list[Element]:
    return pci.findall("gpu/nvlink") + pci.findall("gpu/xgmi")


def _leads_to_a_switch(link: Element) -> bool:
    """NCCL takes the far end of an NVLink for an NVSwitch unless it is a GPU or a CPU."""
    far_class = link.get("tclass", "")
    return link.tag == "nvlink" and bool(far_class) and not far_class.startswith((*_GPU_CLASSES, _CPU_CLASS))


def _links(gpus: list[Element], model: str | None) -> tuple[list[Link], list[str]]:
    numbers = {pci.get("busid", "").lower(): gpu for gpu, pci in enumerate(gpus)}
    to_switch: Counter[int] = Counter()
    direct: Counter[tuple[int, int]] = Counter()
    kind: LinkKind = "xgmi" if any(pci.find("gpu/xgmi") is not None for pci in gpus) else "nvlink"
    for gpu, pci in enumerate(gpus):
        for element in _link_elements(pci):
            count, peer = _number(element, "count") or 1, numbers.get(element.get("target", "").lower(), gpu)
            if peer != gpu:
                direct[gpu, peer] += count
            elif _leads_to_a_switch(element):
                to_switch[gpu] += count
    facts = gpu_models().get(model or "")
    speed = facts.link_gbyte_s if facts and facts.link == kind else _USUAL_LINK_GBYTE_S[kind]
    links: list[Link] = []
    notes: list[str] = []
    if len(to_switch) > 1:
        switch, notes = switch_link(to_switch, kind, speed)
        links.append(switch)
    for a, b in {(min(pair), max(pair)) for pair in direct}:
        if a not in to_switch or b not in to_switch:
            links.append(Link((a, b), kind, speed, min(filter(None, (direct[a, b], direct[b, a])))))
    return links, notes
