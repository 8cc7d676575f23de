"""`export`: write designs in one of the registered formats."""

import argparse

from fabric.cli.arguments import AddParser, add_design_arguments, emit, load_workspace
from fabric.exporters import EXPORTERS


def add_command(add_parser: AddParser) -> None:
    parser = add_parser(
        "export",
        help="write a design CSV, a links CSV or another format",
        description="Write designs to a file.",
    )
    formats = "; ".join(
        f"{name}: {exporter.summary}{', of the first design or --name' if exporter.one_design else ''}"
        for name, exporter in EXPORTERS.items()
    )
    parser.add_argument("--format", required=True, choices=EXPORTERS, help=formats)
    add_design_arguments(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    exporter, workspace = EXPORTERS[options.format], load_workspace(options)
    # A pipe gets no byte-order mark: its reader is a script, not Excel.
    to_pipe = options.output in (None, "-")
    emit(exporter.write(workspace).encode() if to_pipe else exporter.file_bytes(workspace), options)
