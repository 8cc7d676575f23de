"""Lengths, and the cheapest cable or optics that fit two cages and reach from one to the other.

A route is known by its grade: twice its place among the stock lengths, plus one if it leaves its hall.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial
from math import inf
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fabric.model.articles import Article, connector_of, fibre_for, modules_for, stock_of, whole_cable
from fabric.model.cages import Plug, lanes_match
from fabric.model.parts import Product, cable_data
from fabric.model.prices import Prices
from fabric.model.site import Site
from fabric.model.wiring import Ints


@cache
def stock_lengths_m() -> tuple[float, ...]:
    """The lengths that any medium is sold in, rising."""
    return tuple(sorted({length for medium in cable_data()["media"] for length in stock_of(medium)}))


def grade_count() -> int:
    """The last two grades are those of routes longer than any stock."""
    return 2 * len(stock_lengths_m()) + 2


def grades_of(length_m: NDArray[Any]) -> Ints:
    """The grades of routes within a hall."""
    grades: Ints = 2 * np.searchsorted(stock_lengths_m(), length_m - 1e-9)
    return grades


def hardest(grades: Ints, axis: int | None = None) -> Any:
    """The grade that serves all of these routes: the longest, and between halls if any is."""
    return grades.max(axis=axis) | (np.bitwise_or.reduce(grades, axis=axis) & 1)


def route_m(site: Site, rows: Any, columns: Any) -> NDArray[Any]:
    """Between racks so many rows and columns apart: up to the tray, along and across the rows, and down."""
    along = rows * site.row_pitch_m + columns * site.rack_width_m
    return np.where(along > 0, along + 2 * site.to_tray_m, site.in_rack_m)


class Span(NamedTuple):
    """Like links between like cages. The head is the cage on the switch above, and the tail that of the far device.

    One cable can serve a head only if it fills its tails too. Otherwise the cages are shared, which takes modules
    and fibres. `port_links` is the breakout of one port of the head.
    """

    technology: str | None
    head: Plug
    tail: Plug
    is_shared: bool = False
    port_links: int = 1

    @property
    def fibre_links(self) -> int:
        """Links on one fibre: those of a port, unless the port takes both connectors of its module."""
        return self.port_links // 2 if self.port_takes_two_connectors and self.port_links % 2 == 0 else self.port_links

    @property
    def port_takes_two_connectors(self) -> bool:
        return self.head.connectors > 1 and self.head.links == self.port_links

    @property
    def needs_shuffle(self) -> bool:
        """Whether links to different cages leave by one connector, so that a patch panel must part them."""
        fibres_at_head = self.head.links // self.fibre_links
        return fibres_at_head > self.head.connectors or self.tail.links > self.tail.connectors


class Choice(NamedTuple):
    """One way to make the links of a head. Without modules, one cable carries them all."""

    cable: Article
    head_module: Article | None = None
    tail_module: Article | None = None

    @property
    def medium(self) -> str:
        return self.cable.medium

    def articles(self) -> list[Article]:
        return [article for article in self if article]


def _may_use(medium: str, span: Span) -> bool:
    record, forms = cable_data()["media"][medium], {span.head.form, span.tail.form}
    if "RJ45" in forms or medium == "tp":
        return medium == "tp" and forms - {""} == {"RJ45"} and span.head.links == span.tail.links == 1
    if record.get("slow_lanes_only") and (span.head.cage.lane_gbit_s > 100 or span.head.gbit_s > 800):
        return False
    if "fibre" in record:
        # These carry a port's lanes as colours on one fibre, which no splitter parts.
        return medium not in ("fr", "lr") or span.fibre_links == 1
    return not span.is_shared and lanes_match(span.head, span.tail)


@lru_cache(maxsize=4096)
def _fitting_media(span: Span) -> tuple[str, ...]:
    return tuple(medium for medium in cable_data()["media"] if _may_use(medium, span))


@lru_cache(maxsize=4096)
def _optics(medium: str, span: Span, own: tuple[Product, ...]) -> Callable[[float, float], Choice | None]:
    """A function from a link's length, and how far its modules must reach, to its fibre and modules."""
    heads, tails = (modules_for(medium, plug, span.technology, own) for plug in (span.head, span.tail))
    connectors = dict.fromkeys(filter(None, (connector_of(medium, plug) for plug in (span.head, span.tail))))
    connector = " to ".join(connectors) + " shuffle" * (span.needs_shuffle and bool(connectors))
    pieces = 2 if span.port_takes_two_connectors and span.port_links == 1 else 1
    fibre, stock = (
        partial(fibre_for, medium, connector, span.fibre_links, pieces, span.head.cage.vendor, own),
        stock_of(medium),
    )
    pairs = [(min(head.reach_m, tail.reach_m), head, tail) for head in heads for tail in tails]

    def choice(needed_m: float, reach_m: float) -> Choice | None:
        length_m = stock[bisect_left(stock, needed_m)]
        for pair_reach_m, head, tail in pairs:
            if pair_reach_m >= length_m and pair_reach_m >= reach_m:
                return Choice(fibre(length_m), head, tail)
        return None

    return choice


