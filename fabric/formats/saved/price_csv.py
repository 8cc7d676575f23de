"""The price CSV: one part a row. An empty cell keeps the figure in use, and `unknown` says it is missing."""

import re
from collections.abc import Iterable
from typing import get_args

from fabric.formats.table import Row, read_table, write_table
from fabric.formats.text import decode
from fabric.model.errors import FabricError, FileError, quote
from fabric.model.fields import normalise
from fabric.model.limits import MAX_DESIGNS_PER_FILE
from fabric.model.numbers import DecimalMark, infer_decimal_mark
from fabric.model.parts import Kind, Part, catalogue_switch, part_named
from fabric.model.prices import (
    CATALOGUE_CURRENCY,
    COLUMNS,
    Column,
    Prices,
    check_applies,
    parse_currency,
    parse_figure,
    parse_rate,
)
from fabric.model.quantities import currency_code, split_currency
from fabric.model.switches import switch_catalogue
from fabric.model.units import CURRENCY_SIGNS

_HEADINGS = {name: name for name in ("part", *COLUMNS, "currency", "per_usd", "price_is", "saved_per_usd")}
_HEADINGS |= {"id": "part", "part_id": "part", "unit_price": "price", "price_each": "price", "watts_each": "watts"}
_HEADINGS |= {"price_per_metre": "price_per_m", "price_per_meter": "price_per_m", "per_metre": "price_per_m"}
_HEADINGS |= dict.fromkeys(("watt", "wattage", "watts_w", "power", "power_w"), "watts")
_NEEDS = "a header such as part,price,watts, then one part a row"
_MISSING = {"unknown", "missing", "n/a", "na", "tbd", "?"}
_MONEY = rf"[A-Z]{{3}}|[{''.join(CURRENCY_SIGNS.values())}]"


def listed_parts(parts: Iterable[Part]) -> list[Part]:
    """List these parts in a steady order, then the catalogue's other switches, which a search prices too."""
    ordered = sorted(parts, key=lambda part: (get_args(Kind).index(part.kind), part.id))
    return list(dict.fromkeys([*ordered, *map(catalogue_switch, switch_catalogue())]))


def write_price_csv(prices: Prices, parts: Iterable[Part]) -> str:
    def cell(part: Part, column: Column) -> float | str | None:
        value = prices.figure(part, column)
        return "unknown" if value is None else value if value or getattr(part, column) else None

    rows = [
        [
            part.id,
            part.title,
            *(cell(part, column) for column in COLUMNS),
            prices.currency,
            prices.per_usd,
            prices.basis(part),
            prices.per_usd,
        ]
        for part in listed_parts(parts)
    ]
    return write_table(["part", "description", *COLUMNS, "currency", "per_usd", "price_is", "saved_per_usd"], rows)


def _heading(cell: str) -> tuple[str | None, str]:
    """A heading's column, and the currency that `Price (EUR)` names."""
    found = re.fullmatch(rf"(?i:((?:unit.)?price.*?))[\s_(]+({_MONEY}|usd|eur|gbp)\)?", cell[:100])
    return (_HEADINGS.get(normalise(found[1])), found[2]) if found else (_HEADINGS.get(normalise(cell)), "")


