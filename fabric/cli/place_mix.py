"""`place` with the output of sacct: the site's jobs run as a mix, as on the Jobs page."""

import argparse
from dataclasses import replace
from typing import Any

from fabric.cli import terminal
from fabric.cli.arguments import quantity
from fabric.jobs.limits import MAX_MIX_JOBS
from fabric.jobs.mix_report import MixReport, report_mix
from fabric.jobs.placed_traffic import SHOWN
from fabric.jobs.slurm import Mix
from fabric.jobs.target import Target
from fabric.jobs.workload import LEAST_LOAD_PERCENT, OWN_MIX, Workload, job_kinds
from fabric.model.errors import FabricError
from fabric.model.findings import Finding
from fabric.model.limits import MAX_SEED
from fabric.model.quantities import unit_in_name
from fabric.model.units import RateUnit, count
from fabric.views.jobs.mix_text import mix_headline, mix_metrics

# By field of the workload: its flag, its range and its help.
_FLAGS = {
    "load_percent": ("--load-percent", LEAST_LOAD_PERCENT, 100, "the percentage of all GPU time that the jobs ask for"),
    "job_count": ("--job-count", 1, MAX_MIX_JOBS, "how many jobs to draw and run"),
    "seed": ("--seed", 0, MAX_SEED, "another seed draws other jobs"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("with the output of sacct", "A workspace's own settings replace the defaults.")
    for field, (flag, _, _, text) in _FLAGS.items():
        read = quantity(unit_in_name(field), whole=True)
        group.add_argument(flag, type=read, metavar="N", help=f"{text} ({getattr(Workload(), field)})")


def _given(options: argparse.Namespace) -> dict[str, int]:
    return {field: getattr(options, field) for field in _FLAGS if getattr(options, field) is not None}


def refuse_flags(options: argparse.Namespace) -> None:
    if given := list(_given(options)):
        raise FabricError(f"{_FLAGS[given[0]][0]} applies to the output of sacct, not to listed jobs. Leave it out.")


def run_recorded(target: Target, recorded: Mix, workload: Workload, options: argparse.Namespace) -> MixReport:
    for field, value in _given(options).items():
        flag, least, most, _ = _FLAGS[field]
        if not least <= value <= most:
            raise FabricError(f"{flag} must be from {least:,} to {most:,}.")
    kinds, merging = job_kinds(recorded)
    workload = workload.replace(mix=OWN_MIX, own_jobs=kinds, **_given(options))
    with terminal.status_line() as status:
        result = workload.simulated(target.cluster, lambda done, total: status(f"Placing jobs: {done:,} of {total:,}"))
        report = report_mix(result, target.sizing, lambda done, total: status(f"Sharing links: {done} of {total}"))
    drawn = f"{recorded.description} The load is {workload.load_percent}%, and the seed {workload.seed}."
    notes = [Finding(what, "mix", level="note") for what in (drawn, merging) if what]
    return replace(report, findings=(*notes, *recorded.findings, *report.findings))


def record(report: MixReport) -> dict[str, Any]:
    bandwidths: dict[str, Any] = {
        name: {
            "median_gbyte_s": spread.median_gbyte_s,
            "slowest_tenth_gbyte_s": spread.low_gbyte_s,
            "kept_share": spread.mean_kept,
            "bus_is": report.certainty,
        }
        for name, spread in report.spreads.items()
    }
    return {
        "job_count": report.job_count,
        "rejected_count": report.rejected_count,
        "utilisation_share": report.utilisation,
        "stranded_gpus": report.stranded_gpus,
        "one_leaf_share": report.one_leaf_share if report.leaf_noun else None,
        "multi_node_one_leaf_share": report.multi_node_one_leaf_share if report.leaf_noun else None,
        **{name: bandwidths.get(name) for name in SHOWN},
    }


def lines(report: MixReport, unit: RateUnit) -> list[str]:
    table = terminal.table(mix_metrics(report, unit))
    return [f"{mix_headline(report)}, over {count(report.job_count, 'job')}", *(f"  {x}" for x in table.splitlines())]
