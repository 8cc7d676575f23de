"""From one size of a design to a larger: what to buy, what to move, and what buying early changes."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fabric.model.articles import Article
from fabric.model.sizing import Sizing
from fabric.model.wiring import Ints
from fabric.physical.bill import Bill, bill_for, total
from fabric.physical.phases import count_unmatched
from fabric.topologies import FAMILIES, size_if_possible
from fabric.topologies.subset import places_in_whole

_SIZE_FIELDS = {"nodes", "leaves", "groups", "tiers", "spines", "cores"}


class Purchase(NamedTuple):
    """A negative amount is left over, and costs nothing."""

    article: Article
    amount: int
    cost: float | None


class Early(NamedTuple):
    """Buying the larger design's `what` from the start. With `adds_tier`, the cost covers a whole third tier.

    `changes` make the smaller design so.
    """

    what: str
    amount: int
    extra_cost: float | None
    moved_links: int
    adds_tier: bool
    changes: dict[str, object]


@dataclass(frozen=True)
class Growth:
    """Each design has a floor of its own, so devices may move too. A part is reused where the same one is needed."""

    purchases: tuple[Purchase, ...]
    live_links: int
    moved_links: int
    moved_devices: int
    early: Early | None

    @property
    def cost(self) -> float | None:
        return total(purchase.cost for purchase in self.purchases)


def is_growth(small: Bill, large: Bill) -> bool:
    """Whether two bills are of one design at two sizes, both small enough to wire."""
    before, after = small.sizing.inputs, large.sizing.inputs
    is_alike = all(before[field] == after[field] for field in (before.keys() & after.keys()) - _SIZE_FIELDS)
    grows = small.sizing.node_count < large.sizing.node_count and all(
        getattr(small.sizing, tier) <= getattr(large.sizing, tier) for tier in ("leaves", "spines", "cores")
    )
    return (
        is_alike and grows and small.switch == large.switch and large.is_laid_out and bool(small.lines and large.lines)
    )


def growth_bill(small: Bill, large: Bill) -> Growth:
    before, after = (_quantities(bill) for bill in (small, large))
    each = {line.article: line.price_each for line in large.lines}
    purchases = []
    for article in {**after, **before}:
        if amount := after[article] - before[article]:
            price = each[article] if amount > 0 else 0
            purchases.append(Purchase(article, amount, price and price * amount))
    sizing, moved = small.sizing, moved_links(small.sizing, large.sizing)
    early = _early(small, large) if moved else None
    return Growth(tuple(purchases), sizing.switch_link_count, moved, _moved_devices(small, large), early)


def _quantities(bill: Bill) -> Counter[Article]:
    amounts: Counter[Article] = Counter()
    for line in bill.lines:
        amounts[line.article] += line.quantity
    return amounts


def _moved_devices(small: Bill, large: Bill) -> int:
    """Count those that stand in another rack on the larger design's floor."""
    assert small.floor
    assert large.floor
    spots = []
    for floor in (small.floor, large.floor):
        racks = floor.device_racks(small.sizing.node_count)[places_in_whole(replace(small.sizing, whole=floor.sizing))]
        spots.append(np.array([floor.halls.hall, *floor.halls.positions])[:, racks])
    return int((spots[0] != spots[1]).any(axis=0).sum())


def moved_links(small: Sizing, large: Sizing) -> int:
    """Links between switches that the larger wiring has no place for. A link may stay on its old ports."""
    return count_unmatched(_pairs(small), _pairs(large)) * small.topology.planes


def _pairs(sizing: Sizing) -> Ints:
    """One plane's links, each as a number for its two switches that does not change with size."""
    cores = sizing.lasting_core_numbers()
    lasting = np.concatenate([3 * np.arange(sizing.leaves), 3 * np.arange(sizing.spines) + 1, 3 * cores + 2])
    tiers = FAMILIES[sizing.topology.family].wire(sizing).links
    return np.concatenate([np.arange(0), *((lasting[t.a_switch] << 32) + lasting[t.b_switch] for t in tiers)])


def _early(small: Bill, large: Bill) -> Early | None:
    target = large.sizing
    what = target.top_field
    fields = ("tiers", "spines", "cores", "leaves_per_pod", "spine_up", "groups")
    changes: dict[str, object] = {field: target.inputs.get(field) for field in fields}
    changes["nodes"] = small.sizing.node_count
    ready = size_if_possible(small.sizing.topology.varied(**changes))
    if ready is None:
        return None
    cost = bill_for(ready, small.switch, small.prices, small.site).cost
    extra = None if cost is None or small.cost is None else cost - small.cost
    amount, adds_tier = int(target.inputs[what]) * target.topology.planes, bool(ready.cores and not small.sizing.cores)
    return Early(what, amount, extra, moved_links(ready, target), adds_tier, changes)
