"""The bill of materials, with its cost and power. A total with a figure missing is None."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from fabric.model.articles import Article
from fabric.model.certainty import Certainty
from fabric.model.cluster import COMPUTE
from fabric.model.errors import FabricError
from fabric.model.findings import Finding
from fabric.model.parts import KWH, Kind, Part
from fabric.model.prices import Prices
from fabric.model.site import Site
from fabric.model.sizing import Sizing
from fabric.model.units import listed
from fabric.physical.cabling import Cabling, cabling_of
from fabric.physical.caveats import caveats, estimated_figures, misfits, oversized_hall
from fabric.physical.floor import Floor
from fabric.physical.hardware import hardware_of
from fabric.physical.installation import Installation, Item
from fabric.physical.media import offers
from fabric.physical.patching import nothing_reaches
from fabric.physical.racks import rack_plan_for


class BillLine(NamedTuple):
    """What one phase buys of one article for one tier of one network.

    Spares cost money and draw nothing, and so do `retired` ones, which a later phase throws away.
    """

    network: str
    phase: int
    tier: str
    article: Article
    installed: int
    spares: int
    retired: int
    price_each: float | None
    watts_each: float | None

    @property
    def part(self) -> Part:
        return self.article.part

    @property
    def length_m(self) -> float:
        """0 for all but cables."""
        return self.article.length_m

    @property
    def quantity(self) -> int:
        return self.installed + self.spares + self.retired

    @property
    def cost(self) -> float | None:
        return None if self.price_each is None else self.price_each * self.quantity

    @property
    def power_kw(self) -> float | None:
        return None if self.watts_each is None else self.watts_each * self.installed / 1000


class LinkCount(NamedTuple):
    """How many links of one medium and length a phase adds to one tier of one network."""

    network: str
    phase: int
    tier: str
    medium: str
    length_m: float
    amount: int


def total(values: Iterable[float | None]) -> float | None:
    figures = list(values)
    return None if None in figures else sum(figure or 0 for figure in figures)


@dataclass(frozen=True, eq=False)
class Bill:
    """The sum of its lines: no nodes, NICs, racks or labour. `refusal` says why there are none.

    `sizing` is the compute network's after the last phase that is billed. `floor` and `cabling` are of the whole.
    """

    sizing: Sizing
    switch: str | None
    prices: Prices
    site: Site
    floor: Floor | None = None
    cabling: tuple[Cabling, ...] = ()
    lines: tuple[BillLine, ...] = ()
    links: tuple[LinkCount, ...] = ()
    refusal: str = ""

    @cached_property
    def cost(self) -> float | None:
        cost = None if self.refusal else total(line.cost for line in self.lines)
        return cost and round(cost, 2)

    @cached_property
    def phase_costs(self) -> list[float] | None:
        """What each phase spends."""
        if self.cost is None:
            return None
        last = max(links.phase for links in self.links)
        spent = [round(sum(line.cost or 0 for line in self.lines if line.phase <= k), 2) for k in range(last + 1)]
        return [round(after - before, 2) for before, after in pairwise(spent)]

    @cached_property
    def power_kw(self) -> float | None:
        power_kw = None if self.refusal else total(line.power_kw for line in self.lines)
        return power_kw and round(power_kw, 6)

    @property
    def is_laid_out(self) -> bool:
        return self.sizing.is_wirable

    @property
    def cost_is(self) -> Certainty:
        return "exact" if self.is_laid_out or self.refusal else "estimate"

    @property
    def power_is(self) -> Certainty:
        """An estimate for a closed form, or where no source gives the named switch's wattage."""
        is_sourced = "watts" not in estimated_figures(self.switch, self.prices)
        return "exact" if self.is_laid_out and is_sourced else "estimate"

    def price_is(self, line: BillLine) -> str:
        """Where a line's price comes from."""
        return self.prices.basis(line.article.priced_by(self.prices))

    @property
    def priced_at(self) -> str:
        own = {self.price_is(line) == "your price" for line in self.lines}
        return "your prices" if own == {True} else "your and planning prices" if True in own else "planning prices"

    @property
    def delivered_gbyte_s(self) -> float:
        """What all nodes can send across the bisection at once."""
        return self.sizing.per_node_gbyte_s * self.sizing.node_count

    @property
    def electricity_cost(self) -> float | None:
        """Over the site's years, with cooling."""
        price = self.prices.each(KWH)
        if price is None or self.power_kw is None:
            return None
        return self.site.energy_kwh(self.power_kw) * price

    @property
    def lifetime_cost(self) -> float | None:
        return total([self.cost, self.electricity_cost])

    def installed(self, kind: Kind) -> int:
        return sum(line.installed for line in self.lines if line.part.kind == kind)

    def quantities(self) -> Counter[Part]:
        """How many to buy at the price of each part, with spares."""
        amounts: Counter[Part] = Counter()
        for line in self.lines:
            amounts[line.part] += line.quantity * line.article.pieces
        return amounts

    def parts_considered(self) -> list[Part]:
        """List the parts on the bill, then the parts of the media that lost on price."""
        rivals = [
            article.part
            for tier in self.cabling
            for grade, _, _ in tier.links
            for choice in offers(tier.tier.span, grade, self.prices.own_products).values()
            for article in choice.articles()
        ]
        return list(dict.fromkeys([*(line.part for line in self.lines), *rivals]))

    def links_by_length(self) -> dict[str, Counter[float]]:
        """Count each medium's links of each stock length."""
        media: dict[str, Counter[float]] = {}
        for links in self.links:
            media.setdefault(links.medium, Counter())[links.length_m] += links.amount
        return media

    @cached_property
    def gaps(self) -> list[Finding]:
        """Why the cost or the power is unknown, or why the design could not be built as it is priced."""
        if self.refusal:
            return [Finding(f"There is no price. {self.refusal}", "site")]
        gaps = misfits(hardware_of(self.sizing.topology, self.switch), self.cabling)
        if parts := sorted({line.article.priced_by(self.prices).id for line in self.lines if line.price_each is None}):
            rate = "" if self.prices.per_usd else f", or a rate for {self.prices.currency} to convert the assumptions"
            gaps.insert(0, Finding(f"The cost is unknown: no price for {listed(parts)}.", "prices", f"Give one{rate}."))
        if parts := sorted({line.part.id for line in self.lines if line.watts_each is None}):
            gaps.append(Finding(f"The power is unknown: no wattage for {listed(parts)}.", "prices", "Give one."))
        return gaps + (oversized_hall(self.floor) if self.floor else [])

    @cached_property
    def notes(self) -> list[Finding]:
        """What the figures assume for this design in particular."""
        return list(caveats(self.floor, self.switch, self.cabling, self.prices)) if self.floor else []


