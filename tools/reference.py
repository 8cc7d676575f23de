"""Write the glossary and docs/reference from the declarations that also give the pages and `--help` their help.

python -m tools.reference
"""

import argparse
import inspect
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from fabric.cli.commands import make_parser
from fabric.cli.json_keys import json_keys
from fabric.formats import nodes as node_formats
from fabric.formats import training_job, wirings
from fabric.formats.exports import EXPORTERS
from fabric.formats.workbook import read as workbook
from fabric.jobs import limits as job_limits
from fabric.jobs import workload
from fabric.jobs.slurm import mix_presets
from fabric.jobs.training.gpus import gpu_catalogue
from fabric.jobs.training.job import JOB_KEYS, key_choices
from fabric.jobs.training.transformer import Transformer, model_catalogue
from fabric.model import limits, node, node_text
from fabric.model.blueprints import blueprint_names, blueprint_of, server_kinds
from fabric.model.cluster import CLUSTER_FIELDS, SPEC_HELP, NetworkSpec, PoolSpec
from fabric.model.node_record import LinksRecord, NodeRecord
from fabric.model.parts import cable_data, catalogue_switch
from fabric.model.phasing import PHASE_FIELDS
from fabric.model.site import SETTINGS, Site
from fabric.model.switches import OwnSwitch, switch_catalogue
from fabric.model.terms import TERMS
from fabric.model.topology import ALIASES, FIELDS, field_choices
from fabric.nodes.link_efficiency import link_efficiencies
from fabric.planning.design import INPUT_NAMES, Design
from fabric.planning.figures import FIGURES
from fabric.planning.workspace import SECTIONS, Section, Workspace
from fabric.traffic import distances, optimal
from fabric.ui.screens import SCREENS

DOCS = Path(__file__).parents[1] / "docs"
_NOTICE = "<!-- Written by `python -m tools.reference` from the declarations in the code. Edit those instead. -->"
_NAMING_FIELDS = {
    "name": "Free text.",
    "switch": "A catalogue id, or your own switch as JSON. It sets the radix and link speed. Auto: a generic switch.",
}


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,.0f}" if value == int(value) else f"{value:,g}"
    return "" if value is None else str(value).replace("|", r"\|").replace("*", r"\*" if "`" not in str(value) else "*")


def _table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines)


