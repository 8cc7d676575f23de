"""A vendor's quote, as a CSV or a workbook: with title rows, sections, subtotals and the vendor's own headings."""

import re
from dataclasses import replace
from math import isclose

from fabric.formats.quote_headings import CURRENCY, Heading, Role, heading_of
from fabric.formats.table import Row, Table, read_table
from fabric.formats.text import decode, is_workbook
from fabric.formats.workbook.read import UNSAVED_FORMULA, sheet_text, sheet_titles
from fabric.model.errors import FabricError, FileError, quote
from fabric.model.limits import MAX_DESIGNS_PER_FILE
from fabric.model.numbers import infer_decimal_mark
from fabric.model.prices import parse_currency
from fabric.model.quantities import currency_code, read_number, split_currency
from fabric.model.units import count, listed, money
from fabric.physical.quote import Quote, QuoteLine

_NEEDS = "a header such as Part number, Quantity, Unit price, and then one part a row"
_MOST_SHEETS, _MOST_NOTED = 20, 5
_TOTAL_WORD = r"((sub|grand)[ -]?)?(totals?|sum|(zwischen|gesamt)?summe)"
_TOTAL = re.compile(rf"\W*{_TOTAL_WORD}\W*", re.IGNORECASE)
_TOTAL_AMONG_WORDS = re.compile(rf".{{0,60}}\b{_TOTAL_WORD}\b.{{0,60}}", re.IGNORECASE)
_PART_NUMBER = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[^\s:]{5,}")
_PIECES = re.compile(r"^[x×]\s*|\s*(x|×|pcs?|pieces?|ea|each|units?|stk|stück)\.?$", re.IGNORECASE)
_COUNT = re.compile(r"[\d\s.,'’+-]*\d")
_FREE = {"included", "incl", "incl.", "free", "no charge", "n/c", "nc", "foc"}
_NOT_GIVEN = {"", "-", "–", "—", "n/a", "na", "#n/a", "tbd", "tba", "tbc", "poa", "on request", "unknown", "?"}


def read_quote(data: bytes, currency: str, sheet: str = "") -> Quote:
    """`currency` is the one in use, which settles what `$` means. `sheet` picks one of a workbook's."""
    if is_workbook(data):
        return _from_workbook(data, currency, sheet)
    if found := _from_text(decode(data, needs=_NEEDS), currency):
        return found
    raise FileError(f"No part numbers with quantities were found. A quote needs {_NEEDS}.")


def _from_workbook(data: bytes, currency: str, sheet: str) -> Quote:
    titles = sheet_titles(data)
    chosen = [title for title in titles if not sheet or title.strip().casefold() == sheet.strip().casefold()]
    if not chosen or len(chosen) > _MOST_SHEETS:
        names = listed([quote(title) for title in titles[:_MOST_SHEETS]])
        raise FileError(f"Name the quote's sheet with --sheet, or save it as CSV. The first sheets are {names}.")
    quotes, unread = {}, []
    for title in chosen:
        try:
            if found := _from_text(sheet_text(data, title), currency):
                quotes[title] = found
        except FileError as error:
            unread.append(f"Sheet {quote(title)} could not be read. {error}")
    if len(quotes) > 1:
        raise FileError(
            f"The sheets {listed([*map(quote, quotes)])} each list parts, and may be alternatives. "
            "Name one with --sheet, or put the parts to check on one sheet and save it as CSV."
        )
    if not quotes:
        raise FileError(unread[0] if unread else f"No sheet has part numbers with quantities. A quote needs {_NEEDS}.")
    title, found = quotes.popitem()
    return replace(found, method=f"Sheet {quote(title)}. {found.method}", notes=(*found.notes, *unread))


def _from_text(text: str, currency: str) -> Quote | None:
    table = read_table(text, lambda cell: bool(heading_of(cell)), MAX_DESIGNS_PER_FILE, has_notes=True)
    roles = {heading.role for heading in map(heading_of, table.header.cells) if heading} if table else set()
    if not (table and "quantity" in roles and roles & {"name", "description"}):
        return None
    reader = _Reader(table, text, currency)
    for row in table.rows:
        try:
            reader.read(row)
        except FabricError as error:
            raise FileError(f"Line {row.line}: {error}") from None
    return Quote(tuple(reader.lines), reader.stated_currency, reader.method(), reader.notes()) if reader.lines else None


