"""The Pareto front of cost against bandwidth. A candidate is priced only if its bounds might put it there."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fabric.model.prices import Prices
from fabric.model.site import Site
from fabric.model.sizing import Sizing
from fabric.model.topology import Topology
from fabric.physical.bill import make_bill
from fabric.physical.caveats import misfits
from fabric.physical.hardware import hardware_of
from fabric.planning.search.candidates import Batch, batches
from fabric.planning.search.cost_bounds import UNKNOWN
from fabric.planning.search.requirement import Requirement
from fabric.planning.search.setups import Setup, setups
from fabric.topologies import size, size_if_possible
from fabric.topologies.family import Values
from fabric.topologies.surplus import surplus_of

Progress = Callable[[float], object]

MOST_TRIED = 20_000
_ROUND = 250
_SEEDS_PER_BATCH = 3


class Point(NamedTuple):
    gbyte_s: float
    cost: float
    setup: Setup


def level(gbyte_s: Any) -> Any:
    """Bandwidths that differ by a rounding error are one."""
    return np.rint(gbyte_s * 1e6 + 0.0123) / 1e6


@dataclass
class Front:
    """Points rise in both bandwidth and cost. `doubt` is the most that an untried candidate could save, as a share."""

    points: list[Point] = field(default_factory=list)
    candidate_count: int = 0
    tried_count: int = 0
    priced_count: int = 0
    doubt: float = 0

    def cost_at(self, gbyte_s: float) -> float:
        """The least known cost of this bandwidth or more."""
        place = bisect_left(self.points, gbyte_s, key=lambda point: point.gbyte_s)
        return self.points[place].cost if place < len(self.points) else UNKNOWN

    def costs_at(self, levels: Values) -> Values:
        costs = np.array([*(point.cost for point in self.points), UNKNOWN])
        return costs[np.searchsorted([point.gbyte_s for point in self.points], levels)]

    def add(self, new: Point) -> None:
        if new.cost < self.cost_at(new.gbyte_s):
            kept = [point for point in self.points if point.gbyte_s > new.gbyte_s or point.cost < new.cost]
            self.points = sorted([*kept, new], key=lambda point: point.gbyte_s)


@dataclass
class Search:
    """One search. With `least_only` it ignores bandwidth and finds one point; with `by_power`, kW stand for cost."""

    requirement: Requirement
    prices: Prices
    site: Site
    least_only: bool = False
    by_power: bool = False
    front: Front = field(default_factory=Front)

    def run(self, progress: Progress = lambda _: None) -> Front:
        front, waiting, todo = self.front, [], setups(self.requirement)
        for done, setup in enumerate(todo):
            progress(0.6 * done / len(todo))
            for batch in batches(setup, self.requirement, self.prices, self.site, by_power=self.by_power):
                front.candidate_count += len(batch.places)
                waiting.append(self._seeded(batch))
        if waiting:
            self._settle(waiting, progress)
        if not self.requirement.grow_to:
            self._trim()
        return front

    def _trim(self) -> None:
        """Leave out hardware that adds no bandwidth, where the requirement lets it go."""
        asked = self.requirement
        for switch, topology in [point.setup for point in self.front.points]:
            surplus = surplus_of(size(topology))
            if surplus and not surplus.fix.keys() & dict(asked.fixed).keys():
                lean = self.sized(surplus.lean.topology)
                if lean and (not asked.families or lean.topology.family in asked.families):
                    self.price(lean, switch)

    def _levels(self, gbyte_s: Any) -> Any:
        return 0 * gbyte_s if self.least_only else level(gbyte_s)

    def _seeded(self, batch: Batch) -> Batch:
        """Pricing a few early gives a front that prunes the batches to come."""
        levels = self._levels(batch.ceilings_gbyte_s)
        hopeful = np.flatnonzero(batch.floors < self.front.costs_at(levels))
        batch, levels = batch.only(hopeful), levels[hopeful]
        for share in np.linspace(1, 0, _SEEDS_PER_BATCH, endpoint=False) if len(levels) > _ROUND else ():
            best = int(np.where(levels >= share * levels.max(), batch.floors, UNKNOWN).argmin())
            self._try(batch, best, levels[best])
        return batch

    def _settle(self, waiting: list[Batch], progress: Progress) -> None:
        """Try the waiting candidates in rounds, those first that promise the largest saving."""
        sizes = [len(batch.places) for batch in waiting]
        owners, starts = np.repeat(np.arange(len(waiting)), sizes), np.cumsum([0, *sizes])
        floors = np.concatenate([batch.floors for batch in waiting])
        levels = self._levels(np.concatenate([batch.ceilings_gbyte_s for batch in waiting]))
        left, most = np.arange(len(floors)), 0
        while len(left):
            shares = floors[left] / np.maximum(self.front.costs_at(levels[left]), 1e-9)
            left, shares = left[shares < 1], shares[shares < 1]
            if self.front.tried_count >= MOST_TRIED and len(left):
                self.front.doubt = float(1 - shares.min())
                return
            most = max(most, len(left))
            progress(
                0.6 + 0.4 * max(min(1, self.front.tried_count / MOST_TRIED), 1 - (len(left) / max(1, most)) ** 0.3)
            )
            order = np.argsort(shares, kind="stable")
            size = max(_ROUND, len(left) // 20)
            for candidate in left[order[:size]].tolist():
                if self.front.tried_count < MOST_TRIED:
                    self._try(waiting[owners[candidate]], candidate - starts[owners[candidate]], levels[candidate])
            left = left[order[size * (self.front.tried_count < MOST_TRIED) :]]

    def _try(self, batch: Batch, candidate: int, ceiling: float) -> None:
        floor = batch.floors[candidate]
        if floor >= self.front.cost_at(ceiling):
            return
        self.front.tried_count += 1
        sizing = self.sized(batch.topology(candidate))
        if sizing and floor < self.front.cost_at(self._levels(self.requirement.per_node_gbyte_s(sizing))):
            self.price(sizing, batch.setup.switch)

    def sized(self, topology: Topology) -> Sizing | None:
        """Size a candidate. Returns None unless it can be wired and is fast enough, now and when grown."""
        asked, sizing = self.requirement, size_if_possible(topology)
        grown = size_if_possible(topology.varied(nodes=asked.grow_to)) if asked.grow_to else sizing
        if sizing and "global_ports" not in dict(asked.fixed) and sizing.may_overstate_bisection:
            return None
        return sizing if all(each and asked.is_fast_enough(each) for each in (sizing, grown)) else None

    def price(self, sizing: Sizing, switch: str | None) -> None:
        """Price in full, and add to the front if it is within the limits and its parts work together."""
        asked, bill = self.requirement, make_bill(sizing, switch, self.prices, self.site)
        self.front.priced_count += 1
        figure = bill.power_kw if self.by_power else bill.cost
        if figure is None or (asked.budget and figure > asked.budget):
            return
        if asked.max_power_kw and (bill.power_kw is None or bill.power_kw > asked.max_power_kw):
            return
        point = Point(float(self._levels(asked.per_node_gbyte_s(sizing))), figure, Setup(switch, sizing.topology))
        if figure < self.front.cost_at(point.gbyte_s) and not misfits(
            hardware_of(sizing.topology, switch), bill.cabling
        ):
            self.front.add(point)
