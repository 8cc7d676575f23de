"""The workbook: designs, comparison, bills and one design's cables. Numbers are numbers, and text stays text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import count
from math import ceil

import xlsxwriter

from fabric import topologies
from fabric.formats.assumptions import document_title, shared_assumptions
from fabric.formats.bom_csv import BOM_COLUMNS, bom_rows
from fabric.formats.request import ExportRequest
from fabric.formats.saved.design_csv import write_design_csv
from fabric.formats.saved.workspace_json import workspace_document
from fabric.formats.site_csv import PHASE_COLUMNS, installation_refusal, phase_rows, rack_columns
from fabric.formats.table import port_cell, unguard
from fabric.formats.workbook.read import DESIGNS_SHEET, WORKSPACE_SHEET
from fabric.formats.workbook.sheets import ROWS_MEASURED, WIDEST, Row, Sheets, Shown, Total, sheet_spans
from fabric.model.errors import quote
from fabric.model.limits import MAX_PINNED
from fabric.model.units import RateUnit, in_unit
from fabric.physical.trunks import Trunk, trunks_of
from fabric.planning.cluster import NetworkFigures, PoolFigures
from fabric.planning.design import INPUT_NAMES
from fabric.planning.figures import Figure
from fabric.planning.study import Study
from fabric.planning.workspace import Workspace
from fabric.views.compare.comparison import figure_label, figure_text, shown_figures
from fabric.views.cost.ordering import cumulative_bill
from fabric.views.training.verdict import Verdict, has_verdict, verdict_on
from fabric.views.wording import MARKS

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?")
# A price keeps its decimals, so that the quantity times what is shown gives the cost.
_MONEY_COLUMNS = {"cost": "#,##0.00", "thrown_cost": "#,##0.00", "unit_price": "#,##0.00####"}
_LINKS_A_STEP = 10_000
_LINKS_PRINTED = 40
_STORED_A_CELL = 8_000
# For each key of a verdict's figures, its heading and number format.
_VERDICT_COLUMNS = {
    "gpus": ("GPUs", "#,##0"),
    "days": ("Days", "#,##0.0"),
    "days_low": ("Days, with full overlap", "#,##0.0"),
    "days_high": ("Days, with no overlap", "#,##0.0"),
    "net_saving": ("Gained ({})", "#,##0"),
    "net_saving_low": ("Gained at least ({})", "#,##0"),
    "net_saving_high": ("Gained at most ({})", "#,##0"),
}
# The characters in a line of that sheet, times their size in points.
_VERDICT_LINE_POINTS = 1_500


def write_workbook(request: ExportRequest) -> bytes:
    workspace, out = request.workspace, io.BytesIO()
    studies = workspace.studies()
    if request.study.design not in workspace.designs:
        # The cables must be those of a design that the workbook holds.
        request = replace(request, choices=replace(request.choices, design=workspace.designs[workspace.baseline]))
    with xlsxwriter.Workbook(out, {"constant_memory": True}) as book:
        book.set_properties({"title": document_title(workspace, studies), "author": workspace.report_author})
        sheets = Sheets(book)
        if len(studies) <= MAX_PINNED and has_verdict(studies, baseline := studies[workspace.baseline]):
            _add_verdict_sheet(sheets, verdict_on(studies, baseline, workspace.training), workspace.prices.currency)
        sheets.add(DESIGNS_SHEET, _design_rows(request))
        # Comparison prints the results, and they would shrink this sheet past reading.
        book.get_worksheet_by_name(DESIGNS_SHEET).print_area(0, 0, len(studies), len(INPUT_NAMES) - 1)
        sheets.add("Comparison", _comparison_rows(studies, workspace.unit))
        _add_cluster_sheets(sheets, studies)
        sheets.add("Bill", _bill_rows(studies))
        _add_site_sheets(sheets, studies, request)
        if not _cables_refusal(request):
            _add_cable_sheets(sheets, request)
        sheets.add("About", _about_rows(request, studies), widest=2 * WIDEST)
        _add_workspace_sheet(book, workspace)
    return out.getvalue()


def _add_workspace_sheet(book: xlsxwriter.Workbook, workspace: Workspace) -> None:
    """Store what the designs sheet does not hold, as JSON in a hidden sheet."""
    document = workspace_document(workspace) | {"pinned": [], "baseline": 0}
    is_open = [design == workspace.current for design in workspace.designs]
    stored = {
        "workspace": document,
        "open": workspace.current.name if any(is_open) else None,
        "has_pins": bool(workspace.pinned),
    }
    # ASCII between bars, without the escape _x, is text that no spreadsheet trims, decodes or runs.
    text = json.dumps(stored).replace("_x", "\\u005fx")
    sheet = book.add_worksheet(WORKSPACE_SHEET)
    sheet.write_string(0, 0, "Fabric Planner reads its settings from here. Leave this sheet as it is.")
    for row, start in enumerate(range(0, len(text), _STORED_A_CELL), start=1):
        sheet.write_string(row, 0, f"|{text[start : start + _STORED_A_CELL]}|")
    sheet.hide()


def _add_verdict_sheet(sheets: Sheets, verdict: Verdict, currency: str) -> None:
    """Sentences across the sheet, then the figures of each job on each design, then the method."""
    header = ["Design", "Model", *(heading.format(currency) for heading, _ in _VERDICT_COLUMNS.values())]
    sheet, last = sheets.book.add_worksheet("Verdict"), len(header) - 1
    sheet.set_column(0, 1, 26)
    sheet.set_column(2, last, 14)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    places = count()

    def paragraph(text: str, points: int = 11) -> None:
        place = next(places)
        style = sheets.book.add_format({"text_wrap": True, "valign": "top", "font_size": points, "bold": points > 11})
        # Spreadsheets do not fit a row to merged cells.
        sheet.set_row(place, 1.4 * points * ceil(len(text) * points / _VERDICT_LINE_POINTS) + 6)
        sheet.merge_range(place, 0, place, last, "", style)
        sheets.write_text(sheet, place, 0, text, style)

    paragraph(verdict.headline or "There is no verdict", 18)
    for text in (verdict.job, *verdict.remarks):
        paragraph(text)
    place, style = next(places), sheets.book.add_format({"bold": True, "bg_color": "#dcebf0", "text_wrap": True})
    sheet.set_row(place, 32)
    sheet.write_row(place, 0, header, style)
    for figures in verdict.figures:
        cells = (figures[key] and Shown(figures[key], pattern) for key, (_, pattern) in _VERDICT_COLUMNS.items())
        sheets.write_row(sheet, next(places), [figures["name"], figures["model"], *cells])
    for text in verdict.methods:
        paragraph(text)


def _with_money(header: Row, rows: Iterable[Row]) -> Iterator[Row]:
    yield header
    for row in rows:
        cells = [
            Shown(value, _MONEY_COLUMNS[heading])
            if heading in _MONEY_COLUMNS and isinstance(value, int | float)
            else value
            for heading, value in zip(header, row, strict=True)
        ]
        yield Total(cells) if isinstance(row, Total) else cells


def _design_rows(request: ExportRequest) -> Iterator[Row]:
    """Read the design CSV back as typed cells. Text that looks like a number is guarded there, so it stays text."""
    header, *rows = (
        [{"true": True, "false": False}.get(c, float(c) if _NUMBER.fullmatch(c) else unguard(c)) for c in row]
        for row in csv.reader(io.StringIO(write_design_csv(request.workspace), newline=""))
    )
    return _with_money(header, rows)


def _figure_cell(figure: Figure, study: Study, unit: RateUnit) -> Shown | str | None:
    """A number whose format shows its mark of certainty."""
    value, certainty = study.value(figure)
    if value is None or figure.unit == "yes or no":
        return None if value is None else figure_text(figure, study, unit)
    mark = "" if (figure.unit, certainty) == ("share", "at least") and value >= 1 else MARKS[certainty]
    value = in_unit(figure.rounded(value), unit) if figure.unit == "GB/s" else value
    # Three digits of a small rate, as on the pages.
    digits = "#,##0" if value == round(value) else "#,##0.00" if value >= 1 else "0.000##"
    return Shown(value, f'"{mark}"' * bool(mark) + {"share": "0.0%", "money": "#,##0"}.get(figure.unit, digits))


def _comparison_rows(studies: Sequence[Study], unit: RateUnit) -> Iterator[Row]:
    yield ["Figure", "Unit", *(study.design.name for study in studies)]
    units = {"GB/s": unit, "ratio": "to 1", "share": "of full bisection", "kW": "kW"}
    units["money"] = studies[0].prices.currency
    figures = shown_figures(studies, "workbook")
    # The sums of money stand together, ahead of the rest of the bill's figures.
    first = next(place for place, figure in enumerate(figures) if figure.is_of_bill)
    for figure in figures[:first] + sorted(figures[first:], key=lambda figure: figure.unit != "money"):
        cells = (_figure_cell(figure, study, unit) for study in studies)
        yield [figure_label(figure, studies, unit), units.get(figure.unit), *cells]


def _bill_rows(studies: Sequence[Study]) -> Iterator[Row]:
    rows: list[Row] = []
    for study in (study for study in studies if not study.bill.refusal):
        rows += [[study.design.name, *row] for row in bom_rows(study.bill)]
        bill = study.bill
        total = {"description": "Total, with spares", "cost": bill.cost, "currency": bill.prices.currency}
        total |= {"power_kw": bill.power_kw, "price_is": "missing" if bill.cost is None else bill.priced_at}
        # Under a name of its own, so that a sum over one design's rows does not count it twice.
        rows.append(Total([f"Total: {study.design.name}", *map(total.get, BOM_COLUMNS)]))
    return _with_money(["design", *BOM_COLUMNS], rows)


def _cables_refusal(request: ExportRequest) -> str:
    study = request.study
    return study.refusal if study.cluster else topologies.wiring_refusal(study.sizing)


def _add_cluster_sheets(sheets: Sheets, studies: Sequence[Study]) -> None:
    """The networks and the pools of every design, if any has others than its own."""

    def cell(value: object) -> object:
        if isinstance(value, dict):
            return ", ".join(
                f"{key}: {round(item, 2) if isinstance(item, float) else item}" for key, item in value.items()
            )
        return ", ".join(value) if isinstance(value, list) else value

    if any(study.cluster for study in studies):
        networks = [
            [study.design.name, *map(cell, each), study.prices.currency] for study in studies for each in study.networks
        ]
        sheets.add("Networks", _with_money(["design", *NetworkFigures._fields, "currency"], list(networks)))
        pools = ([study.design.name, *map(cell, each)] for study in studies for each in study.pools)
        sheets.add("Pools", [["design", *PoolFigures._fields], *pools])


def _add_site_sheets(sheets: Sheets, studies: Sequence[Study], request: ExportRequest) -> None:
    """The phases of every design that has them, and the racks and trunks of the one whose cables are listed."""
    if rows := [[study.design.name, *row] for study in studies if study.sizings[1:] for row in phase_rows(study)]:
        sheets.add("Phases", _with_money(["design", *PHASE_COLUMNS], rows))
    if not installation_refusal(request):
        columns = rack_columns(request.installation)
        sheets.add("Racks", [list(columns), *zip(*(column.tolist() for column in columns.values()), strict=True)])
        if trunks := trunks_of(request.installation):
            sheets.add("Trunks", [Trunk._fields, *trunks])


def _add_cable_sheets(sheets: Sheets, request: ExportRequest) -> None:
    for title, links in sheet_spans("Cables", request.link_count):
        sample = _cable_rows(request, links[:: -max(1, len(links) // ROWS_MEASURED)])
        sheet = sheets.start(title, list(request.cables), sample, len(links))
        if len(links) > _LINKS_PRINTED:
            sheet.print_area(0, 0, _LINKS_PRINTED, len(request.cables) - 1)
            sheet.set_header(f"&LThe first {_LINKS_PRINTED} of {len(links):,} links. To print all, export pull lists.")
        for done in range(0, len(links), _LINKS_A_STEP):
            request.progress(links[done] / request.link_count)
            for place, row in enumerate(_cable_rows(request, links[done : done + _LINKS_A_STEP]), start=done + 1):
                sheets.write_row(sheet, place, row)


def _cable_rows(request: ExportRequest, links: range) -> list[Row]:
    columns = {name: cells[links].tolist() for name, cells in request.cables.items()}
    columns |= {name: list(map(port_cell, columns[name])) for name in ("a_port", "b_port")}
    return list(zip(*columns.values(), strict=True))


def _about_rows(request: ExportRequest, studies: Sequence[Study]) -> list[Row]:
    cables = f"One row per link of the design {quote(request.study.design.name, 200)}."
    return [
        ("Topic", "Text"),
        ("Title", document_title(request.workspace, studies)),
        *([("Author", request.workspace.report_author)] if request.workspace.report_author else []),
        ("Date", date.today().isoformat()),
        (DESIGNS_SHEET, "Fabric Planner loads this sheet again. Change the inputs; the figures are then recomputed."),
        ("Cables", _cables_refusal(request) or cables),
        *shared_assumptions(request.workspace),
        *((study.design.name, str(finding)) for study in studies for finding in study.remarks),
        *((study.design.name, words) for study in studies if (words := cumulative_bill(study))),
    ]
