"""`quote`: hold a vendor's quote against a design's bill. Exits 1 if the quote cannot build the design."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from fabric.cli.arguments import (
    AddParser,
    add_design_arguments,
    add_network_argument,
    add_rating_arguments,
    add_second_path,
    emit_report,
    load_workspace,
    parse_input,
    second_path,
)
from fabric.cli.terminal import records_table, table
from fabric.formats.exports import EXPORTERS
from fabric.formats.quote import read_quote
from fabric.formats.text import write_path
from fabric.model.errors import printable
from fabric.physical.quote import VERDICTS, Difference, QuoteCheck, check_quote
from fabric.views.cost.ordering import order_caveats
from fabric.views.cost.quote import METHOD, difference_rows, headline, remark, summary


def add_command(add_parser: AddParser) -> None:
    parser = add_parser(
        "quote",
        help="hold a vendor's quote against a design's bill",
        usage="%(prog)s [DESIGNS] QUOTE [--json] [options]",
        description="List what is missing, short, surplus, incompatible or unknown. "
        "Exits 1 if the quote cannot build the design.",
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object instead of a table")
    parser.add_argument("--sheet", default="", help="the workbook's sheet to read, where several list parts")
    parser.add_argument("--adopt", metavar="PATH", help="write a price CSV with the quoted prices, for --prices")
    add_network_argument(parser)
    add_rating_arguments(parser)
    add_design_arguments(parser)
    add_second_path(parser, "QUOTE", "a CSV or a workbook with part numbers, quantities and prices")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    path = second_path(options, "quote takes two paths, DESIGNS and QUOTE. Check one quote at a time.")
    workspace = load_workspace(options)
    design = workspace.designs[0]
    quoted = parse_input(path, lambda data: read_quote(data, workspace.prices.currency, options.sheet))
    study = workspace.study(design).only(options.network)
    check = check_quote(quoted, study.bill)
    # A quote can match the bill and still lack what the bill leaves out.
    notes = [*quoted.notes, *map(str, order_caveats(study))]
    if options.adopt:
        adopted = replace(workspace.alone(design), prices=check.adopted_prices())
        write_path(Path(options.adopt), EXPORTERS["prices"].file_bytes(adopted))
    emit_report(_as_dict(check, notes) if options.json else _as_text(check, notes), options)
    return int(not check.can_build)


def _as_dict(check: QuoteCheck, notes: list[str]) -> dict[str, Any]:
    return {
        **{verdict: [_difference_dict(each) for each in check.of(verdict)] for verdict in VERDICTS},
        "can_build": check.can_build,
        "quoted_cost": check.quoted_cost,
        "currency": check.currency,
        "bill_cost": check.bill.cost,
        "bill_currency": check.bill.prices.currency,
        "notes": notes,
    }


def _difference_dict(difference: Difference) -> dict[str, Any]:
    position = difference.position
    return {
        "part_number": position.number,
        "model_number": (position.article and position.article.other_number) or None,
        "description": position.title,
        "needed": position.needed,
        "spares": position.spares,
        "quoted": position.quoted,
        "amount": difference.amount,
        "cost": difference.cost,
        "currency": difference.currency,
        "reason": remark(difference) or None,
        "lines": [line.line for line in position.lines],
    }


def _as_text(check: QuoteCheck, notes: list[str]) -> str:
    rows = difference_rows(check)
    blocks = [
        f"{headline(check)}.",
        table(summary(check)),
        records_table(rows) if rows else "",
        "\n".join(printable(f"Note: {note}") for note in notes),
        printable(f"{check.quote.method} {METHOD}"),
    ]
    return "\n\n".join(filter(None, blocks))