def make_bill(sizing: Sizing, switch: str | None, prices: Prices, site: Site) -> Bill:
    """The compute network in one phase, by the quick count."""
    hardware = hardware_of(sizing.topology, switch)
    try:
        floor = Floor(sizing, rack_plan_for(hardware, sizing.node, prices, site))
    except FabricError as error:
        return Bill(sizing, switch, prices, site, refusal=str(error))
    cabling = tuple(cabling_of(floor, hardware, prices))
    for tier in reversed(cabling):
        if not all(choice for _, _, choice in tier.links):
            refusal = nothing_reaches(COMPUTE, tier.tier, tier.hardest_grade)
            return Bill(sizing, switch, prices, site, floor, cabling, refusal=refusal)
    switches = (
        ("leaves", hardware.leaf, sizing.leaf_count),
        ("spines", hardware.spine, sizing.spine_count),
        ("cores", hardware.spine, sizing.core_count),
    )
    amounts = [(tier, article, amount) for tier, article, amount in switches if amount]
    for tier in cabling:
        amounts += [(tier.tier.name, *pair) for pair in sorted(tier.articles.items(), key=lambda pair: _rank(pair[0]))]
    lines = tuple(
        _line(Item(COMPUTE, tier, article), 1, amount, _spares(article, amount, site), 0, prices)
        for tier, article, amount in amounts
    )
    links = tuple(
        LinkCount(COMPUTE, 1, tier.tier.name, choice.medium, choice.cable.length_m, amount)
        for tier in cabling
        for _, amount, choice in tier.links
        if choice
    )
    return Bill(sizing, switch, prices, site, floor, cabling, lines, links)