def _code(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _range(field: FieldInfo) -> str:
    bounds = [getattr(rule, key) for key in ("gt", "ge", "le") for rule in field.metadata if hasattr(rule, key)]
    return " to ".join(map(_cell, bounds))


def _default(value: object) -> object:
    if isinstance(value, bool):
        return f"`{str(value).lower()}`"
    if isinstance(value, str | tuple | list):
        return _code([value] if isinstance(value, str) and value else value)
    return value


def _docstrings(model: type[BaseModel]) -> dict[str, str]:
    """Read the docstring under each field. Pydantic could do it, but would then parse the source at every start."""
    return dict(re.findall(r'(?m)^    (\w+): .*\n    """(.*)"""$', inspect.getsource(model)))


def _keys(model: type[BaseModel]) -> str:
    meanings = _docstrings(model)
    rows = [
        (f"`{name}`", "required" if field.is_required() else _default(field.default), meanings[name])
        for name, field in model.model_fields.items()
    ]
    return _table(["Key", "Default", "Meaning"], rows)


def glossary() -> list[str]:
    def spelled(term: str) -> str:
        word = found[0] if (found := re.search(re.escape(term), TERMS[term], re.I)) else term
        return word[0].upper() + word[1:]

    return [
        "# Glossary",
        "The pages show these same sentences when the pointer rests on a label. "
        "[Fields](reference/fields.md) and [figures](reference/figures.md) have tables of their own.",
        _table(["Term", "Meaning"], [(f"**{spelled(term)}**", TERMS[term]) for term in sorted(TERMS)]),
    ]


def _design_row(name: str) -> list[object]:
    default = _default(Design.model_fields[name].default)
    if name not in FIELDS:
        return [f"`{name}`", default, "", {**_NAMING_FIELDS, **PHASE_FIELDS, **CLUSTER_FIELDS}[name]]
    aliases = "".join(f" `{alias}` is accepted too." for alias, meant in ALIASES.items() if meant == name)
    field = FIELDS[name]
    return [f"`{name}`", default, _code(field_choices(name)) or _range(field), f"{field.description}{aliases}"]


def _section_row(name: str, section: Section) -> list[object]:
    return [f"`{name}`", section.words, _code(getattr(section.default, "__dict__", ()))]


def fields() -> list[str]:
    heads = ["Name", "Default", "Values", "Meaning"]
    site = [
        (f"`{name}`", getattr(Site, name), f"{_cell(about['least'])} to {_cell(about['most'])}", about["description"])
        for name, about in SETTINGS.items()
    ]
    job = [
        (f"`{name}`", _default(key.default), _code(key_choices(name)) or _range(key), key.description)
        for name, key in JOB_KEYS.items()
    ]
    return [
        "# Fields",
        "A field with no default is on auto until you set it. An empty value or `auto` puts it back.",
        "## Design",
        "The same names are CSV columns, flags (`--link-gbit-s`), URL parameters and Python arguments. Counts of "
        "switches are per plane. A field that belongs to another family is refused.",
        _table(heads, map(_design_row, INPUT_NAMES)),
        "## Site",
        "Set these on the Cost page, or as in `--site rack_kw=30`.",
        _table(heads, site),
        "## Training job",
        "These are the keys of a `--job` file, and each is also a flag. The keys from `tensor` to `recompute` are "
        "searched unless you set them.",
        _table(heads, job),
        "## Pool",
        "Each entry of `pools` in `cluster_spec` has a `name`, and any of the other keys.",
        _table(["Key", "Meaning"], [(f"`{key}`", SPEC_HELP[key]) for key in PoolSpec.model_fields]),
        "## Network",
        "Each entry of `networks` has a `name`, and any of these keys.",
        _table(["Key", "Meaning"], [(f"`{key}`", SPEC_HELP[key]) for key in NetworkSpec.model_fields if key != "name"]),
        "## Your own model",
        _keys(Transformer),
        "## Your own switch",
        _keys(OwnSwitch),
        "## Your own node",
        "A column has one word for each GPU or NIC, where `-` is unknown and `0*2` is two zeros.",
        _keys(NodeRecord),
        "Each entry of `links` has these keys.",
        _keys(LinksRecord),
        "## Workspace sections",
        "The workspace JSON stores these under their names. Each is left out while it is at its default.",
        _table(["Name", "Holds", "Keys"], [_section_row(*entry) for entry in SECTIONS.items()]),
        "## URL parameters",
        "Beside the design's fields, each page keeps its own choices in these parameters. Those that share a name "
        "with a flag do what the flag does.",
        _table(["Page", "Path", "Parameters"], [(s.title, f"`/{s.url_path}`", _code(s.view_keys)) for s in SCREENS]),
    ]


def figures() -> list[str]:
    rows = [
        (f.label.format(unit="GB/s", years="some"), f"`{f.key}`" * ("data" in f.places), f.unit, f.better, f.help)
        for f in FIGURES
    ]
    return [
        "# Figures",
        "These are the results of a design. Those with a key are in the JSON, the design CSV and the Python API. "
        "Counts cover all planes, and bandwidth is per direction.",
        _table(["Figure", "Key", "Unit", "Better", "Meaning"], rows),
    ]


def commands() -> Mapping[str, argparse.ArgumentParser]:
    return next(action.choices for action in make_parser()._actions if isinstance(action.choices, dict))


def _flag_rows(parser: argparse.ArgumentParser) -> list[tuple[str, str]]:
    """Leave out the flags that are fields, which have their own page."""
    rows = []
    for group in parser._action_groups:
        for action in group._group_actions:
            is_field = action.dest in INPUT_NAMES and group.title == "design fields" and action.dest != "switch"
            is_job_key = action.dest.removeprefix("job_") in JOB_KEYS.keys() - {"model"} and "training" in str(
                group.title
            )
            if is_field or is_job_key or action.dest == "help" or action.help in (None, argparse.SUPPRESS):
                continue
            choices = "|".join(action.choices or ()) if action.dest != "format" else ""
            value = "" if action.nargs == 0 else choices or action.metavar or action.dest.upper()
            text = "One of the formats below." if action.dest == "format" else str(action.help).replace("%%", "%")
            rows.append((f"`{' '.join([', '.join(action.option_strings), str(value)]).strip()}`", text))
    return rows


def flags() -> list[str]:
    rows = {name: _flag_rows(parser) for name, parser in commands().items()}
    every = [row for each in rows.values() for row in each]
    shared = [row for row in dict.fromkeys(every) if every.count(row) > 2]
    users = {row: ", ".join(name for name in rows if row in rows[name]) for row in shared}
    parts = [
        "# Flags",
        "[Design fields and the keys of a training job](fields.md) are flags too. A default stands in brackets.",
        "## Starting the app",
        _table(["Flag", "Meaning"], _flag_rows(make_parser())),
        "## Shared by several commands",
        _table(["Flag", "Meaning", "Commands"], [(*row, users[row]) for row in shared]),
    ]
    for name, parser in commands().items():
        own = [row for row in rows[name] if row not in shared]
        parts += [f"## {name}", str(parser.description), *[_table(["Flag", "Meaning"], own)] * bool(own)]
    formats = [
        (f"`{name}`", f"`{each.file_suffix}`", "one design" if each.one_design else "all designs", each.summary)
        for name, each in EXPORTERS.items()
    ]
    return [*parts, "## Export formats", _table(["`--format`", "File", "Covers", "Holds"], formats)]


def keys() -> list[str]:
    parts = ["# JSON keys", "[Commands](../commands.md#json) has the rules that all keys follow."]
    for name in commands():
        if rows := [(_code(names.split()), text) for names, text in json_keys(name).items()]:
            parts += [f"## {name}", _table(["Keys", "Meaning"], rows)]
    return parts


def columns() -> list[str]:
    """Read the headings off real files, of a design that has halls and phases."""
    workspace = Workspace(Design(nodes=64, phase_nodes="32"), site=Site(hall_racks=3))
    rows = []
    for name, exporter in EXPORTERS.items():
        if exporter.file_suffix.endswith(".csv") or name == "pull-lists":
            content = exporter.write(workspace)
            text = next(iter(content.values())) if isinstance(content, dict) else str(content)
            rows.append((f"`{name}`", _code(text.splitlines()[0].split(","))))
    return [
        "# Columns",
        "These are the columns of each CSV that `export` writes. [Formats](../formats.md) explains the main ones. A "
        "device's `height` is its lowest rack unit.",
        _table(["`--format`", "Columns"], rows),
    ]


def _node_row(name: str, each: node.NodeTopology) -> list[object]:
    speeds = [nic.gbit_s for nic in each.nics if nic.fabric]
    nics = f"{len(speeds)} × {_cell(speeds[0])}G"
    return [f"`{name}`", each.name, len(each.gpus), each.domain_gpus, nics, each.rack_units, each.kw]


def catalogues() -> list[str]:
    switches = [
        (f"`{name}`", each.network, "; ".join(map(str, each.modes)), part.rack_units, part.watts, part.price)
        for name, each in switch_catalogue().items()
        for part in [catalogue_switch(name)]
    ]
    media = [
        (f"`{name}-{speed}g`", medium["title"], each["reach_m"], each["watts"], each["price_usd"])
        for name, medium in cable_data()["media"].items()
        for speed, each in medium["speeds"].items()
    ]
    gpus = [(f"`{n}`", g.bf16_tflop_s, g.fp8_tflop_s, g.memory_gbyte) for n, g in gpu_catalogue().items()]
    models = [
        (f"`{name}`", *(round(count / 1e9, 1) for count in (each.parameter_count, each.active_parameter_count)))
        for name, each in model_catalogue().items()
    ]
    blueprints = [(f"`{n}`", b.title, b.summary) for n in blueprint_names() for b in [blueprint_of(n)]]
    links = [(name, f"{each.share:.0%}", each.basis) for name, each in link_efficiencies().items()]
    return [
        "# Catalogues",
        "The files in `data/` give the source of each entry, and say which figures are assumed or recalled. Every "
        "price is a planning assumption in US dollars.",
        "## Nodes",
        _table(
            ["Id", "Node", "GPUs", "GPUs in its NVLink domain", "Fabric NICs", "Rack units", "kW"],
            [_node_row(*entry) for entry in sorted(node_text.node_catalogue().items())],
        ),
        "## Switches",
        _table(["Id", "Technology", "Modes", "Rack units", "Watts", "Price"], switches),
        "## Cables and modules",
        "Watts are for one end. The price is that of a module, or of a cable before its length is added.",
        _table(["Part", "Medium", "Reach (m)", "Watts", "Price"], media),
        "## Blueprints",
        _table(["Id", "Architecture", "Summary"], blueprints),
        "## Kinds of server",
        _table(
            ["Id", "Server", "Rack units", "kW"],
            [(f"`{name}`", kind.title, kind.rack_units, kind.kw) for name, kind in server_kinds().items()],
        ),
        "## GPUs",
        _table(["Id", "BF16 TFLOP/s", "FP8 TFLOP/s", "Memory (GB)"], gpus),
        "## Models",
        _table(["Id", "Parameters (billions)", "Active (billions)"], models),
        "## Job mixes",
        _table(["Id", "Jobs"], [(f"`{name}`", mix.description) for name, mix in mix_presets().items()]),
        "## Link efficiencies",
        _table(["Link", "Share of line rate", "Basis"], links),
    ]


def size_limits() -> list[str]:
    most = {
        "Endpoints, for figures": limits.MAX_ENDPOINTS,
        "Links, for wiring, racks and the search": limits.MAX_WIRED_LINKS,
        "Phases": limits.MAX_PHASES,
        "Halls": limits.MAX_HALLS,
        "Networks of a cluster": limits.MAX_NETWORKS,
        "Pools of a cluster": limits.MAX_POOLS,
        "Servers in a pool": limits.MAX_POOL_NODES,
        "Nodes in a search": limits.MAX_SEARCHED_NODES,
        "Radix up to which a search tries every split": limits.MAX_SEARCHED_RADIX,
        "Pinned designs": limits.MAX_PINNED,
        "Parts with your own prices": limits.MAX_PRICED_PARTS,
        "Parts of your own": limits.MAX_OWN_PARTS,
        "Characters of a name": limits.MAX_NAME_CHARACTERS,
        "Characters of a share link": limits.MAX_LINK_CHARACTERS,
        "MB of a design file, a quote or a Slurm file": limits.MAX_FILE_MBYTE,
        "MB of a workbook once unpacked": workbook.MOST_UNPACKED_MBYTE,
        "MB of a job file or a `config.json`": training_job.MAX_JOB_MBYTE,
        "MB of a dump or a links CSV": wirings.MAX_FABRIC_MBYTE,
        "Rows of a design file or a quote": limits.MAX_DESIGNS_PER_FILE,
        "Columns of a table": limits.MAX_COLUMNS,
        "GPUs of a node": node.MAX_GPUS,
        "NICs of a node": node.MAX_NICS,
        "Characters of a node's stored line": node_text.MAX_NODE_CHARACTERS,
        "Characters of a pasted topology": node_formats.MAX_PASTE_CHARACTERS,
        "Characters of hwloc's XML": node_formats.MAX_HWLOC_CHARACTERS,
        "GPUs of a job": job_limits.MAX_JOB_GPUS,
        "Unlike destinations × one-way links, for routing": distances.MAX_WORK,
        "The same, for the best routing by linear programme": optimal.MAX_VARIABLES,
        "Slurm: nodes of a cluster or a hostlist": job_limits.MAX_NODES,
        "Slurm: switches": job_limits.MAX_SWITCHES,
        "Slurm: levels of switches": job_limits.MAX_SWITCH_LEVELS,
        "Slurm: GPUs of a node": job_limits.MAX_GPUS_PER_NODE,
        "Slurm: CPUs of a node": job_limits.MAX_CPUS_PER_NODE,
        "Slurm: options of a request": job_limits.MAX_OPTIONS,
        "Slurm: characters of a line of options": job_limits.MAX_OPTION_CHARACTERS,
        "Slurm: jobs in a list": job_limits.MAX_LISTED_JOBS,
        "Slurm: jobs in a run of a mix": job_limits.MAX_MIX_JOBS,
        "Slurm: kinds of job kept from sacct": workload.MAX_OWN_KINDS,
    }
    return ["# Limits of size", "Each [field](fields.md) also has a range.", _table(["What", "Most"], most.items())]


PAGES = {
    "glossary.md": glossary,
    "reference/fields.md": fields,
    "reference/figures.md": figures,
    "reference/flags.md": flags,
    "reference/keys.md": keys,
    "reference/columns.md": columns,
    "reference/catalogues.md": catalogues,
    "reference/limits.md": size_limits,
}


def page_text(path: str) -> str:
    return "\n\n".join([_NOTICE, *PAGES[path]()]) + "\n"


if __name__ == "__main__":
    for path in PAGES:
        (DOCS / path).write_text(page_text(path), encoding="utf-8")
