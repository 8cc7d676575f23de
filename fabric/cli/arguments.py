"""What the commands share: the parser, the design flags, and output. Readers load only when a file is given."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from fabric.cli.terminal import flag_of
from fabric.formats.text import decode, read_path, read_stream, write_path
from fabric.model.blueprints import blueprint_names
from fabric.model.cluster import CLUSTER_FIELDS
from fabric.model.errors import DesignError, FabricError, FileError, quote
from fabric.model.fields import near_miss, parse_threshold
from fabric.model.limits import MAX_FILE_MBYTE
from fabric.model.phasing import PHASE_FIELDS, POLICIES
from fabric.model.quantities import is_auto, parse_quantity
from fabric.model.site import SETTINGS
from fabric.model.switches import switch_catalogue
from fabric.model.topology import ALIASES, FIELDS, field_choices
from fabric.planning.design import Design
from fabric.planning.study import Study
from fabric.planning.workspace import Workspace

AddParser = Callable[..., argparse.ArgumentParser]
_Content = TypeVar("_Content")


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **settings)
        # Every flag of type int then takes 1,024 as a box or a file does.
        self.register("type", int, quantity(whole=True))

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments: --") and (meant := near_miss(message.split()[2].split("=")[0])):
            raise FabricError(f"{message}. Did you mean {flag_of(meant)}?")
        raise FabricError(f"{message}. See {self.prog} --help.")


def flag_type(read: Callable[[str], _Content]) -> Callable[[str], _Content]:
    """Make a reader the type of a flag. This keeps the reader's own message, which argparse would drop."""

    def convert(text: str) -> _Content:
        try:
            return read(text)
        except FabricError as error:
            raise argparse.ArgumentTypeError(str(error).removesuffix(".")) from None

    return convert


def quantity(unit: str = "", *, whole: bool = False) -> Callable[[str], float]:
    """The type of a flag that takes a number, with or without its unit. The command checks the range."""
    kind = int if whole else float
    return flag_type(lambda text: kind(parse_quantity(text, (-inf, inf), unit=unit, whole=whole)))


def add_design_arguments(
    parser: argparse.ArgumentParser, metavar: str = "DESIGNS", files: str = "a design CSV or a saved JSON"
) -> None:
    parser.add_argument("designs", nargs="?", metavar=metavar, help=f"{files}; - for standard input")
    parser.add_argument("--name", help="the design to take from the file, or the name of one made from flags")
    group = add_output_and_fields(parser, "They make a design, or change every design of the file.")
    switches = f"{', '.join(switch_catalogue())}; or your own, as JSON"
    group.add_argument("--switch", metavar="ID", help=f"Sets radix and link speed: {switches}. Default: generic.")
    group.add_argument("--phase-nodes", metavar='"N N"', help=PHASE_FIELDS["phase_nodes"])
    group.add_argument("--phase-policy", metavar="|".join(POLICIES), help=PHASE_FIELDS["phase_policy"])
    group.add_argument("--phase", "--phase-shown", dest="phase_shown", metavar="K", help=PHASE_FIELDS["phase_shown"])
    blueprints = "|".join(blueprint_names())
    group.add_argument("--cluster-blueprint", metavar=blueprints, help=CLUSTER_FIELDS["cluster_blueprint"])
    group.add_argument(
        "--cluster-spec", metavar="FILE", type=flag_type(_spec_text), help=CLUSTER_FIELDS["cluster_spec"]
    )


def _spec_text(given: str) -> str:
    """Read the JSON of --cluster-spec, which is given as a path or as the text itself."""
    if is_auto(given, "none") or given.lstrip().startswith("{"):
        return given
    return parse_input(given, lambda data: decode(data, needs="pools or networks, as JSON"))


def add_network_argument(parser: argparse.ArgumentParser, default: str = "all of them") -> None:
    parser.add_argument("--network", metavar="NAME", help=f"one network of a whole cluster ({default})")


def add_second_path(parser: argparse.ArgumentParser, metavar: str, text: str) -> None:
    """A path that must be given, after the optional one of `add_design_arguments`."""
    parser.add_argument("second_path", metavar=metavar, help=f"{text}; - for standard input")
    # argparse takes a first path that a flag follows for the second, so the real second needs a place after the flag.
    parser.add_argument("last_path", help=argparse.SUPPRESS).required = False


def second_path(options: argparse.Namespace, too_many: str, *other_inputs: str | None) -> str:
    """Return the second path given, and leave the first in `options.designs`. `too_many` is the message for a third."""
    *first, second = (path for path in (options.designs, options.second_path, options.last_path) if path is not None)
    if len(first) > 1:
        raise FabricError(too_many)
    if [*first, second, *other_inputs].count("-") > 1:
        raise FabricError("Only one file can come from standard input. Give the others by path.")
    options.designs = first[0] if first else None
    return str(second)


