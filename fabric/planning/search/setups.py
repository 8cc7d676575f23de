"""The switches, breakouts, planes and rails that a search tries."""

from collections.abc import Iterator
from math import ceil
from typing import Any, NamedTuple

from fabric.model.adapters import adapter_of
from fabric.model.errors import FabricError
from fabric.model.limits import MAX_SEARCHED_RADIX
from fabric.model.node import NodeTopology
from fabric.model.switches import Mode, switch_catalogue, switch_of, technology_of
from fabric.model.topology import FIELDS, Topology, field_range
from fabric.physical.hardware import Hardware, hardware_of
from fabric.planning.search.requirement import Requirement
from fabric.topologies import FAMILIES
from fabric.topologies.node_fit import ports_for_nics, usual_planes, usual_rails

_SPLITS = (1, 2, 4)
_MOST_PORTS_PER_NIC = 4
_OWN_FIELDS = {field for family in FAMILIES.values() for field in family.fields}


class Setup(NamedTuple):
    """A family on given hardware. `topology` has the fixed fields, and those still to search on auto."""

    switch: str | None
    topology: Topology


def searched_switches() -> list[str]:
    """List the switches that a search tries when it is not told which."""
    return [name for name, switch in switch_catalogue().items() if switch.is_searched]


def setups(requirement: Requirement) -> list[Setup]:
    """List the setups that the node's NICs speak and can be split into, and that vendors build or the user asks for."""
    fixed, node = dict(requirement.fixed), requirement.node
    own = {field for field in fixed.keys() & _OWN_FIELDS if fixed[field] != FIELDS[field].default}
    families = [name for name in requirement.families or FAMILIES if own <= set(FAMILIES[name].fields)]
    if not families:
        raise FabricError(f"No family that is allowed has all of {', '.join(sorted(own))}. Leave some of them out.")
    adapter = adapter_of(node)
    most_planes = field_range("planes")[1] if requirement.unusual else usual_planes(node)
    hardware = [
        Setup(switch, topology.varied(rails=rails))
        for switch, mode in switch_modes(requirement)
        if adapter.speaks(technology_of(switch))
        for topology in _attachments(fixed | {"radix": mode.radix, "link_gbit_s": mode.link_gbit_s}, mode, node)
        if "planes" in fixed or topology.planes <= most_planes
        if _suits_nics(hardware_of(topology, switch))
        for rails in ([topology.rails] if "rails" in fixed else _rails(topology, node))
    ]
    # Naming a family, or fixing a field of its own, asks for it on any technology.
    is_asked_for = requirement.unusual or requirement.families or own
    return [
        Setup(switch, topology.varied(family=name))
        for name in families
        for switch, topology in hardware
        if is_asked_for or FAMILIES[name].is_built_on(technology_of(switch))
    ]


def _suits_nics(hardware: Hardware) -> bool:
    return hardware.nic_cage_fits and hardware.ports_per_nic <= hardware.adapter.most_split


def _rails(topology: Topology, node: NodeTopology | None) -> list[int]:
    """Every count over which a node's ports can be dealt, from a rail for each down to top-of-rack."""
    ports = topology.ports_per_node or ports_for_nics(topology, node)
    most = usual_rails(ports, node) if node else ports
    return [rails for rails in range(most, 0, -1) if most % rails == 0]


def switch_modes(requirement: Requirement) -> list[tuple[str | None, Mode]]:
    """A radix given without a switch means a generic one, as it does in a design."""
    fixed, node = dict(requirement.fixed), requirement.node
    radix, gbit_s = fixed.get("radix"), fixed.get("link_gbit_s")
    if radix and radix > MAX_SEARCHED_RADIX and not fixed.keys() & {"down", "up"}:
        raise FabricError(f"Every split is searched up to radix {MAX_SEARCHED_RADIX}. For {radix:,}, give down too.")
    modes: list[tuple[str | None, Mode]] = [
        (name, mode)
        for name in requirement.switches or (() if radix and not requirement.technologies else searched_switches())
        if requirement.allows(name)
        # With no NIC to match, a switch is taken as it is sold.
        for mode in switch_of(name).modes[: None if node or radix or gbit_s else 1]
        if radix in (None, mode.radix) and gbit_s in (None, mode.link_gbit_s)
    ]
    if modes:
        return modes
    if requirement.switches and not any(map(requirement.allows, requirement.switches)):
        raise FabricError("No switch that is allowed is of this technology. Leave it out, or allow other switches.")
    if requirement.switches or requirement.technologies:
        raise FabricError("No switch that is allowed has this radix and link speed. Leave them out, or allow others.")
    gbit_s = gbit_s or (node and node.nic_gbit_s) or FIELDS["link_gbit_s"].default
    return [(None, Mode(radix or FIELDS["radix"].default, gbit_s, field_range("split")[1]))]


def _attachments(fields: dict[str, Any], mode: Mode, node: NodeTopology | None) -> Iterator[Topology]:
    """Yield the splits and planes that carry the NICs' whole speed with no port to spare, keeping any fixed count."""
    has_nics = bool(node and node.nic_gbit_s)
    for split in [fields["split"]] if "split" in fields else _SPLITS if has_nics else [1]:
        if split > mode.most_split:
            continue
        topology = Topology.model_validate(fields | {"split": split})
        if not (node and node.nic_gbit_s and node.nic_total_gbit_s) or {"planes", "ports_per_node"} <= fields.keys():
            yield topology
            continue
        carried_gbit_s = min(mode.link_gbit_s / split, node.nic_gbit_s)
        if carried_gbit_s * _MOST_PORTS_PER_NIC < node.nic_gbit_s:
            continue
        needed = ceil(node.nic_total_gbit_s / carried_gbit_s - 1e-9)
        for planes in [fields["planes"]] if "planes" in fields else range(1, min(needed, field_range("planes")[1]) + 1):
            if "planes" in fields or needed % planes == 0:
                planed = topology.varied(planes=planes)
                if (planed.ports_per_node or ports_for_nics(planed, node)) * planes in range(needed, needed + planes):
                    yield planed
