"""A user's prices and wattages, laid over the planning assumptions. None is missing, never zero."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, get_args

from fabric.model.errors import FabricError, quote
from fabric.model.limits import MAX_PRICED_PARTS
from fabric.model.numbers import DecimalMark, parse_number
from fabric.model.parts import Part, part_named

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


def parse_amount(what: str, raw: object, least: float = 0, most: float = 1e12, mark: DecimalMark = ".") -> float:
    try:
        value = parse_number(str(raw), decimal_mark=mark)
    except FabricError as error:
        raise FabricError(f"{error} Give {what} as a plain number.") from None
    if not least <= value <= most:
        raise FabricError(f"{what} cannot be {quote(raw)}. Give {least:g} to {most:,.0f}.")
    return value


def parse_currency(raw: object) -> str:
    code = str(raw).strip().upper()
    if not re.fullmatch("[A-Z]{3}", code):
        raise FabricError(f"The currency cannot be {quote(raw)}. Give a code of three letters, such as EUR.")
    return code


def parse_rate(raw: object, mark: DecimalMark = ".") -> float | None:
    return None if raw in (None, "") else parse_amount("per_usd", raw, 0.0001, 1e7, mark)


@dataclass(frozen=True)
class Prices:
    """`per_usd` converts the assumptions to `currency`. Without it they are missing, so two currencies never mix."""

    currency: str = CATALOGUE_CURRENCY
    per_usd: float | None = 1
    edits: tuple[tuple[tuple[str, Column], float | None], ...] = ()

    @cached_property
    def _edited(self) -> Edits:
        return dict(self.edits)

    def assumed(self, part: Part, column: Column) -> float | None:
        value: float = getattr(part, column)
        if column == "watts" or not value or self.per_usd == 1:
            return value
        return self.per_usd and float(f"{value * self.per_usd:.6g}")

    def figure(self, part: Part, column: Column) -> float | None:
        key = (part.id, column)
        return self._edited[key] if key in self._edited else self.assumed(part, column)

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
        """A figure that equals the assumption is no edit."""
        merged = dict(self.edits)
        for (name, column), value in edits.items():
            part = part_named(name)
            if not applies(column, part):
                check_applies(column, part, value)
                continue
            merged[part.id, column] = value
            if value == self.assumed(part, column):
                del merged[part.id, column]
        if len({name for name, _ in merged}) > MAX_PRICED_PARTS:
            raise FabricError(
                f"At most {MAX_PRICED_PARTS} parts can have figures of your own. Remove those not needed."
            )
        return replace(self, edits=tuple(sorted(merged.items())))

    def converted(self, currency: str, per_usd: float | None) -> "Prices":
        """In another currency, with the user's own prices converted; or in the same at another rate."""
        per_usd = 1 if currency == CATALOGUE_CURRENCY else per_usd
        edits = dict(self.edits)
        for key, value in self.edits:
            if currency != self.currency and value and key[1] != "watts":
                if not (per_usd and self.per_usd):
                    raise FabricError(
                        f"Your prices are in {self.currency}. Give a rate for both currencies, or reset them first."
                    )
                edits[key] = float(f"{value * per_usd / self.per_usd:.10g}")
        return Prices(currency, per_usd, tuple(edits.items()))


PLANNING_PRICES = Prices()
