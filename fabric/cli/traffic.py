"""`traffic`: load the wired graph, with or without failures."""

import argparse
import json
import sys
from pathlib import Path

from fabric.cli.arguments import AddParser, _changed, _named, add_design_arguments, emit, load_workspace
from fabric.importers.fabrics import MAX_FABRIC_MBYTE, read_if_fabric
from fabric.importers.fabrics.imported import ImportedFabric
from fabric.model.errors import FabricError, FileError, quote
from fabric.model.numbers import parse_number
from fabric.model.topology import FIELDS
from fabric.network.scenario import MAX_SEED, MAX_TRIALS, PATTERNS, ROUTINGS, Scenario
from fabric.storage import read_file
from fabric.storage.text import read_path, read_stream, write_path
from fabric.study import Study


def add_command(add_parser: AddParser) -> None:
    parser = add_parser(
        "traffic",
        help="load the wired graph with traffic and failures",
        description="Load the wired graph. The file holds designs, a links CSV or the output of ibnetdiscover.",
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object instead of a table")
    parser.add_argument("--pattern", choices=PATTERNS, default="uniform", help="who sends to whom (uniform)")
    parser.add_argument("--routing", choices=ROUTINGS, default="ecmp", help="how traffic finds its way (ecmp)")
    parser.add_argument(
        "--subset", default="", metavar="NODES", help="64 for the first 64 nodes, random:64, or names such as gpu-0*"
    )
    parser.add_argument("--seed", default="0", metavar="N", help="of all that is random (0)")
    parser.add_argument(
        "--fail", action="append", default=[], metavar="X", help="take down a switch, or switch:port; may be repeated"
    )
    parser.add_argument("--worst", action="store_true", help="find the worst single leaf, spine, core and link")
    parser.add_argument(
        "--fail-links",
        action="append",
        default=[],
        metavar="PERCENT",
        help="also run trials with this share of the links between switches down; may be repeated",
    )
    parser.add_argument("--trials", default="20", metavar="N", help="for each --fail-links (20)")
    parser.add_argument("--paths", action="store_true", help="count the shortest paths between leaves")
    parser.add_argument("--loads", metavar="PATH", help="write a links CSV with every link's load, and the cut")
    add_design_arguments(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    seed = int(_number("--seed", options.seed, 0, MAX_SEED, whole=True))
    trials = int(_number("--trials", options.trials, 1, MAX_TRIALS, whole=True))
    shares = [_number("--fail-links", text.strip().removesuffix("%"), 0, 100) / 100 for text in options.fail_links]
    source = _load(options)
    # These load SciPy, which no other command should wait for.
    from fabric.cli.traffic_report import make_report
    from fabric.cli.traffic_table import as_table

    scenario = Scenario(options.pattern, options.routing, options.subset, seed)
    report = make_report(source, scenario, options.fail, shares, trials, worst=options.worst, paths=options.paths)
    if options.loads:
        write_path(Path(options.loads), report.loads_csv())
    emit(f"{json.dumps(report.as_dict(), indent=2) if options.json else as_table(report)}\n".encode(), options)


def _number(flag: str, text: str, least: int, most: int, *, whole: bool = False) -> float:
    try:
        if least <= (value := parse_number(text, whole=whole)) <= most:
            return value
    except FabricError:
        pass
    raise FabricError(f"{flag} cannot be {quote(text)}. Give a {'whole ' * whole}number from {least} to {most:,}.")


def _load(options: argparse.Namespace) -> Study | ImportedFabric:
    """The file is read once, as it may be a pipe."""
    path = options.designs
    if path is None:
        return Study(load_workspace(options).designs[0])
    data = read_stream(sys.stdin.buffer, MAX_FABRIC_MBYTE) if path == "-" else read_path(Path(path), MAX_FABRIC_MBYTE)
    try:
        content = read_if_fabric(data) or read_file(data)
    except FabricError as error:
        raise FileError(f"{'standard input' if path == '-' else path}: {error}") from None
    flags = {field: value for field in FIELDS if (value := getattr(options, field, None)) is not None}
    if not isinstance(content, ImportedFabric):
        return Study(_changed(content.designs[0] if options.name is None else _named(content, options.name), flags))
    if given := [*flags, *(["name"] if options.name is not None else [])]:
        flag = "--" + given[0].replace("_", "-")
        raise FabricError(f"{flag} is for designs, and this file is a wiring ({content.format}). Leave it out.")
    return content
