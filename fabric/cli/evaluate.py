"""`evaluate`: size and rate each design."""

import argparse

from fabric.cli.arguments import (
    AddParser,
    add_design_arguments,
    add_network_argument,
    add_rating_arguments,
    emit_report,
    load_workspace,
)
from fabric.cli.terminal import table, with_flags
from fabric.model.errors import quote
from fabric.model.units import RateUnit
from fabric.planning.study import Study
from fabric.views.cluster.tables import network_rows, pool_rows
from fabric.views.compare.comparison import comparison_parts
from fabric.views.wording import LEGEND

_DESIGNS_PER_TABLE = 4


def add_command(add_parser: AddParser) -> None:
    parser = add_parser("evaluate", help="size and rate each design", description="Size and rate each design.")
    parser.add_argument("--json", action="store_true", help="print a JSON list instead of a table")
    add_network_argument(parser)
    add_rating_arguments(parser)
    add_design_arguments(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    workspace = load_workspace(options)
    if options.json:
        results = [workspace.study(design).only(options.network).result for design in workspace.designs]
        emit_report([result.as_dict() for result in results], options)
        return
    studies = [study.only(options.network) for study in workspace.studies()]
    starts = range(0, len(studies), _DESIGNS_PER_TABLE)
    text = "\n\n".join(_table(studies[start : start + _DESIGNS_PER_TABLE], workspace.unit) for start in starts)
    emit_report(text, options)


def _table(studies: list[Study], unit: RateUnit) -> str:
    names = [quote(study.design.name)[1:-1] for study in studies]
    rows = [["", *names]]
    for lines in comparison_parts(studies, studies[0], unit).values():
        rows += [[line.label, *(cell.text for cell in line.cells)] for line in lines] + [[""] * len(rows[0])]
    remarks = [
        f"{finding.level.capitalize()} ({name}): {with_flags(finding)}"
        for name, study in zip(names, studies, strict=True)
        for finding in study.remarks
    ]
    clusters = [
        f"{name}:\n{table(network_rows(study))}\n\n{table(pool_rows(study, unit))}\n"
        for name, study in zip(names, studies, strict=True)
        if study.cluster
    ]
    return "\n".join([table(rows, numbers=True), *clusters, LEGEND, *remarks]).rstrip()
