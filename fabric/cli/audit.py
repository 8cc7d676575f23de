"""`audit`: hold a built cluster against its design. Exits 1 on differences."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fabric.cli.arguments import (
    AddParser,
    add_design_arguments,
    add_naming_arguments,
    add_network_argument,
    add_second_path,
    emit_report,
    load_workspace,
    parse_input,
    second_path,
    with_naming,
)
from fabric.cli.fabric_input import read_built
from fabric.cli.terminal import table
from fabric.formats.text import write_path
from fabric.formats.wirings import MAX_FABRIC_MBYTE, fabric_kinds
from fabric.formats.wirings.name_map import read_name_map, write_audit_names
from fabric.model.errors import printable
from fabric.model.numbers import plain_number
from fabric.model.units import RateUnit
from fabric.planning.audit.links import Link
from fabric.planning.audit.result import Audit
from fabric.views.audit.fixes import Fix, fixes_of, steps_of
from fabric.views.audit.summary import MATCHED_BY, METHOD, cost_rows, headline, speed_sentence, stranger_names

if TYPE_CHECKING:
    from fabric.planning.audit.bandwidth import BandwidthCost

_MOST_LISTED = 100


def add_command(add_parser: AddParser) -> None:
    parser = add_parser(
        "audit",
        help="hold a built cluster against its design",
        usage="%(prog)s [DESIGNS] DUMP [--json] [options]",
        description="List the missing, unexpected, miswired and slow links. Exits 1 if anything differs.",
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object instead of a table")
    parser.add_argument("--name-map", metavar="PATH", help="a CSV with the columns built and design")
    parser.add_argument(
        "--write-name-map",
        metavar="PATH",
        help="write the names that differ, and likely ones for the rest, to check and use",
    )
    add_network_argument(parser, "those whose switches the file names, or else compute")
    add_naming_arguments(parser)
    add_design_arguments(parser)
    add_second_path(parser, "DUMP", f"{fabric_kinds()}. LLDP's lists may be a folder, or several files after DESIGNS")
    parser.add_argument("more_paths", nargs="+", help=argparse.SUPPRESS).required = False
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    given = (options.designs, options.second_path, options.last_path, *(options.more_paths or ()))
    paths = [path for path in given if path is not None]
    options.designs, options.second_path, options.last_path = None, paths[0], paths[1] if len(paths) > 1 else None
    dump, more = second_path(options, "", options.name_map), paths[2:]
    workspace = with_naming(load_workspace(options), options)
    aliases = parse_input(options.name_map, read_name_map, MAX_FABRIC_MBYTE) if options.name_map else {}
    built = read_built([dump, *more])
    # This loads SciPy, which no other command should wait for.
    from fabric.planning.audit.run import run_audit

    result, cost = run_audit(workspace, workspace.designs[0], built, aliases, network=options.network)
    if options.write_name_map:
        write_path(Path(options.write_name_map), write_audit_names(result, aliases).encode())
    emit_report(_as_dict(result, cost) if options.json else _as_text(result, cost, workspace.unit), options)
    return int(result.differs)


def _as_dict(result: Audit, cost: "BandwidthCost") -> dict[str, Any]:
    faults: dict[str, list[dict[str, Any]]] = {kind: [] for kind in result.faults}
    for fix in fixes_of(result):
        faults[fix.fault.kind].append(_fault_dict(result, fix))
    return {
        **faults,
        "name_map": [name._asdict() for name in result.names],
        "speed_differences": [
            {key: plain_number(float(value)) for key, value in difference._asdict().items()}
            for difference in result.speed_differences
        ],
        "unmatched_built": [{"name": name, "likely": likely or None} for name, likely in result.strangers.items()],
        "unmatched_design": result.absent,
        "link_count": result.link_count,
        "unchecked_link_count": result.unchecked_link_count,
        "plane_numbers": result.planes,
        "designed": cost.designed._asdict(),
        "built": cost.built._asdict(),
        "notes": [str(finding) for finding in result.findings],
    }


def _fault_dict(result: Audit, fix: Fix) -> dict[str, Any]:
    _, link, found, label = fix.fault[:4]
    described = _link_dict(link) | {"found": found and _link_dict(found), "fix": str(fix), "step": fix.step}
    for side, (device, _) in (("a", link.a), ("b", link.b)):
        described[f"{side}_site_name"] = result.site_names.get(device, device)
        described[f"{side}_rack"] = result.racks.get(device)
    return described | {"label": label or None}


def _link_dict(link: Link) -> dict[str, Any]:
    ends = {"a_device": link.a.device, "a_port": link.a.port, "b_device": link.b.device, "b_port": link.b.port}
    return ends | {"speed_gbit_s": plain_number(link.speed_gbit_s) or None}


def _as_text(result: Audit, cost: "BandwidthCost", unit: RateUnit) -> str:
    steps = [f"{fix.step}. {fix.fault.kind.capitalize()}: {fix}" for fix in steps_of(fixes_of(result))]
    lists = {"Fixes, in this order": steps}
    lists["Name map"] = [f"{built} is {design}, by {MATCHED_BY[by]}" for built, design, by in result.names]
    lists["Built, but not matched in the design"] = stranger_names(result)
    lists["Designed, but not matched in the file"] = result.absent
    blocks = [
        [f"{headline(result)}.", *map(speed_sentence, result.speed_differences)],
        [f"{finding.level.capitalize()}: {finding}" for finding in result.findings],
        [*table([("", "As designed", "As built", "Change"), *cost_rows(cost, unit)]).splitlines(), METHOD],
        *(_listed(title, items) for title, items in lists.items() if items),
    ]
    return "\n\n".join("\n".join(map(printable, block)) for block in blocks if block)


def _listed(title: str, items: list[str]) -> list[str]:
    rest = [f"… and {len(items) - _MOST_LISTED:,} more; --json lists all."] * (len(items) > _MOST_LISTED)
    return [f"{title} ({len(items):,})", *(f"  {item}" for item in items[:_MOST_LISTED] + rest)]
