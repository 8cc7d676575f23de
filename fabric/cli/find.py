"""`find`: the designs that meet a requirement for the least money."""

import argparse
import sys
from dataclasses import replace
from typing import Any

from fabric.cli.arguments import (
    AddParser,
    add_output_and_fields,
    add_rating_arguments,
    emit_report,
    field_flags,
    with_settings,
)
from fabric.cli.terminal import flag_of, records_table
from fabric.cli.train import add_job_arguments, job_flags, load_job
from fabric.model.errors import printable
from fabric.model.switches import TECHNOLOGY_TITLES
from fabric.planning.result import TRAINING_KEYS
from fabric.planning.search.find import find
from fabric.planning.search.proposals import Proposal
from fabric.planning.search.requirement import Requirement, parse_requirement
from fabric.planning.search.setups import searched_switches
from fabric.planning.search.shortlist import shortlist
from fabric.planning.study import Study
from fabric.planning.training import by_cost_per_token
from fabric.planning.workspace import Workspace
from fabric.views.cost.catches import catches_of, is_unusual
from fabric.views.cost.front import folding_sentence, front_rows, search_method
from fabric.views.cost.shortlist import with_shortlist
from fabric.views.training.verdict import has_verdict, verdict_on
from fabric.views.training.wording import ranking_cells, ranking_sentence

_LIMITS = {
    "gpus": "the size in GPUs, instead of --nodes; it needs --node",
    "min_efficiency": "the least share of full bisection, as in 0.5 or 50%%",
    "min_all_to_all": "the least all-to-all rate, as a share of line rate; alone, it is what the front ranks by",
    "budget": "the most that the fabric may cost, as in 7.5M",
    "max_power_kw": "the most that the fabric may draw, in kW",
    "grow_to": "a size that the same split and tiers must also serve; in GPUs with --gpus",
}


def add_command(add_parser: AddParser) -> None:
    parser = add_parser(
        "find",
        help="search for the best designs for a requirement",
        description="List the Pareto front of cost against bandwidth per node, cheapest first.",
    )
    parser.add_argument("--json", action="store_true", help="print a JSON list, as evaluate does, instead of a table")
    for name, words in _LIMITS.items():
        parser.add_argument(flag_of(name), metavar="N", help=words)
    parser.add_argument("--technology", metavar="T", help=f"only these, with commas: {', '.join(TECHNOLOGY_TITLES)}")
    parser.add_argument("--unusual", action="store_true", help="also search what no vendor builds, such as 8 planes")
    parser.add_argument("--all", action="store_true", help="list near-duplicates too")
    parser.add_argument(
        "--shortlist", action="store_true", help="list only three: the vendor's reference and its two usual rivals"
    )
    add_job_arguments(parser, "With --model or --job, the list is ranked by cost a token. ", without=("gpus",))
    add_rating_arguments(parser)
    fixed = "Each one given is fixed, and most others are searched. --family takes a list with commas."
    group = add_output_and_fields(parser, fixed, has_defaults=False)
    group.add_argument(
        "--switch",
        action="append",
        default=[],
        metavar="ID",
        help=f"Allow it; repeat or use commas. Default: {', '.join(searched_switches())}; with --radix, a generic one.",
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    workspace = with_settings(Workspace(), options)
    limits = {name: getattr(options, name) for name in (*_LIMITS, "technology", "unusual")}
    requirement = parse_requirement(
        field_flags(options) | limits | {"switch": ",".join(options.switch)}, workspace.prices.currency
    )
    job = load_job(options, workspace.training) if options.job is not None or job_flags(options) else None
    if options.shortlist:
        _print_shortlist(requirement, replace(workspace, training=job or workspace.training), options)
        return
    found = find(requirement, workspace.prices, workspace.site)
    proposals = found.listed(unfolded=options.all)
    if options.json:
        # A program may count on every result keeping to its limits.
        proposals = [proposal for proposal in proposals if found.designs and not proposal.breaks]
    elif found.nearest:
        proposals.insert(0, Proposal(found.nearest))
    elif not job:
        proposals[1:] = sorted(proposals[1:], key=lambda proposal: not proposal.reference)
    remarks = [f"Nothing fits. {found.reason}"] if found.reason else []
    remarks += [f"Warning: {found.warning}"] if found.warning else []
    studies = [workspace.study(proposal.design) for proposal in proposals]
    outcomes, baseline = by_cost_per_token(studies, job) if job and found.designs else ([], None)
    if outcomes:
        by_design = {proposal.design: proposal for proposal in proposals}
        studies = [outcome.study for outcome in outcomes]
        proposals = [by_design[study.design] for study in studies]
    if options.json:
        results = list(map(_as_dict, studies, proposals))
        for result, outcome in zip(results, outcomes, strict=False):
            trained = outcome.as_dict(baseline or outcome)
            result |= {key: trained.get(key) for key in TRAINING_KEYS}
        emit_report(results, options)
        if remarks or found.doubt:
            print("fabric-planner:", *remarks, *[search_method(found)] * bool(found.doubt), file=sys.stderr)
        return
    rows = front_rows(studies, proposals, requirement, workspace.unit)
    if job and baseline:
        rows = [ranking_cells(outcome) | row for outcome, row in zip(outcomes, rows, strict=True)]
        remarks.append(ranking_sentence(job, baseline))
    remarks += ["The nearest miss:"] * bool(found.nearest)
    front = [records_table(rows, numbers=True)] if rows else []
    catches = catches_of(studies[0], proposals[0]) if rows else []
    after = [f"Catch of the first design: {catch.sentence}" for catch in catches]
    if found.folded_count and not options.all:
        after.append(f"{folding_sentence(found.folded_count)} --all lists them.")
    after += [search_method(found)] * bool(found.designs or found.doubt)
    lines = [*map(printable, remarks), *front, *[""] * bool(after), *map(printable, after)]
    emit_report("\n".join(lines), options)


def _print_shortlist(requirement: Requirement, workspace: Workspace, options: argparse.Namespace) -> None:
    """The designs and the verdict that the app's start gives."""
    candidates = shortlist(requirement, workspace.prices, workspace.site)
    studies, proposals = with_shortlist(workspace, candidates).studies(), [each.proposal for each in candidates]
    if options.json:
        emit_report(list(map(_as_dict, studies, proposals)), options)
        return
    rows = front_rows(studies, proposals, requirement, workspace.unit)
    lines = [f"{study.design.name}: {note}" for study in studies for _, note in study.design.notes]
    if has_verdict(studies, studies[0]):
        verdict = verdict_on(studies, studies[0], workspace.training)
        lines += ["", *filter(None, (verdict.headline, verdict.job, *verdict.remarks))]
    emit_report("\n".join([records_table(rows, numbers=True), "", *map(printable, lines)]), options)


def _as_dict(study: Study, proposal: Proposal) -> dict[str, Any]:
    return study.result.as_dict() | {
        "is_reference": proposal.reference is not None,
        "is_unusual": is_unusual(study),
        "catches": [catch.sentence for catch in catches_of(study, proposal)],
    }
