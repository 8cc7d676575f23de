"""`place`: put jobs on a design or on a site's cluster, as Slurm would."""

import argparse
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from fabric.cli import place_mix, terminal
from fabric.cli.arguments import (
    AddParser,
    add_design_arguments,
    add_naming_arguments,
    add_second_path,
    emit_report,
    given_design_flags,
    load_workspace,
    parse_input,
    second_path,
    with_arguments,
    with_naming,
)
from fabric.formats.saved import read_file
from fabric.formats.saved.design_csv import NoDesignsError
from fabric.formats.slurm import read_sacct, read_site
from fabric.formats.slurm.sacct import is_sacct
from fabric.formats.slurm.scripts import parse_jobs
from fabric.formats.slurm.site import SITE_FILES
from fabric.formats.text import decode_or_empty, read_path
from fabric.jobs import slurm
from fabric.jobs.collectives import Collective, Estimate
from fabric.jobs.placed_traffic import SHOWN, Flows, flows_of, while_sharing
from fabric.jobs.target import Target, design_target
from fabric.model.errors import FabricError, FileError, printable, quote
from fabric.model.findings import Finding
from fabric.model.units import RateUnit, count
from fabric.planning.workspace import Workspace
from fabric.views.collectives.wording import bus_text, collective_title

_CLUSTER_KINDS = (
    "place takes as CLUSTER a design CSV, a saved workspace, or a folder with a site's slurm.conf and, "
    "if it has one, its topology.conf or topology.yaml."
)
_JOB_KINDS = "place takes as JOBS a line of sbatch options for each job, a batch script, or the output of sacct -P."


class _Outcome(NamedTuple):
    placement: slurm.Placement
    advice: list[str]
    flows: Flows
    sharing: dict[Collective, Estimate]


