"""`node`: read a node, describe it, and pick GPUs."""

import argparse
from pathlib import Path

from fabric.cli.arguments import AddParser, emit_report, flag_type, parse_input, quantity
from fabric.cli.node_report import catalogue_table, node_figures, node_table
from fabric.formats.nodes import read_node_file
from fabric.model.errors import FabricError
from fabric.model.node import NodeTopology
from fabric.model.node_record import read_numbers
from fabric.model.node_text import node_from_text, node_to_text
from fabric.nodes.bandwidth import whole_domain
from fabric.nodes.defaults import for_design
from fabric.nodes.pick import POLICIES, pick_gpus
from fabric.nodes.revise import REVISABLE, revise

_LIST = flag_type(read_numbers)
_FACTS = (
    ("--name", str, "TEXT", "the node's name"),
    ("--gpu-model", str, "WORD", "such as h100 or 'NVIDIA B200'; a known model sets the link speed"),
    ("--link-gbyte-s", quantity("GB/s"), "N", "speed of one GPU link, per direction"),
    ("--link-count", quantity("link", whole=True), "N", "parallel links: per GPU on a switch, else per pair"),
    ("--pcie-gbyte-s", quantity("GB/s"), "N", "speed of a GPU's PCIe link, per direction"),
    ("--domain-gpus", quantity("GPU", whole=True), "N", "GPUs in the NVLink domain, such as 72 for a tray of an NVL72"),
    ("--nics", quantity("NIC", whole=True), "N", "replace the NICs by this many, each beside a GPU"),
    ("--fabric-nics", _LIST, "LIST", "the NICs on the compute fabric, such as 0-7"),
    ("--nic-gbit-s", quantity("Gbit/s"), "N", "speed of each NIC on the compute fabric"),
    ("--sockets", quantity("socket", whole=True), "N", "CPU sockets"),
    ("--cores", quantity("core", whole=True), "N", "CPU cores in all"),
    ("--rack-units", quantity("U"), "N", "the node's height"),
    ("--kw", quantity("kW"), "N", "the node's power"),
)


def add_command(add_parser: AddParser) -> None:
    parser = add_parser("node", help="read a GPU node and pick GPUs", description="Read a GPU node and pick GPUs.")
    parser.add_argument(
        "node",
        nargs="?",
        metavar="FILE_OR_ID",
        help="a topology tool's output (- for standard input), a catalogue id or a node's text; none lists the ids",
    )
    parser.add_argument("--pick", type=quantity("GPU", whole=True), metavar="K", help="choose K GPUs")
    parser.add_argument("--busy", type=_LIST, metavar="LIST", help="GPUs that are taken, such as 0,2")
    parser.add_argument("--policy", choices=POLICIES, help="how to choose (best)")
    parser.add_argument("--whole-domain", action="store_true", help="treat an NVLink domain of nodes as one node")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print a JSON object instead of a table")
    form.add_argument("--text", action="store_true", help="print one line for a design's node field, gaps assumed")
    parser.add_argument("-o", "--output", metavar="PATH", help="write here instead of to standard output")
    facts = parser.add_argument_group("facts", "They replace what was read or assumed.")
    for flag, read, metavar, meaning in _FACTS:
        facts.add_argument(flag, type=read, metavar=metavar, help=meaning)
    facts.add_argument("--switched", action=argparse.BooleanOptionalAction, help="whether GPU links go to a switch")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    changes = {key: getattr(options, key) for key in REVISABLE if getattr(options, key) is not None}
    if options.pick is None and (options.busy or options.policy):
        raise FabricError("--busy and --policy need the number of GPUs to choose. Add --pick K.")
    if options.node is None:
        if changes or options.pick is not None or options.json or options.text or options.whole_domain:
            raise FabricError("Name a file or a catalogue id. fabric-planner node, alone, lists the ids.")
        emit_report(catalogue_table(), options)
        return
    node = _load(options.node)
    node = revise(for_design(node) if options.text else node, **changes)
    if options.whole_domain:
        node = whole_domain(node)
    pick = None if options.pick is None else pick_gpus(node, options.pick, options.busy or (), options.policy or "best")
    if options.text:
        emit_report(node_to_text(node), options)
    else:
        emit_report(node_figures(node, pick) if options.json else node_table(node, pick), options)


def _load(name: str) -> NodeTopology:
    path = Path(name)
    looks_like_a_path = name == "-" or path.suffix or len(path.parts) > 1 or len(name) > 100
    if name.lstrip().startswith("{") or not (looks_like_a_path or path.is_file()):
        return node_from_text(name)
    return parse_input(name, read_node_file)