def _columns(header: Row) -> dict[Role, list[tuple[int, Heading]]]:
    """Find the places and headings of each role's columns, the preferred one first."""
    columns: dict[Role, list[tuple[int, Heading]]] = {}
    known = [(place, heading) for place, heading in enumerate(map(heading_of, header.cells)) if heading]
    for place, heading in sorted(known, key=lambda pair: pair[1].rank):
        columns.setdefault(heading.role, []).append((place, heading))
    totals = columns.get("total", [])
    # Beside a line's total, "Cost" is that of one piece.
    if "price" not in columns and len(totals) > 1 and totals[-1][1].text.lower().startswith("cost"):
        columns["price"] = [totals.pop()]
    for role in ("quantity", "price", "total"):
        best = [heading for _, heading in columns.get(role, [])[:2]]
        if len(best) == 2 and best[0].rank == best[1].rank:
            names = listed([quote(heading.text) for heading in best])
            raise FileError(f"Line {header.line}: the columns {names} both give the {role}. Remove or rename one.")
    return columns


class _Reader:
    def __init__(self, table: Table, text: str, currency_in_use: str) -> None:
        self.header, self.columns = table.header, _columns(table.header)
        self.stated_currency = self._currency(table, text, currency_in_use)
        self.currency = self.stated_currency or currency_in_use
        sums = (self._cell(row, role) for row in table.rows for role in ("price", "total"))
        mark = infer_decimal_mark(split_currency(cell)[0] for cell in sums)
        self.mark = table.decimal_mark if mark == "unknown" else mark
        self.lines: list[QuoteLine] = []
        self.totals: list[float] = []
        self.charges: list[tuple[str, float]] = []
        self.miscounted: list[str] = []
        self.uncounted: list[str] = []

    def _cell(self, row: Row, role: Role) -> str:
        return row.cells[self.columns[role][0][0]] if role in self.columns else ""

    def _currency(self, table: Table, text: str, in_use: str) -> str:
        """Find the currency of the headings and the sums; failing those, the only one that the file mentions."""
        rows = [table.header, *table.rows]
        cells = " ".join(self._cell(row, role) for row in rows for role in ("price", "total"))
        written = re.findall(CURRENCY, cells, re.IGNORECASE)
        written += [cell for row in table.rows if re.fullmatch("[A-Za-z]{3}|.", cell := self._cell(row, "currency"))]
        signs = set(written or re.findall(CURRENCY, text))
        codes = {currency_code(sign) for sign in signs - {"$"}}
        if "$" in signs:
            codes.add(currency_code("$", next((code for code in sorted(codes) if code.endswith("D")), in_use)))
        if len(codes) > 1 and written:
            raise FileError(f"The prices are in {listed(sorted(codes))}. Give them all in one currency.")
        return parse_currency(codes.pop()) if len(codes) == 1 else ""

    def _money(self, row: Row, role: Role) -> float | None:
        cell = self._cell(row, role)
        if cell.lower() in _NOT_GIVEN or (cell == UNSAVED_FORMULA and role == "total"):
            return None
        if cell.lower() in _FREE:
            return 0
        # Accountants write a credit in brackets, or with a minus on either side of the currency sign.
        credit = re.fullmatch(r"\((.+)\)|(\D*)[-−]\s*(.*\d.*)", cell)
        amount = (credit[1] or credit[2] + credit[3]) if credit else cell
        value = read_number(_saved(amount), f"the {role}", currency=self.currency, mark=self.mark)
        return -value if credit else value

    def read(self, row: Row) -> None:
        names = [row.cells[place] for place, _ in self.columns.get("name", [])] + [self._cell(row, "description")]
        names = [" ".join(name.split()) for name in names]
        quantity, has_number = self._cell(row, "quantity"), any(map(_PART_NUMBER.fullmatch, names[:-1]))
        if sum(bool(heading_of(cell)) for cell in row.cells) > 2 or heading_of(quantity):
            if list(map(_role, row.cells)) != list(map(_role, self.header.cells)):
                raise FabricError("A second table starts here, with other columns. Give all parts the same columns.")
        elif not has_number and self._is_total(row):
            self.totals += [amount] if (amount := self._loose_sum(row)) else []
        elif has_number or self._is_priced_piece(row) or (any(names) and _COUNT.fullmatch(_PIECES.sub("", quantity))):
            self._read_part(row, tuple(names), quantity)
        elif amount := self._loose_sum(row):
            self.charges.append((next(filter(None, (*reversed(names), *row.cells))), amount))

    def _is_total(self, row: Row) -> bool:
        """A row with a quantity and a price is a total only if it says so in one word, unlike "Total Care"."""
        pattern = _TOTAL if self._is_priced_piece(row) else _TOTAL_AMONG_WORDS
        return any(pattern.fullmatch(cell) for cell in row.cells)

    def _is_priced_piece(self, row: Row) -> bool:
        return all(re.search(r"\d", self._cell(row, role)) for role in ("quantity", "price"))

    def _loose_sum(self, row: Row) -> float | None:
        """The sum on a row that is no part. Words in its place are a remark."""
        try:
            return self._money(row, "total" if self._cell(row, "total") else "price")
        except FabricError:
            return None

    def _read_part(self, row: Row, names: tuple[str, ...], quantity_text: str) -> None:
        if not quantity_text:
            name = quote(next(filter(None, names)))
            if self._loose_sum(row):
                raise FabricError(f"{name} has a price and no quantity. Give one, or remove the row.")
            self.uncounted.append(f"{name} on line {row.line}")
            return
        pieces = _saved(_PIECES.sub("", quantity_text))
        if not (quantity := int(read_number(pieces, "the quantity", 0, 1e10, whole=True, mark=self.mark))):
            return
        length = re.fullmatch(r"(\d{1,5}(?:[.,]\d+)?) ?m?", self._cell(row, "length"))
        length_m = float(length[1].replace(",", ".")) if length else 0
        self.lines.append(QuoteLine(row.line, names, quantity, self._price_each(row, quantity), length_m))

    def _price_each(self, row: Row, quantity: int) -> float | None:
        """The price of one piece after any discount, which a line's total shows best."""
        price, line_total = self._money(row, "price"), self._money(row, "total")
        if price is None:
            return None if line_total is None else line_total / quantity
        heading, discount = self.columns["price"][0][1], self._cell(row, "discount")
        is_discounted = bool(re.search("[1-9]", discount))
        if line_total is None:
            is_net = re.search("net|your|discounted", heading.text, re.IGNORECASE)
            return price * (1 - self._percent(discount) / 100) if is_discounted and not is_net else price
        if isclose(price * quantity, line_total, abs_tol=0.005 * quantity + 0.5):
            return price
        if is_discounted or heading.is_list_price:
            return line_total / quantity
        self.miscounted.append(f"{row.line} ({self._cash(line_total)}, not {self._cash(price * quantity)})")
        return price

    def _percent(self, cell: str) -> float:
        percent = read_number(cell.lstrip("-"), "the discount", 0, 100, unit="%", mark=self.mark)
        if "%" not in cell and (percent < 1 or "%" not in self.columns["discount"][0][1].text):
            raise FabricError(f"The discount {quote(cell)} may be a share or a sum. Add a column of line totals.")
        return percent

    def _cash(self, amount: float) -> str:
        return money(amount, self.currency, exact=True)

    def method(self) -> str:
        roles: tuple[Role, ...] = ("quantity", "price" if "price" in self.columns else "total")
        read = [f"the {role} from {quote(self.columns[role][0][1].text)}" for role in roles if role in self.columns]
        less = ", less any discount" * ("discount" in self.columns)
        return f"{count(len(self.lines), 'line')} of parts, with {listed(read)}{less}."

    def notes(self) -> tuple[str, ...]:
        notes, unpriced = [], [str(line.line) for line in self.lines if line.price_each is None]
        if self.miscounted:
            notes.append(f"The total is not quantity × price on line {_some(self.miscounted)}. The price was taken.")
        if self.uncounted:
            notes.append(f"Passed over, with no quantity and no price: {_some(self.uncounted)}.")
        if self.charges:
            charges = [f"{quote(name)} ({self._cash(amount)})" for name, amount in self.charges]
            notes.append(f"Left out of the quoted cost, as they have no quantity: {_some(charges)}.")
        if unpriced:
            where = f" on line {_some(unpriced)}" * (len(unpriced) < len(self.lines))
            return (*notes, f"The quoted cost is unknown: no price was found{where}.")
        parts = sum((line.price_each or 0) * line.quantity for line in self.lines)
        ours = (parts, parts + sum(amount for _, amount in self.charges))
        if self.totals and not any(
            isclose(a, b, rel_tol=1e-4, abs_tol=1) for a in ours for b in (*self.totals, sum(self.totals))
        ):
            stated = self._cash(max(self.totals))
            notes.append(f"The lines add up to {self._cash(parts)}, and the quote's largest total is {stated}.")
        return tuple(notes)


def _role(cell: str) -> Role | None:
    heading = heading_of(cell)
    return heading.role if heading else None


def _saved(cell: str) -> str:
    if cell == UNSAVED_FORMULA:
        raise FabricError("A formula has no saved value. Open the workbook in Excel or LibreOffice and save it.")
    return cell


def _some(items: list[str]) -> str:
    return listed(items[:_MOST_NOTED] + [f"{len(items) - _MOST_NOTED:,} more"] * (len(items) > _MOST_NOTED))
