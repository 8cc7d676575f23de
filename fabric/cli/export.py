"""`export`: write designs in one of the registered formats."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from fabric.cli.arguments import (
    AddParser,
    add_design_arguments,
    add_naming_arguments,
    add_network_argument,
    add_rating_arguments,
    emit,
    load_workspace,
    with_naming,
)
from fabric.cli.terminal import flag_of
from fabric.formats.exports import EXPORTERS
from fabric.formats.request import SLURM_TOPOLOGIES, ExportOptions, ExportRequest
from fabric.formats.text import read_path, write_folder
from fabric.model.address_pools import UNNUMBERED, AddressPools
from fabric.model.errors import FabricError, FileError, quote
from fabric.planning.design import INPUT_NAMES, Design
from fabric.planning.study import Study
from fabric.planning.workspace import Workspace

_OWN_FLAGS = {
    "plane": "ibsim",
    "slurm_topology": "slurm",
    "slurm_yaml": "slurm",
    "previous": "changes",
    "previous_name": "changes",
}
_POOL_FLAGS = {
    "loopbacks": ("--loopback-addresses", "the range for the switches' loopbacks"),
    "links": ("--link-addresses", f"the range for links between switches, or {UNNUMBERED}"),
    "nodes": ("--node-addresses", "the range for the nodes' ports"),
    "management": ("--management-addresses", "the range for management ports"),
    "asns": ("--asns", "the range of private AS numbers"),
}
_SIGNATURE_CHARACTERS = 27


def add_command(add_parser: AddParser) -> None:
    parser = add_parser(
        "export",
        help="write a report, a workbook, cable lists or configuration files",
        description="Write designs to a file.",
    )
    formats = "; ".join(
        f"{name}: {exporter.summary}{', of the first design or --name' if exporter.one_design else ''}"
        for name, exporter in EXPORTERS.items()
    )
    parser.add_argument("--format", required=True, choices=EXPORTERS, help=formats)
    parser.add_argument("--plane", type=int, metavar="N", help="ibsim: the plane to write (1)")
    parser.add_argument(
        "--slurm-topology", choices=SLURM_TOPOLOGIES, help="slurm: auto is block for NVLink racks, else tree"
    )
    parser.add_argument(
        "--slurm-yaml", action="store_true", default=None, help="slurm: topology.yaml, for Slurm 25.05 and later"
    )
    parser.add_argument("--previous", metavar="DESIGNS", help="changes: the file with the earlier revision")
    parser.add_argument("--previous-name", metavar="NAME", help="changes: its name there, or else in DESIGNS")
    parser.add_argument("--title", metavar="TEXT", help="html and xlsx: the document's title")
    parser.add_argument("--author", metavar="TEXT", help="html and xlsx: its author")
    pools = parser.add_argument_group("address pools", "For addresses, netbox and frr.")
    for pool, (flag, use) in _POOL_FLAGS.items():
        words = f"{use} ({getattr(AddressPools, pool)})"
        pools.add_argument(flag, dest=f"{pool}_pool", metavar="FIRST-LAST" if pool == "asns" else "PREFIX", help=words)
    add_network_argument(parser, "all of them; for ibsim, compute")
    add_naming_arguments(parser)
    add_rating_arguments(parser)
    add_design_arguments(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    exporter, to_pipe = EXPORTERS[options.format], options.output in (None, "-")
    for flag, format_name in _OWN_FLAGS.items():
        if getattr(options, flag) is not None and format_name != options.format:
            raise FabricError(f"{flag_of(flag)} is for --format {format_name}. Leave it out.")
    if options.output is None and not exporter.is_text:
        raise FabricError(f"{options.format} is not one text, so it needs a place. Give -o PATH.")
    choices = ExportOptions(
        previous=_previous(options) if options.format == "changes" else None,
        plane=1 if options.plane is None else options.plane,
        slurm_topology=options.slurm_topology or SLURM_TOPOLOGIES[0],
        slurm_yaml=bool(options.slurm_yaml),
        network=options.network,
    )
    request = ExportRequest(
        _with_pools(with_naming(load_workspace(options), options), options).signed(options.title, options.author),
        choices,
    )
    content = exporter.make(request)
    if isinstance(content, dict) and not to_pipe and not options.output.lower().endswith(".zip"):
        files = {name: text.encode() for name, text in content.items()}
        _check_folder(Path(options.output), files)
        write_folder(Path(options.output), files)
    else:
        # A pipe gets no byte-order mark: its reader is a script, not Excel.
        emit(content.encode() if to_pipe and isinstance(content, str) else exporter.encoded(content, request), options)
    for note in exporter.notes(request):
        print(f"Note: {note}", file=sys.stderr)


def _with_pools(workspace: Workspace, options: argparse.Namespace) -> Workspace:
    """Apply the flags of the address pools to the workspace. An empty one brings back the default."""
    pools = workspace.addressing
    for pool in _POOL_FLAGS:
        if (typed := getattr(options, f"{pool}_pool")) is not None:
            pools = pools.changed(pool, typed)
    return replace(workspace, addressing=pools)


def _previous(options: argparse.Namespace) -> Design | None:
    """Load the earlier revision, which no design flag changes. None stands for the design's own phase before."""
    path = options.previous or (options.previous_name and options.designs)
    if not path and options.designs != "-" and len(Study(load_workspace(options).designs[0]).sizings) > 1:
        return None
    if not path:
        raise FabricError(
            "changes needs the earlier revision. Give --previous with its file, or --previous-name with DESIGNS."
        )
    if path == options.designs == "-":
        raise FabricError("Standard input can be read only once. Put the designs in a file.")
    earlier = vars(options) | dict.fromkeys(INPUT_NAMES) | {"designs": path, "name": options.previous_name}
    return load_workspace(argparse.Namespace(**earlier)).designs[0]


def _check_folder(folder: Path, files: dict[str, bytes]) -> None:
    """Refuse a folder in which a site's own file would be lost, or a stale one of ours left. Ours start alike."""
    first = next(iter(files))
    starts = {data[:_SIGNATURE_CHARACTERS] for data in files.values()}
    present = {folder / name for name in files} | set(folder.glob(f"*{Path(first).suffix}"))
    # An earlier topology.yaml would override a new topology.conf.
    present |= set(folder.glob(f"{Path(first).stem}.*"))
    # The folder of a switch that the design no longer has.
    present |= {
        path for inner in {Path(name).name for name in files if "/" in name} for path in folder.glob(f"*/{inner}")
    }
    for path in sorted(filter(Path.is_file, present)):
        start = read_path(path, 1)
        is_ours, is_replaced = any(map(start.startswith, starts)), path.relative_to(folder).as_posix() in files
        if is_replaced and not is_ours:
            raise FileError(f"{quote(path, 300)} is not from an export, and would be lost. Choose another folder.")
        if is_ours and not is_replaced:
            raise FileError(
                f"{quote(path, 300)} is from an earlier export and no part of this one. Choose an empty folder."
            )
