"""`train`: the days and the money that a training job takes on each design."""

import argparse
from pathlib import Path

from fabric.cli.arguments import (
    AddParser,
    add_design_arguments,
    add_rating_arguments,
    emit_report,
    load_workspace,
    parse_input,
)
from fabric.cli.terminal import flag_of, table
from fabric.formats.training_job import MAX_JOB_MBYTE, model_named, read_job
from fabric.jobs.training.job import JOB_KEYS, TrainingJob, key_choices
from fabric.jobs.training.transformer import model_catalogue
from fabric.model.errors import FabricError, printable, quote
from fabric.planning.training import Outcome, outcome_of
from fabric.views.training.verdict import cost_method, doubt, verdict_sentence
from fabric.views.training.wording import STEP_METHOD, job_text, key_text, outcome_rows

_DESIGNS_PER_TABLE = 4


def add_command(add_parser: AddParser) -> None:
    about = "Estimate the step, the days and the cost of a training job on each design. The first is the baseline."
    parser = add_parser("train", help="estimate the days and cost of training a model", description=about)
    parser.add_argument("--json", action="store_true", help="print a JSON list instead of a table")
    add_job_arguments(parser)
    add_rating_arguments(parser)
    add_design_arguments(parser)
    parser.set_defaults(run=run)


def add_job_arguments(parser: argparse.ArgumentParser, lead: str = "", without: tuple[str, ...] = ()) -> None:
    group = parser.add_argument_group("the training job", f"{lead}Parts of the layout that are left out are searched.")
    group.add_argument("--job", metavar="FILE", help="a JSON object with the keys of a job; flags override it")
    for key, declared in JOB_KEYS.items():
        if key in without:
            continue
        flag, name, words = flag_of(key), f"job_{key}", declared.description
        if key == "model":
            words = f"The path of a Hugging Face config.json, or one of {', '.join(model_catalogue())}."
        if default := key_text(TrainingJob(), key):
            words = f"{words} Default: {default}."
        if declared.annotation is bool:
            # A bare flag must not swallow the path of the designs, so only those that are on by default take a word.
            if declared.default:
                group.add_argument(flag, dest=name, nargs="?", const="true", metavar="true|false", help=words)
            else:
                group.add_argument(flag, dest=name, action="store_const", const="true", help=words)
            group.add_argument(
                f"--no-{flag[2:]}", dest=name, action="store_const", const="false", help=argparse.SUPPRESS
            )
        else:
            metavar = {"model": "ID|PATH", "gpu": "ID", "overlap": "LIST"}.get(key) or "|".join(key_choices(key)) or "N"
            group.add_argument(flag, dest=name, metavar=metavar, help=words)


def job_flags(options: argparse.Namespace) -> dict[str, object]:
    return {key: value for key in JOB_KEYS if (value := getattr(options, f"job_{key}", None)) is not None}


def load_job(options: argparse.Namespace, job: TrainingJob) -> TrainingJob:
    """Read the job of --job, or else take `job`, and change it by the flags."""
    if options.job is not None:
        job = parse_input(options.job, lambda data: read_job(data, Path(options.job).parent), MAX_JOB_MBYTE)
    flags = job_flags(options)
    return job.changed(**flags | ({"model": model_named(str(flags["model"]))} if "model" in flags else {}))


def run(options: argparse.Namespace) -> None:
    if options.designs == options.job == "-":
        raise FabricError("Only one file can come from standard input. Give the other by path.")
    workspace = load_workspace(options)
    job, studies = load_job(options, workspace.training), workspace.studies()
    outcomes = []
    for study in studies:
        outcomes.append(outcome := outcome_of(study, studies[0], job))
        if outcome.refusal:
            raise FabricError(f"Design {quote(study.design.name)}: " * (len(studies) > 1) + str(outcome.refusal))
    emit_report([each.as_dict(outcomes[0]) for each in outcomes] if options.json else _text(outcomes, job), options)


def _text(outcomes: list[Outcome], job: TrainingJob) -> str:
    baseline = outcomes[0]
    verdicts = [f"{verdict_sentence(each, baseline)}. {doubt(each, baseline)}".strip() for each in outcomes[1:]]
    starts = range(0, len(outcomes), _DESIGNS_PER_TABLE)
    tables = [table(outcome_rows(outcomes[start : start + _DESIGNS_PER_TABLE]), numbers=True) for start in starts]
    remarks = [
        f"Warning ({each.study.design.name}): {warning}"
        for each in outcomes
        for warning in each.as_dict(baseline)["warnings"]
    ]
    top, bottom = [f"Training {job_text(job)}.", *verdicts], [*remarks, STEP_METHOD, cost_method(baseline.study)]
    return "\n\n".join(["\n".join(map(printable, top)), *tables, "\n".join(map(printable, bottom))])
