"""Prices and site settings as one JSON object, which workspaces, links and design files all carry."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ValidationError

from fabric.model.errors import FabricError, first_fault
from fabric.model.numbers import plain_number
from fabric.model.own_parts import own_product, own_record
from fabric.model.parts import Part, part_named
from fabric.model.prices import CATALOGUE_CURRENCY, COLUMNS, Column, Prices, parse_currency, parse_figure, parse_rate
from fabric.model.site import Site
from fabric.model.switches import OWN_SWITCH


class _Record(BaseModel, extra="forbid", defer_build=True):
    currency: Any = CATALOGUE_CURRENCY
    per_usd: Any = None
    parts: dict[str, dict[Column, Any]] = {}
    # Own figures that equal the assumption, and so could not be told from it.
    confirmed: dict[str, list[Column]] = {}
    site: dict[str, Any] = {}
    own_parts: list[Any] = []


def pricing_record(prices: Prices, site: Site, kept: Iterable[Part] = ()) -> dict[str, Any]:
    """Record what differs from the defaults. With parts to keep, record all their figures and the whole site too."""
    # The user's own switch has no assumption that a later catalogue could change.
    kept = [part for part in kept if not part.id.startswith(OWN_SWITCH)]
    figures = {
        (part.id, column): prices.figure(part, column) for part in kept for column in COLUMNS if getattr(part, column)
    }
    parts: dict[str, dict[str, float | None]] = {}
    for (name, column), value in sorted((figures | dict(prices.edits)).items()):
        parts.setdefault(name, {})[column] = None if value is None else plain_number(value)
    confirmed: dict[str, list[Column]] = {}
    for (name, column), value in prices.edits:
        if value == prices.implied(part_named(name), column):
            confirmed.setdefault(name, []).append(column)
    settings = {name: value for name, value in asdict(site).items() if figures or value != getattr(Site, name)}
    money = {} if prices.currency == CATALOGUE_CURRENCY else {"currency": prices.currency, "per_usd": prices.per_usd}
    own_parts = [own_record(product) for product in prices.own_products]
    sections = {"parts": parts, "confirmed": confirmed, "site": settings, "own_parts": own_parts}
    return money | {key: value for key, value in sections.items() if value}


@lru_cache(maxsize=16)
def pricing_text(prices: Prices, site: Site) -> str | None:
    """The record on one line; None for the defaults."""
    record = pricing_record(prices, site)
    return json.dumps(record, separators=(",", ":")) if record else None


def read_pricing(record: object) -> tuple[Prices, Site]:
    """Read prices and site settings from their record, or from its JSON text."""
    if isinstance(record, str):
        try:
            record = json.loads(record)
        except (ValueError, RecursionError):
            raise FabricError("The pricing is cut short or damaged. Save the file again, or remove it.") from None
    try:
        stored = _Record.model_validate(record)
    except ValidationError as error:
        raise FabricError(f"{first_fault(error)}. The keys of pricing are {', '.join(_Record.model_fields)}.") from None
    prices = Prices().converted(parse_currency(stored.currency), parse_rate(stored.per_usd))
    parts = {part_named(name): figures for name, figures in stored.parts.items()}
    confirmed = {(part_named(name), column) for name, columns in stored.confirmed.items() for column in columns}
    # Column by column, as a part's price decides what is implied for its price per metre.
    for column in COLUMNS:
        edits = {}
        for part in (part for part, figures in parts.items() if column in figures):
            raw = parts[part][column]
            value = None if raw is None else parse_figure(column, raw, prices.currency, f"{column} of {part.id}")
            if value != prices.implied(part, column) or (part, column) in confirmed:
                edits[part.id, column] = value
        prices = prices.edited(edits)
    site = Site()
    for name, raw in stored.site.items():
        site = site.changed(name, raw)
    return prices.with_products([own_product(each) for each in stored.own_parts]), site