def add_command(add_parser: AddParser) -> None:
    parser = add_parser(
        "place",
        help="place GPU jobs as Slurm would",
        usage="%(prog)s [CLUSTER] JOBS [--json] [options]",
        description=f"Place jobs in order as Slurm would, or run those of sacct as a mix. {_CLUSTER_KINDS}",
    )
    parser.add_argument("--json", action="store_true", help="print a JSON list instead of a table")
    add_design_arguments(parser)
    add_second_path(parser, "JOBS", "one line of sbatch options per job, a batch script, or the output of sacct -P")
    place_mix.add_arguments(parser)
    add_naming_arguments(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    path = second_path(options, "place takes two paths, CLUSTER and JOBS. Put all jobs in one file.")
    try:
        (target, workspace), jobs = _target(options), parse_input(path, _read_jobs)
    except OSError as error:
        raise FileError(f"Cannot read {quote(error.filename, 300)}: {error.strerror}. Check the path.") from None
    if isinstance(jobs, slurm.Mix):
        report = place_mix.run_recorded(target, jobs, workspace.workload, options)
        findings = [*report.findings, *target.findings]
        records, blocks = [place_mix.record(report)], [place_mix.lines(report, workspace.unit)]
    else:
        place_mix.refuse_flags(options)
        outcomes, findings = _outcomes(target, jobs), target.findings
        records = [_job_record(outcome) for outcome in outcomes if options.json]
        blocks = [_job_lines(number, own, workspace.unit) for number, own in enumerate(outcomes, 1) if not options.json]
    if options.json:
        about_cluster = {"cluster_notes": [str(finding) for finding in findings]}
        emit_report([record | about_cluster for record in records], options)
    else:
        lines = [line for block in (_cluster_lines(target.cluster, findings), *blocks) for line in (*block, "")][:-1]
        emit_report("\n".join(map(printable, lines)), options)


def _outcomes(target: Target, requests: list[slurm.Request]) -> list[_Outcome]:
    scheduler, sizing = slurm.Scheduler(target.cluster), target.sizing
    placements, advice = [], []
    for request in requests:
        placements.append(placement := scheduler.consider(request))
        advice.append([piece.text for piece in slurm.advise_on(scheduler, placement)])
        scheduler.start(placement)
    flows = [flows_of(sizing, placement.nodes.values()) if sizing else {} for placement in placements]
    return list(map(_Outcome, placements, advice, flows, while_sharing(flows)))


def _job_record(outcome: _Outcome) -> dict[str, Any]:
    record = outcome.placement.as_dict() | {"advice": outcome.advice} | dict.fromkeys(SHOWN)
    for name, flow in outcome.flows.items():
        record[name] = {
            "bus_gbyte_s": flow.alone.bus_gbyte_s,
            "limited_by": flow.alone.limited_by,
            "bus_is": flow.alone.bus_is,
            "sharing_gbyte_s": outcome.sharing[name].bus_gbyte_s,
        }
    return record


def _target(options: argparse.Namespace) -> tuple[Target, Workspace]:
    path = Path(options.designs or "-")
    if not path.is_dir():
        if path.suffix in (".conf", ".yaml", ".yml"):
            raise FabricError(f"{quote(path, 300)} is no folder. {_CLUSTER_KINDS}")
        if options.designs is None:
            workspace = load_workspace(options)
        else:
            workspace = with_arguments(parse_input(options.designs, _read_designs), options)
        workspace = with_naming(workspace, options)
        return design_target(workspace.designs[0].topology, workspace.naming), workspace
    patterns = {"--node-names": options.node_names, "--switch-names": options.switch_names}
    if flags := [*given_design_flags(options), *(flag for flag, pattern in patterns.items() if pattern is not None)]:
        raise FabricError(f"{flags[0]} applies to a design, not to a site's files. Leave it out.")
    if not any((path / name).is_file() for name in SITE_FILES):
        raise FileError(f"{quote(path, 300)} holds none of Slurm's files. {_CLUSTER_KINDS}")
    try:
        return Target(read_site(lambda name: _site_file(path, name))), Workspace()
    except FabricError as error:
        raise FileError(f"{options.designs}: {error} {_CLUSTER_KINDS}") from None


def _read_designs(data: bytes) -> Workspace:
    try:
        return read_file(data)
    except NoDesignsError:
        raise FileError(f"This is no design. {_CLUSTER_KINDS}") from None
    except FileError as error:
        raise FileError(f"{error} {_CLUSTER_KINDS}") from None


def _site_file(folder: Path, name: str) -> str | None:
    if not (folder / name).is_file():
        return None
    try:
        return decode_or_empty(read_path(folder / name))
    except FileError as error:
        raise FileError(f"{name}: {error}") from None


def _read_jobs(data: bytes) -> list[slurm.Request] | slurm.Mix:
    try:
        text = decode_or_empty(data)
        return read_sacct(text) if is_sacct(text) else parse_jobs(text)
    except FabricError as error:
        raise FileError(f"{str(error).removesuffix('.')}. {_JOB_KINDS}") from None


def _cluster_lines(cluster: slurm.Cluster, findings: list[Finding]) -> list[str]:
    size = f"{count(cluster.node_count, 'node')} with {count(cluster.gpu_count, 'GPU')}"
    return [
        f"Slurm {cluster.slurm_version} on {size} {cluster.layout.where()}",
        *(f"{finding.level.capitalize()}: {finding}" for finding in findings),
    ]


def _bandwidth_line(alone: Estimate, sharing: Estimate, unit: RateUnit) -> str:
    line = f"  {collective_title(alone.collective)}: {bus_text(alone, unit)}"
    if alone.bus_gbyte_s:
        line += f" bus bandwidth, limited by {alone.limited_by}"
    return line if sharing == alone else f"{line}; {bus_text(sharing, unit)} while the other jobs communicate too"


def _job_lines(number: int, outcome: _Outcome, unit: RateUnit) -> list[str]:
    placement = outcome.placement
    noun, partition = placement.layout.noun, placement.partition
    detail = placement.reason or (
        f"{count(placement.gpu_count, 'GPU')} and {count(placement.cpu_count, 'CPU')} on "
        + count(len(placement.nodes), "node")
        + f" of partition {partition}" * (partition != "" and "," in placement.request.partition)
        + (noun and f", {count(len(placement.spanned), noun)}: {slurm.compress(placement.spanned)}")
    )
    rows = [("Nodes", "GPUs", "CPUs", "GPU numbers")]
    for (gpu_ids, cpus), alike in groupby(placement.nodes.items(), key=lambda held: (held[1].gpu_ids, held[1].cpus)):
        names = slurm.compress(name for name, _ in alike)
        rows.append((names, str(len(gpu_ids)), str(cpus), ",".join(map(str, gpu_ids))))
    return [
        f"Job {number}: {placement.request.options}".rstrip(),
        f"  {placement.outcome.capitalize()}. {detail}",
        *(f"  {line}" for line in terminal.table(rows, numbers=True).splitlines() if placement.nodes),
        *(_bandwidth_line(flow.alone, outcome.sharing[name], unit) for name, flow in outcome.flows.items()),
        *(f"  Warning: {warning}" for warning in placement.warnings),
        *(f"  Advice: {text}" for text in outcome.advice),
    ]
