"""`collectives`: estimate one job."""

import argparse
from typing import Any

from fabric.cli import terminal
from fabric.cli.arguments import AddParser, add_design_arguments, emit_report, load_workspace, quantity
from fabric.jobs.collectives import Collective, Estimate, estimate_collectives
from fabric.jobs.gpu_job import packed, scattered
from fabric.jobs.ladder import Rung, bandwidth_ladder
from fabric.jobs.parallel_layout import Layout, parallel_layout
from fabric.model.errors import FabricError
from fabric.model.node import check_range
from fabric.model.switches import can_reduce
from fabric.model.units import RateUnit, count
from fabric.planning.study import Study
from fabric.views.collectives.wording import (
    NO_REDUCTION,
    achieved_text,
    bus_text,
    collective_title,
    rung_rate,
    size_text,
    time_text,
    two_node_note,
)

_LEAST_MESSAGE_GBYTE = 1e-9


def add_command(add_parser: AddParser) -> None:
    about = "Estimate the collectives of one job, on a design with a node type."
    parser = add_parser("collectives", help="estimate one job's collectives", description=about)
    parser.add_argument("--gpus", type=quantity("GPU", whole=True), required=True, metavar="N", help="GPUs in the job")
    parser.add_argument("--scattered", action="store_true", help="spread it over a busy cluster (default: packed)")
    parser.add_argument("--in-switch", action="store_true", help="switches reduce an all-reduce (default: rings)")
    parser.add_argument(
        "--message-gbyte", type=quantity("GB"), default=1.0, metavar="N", help="one GPU's buffer, in GB (1)"
    )
    parser.add_argument("--tensor", type=int, metavar="N", help="degree of tensor parallelism, for a packed layout")
    parser.add_argument("--pipeline", type=int, metavar="N", help="pipeline stages; data parallelism takes the rest")
    parser.add_argument("--json", action="store_true", help="print a JSON object instead of a table")
    add_design_arguments(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    workspace = load_workspace(options)
    study = Study(workspace.designs[0])
    check_range("The message in GB", options.message_gbyte, _LEAST_MESSAGE_GBYTE, 1_000_000)
    job = (scattered if options.scattered else packed)(study.sizing, options.gpus)
    reduces = can_reduce(study.design.switch)
    estimates = estimate_collectives(study.sizing, job, in_switch=options.in_switch, fabric_reduces=reduces)
    ladder, layout = bandwidth_ladder(study.sizing), _layout(study, options)
    warnings = [str(finding) for finding in (*study.findings, *(layout.findings if layout else ()))
                if finding.level == "warning"]  # fmt: skip
    warnings += [NO_REDUCTION] * (options.in_switch and not reduces)
    if options.json:
        emit_report(_figures(estimates, options.message_gbyte, ladder, layout) | {"warnings": warnings}, options)
    else:
        title = f"{count(options.gpus, 'GPU')} on {count(len(job.nodes), 'node')}, "
        title += "scattered" if options.scattered else "packed"
        tables = _tables(estimates, options.message_gbyte, ladder, layout, workspace.unit)
        remarks = [two_node_note(estimates["all_reduce"]), *(f"Warning: {warning}" for warning in warnings)]
        emit_report("\n\n".join([title, *map(terminal.table, tables), *filter(None, remarks)]), options)


def _layout(study: Study, options: argparse.Namespace) -> Layout | None:
    if options.tensor is None and options.pipeline is None:
        return None
    tensor, pipeline = (1 if degree is None else degree for degree in (options.tensor, options.pipeline))
    if options.scattered:
        raise FabricError("A layout is worked out for a packed job. Leave out --scattered, or --tensor and --pipeline.")
    if min(tensor, pipeline) < 1 or options.gpus % (tensor * pipeline):
        raise FabricError(f"--tensor {tensor} × --pipeline {pipeline} must divide --gpus {options.gpus}.")
    return parallel_layout(study.sizing, tensor, pipeline, options.gpus // (tensor * pipeline))


def _figures(
    estimates: dict[Collective, Estimate], message_gbyte: float, ladder: list[Rung], layout: Layout | None
) -> dict[str, Any]:
    figures: dict[str, Any] = {
        name: {
            "bus_gbyte_s": estimate.bus_gbyte_s and round(estimate.bus_gbyte_s, 9),
            "limited_by": estimate.limited_by,
            "bus_is": estimate.bus_is,
            "seconds": timing and timing.seconds,
            "achieved_bus_gbyte_s": timing and timing.achieved_gbyte_s,
            "algorithm": timing and timing.algorithm,
        }
        for name, estimate in estimates.items()
        for timing in [estimate.timing(message_gbyte)]
    }
    figures["ladder_gbyte_s"] = {rung.reach: rung.gbyte_s for rung in ladder}
    figures["ladder_is"] = {rung.reach: rung.certainty for rung in ladder}
    figures["layout"] = layout and {
        dimension.name: {"degree": dimension.degree, "reach": dimension.rung and dimension.rung.reach}
        for dimension in layout.dimensions
    }
    return figures


def _tables(
    estimates: dict[Collective, Estimate],
    message_gbyte: float,
    ladder: list[Rung],
    layout: Layout | None,
    unit: RateUnit,
) -> list[list[list[str]]]:
    def cells(rung: Rung) -> list[str]:
        return [rung.label, rung_rate(rung, unit), rung.network]

    collectives = [["Estimate", "Bus bandwidth", "Limited by", f"Time for {size_text(message_gbyte)}", "Achieved"]] + [
        [collective_title(name), bus_text(each, unit), each.limited_by, time_text(each, message_gbyte),
         achieved_text(each, message_gbyte, unit)]
        for name, each in estimates.items()
    ]  # fmt: skip
    tables = [collectives, [["One GPU", "Line rate", "Over"], *map(cells, ladder)]]
    if layout:
        rows = [[f"{d.name} {d.degree}", *(cells(d.rung) if d.rung else ["–"] * 3)] for d in layout.dimensions]
        tables.append([["Parallelism", "Reach", "Line rate", "Over"], *rows])
    return tables
