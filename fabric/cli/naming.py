"""The flags for the names of nodes and switches, which `export` and `audit` share."""

import argparse

from fabric.topologies.naming import Naming


def add_naming_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("names", "{n} counts from 1 and {n0} from 0; {n:3} has three digits.")
    group.add_argument("--node-names", default="", metavar="PATTERN", help="such as gpu{n:3} (node-{n})")
    group.add_argument(
        "--switch-names", default="", metavar="PATTERN", help="may also hold {role} and {plane} ({role}-{n})"
    )


def naming_from(options: argparse.Namespace) -> Naming:
    return Naming(options.node_names.strip(), options.switch_names.strip())