def read_price_csv(data: bytes, prices: Prices) -> Prices:
    """Lay the file's figures over `prices`.

    A file in another currency converts the user's other prices by its rate. Without a rate they are left out.
    """
    text = decode(data, needs=_NEEDS)
    table = read_table(text, lambda cell: bool(_heading(cell)[0]), MAX_DESIGNS_PER_FILE)
    headings = [_heading(cell) for cell in table.header.cells] if table else []
    names = [name for name, _ in headings if name]
    if table is None or "part" not in names or not set(names) & set(COLUMNS) or not table.rows:
        raise FileError(f"No prices were found. Start with {_NEEDS}.")
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise FileError(f"Line {table.header.line}: two columns give {twice}. Remove one of the two.")
    if "length_m" in map(normalise, table.header.cells):
        raise FileError("This is a bill of materials, whose prices are by length. Load the price CSV instead.")
    rows = [
        (row, {name: cell for (name, _), cell in zip(headings, row.cells, strict=True) if name and cell})
        for row in table.rows
    ]
    mark = infer_decimal_mark(split_currency(cell)[0] for _, cells in rows for cell in cells.values())
    mark = table.decimal_mark if mark == "unknown" else mark
    # Our own files hold converted assumptions such as 685.275.
    reader = _Reader("." if mark == "typed" and "price_is" in names else mark, prices)
    reader.read(table.header, {}, [code for _, code in headings])
    for row, cells in rows:
        signs = (split_currency(cells.get(name, ""))[1] for name in COLUMNS[:2])
        reader.read(row, {}, [cells.get("currency", ""), *signs])
    for row, cells in rows:
        reader.read(row, cells, [])
    currency = reader.currency or prices.currency
    if currency == CATALOGUE_CURRENCY and reader.per_usd not in (None, 1):
        raise FileError(f"A per_usd of {reader.per_usd:g} needs a currency other than USD. Give its code, such as EUR.")
    per_usd = reader.per_usd or (prices.per_usd if currency == prices.currency else None)
    loaded = Prices().converted(currency, per_usd)
    if currency != prices.currency and not (loaded.per_usd and prices.per_usd):
        prices = prices.without([key for key, _ in prices.edits if key[1] != "watts"])
    return prices.converted(currency, per_usd).overlaid(loaded.edited(reader.edits))


class _Reader:
    def __init__(self, mark: DecimalMark, in_use: Prices) -> None:
        self.mark, self.currency, self.in_use = mark, "", in_use
        self.per_usd: float | None = None
        self.given: dict[tuple[str, Column], float | None] = {}
        self.edits: dict[tuple[str, Column], float | None] = {}

    def read(self, row: Row, cells: dict[str, str], currencies: list[str]) -> None:
        try:
            for text in filter(None, currencies):
                self._note_currency(text)
            if cells:
                self._read_part(cells)
        except FabricError as error:
            raise FileError(f"Line {row.line}: {error}") from None

    def _note_currency(self, text: str) -> None:
        code = parse_currency(currency_code(text, self.currency or self.in_use.currency))
        if self.currency not in ("", code):
            raise FabricError(f"{code} differs from the {self.currency} before it. Give all prices in one currency.")
        self.currency = code

    def _read_part(self, cells: dict[str, str]) -> None:
        if "part" not in cells:
            raise FabricError("The part is empty. Give its id, such as nvidia-qm9700, or remove the row.")
        if cells["part"].lower().rstrip(":") in ("total", "totals", "sum"):
            return
        part, rate = part_named(cells["part"]), parse_rate(cells.get("per_usd"), self.mark)
        if rate and self.per_usd not in (None, rate):
            raise FabricError(f"per_usd {rate:g} differs from the {self.per_usd:g} above. Give one rate.")
        self.per_usd = rate or self.per_usd
        figures: dict[Column, float | None] = {}
        for column in COLUMNS:
            if cell := cells.get(column):
                currency = self.currency or self.in_use.currency
                value = None if cell.lower() in _MISSING else parse_figure(column, cell, currency, mark=self.mark)
                check_applies(column, part, value)
                if self.given.setdefault((part.id, column), value) != value:
                    raise FabricError(f"{quote(cell)} is a second {column} for {part.id}. Keep one of the two rows.")
                figures[column] = value
        own = self._own_columns(part, figures, cells) if "price_is" in cells else list(figures)
        self.edits |= {(part.id, column): figures[column] for column in own}

    def _own_columns(self, part: Part, figures: dict[Column, float | None], cells: dict[str, str]) -> list[Column]:
        """Find the figures of a downloaded row that are the user's, and not assumptions that we wrote."""
        if "saved_per_usd" in cells:
            rates = [parse_rate(cells["saved_per_usd"], self.mark, "saved_per_usd")]
        else:
            rates = [self.per_usd, self.in_use.per_usd, None]
        written = [Prices(per_usd=rate) for rate in rates]
        own = [
            column
            for column, value in figures.items()
            if all(value != prices.assumed(part, column) for prices in written)
        ]
        if cells["price_is"].lower() != "your price":
            return own
        if figures.get("price_per_m") == 0 or not {"price", "price_per_m"} & set(own):
            own.append("price")
        # Beside an own price, a price per metre is the user's unless it is the implied zero.
        if "price" in own:
            own = [column for column in own if column != "price_per_m"]
            if figures.get("price_per_m", 0) != 0:
                own.append("price_per_m")
        return [column for column in figures if column in own]