def add_rating_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags of the commands that price and rate designs."""
    parser.add_argument("--prices", metavar="CSV", help="a price CSV, laid over the planning assumptions")
    parser.add_argument(
        "--site", action="append", default=[], metavar="NAME=VALUE", help=f"a site setting: {', '.join(SETTINGS)}"
    )
    parser.add_argument(
        "--threshold", metavar="SHARE", help="share of line rate from which a design is fit for all-to-all (0.7)"
    )


def add_output_and_fields(
    parser: argparse.ArgumentParser, fields_help: str, *, has_defaults: bool = True
) -> "argparse._ArgumentGroup":
    parser.set_defaults(prices=None, site=[], threshold=None)
    parser.add_argument("-o", "--output", metavar="PATH", help="write here instead of to standard output")
    group = parser.add_argument_group("design fields", fields_help)
    for field, declared in FIELDS.items():
        default = "" if declared.default is None or not has_defaults else f" Default: {Design().as_dict()[field]}."
        metavar = "|".join(field_choices(field)) or ("ID" if field == "node" else "N")
        names = [field, *(alias for alias, meant in ALIASES.items() if meant == field)]
        group.add_argument(*map(flag_of, names), metavar=metavar, help=f"{declared.description}{default}")
    return group


def field_flags(options: argparse.Namespace) -> dict[str, str]:
    return {field: getattr(options, field) for field in FIELDS if getattr(options, field) is not None}


def _design_flags(options: argparse.Namespace) -> dict[str, str]:
    others = {field: getattr(options, field, None) for field in ("switch", *PHASE_FIELDS, *CLUSTER_FIELDS)}
    return field_flags(options) | {field: value for field, value in others.items() if value is not None}


def given_design_flags(options: argparse.Namespace) -> list[str]:
    """List the given flags that apply only to a design, as they are typed."""
    return [flag_of(name) for name in (*_design_flags(options), *["name"] * (options.name is not None))]


def load_workspace(options: argparse.Namespace) -> Workspace:
    """The designs that the arguments name, each of which can be wired."""
    if options.designs is None:
        return with_settings(Workspace(Study(Design(name=options.name, **_design_flags(options))).design), options)
    from fabric.formats.saved import read_file

    return with_arguments(parse_input(options.designs, read_file), options)


def with_arguments(workspace: Workspace, options: argparse.Namespace) -> Workspace:
    """A file's workspace, narrowed by --name and changed by the other flags."""
    if options.name is not None:
        design = _named(workspace, options.name)
        workspace = replace(workspace, current=design, pinned=(design,), baseline=0)
    flags = _design_flags(options)
    designs = tuple(_changed(design, flags) for design in workspace.designs)
    workspace = replace(workspace, pinned=designs) if workspace.pinned else workspace.opened(designs[0])
    return with_settings(workspace, options)


def with_settings(workspace: Workspace, options: argparse.Namespace) -> Workspace:
    for setting in options.site:
        name, equals, value = setting.partition("=")
        if not equals:
            raise FabricError(f"--site {quote(setting)} has no value. Write it as in --site rack_kw=30.")
        workspace = replace(workspace, site=workspace.site.changed(name.strip().replace("-", "_"), value))
    if options.prices is not None:
        from fabric.formats.saved.price_csv import read_price_csv

        data = read_path(Path(options.prices))
        try:
            prices = read_price_csv(data, workspace.prices)
        except FabricError as error:
            raise FileError(f"{options.prices}: {error}") from None
        if workspace.prices.own_parts - prices.own_parts:
            note = f"Your prices in {workspace.prices.currency} were left out, as no rate converts them."
            print(f"Note: {note} Give {options.prices} a per_usd column.", file=sys.stderr)
        workspace = replace(workspace, prices=prices)
    if options.threshold is not None:
        workspace = replace(workspace, threshold=parse_threshold(options.threshold))
    return workspace


def parse_input(path: str, parse: Callable[[bytes], _Content], most_mbyte: int = MAX_FILE_MBYTE) -> _Content:
    """Read and parse a file, or standard input for `-`. An error names which."""
    data = read_stream(sys.stdin.buffer, most_mbyte) if path == "-" else read_path(Path(path), most_mbyte)
    with naming_the_file(path):
        return parse(data)


@contextmanager
def naming_the_file(path: str) -> Iterator[None]:
    """Put the file's path before the message of any error in the block."""
    try:
        yield
    except FabricError as error:
        raise FileError(f"{'standard input' if path == '-' else path}: {error}") from None


def _named(workspace: Workspace, name: str) -> Design:
    matches = [design for design in workspace.designs if design.name == name.strip()]
    if len(matches) > 1:
        raise FabricError(f"{len(matches)} designs are named {quote(name)}. Give them different names.")
    if not matches:
        names = ", ".join(quote(design.name) for design in workspace.designs[:10])
        raise FabricError(f"No design is named {quote(name)}. The file's first designs are {names}.")
    return matches[0]


def _changed(design: Design, flags: dict[str, str]) -> Design:
    from fabric.views.changes import truly_named

    try:
        return truly_named(Study(design.replace(**flags) if flags else design).design)
    except DesignError as error:
        raise FabricError(f"Design {quote(design.name)}: {error}") from None


def emit(data: bytes, options: argparse.Namespace) -> None:
    if options.output not in (None, "-"):
        write_path(Path(options.output), data)
        return
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python would try what is left in the buffer again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise FileError(f"Cannot write to standard output: {error.strerror}. Send it elsewhere.") from None


def emit_report(report: object, options: argparse.Namespace) -> None:
    """Write a text as it is, and anything else as JSON. Both end with a line break."""
    text = report if isinstance(report, str) else json.dumps(report, indent=2)
    emit(f"{text}\n".encode(), options)


def add_naming_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("names", "{n} counts from 1 and {n0} from 0; {n:3} has three digits.")
    group.add_argument("--node-names", metavar="PATTERN", help="a pattern for nodes, such as gpu{n:3} (node-{n})")
    group.add_argument(
        "--switch-names", metavar="PATTERN", help="a pattern that may hold {role} and {plane} ({role}-{n})"
    )


def with_naming(workspace: Workspace, options: argparse.Namespace) -> Workspace:
    """Apply the flags of the naming patterns to the workspace. An empty one brings back the default."""
    flags = {"nodes": options.node_names, "switches": options.switch_names}
    patterns = {kind: pattern.strip() for kind, pattern in flags.items() if pattern is not None}
    return replace(workspace, naming=replace(workspace.naming, **patterns))
