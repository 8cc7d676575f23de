"""Closed-form floors under the cost or the power of a shape's candidates.

Switches are counted exactly. Only so many racks lie within each stock length of a switch, so only so
many of its links can be that short; the others cost at least the best medium for the next length.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from fabric.model.articles import Article
from fabric.model.limits import MAX_ENDPOINTS
from fabric.model.numbers import ceil_div
from fabric.model.prices import Prices
from fabric.model.site import Site
from fabric.physical.hardware import Hardware
from fabric.physical.media import Span, grade_count, offers, per_link, stock_lengths_m
from fabric.physical.racks import RackPlan
from fabric.topologies import FAMILIES
from fabric.topologies.family import Leaves, Shape, Values

UNKNOWN = 1e30
"""Stands for a missing figure: unlike infinity, none of it is nothing."""


class Within(NamedTuple):
    """What a stock length reaches from a rack, itself included."""

    racks: int
    rows: int


@lru_cache(maxsize=64)
def _reaches(site: Site, columns: int) -> tuple[Within, ...]:
    reaches = []
    for length_m in stock_lengths_m():
        left_m = length_m - 2 * site.to_tray_m + 1e-6
        if (site.hall_racks or site.hall_mw) and left_m >= site.hall_distance_m:
            # Other halls come within reach, and nothing is known of how many racks that adds.
            break
        if left_m < 0:
            reaches.append(Within(*[int(length_m + 1e-6 >= site.in_rack_m)] * 2))
            continue
        each_way = int(left_m / site.row_pitch_m)
        across_m = left_m - abs(np.arange(-each_way, each_way + 1)) * site.row_pitch_m
        reaches.append(
            Within(int(np.minimum(columns, 2 * (across_m // site.rack_width_m) + 1).sum()), 2 * each_way + 1)
        )
    return tuple(reaches)


@lru_cache(maxsize=1024)
def _least_per_link(span: Span, prices: Prices, watts: bool) -> list[float]:
    """The least price or power of a link of each stock length or more. Halls and shared cages only remove choices."""
    column: Literal["price", "watts"] = "watts" if watts else "price"
    least = [
        min([UNKNOWN, *(per_link(choice, span, prices, column, by_number=True) for choice in choices.values())])
        for choices in (offers(span, grade, prices.own_products) for grade in range(0, grade_count(), 2))
    ]
    return list(np.minimum.accumulate(least[::-1])[::-1].tolist())


class CostBounds:
    """Lower bounds on the cost of candidates, or with `watts` on their power in kW."""

    def __init__(self, at: Leaves, hardware: Hardware, rack_plan: RackPlan, prices: Prices, *, watts: bool) -> None:
        self.at, self.hardware, self.rack_plan, self.prices, self.watts = at, hardware, rack_plan, prices, watts
        self.columns = rack_plan.racks_per_row(MAX_ENDPOINTS)
        self.unit_nodes = np.minimum(at.unit_nodes, at.nodes)
        self.bay_racks = ceil_div(self.unit_nodes, rack_plan.nodes_per_rack)
        self.bay_units = np.maximum(1, rack_plan.nodes_per_rack // self.unit_nodes)
        full, rest = np.divmod(at.nodes, self.unit_nodes)
        self.node_links = at.attachment.ports_per_node * sum(
            nodes * self._mean(hardware.to_nodes, each, lambda within: within.racks * rack_plan.nodes_per_rack)
            for nodes, each in ((full * self.unit_nodes, self.unit_nodes), (rest, rest))
        )

    def _mean(self, span: Span, targets: Any, reached: Callable[[Within], Any]) -> Any:
        """The least mean of links spread evenly over `targets`, of which each length reaches only so many."""
        least = _least_per_link(span, self.prices, self.watts)
        extra, targets = 0, np.maximum(targets, 1)
        for within, shorter, longer in zip(_reaches(self.rack_plan.site, self.columns), least, least[1:], strict=False):
            if longer > shorter:
                beyond = np.maximum(0, targets - reached(within)) if within.racks else targets
                if not beyond.any():
                    break
                extra = extra + beyond * (longer - shorter)
        return least[0] + extra / targets

    def _spaced(self, within: Within, period: Any, strays: int) -> Any:
        """The most points in reach that stand `period` racks apart or more, but for some strays."""
        by_row = (within.racks - within.rows) // period + within.rows * (1 + strays)
        return np.minimum(by_row, (within.rows * self.columns - 1) // period + 1 + strays)

    def _local(self, shape: Shape, leaves: Any) -> Any:
        """The mean in a pod or group of so many leaves."""
        topology = self.at.topology
        span = self.hardware.between_switches(shape.fields.get("bundle", 1))
        if not FAMILIES[topology.family].has_spines:
            per_bay, strays = self.bay_units * topology.rails, int(topology.rails > 1)
            return self._mean(span, leaves - 1, lambda within: self._spaced(within, self.bay_racks, strays) * per_bay)
        # Spines stand in racks of their own. A forced count may deal the links unevenly.
        units = 1 if topology.spines else leaves // topology.rails
        return self._mean(span, units, lambda w: self._spaced(w, self.bay_racks, 0) * self.bay_units * (w.racks > 1))

    def _long(self, shape: Shape) -> Any:
        topology, span = self.at.topology, self.hardware.between_switches()
        period = ceil_div(shape.block_leaves // topology.rails, self.bay_units) * self.bay_racks
        blocks = ceil_div(shape.leaves, shape.block_leaves)
        if shape.has_cores:
            return self._mean(
                span, 1 if topology.cores else blocks, lambda w: self._spaced(w, period, 1) * (w.racks > 1)
            )
        return self._mean(span, blocks - 1, lambda w: ((w.rows + 1) * self.columns // period + 2) * (w.racks > 1))

    def _each(self, switch: Article) -> float:
        figure = switch.figure(self.prices, "watts" if self.watts else "price")
        return UNKNOWN if figure is None else figure

    def of(self, shape: Shape) -> Values:
        site, planes = self.rack_plan.site, self.at.topology.planes
        # Rows grow with the places for nodes, and longer rows bring more racks within reach.
        places = np.max(np.where(shape.is_possible, shape.leaves // self.at.topology.rails * self.at.unit_nodes, 1))
        self.columns = self.rack_plan.racks_per_row(int(places))
        rest = shape.leaves % shape.block_leaves
        local = (shape.leaves - rest) * self._local(shape, shape.block_leaves)
        if np.any(rest):
            local = local + rest * self._local(shape, rest)
        cables, switches = (planes / 1000,) * 2 if self.watts else (planes * (1 + site.spares_percent / 100), planes)
        floors: Values = (self.node_links + shape.local_per_leaf * local) * cables + switches * (
            shape.leaves * self._each(self.hardware.leaf) + shape.upper_switches * self._each(self.hardware.spine)
        )
        if np.any(shape.long_links):
            floors = floors + shape.long_links * (self._long(shape) * cables)
        return floors * (1 - 1e-9) - (1e-6 if self.watts else 0.005)
