"""Prices and site settings as one JSON object, which workspaces, links and design files all carry."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from fabric.model.errors import FabricError, quote
from fabric.model.numbers import plain_number
from fabric.model.parts import Part, part_named
from fabric.model.prices import CATALOGUE_CURRENCY, COLUMNS, Prices, parse_amount, parse_currency, parse_rate
from fabric.model.site import Site


def pricing_record(prices: Prices, site: Site, kept: Iterable[Part] = ()) -> dict[str, Any]:
    """What differs from the defaults. With parts to keep, all their figures and the whole site too."""
    figures = {
        (part.id, column): prices.figure(part, column) for part in kept for column in COLUMNS if getattr(part, column)
    }
    parts: dict[str, dict[str, float | None]] = {}
    for (name, column), value in sorted((figures | dict(prices.edits)).items()):
        parts.setdefault(name, {})[column] = None if value is None else plain_number(value)
    settings = {name: value for name, value in asdict(site).items() if figures or value != getattr(Site, name)}
    money = {} if prices.currency == CATALOGUE_CURRENCY else {"currency": prices.currency, "per_usd": prices.per_usd}
    return money | {key: value for key, value in (("parts", parts), ("site", settings)) if value}


@lru_cache(maxsize=16)
def pricing_text(prices: Prices, site: Site) -> str | None:
    """The record on one line; None for the defaults."""
    record = pricing_record(prices, site)
    return json.dumps(record, separators=(",", ":")) if record else None


def read_pricing(record: object) -> tuple[Prices, Site]:
    """From the record, or from its text."""
    if isinstance(record, str):
        try:
            record = json.loads(record)
        except (ValueError, RecursionError):
            raise FabricError("The pricing is cut short or damaged. Save the file again, or remove it.") from None
    record = _object("pricing", record, ("currency", "per_usd", "parts", "site"))
    prices = Prices().converted(
        parse_currency(record.get("currency", CATALOGUE_CURRENCY)), parse_rate(record.get("per_usd"))
    )
    edits = {
        (part_named(name).id, column): None if raw is None else parse_amount(f"{column} of {part_named(name).id}", raw)
        for name, figures in _object("parts", record.get("parts", {})).items()
        for column, raw in _object(quote(name), figures, COLUMNS).items()
    }
    site = Site()
    for name, raw in _object("site", record.get("site", {})).items():
        site = site.changed(name, raw)
    return prices.edited(edits), site


def _object(what: str, value: object, keys: tuple[str, ...] = ()) -> dict[Any, Any]:
    if not isinstance(value, dict):
        raise FabricError(f"{what} must be an object in braces, not {quote(value)}.")
    if keys and (unknown := [key for key in value if key not in keys]):
        raise FabricError(f"{quote(unknown[0])} is not part of {what}. Its keys are {', '.join(keys)}.")
    return value
