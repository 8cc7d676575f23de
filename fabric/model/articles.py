"""What can be ordered: a part in one form and length, under a vendor's number or a generic one."""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

from fabric.model.cages import Plug
from fabric.model.parts import (
    GENERIC,
    Part,
    Product,
    cable_data,
    catalogue_switch,
    fibre,
    medium_part,
    part_id,
    products,
)
from fabric.model.prices import Prices
from fabric.model.switches import TECHNOLOGY_TITLES, switch_of

_TECHNOLOGY_CODES = {"infiniband": "IB", "ethernet": "ETH", "slingshot": "SLINGSHOT", "omni-path": "OPA"}


@dataclass(frozen=True)
class Article:
    """One line of an order. `part` prices it, unless the user has given a price under its own number.

    `ends` are a module's form, a cable's two forms from the switch outwards, or a fibre's connector; a form is
    empty where a cage is generic. `pieces` of the part make one article. Two with one number and length are equal.
    """

    number: str
    length_m: float
    part: Part = field(compare=False)
    title: str = field(compare=False)
    ends: tuple[str, ...] = field(default=(), compare=False)
    medium: str = field(default="", compare=False)
    product: Product | None = field(default=None, compare=False)
    other_number: str = field(default="", compare=False)
    pieces: int = field(default=1, compare=False)
    is_twin_port: bool = field(default=False, compare=False)

    @property
    def is_generic(self) -> bool:
        """Whether no vendor's number is known, so that the number only says what to ask for."""
        return self.number.startswith(GENERIC)

    @property
    def kind(self) -> tuple[str, tuple[str, ...], int]:
        """One article can stand in for another of its kind that reaches no further."""
        return self.part.id, self.ends, self.pieces

    @property
    def reach_m(self) -> float:
        return self.length_m or (self.product and self.product.reach_m) or self.part.reach_m

    @property
    def source(self) -> str:
        return "; ".join(filter(None, (self.part.source, self.product and f"part number: {self.product.source}")))

    @cached_property
    def numbered_part(self) -> Part:
        """The part under which a price for this one article is kept."""
        if self.part.kind == "switch":
            return self.part
        prefix = self.product.id_prefix if self.product else ""
        return Part(prefix + part_id(self.number), self.part.kind, self.title, 0)

    def figure(self, prices: Prices, column: Literal["price", "watts"], *, by_number: bool = True) -> float | None:
        """The price or the watts of one. Without `by_number`, a price under a catalogue's number is passed over."""
        is_own = bool(self.product and self.product.id_prefix)
        if prices.edits and (by_number or is_own) and prices.is_own(self.numbered_part, column):
            return prices.figure(self.numbered_part, column)
        each = prices.each(self.part, self.length_m) if column == "price" else prices.figure(self.part, column)
        return each and each * self.pieces

    def priced_by(self, prices: Prices) -> Part:
        """The part whose price holds."""
        return self.numbered_part if prices.edits and prices.is_own(self.numbered_part, "price") else self.part


def _generic_number(*words: str | None, length_m: float = 0) -> str:
    text = "-".join(filter(None, (*words, f"{length_m:g}m" * bool(length_m))))
    return GENERIC + re.sub(r"[ /]", "-", text).upper()


def _generic_title(title: str, technology: str | None) -> str:
    return f"{title}, for {TECHNOLOGY_TITLES[technology]}" if technology else title


def switch_article(part: Part, switch: str | None) -> Article:
    """Make the article for a switch. `part` is the named switch, or a generic one."""
    model = switch_of(switch) if switch and part == catalogue_switch(switch) else None
    number = (model and model.part_number) or _generic_number(part.id)
    return Article(number, 0, part, part.title, other_number=model.other_number if model else "")


def _fitting(
    part: Part, ends: tuple[str, ...], vendor: str, technology: str | None, own: tuple[Product, ...]
) -> list[Product]:
    """List a part's products with these ends: the user's own, then those of the cage's vendor."""
    mine = [each for each in own if each.part == part.id and each.ends == ends]
    return mine + [
        each
        for each in products().get(part.id, ())
        if each.ends == ends and each.vendor == vendor and (technology is None or technology in each.technologies)
    ]