bill_for = lru_cache(maxsize=128)(make_bill)


def bill_of(installation: Installation, compute: Bill, sizing: Sizing | None = None) -> Bill:
    """The bill of all that an installation holds or has thrown away, at the prices of the compute network's bill."""
    lines, links = bill_lines(installation, compute.prices), _link_counts(installation)
    return replace(compute, sizing=sizing or compute.sizing, lines=lines, links=links)


def bill_lines(installation: Installation, prices: Prices) -> tuple[BillLine, ...]:
    """List what is bought, by phase, network and tier. Each phase tops the spares up to the site's share."""
    standing, retired = Counter[tuple[Item, int]](), Counter[tuple[Item, int]]()
    for table in (installation.devices, installation.cables, installation.modules):
        bought = table.item >= 0
        for (place, phase), amount in _counted(table.item[bought], table.phase[bought]):
            standing[installation.items[place], phase] += amount
    for each in installation.retired:
        retired[each.item, each.bought_phase] += each.amount
    networks, tiers = installation.networks, ["leaves", "spines", "cores", *(tier for _, tier in installation.tiers)]

    def rank(key: tuple[Item, int]) -> tuple[object, ...]:
        (network, tier, article), phase = key
        places = (
            order.index(name) if name in order else len(order) for order, name in ((networks, network), (tiers, tier))
        )
        return phase, *places, *_rank(article)

    lines, so_far, site = [], Counter[Item](), installation.halls.site
    for key in sorted(standing + retired, key=rank):
        item, phase = key
        before = _spares(item.article, so_far[item], site)
        so_far[item] += standing[key] + retired[key]
        spares = _spares(item.article, so_far[item], site) - before
        lines.append(_line(item, phase, standing[key], spares, retired[key], prices))
    return tuple(lines)


def _counted(*columns: np.ndarray) -> list[tuple[tuple[int, ...], int]]:
    """Each distinct row of some columns of small numbers, and how often it comes."""
    shape = [int(column.max(initial=0)) + 1 for column in columns]
    amounts = np.bincount(np.ravel_multi_index(columns, shape))
    places = np.flatnonzero(amounts)
    rows = zip(*(column.tolist() for column in np.unravel_index(places, shape)), strict=True)
    return list(zip(rows, amounts[places].tolist(), strict=True))


def _link_counts(installation: Installation) -> tuple[LinkCount, ...]:
    links, counts = installation.links, []
    for (phase, tier, item), amount in _counted(links.phase, links.tier, installation.cables.item[links.cable]):
        (network, name), cable = installation.tiers[tier], installation.items[item].article
        counts.append(LinkCount(network, phase, name, cable.medium, cable.length_m, amount))
    return tuple(counts)


def _rank(article: Article) -> tuple[bool, float, str]:
    """Cables by length, then modules."""
    return article.part.kind == "module", article.length_m, article.number


def _spares(article: Article, amount: int, site: Site) -> int:
    return 0 if article.part.kind == "switch" else ceil(amount * site.spares_percent / 100 - 1e-9)


def _line(item: Item, phase: int, installed: int, spares: int, retired: int, prices: Prices) -> BillLine:
    network, tier, article = item
    figures = article.figure(prices, "price"), article.figure(prices, "watts")
    return BillLine(network, phase, tier, article, installed, spares, retired, *figures)