def offer(medium: str, span: Span, grade: int, own: tuple[Product, ...], reach_grade: int = 0) -> Choice | None:
    """How a medium that fits makes a link of this grade, if it can. Its modules reach as far as `reach_grade` too."""
    lengths, mode = stock_lengths_m(), cable_data()["media"][medium].get("fibre")
    if grade // 2 >= len(lengths) or (grade % 2 and mode != "sm"):
        return None
    if mode:
        return _optics(medium, span, own)(lengths[grade // 2], lengths[reach_grade // 2])
    cable = whole_cable(medium, span.head, span.tail, span.technology, own, lengths[grade // 2])
    return Choice(cable) if cable else None


@lru_cache(maxsize=32_768)
def offers(span: Span, grade: int, own: tuple[Product, ...]) -> dict[str, Choice]:
    """List the ways to make a link of this grade, keyed by the id of their medium."""
    # What does not reach a shorter length does not reach this one.
    media = offers(span, grade - 2, own) if grade > 1 else _fitting_media(span)
    return {medium: choice for medium in media if (choice := offer(medium, span, grade, own))}


def per_link(
    choice: Choice, span: Span, prices: Prices, column: Literal["price", "watts"] = "price", *, by_number: bool = False
) -> float:
    """The price or power of one link where all cages are full; infinite where a figure is missing."""
    shares = (span.fibre_links if choice.head_module else span.head.links, span.head.links, span.tail.links)
    figures = (article.figure(prices, column, by_number=by_number) for article in choice.articles())
    return sum(inf if figure is None else figure / links for figure, links in zip(figures, shares, strict=False))


@lru_cache(maxsize=32_768)
def cheapest_medium(spans: tuple[Span, ...], grade: int, prices: Prices) -> str | None:
    """Find the cheapest medium that serves all these spans. An unpriced one is chosen only if no priced one does.

    Prices under part numbers play no part, so that adopting a quote's prices leaves the bill's parts as they are.
    """
    each = [offers(span, grade, prices.own_products) for span in spans]

    def price(medium: str) -> float:
        return sum(per_link(choices[medium], span, prices) for span, choices in zip(spans, each, strict=True))

    return min((medium for medium in each[0] if all(medium in choices for choices in each)), key=price, default=None)


def cheapest(span: Span, grade: int, prices: Prices) -> Choice | None:
    medium = cheapest_medium((span,), grade, prices)
    return offers(span, grade, prices.own_products)[medium] if medium else None


def choose(
    span: Span, grades: Iterable[int], prices: Prices, sharing: Sequence[Span] = (), hardest_grade: int = 0
) -> list[Choice | None]:
    """What makes the links of each grade. Spans `sharing` modules all take the medium for their hardest route."""
    if not span.is_shared:
        return [cheapest(span, grade, prices) for grade in grades]
    medium = cheapest_medium(tuple(sharing), hardest_grade, prices)
    return [offer(medium, span, grade, prices.own_products, hardest_grade) if medium else None for grade in grades]
