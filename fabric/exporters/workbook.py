"""The workbook: designs, comparison, bills and one design's cables. Numbers are numbers, and text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import xlsxwriter

from fabric import topologies
from fabric.comparison import FIGURES, Figure
from fabric.cost_lines import cost_mark
from fabric.exporters.assumptions import shared_assumptions
from fabric.exporters.bom_csv import BOM_COLUMNS, bom_rows
from fabric.exporters.faults_csv import port_cell
from fabric.exporters.order import Order
from fabric.model.errors import FabricError, quote
from fabric.model.units import Unit, in_unit
from fabric.storage.design_csv import write_design_csv
from fabric.storage.table import unguard
from fabric.storage.workbook import DESIGNS_SHEET
from fabric.study import Study
from fabric.wording import MARKS

MAX_SHEET_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?")
_MONEY_COLUMNS = {"cost", "unit_price"}
_ROWS_MEASURED, _WIDEST = 200, 60
_LINKS_A_STEP = 10_000


class _Shown(NamedTuple):
    """A number with its number format."""

    value: float
    pattern: str


_Row = Sequence[Any]


def write_workbook(order: Order) -> bytes:
    workspace, out = order.workspace, io.BytesIO()
    studies = [workspace.study(design) for design in workspace.designs]
    # Rows go to temporary files as they come, so memory does not grow with the cable list.
    with xlsxwriter.Workbook(out, {"constant_memory": True, "use_zip64": True}) as book:
        sheets = _Sheets(book)
        sheets.add(DESIGNS_SHEET, _design_rows(order))
        sheets.add("Comparison", _comparison_rows(studies, workspace.unit))
        sheets.add("Bill", _bill_rows(studies))
        if not topologies.wiring_refusal(order.study.sizing):
            sheets.add("Cables", _cable_rows(order))
        sheets.add("About", iter(_about_rows(order, studies)), widest=2 * _WIDEST)
    return out.getvalue()


class _Sheets:
    def __init__(self, book: xlsxwriter.Workbook) -> None:
        self._book = book
        heading = {"bold": True, "bg_color": "#dcebf0", "bottom": 1}
        # The indent keeps a heading clear of its filter's button.
        self._headings = book.add_format(heading), book.add_format(heading | {"align": "right", "indent": 2})
        self._formats: dict[str, Any] = {}

    def add(self, title: str, rows: Iterator[_Row], widest: int = _WIDEST) -> None:
        """The first row is the header. Rows that do not fit go on in `title 2`, and so on."""
        header, sample = next(rows), list(islice(rows, _ROWS_MEASURED))
        widths = [min(widest, 4 + max(map(_width, column))) for column in zip(header, *sample, strict=True)]
        rows, number = chain(sample, rows), 1
        ahead = list(islice(rows, 1))
        while ahead or number == 1:
            sheet = self._book.add_worksheet(title if number == 1 else f"{title} {number}")
            for column, width in enumerate(widths):
                sheet.set_column(column, column, width)
                has_numbers = any(isinstance(row[column], int | float | _Shown) for row in sample)
                self._write_text(sheet, 0, column, header[column], self._headings[has_numbers])
            last = self._write_rows(sheet, islice(chain(ahead, rows), MAX_SHEET_ROWS - 1))
            sheet.freeze_panes(1, 1)
            sheet.autofilter(0, 0, last, len(header) - 1)
            sheet.repeat_rows(0)
            sheet.set_landscape()
            ahead, number = list(islice(rows, 1)), number + 1

    def _write_rows(self, sheet: Any, rows: Iterable[_Row]) -> int:
        place = 0
        for place, row in enumerate(rows, start=1):
            for column, value in enumerate(row):
                if isinstance(value, str):
                    self._write_text(sheet, place, column, value)
                elif isinstance(value, bool):
                    sheet.write_boolean(place, column, value)
                elif isinstance(value, _Shown):
                    if value.pattern not in self._formats:
                        self._formats[value.pattern] = self._book.add_format({"num_format": value.pattern})
                    sheet.write_number(place, column, value.value, self._formats[value.pattern])
                elif value is not None:
                    sheet.write_number(place, column, value)
        return place

    @staticmethod
    def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
        if len(text) > MAX_CELL_CHARACTERS:
            raise FabricError(f"{quote(text)} is longer than a cell's {MAX_CELL_CHARACTERS:,} characters. Shorten it.")
        if text.startswith("<r>"):
            # XlsxWriter would copy such a string into the file as XML; in pieces it is escaped.
            sheet.write_rich_string(row, column, "<", "r", text[2:], *style)
        elif text:
            sheet.write_string(row, column, text, *style)


def _width(value: object) -> int:
    return len(f"{value.value:,.2f}" if isinstance(value, _Shown) else "" if value is None else str(value)[:200])


def _with_money(header: _Row, rows: Iterable[_Row]) -> Iterator[_Row]:
    yield header
    for row in rows:
        yield [
            _Shown(value, "#,##0.00") if heading in _MONEY_COLUMNS and isinstance(value, int | float) else value
            for heading, value in zip(header, row, strict=True)
        ]


def _design_rows(order: Order) -> Iterator[_Row]:
    """The design CSV, which guards all text that looks like a number or a truth value."""
    header, *rows = (
        [{"true": True, "false": False}.get(c, float(c) if _NUMBER.fullmatch(c) else unguard(c)) for c in row]
        for row in csv.reader(io.StringIO(write_design_csv(order.workspace), newline=""))
    )
    return _with_money(header, rows)


def _marked(value: float | None, mark: str, pattern: str = "") -> _Shown | None:
    if value is None:
        return None
    return _Shown(value, f'"{mark}"' * bool(mark) + (pattern or ("#,##0" if value == round(value) else "#,##0.00")))


def _figure_cell(figure: Figure, study: Study, unit: Unit) -> _Shown | str | None:
    value, mark = figure.value(study), MARKS[figure.certainty(study) or "exact"]
    if value is None or figure.kind == "verdict":
        return None if value is None else figure.text(study, unit)
    if figure.kind == "share":
        return _marked(value, mark * (value < 1 or mark != MARKS["at least"]), "0.0%")
    return _marked(in_unit(value, unit) if figure.kind == "bandwidth" else value, mark)


def _comparison_rows(studies: Sequence[Study], unit: Unit) -> Iterator[_Row]:
    yield ["Figure", "Unit", *(study.design.name for study in studies)]
    units = {"bandwidth": unit, "ratio": "to 1", "share": "of full bisection"}
    for figure in FIGURES:
        cells = [_figure_cell(figure, study, unit) for study in studies]
        if any(cell is not None for cell in cells):
            yield [figure.label, units.get(figure.kind), *cells]
    bills, currency = [study.bill for study in studies], studies[0].prices.currency
    years = f"Cost with {studies[0].site.years:g} years of electricity"
    yield ["Fabric cost", currency, *(_marked(bill.cost, cost_mark(bill), "#,##0") for bill in bills)]
    yield [years, currency, *(_marked(bill.lifetime_cost, cost_mark(bill), "#,##0") for bill in bills)]
    yield ["Fabric power", "kW", *(_marked(bill.power_kw, cost_mark(bill)) for bill in bills)]
    yield ["Racks", None, *(_marked(study.result.rack_count, "") for study in studies)]


def _bill_rows(studies: Sequence[Study]) -> Iterator[_Row]:
    rows = ([study.design.name, *row] for study in studies if not study.bill.refusal for row in bom_rows(study.bill))
    return _with_money(["design", *BOM_COLUMNS], rows)


def _cable_rows(order: Order) -> Iterator[_Row]:
    yield list(order.cables)
    links = len(order.wiring.plane)
    for start in range(0, links, _LINKS_A_STEP):
        order.progress(start / links)
        columns = {name: cells[start : start + _LINKS_A_STEP].tolist() for name, cells in order.cables.items()}
        columns |= {name: list(map(port_cell, columns[name])) for name in ("a_port", "b_port")}
        yield from zip(*columns.values(), strict=True)


def _about_rows(order: Order, studies: Sequence[Study]) -> list[_Row]:
    cables = f"One row per link of the design {quote(order.study.design.name, 200)}."
    return [
        ("Topic", "Text"),
        (DESIGNS_SHEET, "Fabric Planner loads this sheet again. Change the inputs; the figures are then recomputed."),
        ("Cables", topologies.wiring_refusal(order.study.sizing) or cables),
        *shared_assumptions(order.workspace),
        *(
            (study.design.name, str(finding))
            for study in studies
            for finding in study.findings + study.bill.gaps + study.bill.notes
        ),
    ]
