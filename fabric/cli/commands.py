"""The commands, and the parser that offers them."""

import textwrap
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from fabric.cli import serve
from fabric.cli.arguments import Parser

# Each is a module of this package with an `add_command`.
_COMMANDS = (
    "evaluate",
    "export",
    "routes",
    "find",
    "quote",
    "node",
    "place",
    "collectives",
    "train",
    "traffic",
    "audit",
)


class _Command(Parser):
    def format_help(self) -> str:
        """Add what the keys of the JSON hold."""
        from fabric.cli.json_keys import json_keys

        entries = [
            textwrap.fill(f"{', '.join(names.split())}: {text}", 100, initial_indent="  ", subsequent_indent=" " * 6)
            for names, text in json_keys(self.prog.split()[-1]).items()
        ]
        return super().format_help() + "\n".join(["\nkeys of --json:", *entries, ""]) * bool(entries)


def make_parser(arguments: Sequence[str] = ()) -> Parser:
    """Make the parser. If the arguments start with a command, only that is loaded, as loading all is slow."""
    parser = Parser(
        prog="fabric-planner",
        description="Plan the network of a GPU or HPC cluster. With no command, start the app.",
        epilog="Exits 0 with an answer, 1 where audit finds a difference or a quote falls short, and 2 on bad input.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('fabric-planner')}")
    serve.add_options(parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", parser_class=_Command)
    for name in [name for name in arguments[:1] if name in _COMMANDS] or _COMMANDS:
        import_module(f"fabric.cli.{name}").add_command(commands.add_parser)
    return parser
