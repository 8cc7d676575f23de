"""`traffic`: load the wired graph, with or without failures."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from fabric.cli.arguments import (
    AddParser,
    add_design_arguments,
    add_naming_arguments,
    add_network_argument,
    emit_report,
    given_design_flags,
    load_workspace,
    with_arguments,
    with_naming,
)
from fabric.cli.terminal import Status, status_line
from fabric.formats.text import write_path
from fabric.model.errors import FabricError
from fabric.model.limits import MAX_SEED
from fabric.model.quantities import read_number
from fabric.planning.workspace import Workspace
from fabric.traffic.scenario import ALL_PATTERNS, MAX_TRIALS, ROUTINGS, Scenario

if TYPE_CHECKING:
    from fabric.planning.audit.built import ImportedFabric


def add_command(add_parser: AddParser) -> None:
    parser = add_parser(
        "traffic",
        help="load the wired graph with traffic and failures",
        description="Load the wired graph. The file holds designs, or a built cluster.",
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object instead of a table")
    parser.add_argument("--pattern", choices=ALL_PATTERNS, default="uniform", help="who sends to whom (uniform)")
    parser.add_argument("--routing", choices=ROUTINGS, default="ecmp", help="how traffic finds its way (ecmp)")
    parser.add_argument(
        "--subset",
        default="",
        metavar="NODES",
        help="64 for the first 64 nodes, random:64, a pool, or names such as gpu-0*",
    )
    parser.add_argument(
        "--to", default="", metavar="NODES", help="pool-to-pool: the pool or nodes that receive (storage)"
    )
    parser.add_argument(
        "--checkpoint-gbyte", metavar="N", help="also time a checkpoint of this size, from the nodes to the storage"
    )
    add_network_argument(parser, "compute")
    parser.add_argument("--seed", default="0", metavar="N", help="the seed of all that is random (0)")
    parser.add_argument(
        "--fail",
        action="append",
        default=[],
        metavar="X",
        help="take down a switch, switch:port or spine-0*; may be repeated",
    )
    parser.add_argument("--worst", action="store_true", help="find the worst single leaf, spine, core and link")
    parser.add_argument(
        "--fail-links-percent",
        action="append",
        default=[],
        metavar="N",
        help="also run trials with this percentage of the links between switches down; may be repeated",
    )
    parser.add_argument("--trials", default="20", metavar="N", help="trials for each --fail-links-percent (20)")
    parser.add_argument("--paths", action="store_true", help="count the shortest paths between leaves")
    parser.add_argument("--loads", metavar="PATH", help="write a links CSV with every link's load, and the cut")
    add_design_arguments(parser, "FABRIC", "a file of designs, or any dump or cable list that audit reads")
    add_naming_arguments(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    seed = int(read_number(options.seed, "--seed", 0, MAX_SEED, whole=True))
    trials = int(read_number(options.trials, "--trials", 1, MAX_TRIALS, whole=True))
    shares = [read_number(text, "--fail-links-percent", 0, 100, unit="%") / 100 for text in options.fail_links_percent]
    typed_gbyte = options.checkpoint_gbyte
    gbyte = typed_gbyte and read_number(typed_gbyte, "--checkpoint-gbyte", 0.001, 1e9, unit="GB")
    if options.loads == "-":
        raise FabricError("--loads cannot be standard output, which takes the report. Give a file's path.")
    with status_line() as status:
        loaded = with_naming(load_workspace(options), options) if options.designs is None else _read(options, status)
        status("Routing the traffic")
        # Only this command waits for the routing engine to load.
        from fabric.cli.traffic_report import make_report

        scenario = Scenario(options.pattern, options.routing, options.subset, seed, options.to)
        report = make_report(
            loaded,
            scenario,
            options.fail,
            shares,
            trials,
            worst=options.worst,
            paths=options.paths,
            status=status,
            network=options.network,
            checkpoint_gbyte=gbyte,
        )
        if options.loads:
            from fabric.formats.wirings.links_csv import write_loads_csv

            status("Writing the loads")
            write_path(Path(options.loads), write_loads_csv(report.run.traffic, report.run.study.cut))
    unit = loaded.unit if isinstance(loaded, Workspace) else "GB/s"
    emit_report(report.as_dict() if options.json else report.as_table(unit), options)


def _read(options: argparse.Namespace, status: Status) -> "Workspace | ImportedFabric":
    """The designs or the wiring in the file. It is read once, as it may be a pipe."""
    from fabric.cli.fabric_input import read_large_input
    from fabric.formats.fabric_or_designs import open_fabric_or_designs
    from fabric.formats.wirings import reading_text

    def parse(data: bytes) -> Callable[[], "Workspace | ImportedFabric"]:
        status(reading_text("the file", len(data)))
        return open_fabric_or_designs(data)

    content = read_large_input(options.designs, parse)
    if isinstance(content, Workspace):
        return with_naming(with_arguments(content, options), options)
    patterns = {"--node-names": options.node_names, "--switch-names": options.switch_names}
    patterns |= {"--network": options.network, "--checkpoint-gbyte": options.checkpoint_gbyte}
    if given := given_design_flags(options) + [flag for flag, pattern in patterns.items() if pattern]:
        raise FabricError(f"{given[0]} is for designs, and this file is a wiring ({content.format}). Leave it out.")
    return content