@lru_cache(maxsize=4096)
def modules_for(medium: str, plug: Plug, technology: str | None, own: tuple[Product, ...]) -> tuple[Article, ...]:
    """The modules that fit a cage, in the order in which they are taken if they reach. A generic one is last."""
    part, form, name = medium_part(medium, plug.gbit_s), plug.form, cable_data()["media"][medium]["title"]
    is_twin = plug.connectors > 1
    title = ", ".join(filter(None, (part.title, form, "twin-port" * is_twin)))
    listed = [
        Article(each.numbers[0], 0, part, title, (form,), name, each, "".join(each.numbers[1:2]), is_twin_port=is_twin)
        for each in _fitting(part, (form,), plug.cage.vendor, technology, own)
        if each.connectors in (None, plug.connectors)
    ]
    number = _generic_number(part.id, form, "twin" * is_twin, technology and _TECHNOLOGY_CODES[technology])
    return (*listed, Article(number, 0, part, _generic_title(title, technology), (form,), name, is_twin_port=is_twin))


def _by_length(listed: list[Product], needed_m: float) -> tuple[Product, float, tuple[str, ...]] | None:
    """Find the shortest cable that is long enough. Of equals, the first wins."""
    long_enough = [(each, *sold) for each in listed for sold in each.numbers_by_m if sold[0] >= needed_m]
    return min(long_enough, key=lambda found: found[1], default=None)


def whole_cable(
    medium: str, head: Plug, tail: Plug, technology: str | None, own: tuple[Product, ...], needed_m: float
) -> Article | None:
    """The cable from one cage to those that its links lead to; None where none is long enough."""
    record, legs = cable_data()["media"][medium], head.links // tail.links
    part, ends = medium_part(medium, head.gbit_s, legs), (head.form, tail.form)
    far = (f"{legs} × " if legs > 1 else "") + (tail.form or ("the NICs' cages" if legs > 1 else "the NIC's cage"))
    title = part.title + (f", {head.form or 'the switch'} to {far}" if any(ends) else "")
    if found := _by_length(_fitting(part, ends, head.cage.vendor, technology, own), needed_m):
        product, length_m, numbers = found
        return Article(numbers[0], length_m, part, title, ends, record["title"], product, "".join(numbers[1:2]))
    # No twin-port active optical cable is sold, but for those listed.
    if medium == "aoc" and head.connectors > 1 and head.links > 1:
        return None
    if not (length_m := next((each for each in stock_of(medium) if needed_m <= each <= part.reach_m), 0)):
        return None
    forms = (head.form or "any", "to", tail.form or "any") if any(ends) else ()
    number = _generic_number(part.id, *forms, technology and _TECHNOLOGY_CODES[technology], length_m=length_m)
    return Article(number, length_m, part, _generic_title(title, technology), ends, record["title"])


def stock_of(medium: str) -> list[float]:
    """The lengths in which a medium is sold, rising."""
    lengths: list[float] = cable_data()["media"][medium].get("stock_m", cable_data()["optical_stock_m"])
    return lengths


def connector_of(medium: str, plug: Plug) -> str:
    """The fibre connector on a module; empty for a generic cage."""
    each_gbit_s = plug.gbit_s / plug.connectors
    if not plug.form:
        return ""
    if medium in ("fr", "lr") or each_gbit_s <= (100 if medium == "dr" else 25):
        return "LC"
    # An MPO-12 has fibres for four lanes, and a QSFP-DD of more than 400G sends eight through one connector.
    if plug.form == "QSFP-DD" and each_gbit_s > 400:
        return "MPO-16/APC"
    return "MPO-12/UPC" if medium == "mm" and plug.form in ("QSFP28", "QSFP56") else "MPO-12/APC"


@lru_cache(maxsize=8192)
def fibre_for(
    medium: str, connector: str, legs: int, pieces: int, vendor: str, own: tuple[Product, ...], length_m: float
) -> Article:
    """The fibre for one port. A link on both connectors of a twin-port module takes a pair, as two `pieces`."""
    record = cable_data()["media"][medium]
    part = fibre(record["fibre"], legs)
    title = ", ".join(filter(None, (part.title, connector, "as a pair" * (pieces > 1))))
    found = _by_length(_fitting(part, (connector,), vendor, None, own), length_m)
    if found and found[1] == length_m:
        product, _, numbers = found
        if pieces == 1:
            other_number = "".join(numbers[1:2])
            return Article(numbers[0], length_m, part, title, (connector,), record["title"], product, other_number)
        title += f": ask for {pieces} × {numbers[-1]}"
    number = _generic_number(part.id, "pair" * (pieces > 1), connector, length_m=length_m)
    return Article(number, length_m, part, title, (connector,), record["title"], pieces=pieces)
