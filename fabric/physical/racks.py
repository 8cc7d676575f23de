"""What a rack holds of a design's switches and nodes."""

from dataclasses import dataclass
from functools import lru_cache
from math import ceil, floor, sqrt
from typing import NamedTuple

from fabric.model.errors import FabricError
from fabric.model.node import NodeTopology
from fabric.model.parts import Part, cable_data, medium_part
from fabric.model.prices import Prices
from fabric.model.site import USUAL_RACK_KW, Site
from fabric.model.units import number
from fabric.nodes.defaults import usual_size
from fabric.physical.hardware import Hardware

_SWITCH_ALLOWANCE_KW = 10
_SHORTEST_ROW = 16


class Load(NamedTuple):
    units: float
    kw: float

    def times(self, amount: int) -> "Load":
        return Load(self.units * amount, self.kw * amount)

    def holds(self, other: "Load") -> int:
        return floor(min(self.units / other.units, self.kw / other.kw) + 1e-9)


@dataclass(frozen=True)
class RackPlan:
    """A rack's limits and the load of each device."""

    site: Site
    rack: Load
    node: Load
    leaf: Load
    spine: Load
    nodes_per_rack: int

    def racks_per_row(self, node_places: int) -> int:
        """A row's length follows from the places for nodes, so that filling one moves no rack."""
        return square_row(self.site, node_places / self.nodes_per_rack)


def square_row(site: Site, racks: float) -> int:
    """The racks in a row: the site's own number, or else that of a floor about square."""
    return site.racks_per_row or max(_SHORTEST_ROW, ceil(sqrt(racks * site.row_pitch_m / site.rack_width_m)))


def switch_load(switch: Part, cages: int, cage_gbit_s: float, prices: Prices) -> Load:
    """A switch is counted with its hungriest optics in every cage."""

    def watts(part: Part) -> float:
        # Racks must be filled somehow, so a missing wattage is taken at the assumed one here.
        return prices.figure(part, "watts") or part.watts

    ends = [medium_part(medium, cage_gbit_s) for medium in cable_data()["media"]]
    cage_watts = max(watts(end) / (2 if end.kind == "cable" else 1) for end in ends)
    return Load(switch.rack_units, (watts(switch) + cages * cage_watts) / 1000)


def check_fits(noun: str, load: Load, rack: Load) -> None:
    """Refuse a device that is too tall or too hungry for an empty rack."""
    if not rack.holds(load):
        raise FabricError(
            f"A {noun} of {number(load.units)}U and {number(load.kw)} kW does not fit a rack of {rack.units}U and "
            f"{number(rack.kw)} kW. Raise the site's rack height or power."
        )


def _server(node: NodeTopology, site: Site) -> Load:
    usual = usual_size(node)
    units = node.rack_units or min(usual.rack_units, site.rack_units / (node.nodes_per_rack or 1))
    return Load(units, node.kw or usual.kw)


@lru_cache(maxsize=256)
def rack_plan_for(hardware: Hardware, node: NodeTopology | None, prices: Prices, site: Site) -> RackPlan:
    cage_gbit_s = hardware.link_gbit_s * hardware.ports_per_cage
    leaf = switch_load(hardware.leaf.part, hardware.leaf_cages, cage_gbit_s, prices)
    spine = switch_load(hardware.spine.part, hardware.spine_cages, cage_gbit_s, prices)
    sold_per_rack = node.nodes_per_rack if node else None
    server = _server(node, site) if node else Load(1, 1)
    needed_kw = max(server.kw * (sold_per_rack or 1) + _SWITCH_ALLOWANCE_KW, leaf.kw, spine.kw)
    rack = Load(site.rack_units, site.rack_kw or max(USUAL_RACK_KW, ceil(needed_kw)))
    for noun, load in (("node", server), ("leaf", leaf), ("spine", spine)):
        check_fits(noun, load, rack)
    return RackPlan(site, rack, server, leaf, spine, min(rack.holds(server), sold_per_rack or rack.holds(server)))
