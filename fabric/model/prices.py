"""A user's prices and wattages, laid over the planning assumptions. None is missing, never zero."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, get_args

from fabric.model.errors import FabricError, quote
from fabric.model.limits import MAX_OWN_PARTS, MAX_PRICED_PARTS
from fabric.model.numbers import DecimalMark
from fabric.model.own_parts import own_id
from fabric.model.parts import Part, Product, part_named
from fabric.model.quantities import currency_code, read_number

Column = Literal["price", "price_per_m", "watts"]
COLUMNS: tuple[Column, ...] = get_args(Column)
Edits = Mapping[tuple[str, Column], float | None]

CATALOGUE_CURRENCY = "USD"


def applies(column: Column, part: Part) -> bool:
    return column == "price" or (part.kind == "cable" if column == "price_per_m" else part.kind != "other")


def check_applies(column: Column, part: Part, value: float | None) -> None:
    if value and not applies(column, part):
        reason = "draws no power" if column == "watts" else "is not sold by length"
        raise FabricError(f"{part.id} {reason}. Leave its {column} empty.")


def parse_figure(column: Column, raw: object, currency: str, label: str = "", mark: DecimalMark = "typed") -> float:
    """Read a part's price or watts."""
    if column == "watts":
        return read_number(raw, label or column, unit="W", mark=mark)
    if column == "price_per_m" and isinstance(raw, str):
        raw = raw.strip().removesuffix("/m")
    return read_number(raw, label or column, currency=currency, mark=mark)


def parse_currency(raw: object) -> str:
    code = currency_code(str(raw).strip())
    if not re.fullmatch("[A-Z]{3}", code):
        raise FabricError(f"The currency cannot be {quote(raw)}. Give a code of three letters, such as EUR.")
    return code


def parse_rate(raw: object, mark: DecimalMark = "typed", label: str = "per_usd") -> float | None:
    return None if raw in (None, "") else read_number(raw, label, 0.0001, 1e7, mark=mark)


@dataclass(frozen=True)
class Prices:
    """`per_usd` converts the assumptions to `currency`. Without it they are missing, so two currencies never mix."""

    currency: str = CATALOGUE_CURRENCY
    per_usd: float | None = 1
    edits: tuple[tuple[tuple[str, Column], float | None], ...] = ()
    own_products: tuple[Product, ...] = ()

    @cached_property
    def _edited(self) -> Edits:
        return dict(self.edits)

    @property
    def own_parts(self) -> set[str]:
        """The ids of the parts that have a figure of the user's own."""
        return {name for name, _ in self._edited}

    def assumed(self, part: Part, column: Column) -> float | None:
        value: float = getattr(part, column)
        if column == "watts" or not value or self.per_usd == 1:
            return value
        return self.per_usd and float(f"{value * self.per_usd:.6g}")

    def implied(self, part: Part, column: Column) -> float | None:
        """The figure that holds if the user gives none. An own price is a cable's whole price, at any length."""
        is_whole_price = column == "price_per_m" and self._edited.get((part.id, "price")) is not None
        return 0 if is_whole_price else self.assumed(part, column)

    def figure(self, part: Part, column: Column) -> float | None:
        key = (part.id, column)
        return self._edited[key] if key in self._edited else self.implied(part, column)

    def is_own(self, part: Part, column: Column) -> bool:
        return (part.id, column) in self._edited

    def each(self, part: Part, length_m: float = 0) -> float | None:
        price, per_m = self.figure(part, "price"), self.figure(part, "price_per_m") if length_m else 0
        return None if price is None or per_m is None else price + per_m * length_m

    def basis(self, part: Part) -> str:
        """Where a part's price comes from."""
        if self.each(part, part.kind == "cable") is None:
            return "missing"
        if self.is_own(part, "price") or self.is_own(part, "price_per_m"):
            return "your price"
        return "generic assumption" if part.is_generic else "planning assumption"

    def edited(self, edits: Edits) -> "Prices":
        """Make these figures the user's own, even where they equal the assumption."""
        merged = dict(self.edits)
        for (name, column), value in edits.items():
            part = part_named(name)
            if not applies(column, part):
                check_applies(column, part, value)
                continue
            merged[part.id, column] = value
        if len({name for name, _ in merged}) > MAX_PRICED_PARTS:
            raise FabricError(
                f"At most {MAX_PRICED_PARTS} parts can have figures of your own. Remove those not needed."
            )
        return replace(self, edits=tuple(sorted(merged.items())))

    def without(self, keys: Collection[tuple[str, Column]]) -> "Prices":
        """Put these figures back on the assumptions."""
        return replace(self, edits=tuple(edit for edit in self.edits if edit[0] not in keys))

    def overlaid(self, other: "Prices") -> "Prices":
        """Take the currency and own figures of `other`, and keep the own figures that it does not give."""
        if other == PLANNING_PRICES:
            return self
        priced = {name for (name, column), _ in other.edits if column == "price"}
        kept = self.without({*other._edited, *((name, "price_per_m") for name in priced)})
        per_usd = other.per_usd or (self.per_usd if other.currency == self.currency else None)
        return kept.converted(other.currency, per_usd).edited(other._edited).with_products(other.own_products)

    def with_products(self, added: Collection[Product]) -> "Prices":
        """Add parts of the user's own. One replaces an earlier one of its number."""
        by_id = {own_id(product): product for product in (*self.own_products, *added)}
        if len(by_id) > MAX_OWN_PARTS:
            raise FabricError(f"At most {MAX_OWN_PARTS} parts can be your own. Remove those not needed.")
        return replace(self, own_products=tuple(by_id.values()))

    def converted(self, currency: str, per_usd: float | None) -> "Prices":
        """Change the currency, converting the user's own prices, or change only the rate."""
        per_usd = 1 if currency == CATALOGUE_CURRENCY else per_usd
        edits = dict(self.edits)
        for key, value in self.edits:
            if currency != self.currency and value and key[1] != "watts":
                if not (per_usd and self.per_usd):
                    raise FabricError(
                        f"Your prices are in {self.currency}. Give a rate for both currencies, or reset them first."
                    )
                edits[key] = float(f"{value * per_usd / self.per_usd:.10g}")
        return Prices(currency, per_usd, tuple(edits.items()), self.own_products)


PLANNING_PRICES = Prices()
