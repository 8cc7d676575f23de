"""Every design that might meet a requirement, in batches, with bounds on each.

Every taper of the core is tried on switches of up to 12 ports, and where `down` and `up` are both fixed. Groups have
single links or one cage's worth. Above radix 40, the global ports tried are the most that fit, and half, once and
twice the down ports.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fabric.model.errors import FabricError
from fabric.model.limits import MAX_WIRED_LINKS
from fabric.model.prices import Prices
from fabric.model.site import Site
from fabric.model.topology import Topology
from fabric.model.units import BITS_PER_BYTE
from fabric.physical.hardware import hardware_of
from fabric.physical.racks import rack_plan_for
from fabric.planning.search.cost_bounds import UNKNOWN, CostBounds
from fabric.planning.search.requirement import TOLERANCE, Requirement
from fabric.planning.search.setups import Setup
from fabric.topologies import FAMILIES
from fabric.topologies.family import Shape, Values, leaves_of


@dataclass(frozen=True)
class Batch:
    """`places` are in the grid that `fields` span. Each has a floor on its cost and a ceiling on its bandwidth."""

    setup: Setup
    fields: dict[str, Any]
    grid: tuple[int, ...]
    places: Values
    floors: Values
    ceilings_gbyte_s: Values

    def only(self, kept: Values) -> "Batch":
        return replace(
            self, places=self.places[kept], floors=self.floors[kept], ceilings_gbyte_s=self.ceilings_gbyte_s[kept]
        )

    def topology(self, candidate: int) -> Topology:
        spot = np.unravel_index(self.places[candidate], self.grid)
        values = {}
        for name, grid in self.fields.items():
            axes = np.shape(grid)
            values[name] = int(
                grid[tuple(i % n for i, n in zip(spot[-len(axes) :], axes, strict=True))] if axes else grid
            )
        return self.setup.topology.varied(**values)


def batches(
    setup: Setup, requirement: Requirement, prices: Prices, site: Site, *, by_power: bool = False
) -> Iterator[Batch]:
    """Yield the candidates that can be wired and may be fast enough. With `by_power`, their costs are in kW."""
    topology, fixed = setup.topology, dict(requirement.fixed)
    hardware = hardware_of(topology, setup.switch)
    at = leaves_of(topology, requirement.grow_to or requirement.nodes, hardware.ports_per_cage)
    if at is None:
        return
    try:
        rack_plan = rack_plan_for(hardware, at.attachment.node, prices, site)
    except FabricError:
        return
    floors = CostBounds(at, hardware, rack_plan, prices, watts=by_power)
    power = CostBounds(at, hardware, rack_plan, prices, watts=True) if requirement.max_power_kw else None
    shapes = FAMILIES[at.topology.family].shapes
    bundles = [fixed["bundle"]] if "bundle" in fixed else sorted({1, hardware.ports_per_cage})
    grown = requirement.grow_to and shapes(replace(at, nodes=requirement.grow_to), bundles)
    line_gbyte_s = at.attachment.endpoint_gbit_s * at.attachment.ports_per_node * topology.planes / BITS_PER_BYTE
    for shape in shapes(at, bundles):
        kept = _may_fit(shape, requirement)
        if grown:
            kept = kept & _may_fit(next(grown), requirement)
        if not kept.any():
            continue
        # A closed-form estimate is no match for a price from a layout, so those designs are left out.
        kept = kept & (
            at.endpoints + shape.leaves * shape.local_per_leaf + shape.long_links <= MAX_WIRED_LINKS / topology.planes
        )
        least = floors.of(shape)
        kept = kept & (least < min(UNKNOWN**0.7, requirement.budget or UNKNOWN))
        if power:
            kept = kept & (power.of(shape) <= requirement.max_power_kw)
        shares = shape.efficiency if requirement.measure == "bisection" else shape.all_to_all
        least, shares = (np.broadcast_to(values, kept.shape)[kept] for values in (least, shares))
        yield Batch(setup, shape.fields, kept.shape, np.flatnonzero(kept), least, shares * line_gbyte_s)


def _may_fit(shape: Shape, requirement: Requirement) -> Values:
    kept = shape.is_possible
    for ceiling, least in (
        (shape.efficiency, requirement.min_efficiency),
        (shape.all_to_all, requirement.min_all_to_all),
    ):
        if least:
            kept = kept & (ceiling >= least - 2 * TOLERANCE)
    return kept
