"""`routes`: count and list the routes between two leaves of a Megafly or a dragonfly."""

import argparse
from functools import partial
from typing import Any

from fabric.cli.arguments import (
    AddParser,
    add_design_arguments,
    add_naming_arguments,
    emit_report,
    load_workspace,
    with_naming,
)
from fabric.model.errors import FabricError
from fabric.model.units import count
from fabric.planning.study import Study
from fabric.topologies.groups.diameter import diameters
from fabric.topologies.groups.grouped import Grouped
from fabric.topologies.groups.routes import routes_between
from fabric.topologies.naming import Naming, switch_name

_MOST_LISTED = 100_000


def add_command(add_parser: AddParser) -> None:
    summary = "count and list the routes between two leaves of a Megafly or a dragonfly"
    parser = add_parser("routes", help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    parser.add_argument(
        "--from", dest="source", type=int, default=1, metavar="LEAF", help="the number of the first leaf (1)"
    )
    parser.add_argument(
        "--to", dest="target", type=int, metavar="LEAF", help="the number of the other leaf (the second group's first)"
    )
    parser.add_argument("--list", type=int, default=5, metavar="N", help="routes to list of each class (5)")
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    add_design_arguments(parser)
    add_naming_arguments(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    workspace = with_naming(load_workspace(options), options)
    fabric = Study(workspace.designs[0]).sizing
    if not isinstance(fabric, Grouped):
        raise FabricError(
            "Route classes belong to a Megafly or a dragonfly. Give --family, or --name of such a design."
        )
    target = min(fabric.leaves, fabric.group_size + 1) if options.target is None else options.target
    limits = {
        "--from": (options.source, fabric.leaves),
        "--to": (target, fabric.leaves),
        "--list": (options.list, _MOST_LISTED),
    }
    for flag, (value, most) in limits.items():
        if not 1 <= value <= most:
            raise FabricError(f"{flag} cannot be {value}. Give 1 to {most:,}.")
    report = _report(fabric, workspace.naming, options.source - 1, target - 1, options.list)
    emit_report(report if options.json else _text(report), options)


def _report(fabric: Grouped, naming: Naming, source: int, target: int, most_listed: int) -> dict[str, Any]:
    name = partial(switch_name, fabric, naming)
    routes, widest = routes_between(fabric, source, target, most_listed), diameters(fabric)
    return {
        "from": name(source),
        "to": name(target),
        "distance_hops": routes.distance_hops,
        "classes": [
            {
                "name": kind.name,
                "count": kind.count,
                "routes": [{"switches": [*map(name, route.switches)], "ways": route.ways} for route in kind.listed],
            }
            for kind in routes.classes
        ],
        "max_leaf_hops": widest.leaf_hops,
        "max_switch_hops": widest.switch_hops,
        "max_hops_are": "exact" if widest.is_exact else "at most",
    }


def _text(report: dict[str, Any]) -> str:
    lines = [f"{report['from']} and {report['to']} are {count(report['distance_hops'], 'hop')} apart."]
    for kind in report["classes"]:
        lines.append(f"{kind['name']}: {count(kind['count'], 'route')}")
        lines += [
            f"  {' '.join(route['switches'])}" + f" x{route['ways']}" * (route["ways"] > 1) for route in kind["routes"]
        ]
    widest = f"{report['max_leaf_hops']} hops between leaves, {report['max_switch_hops']} between switches"
    return "\n".join([*lines, f"Diameter ({report['max_hops_are']}): {widest}."])
