"""Every name that a program can depend on, one to a line.

python -m tests.support.surface > tests/fixtures/surface.txt
"""

import contextlib
import csv
import dataclasses
import inspect
import io
import json
import re
import tempfile
from functools import cache
from pathlib import Path

import networkx as nx
import openpyxl

import fabric
from fabric.cli import main
from fabric.formats.exports import EXPORTERS
from fabric.formats.saved import read_file
from fabric.formats.saved.link import write_link
from fabric.formats.wirings import read_fabric
from fabric.formats.wirings.faults_csv import write_faults_csv
from fabric.jobs.slurm import mix_presets
from fabric.planning.audit.faults import audit
from fabric.planning.study import Study
from fabric.ui.screens import SCREENS

WORKSPACE = Path(__file__).parents[1] / "fixtures/workspace-1.json"
# Between them they print every key, so no list may stay empty.
JSON_COMMANDS = (
    "evaluate",
    "evaluate --node dgx-h100 --cluster-blueprint ocp",
    "quote {folder}/quote.csv",
    "routes --family megafly --radix 8",
    "node dgx-h100 --pick 2",
    "collectives --node dgx-h100 --gpus 16 --tensor 8",
    "train --node dgx-h100 --model llama-3.1-8b",
    "traffic --radix 4 --leaves 6 --worst --paths --fail-links-percent 10 --trials 1 --loads {folder}/loads.csv",
    "traffic --node dgx-h100 --nodes 8 --cluster-blueprint ocp --checkpoint-gbyte 100",
    "find --nodes 16 --radix 8",
    "place {folder}/jobs",
    "audit {folder}/faulty.csv --write-name-map {folder}/name-map.csv",
    "audit {folder}/slower.csv",
)
_CSV_FORMATS = [name for name, exporter in EXPORTERS.items() if exporter.file_suffix.endswith(".csv")]


def printed(*arguments):
    out = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.StringIO()), contextlib.suppress(SystemExit):
        main([str(argument) for argument in arguments])
    return out.buffer.getvalue().decode()


def keys(value, path=""):
    """Nested keys too, but for the names of nodes and parts and the headings of notes, which are data."""
    if isinstance(value, list):
        return {key for each in value for key in keys(each, path)}
    if not isinstance(value, dict):
        return set()
    is_data = path.endswith((".nodes", ".gpu_ids", ".parts", ".notes"))
    paths = {key: f"{path}.{'NAME' if is_data else key}" for key in value}
    return {key for name, each in value.items() for key in (paths[name], *keys(each, paths[name]))}


def python_names():
    for name in fabric.__all__:
        yield f"fabric.{name}"
        if inspect.isfunction(member := getattr(fabric, name)):
            yield from (f"fabric.{name}({parameter})" for parameter in inspect.signature(member).parameters)
        elif issubclass(member, Exception):
            yield f"fabric.{name} is a {member.__base__.__name__}"
            yield from (f"fabric.{name}.{attribute}" for attribute in vars(member("")))
    yield from (f"fabric.Design.{field}" for field in fabric.Design.model_fields)
    yield from (f"fabric.Result.{field.name}" for field in dataclasses.fields(fabric.Result))
    methods = {"Design": ("replace", "as_dict"), "Result": ("as_dict",), "Wiring": ("to_frame", "to_networkx")}
    for owner, names in methods.items():
        yield from (f"fabric.{owner}.{name}()" for name in names if hasattr(getattr(fabric, owner), name))
    yield from (f"fabric.Wiring.to_frame() {column}" for column in fabric.wire().to_frame())
    yield from _graph_keys("fabric.Wiring.to_networkx()", fabric.wire().to_networkx())


def _graph_keys(owner, graph):
    yield from (f"{owner} node {key}" for *_, data in graph.nodes(data=True) for key in data)
    yield from (f"{owner} edge {key}" for *_, data in graph.edges(data=True) for key in data)


def _columns(owner, text):
    return (f"{owner} column {column}" for column in next(csv.reader(io.StringIO(text))))


def _write_inputs(folder):
    """A job, a quote that lacks a line, a cluster with every kind of fault, and one at half its speed."""
    (folder / "jobs").write_text("-N2 --gpus-per-node=8\n")
    header, _, *lines = printed("export", "--format", "bom").splitlines()
    (folder / "quote.csv").write_text("\n".join([header, *lines]))
    links = printed("export", "--format", "links")
    (folder / "slower.csv").write_text(links.replace(",200,", ",100,"))
    header, _, slow, moved, *rest = links.replace("leaf-16", "tor").splitlines()
    faulty = [
        slow.replace(",200,", ",100,"),
        moved.replace("leaf,3,", "leaf,40,"),
        "leaf-01,leaf,41,leaf-02,leaf,41,200",
    ]
    (folder / "faulty.csv").write_text("\n".join([header, *faulty[:2], faulty[2] + ",1,,,,,", *rest]))


def command_names(folder):
    for command in JSON_COMMANDS:
        words = [word.format(folder=folder) for word in command.split()]
        yield from (f"{words[0]} --json {key}" for key in keys(json.loads(printed(*words, "--json"))))
    yield from _columns("traffic --loads", (folder / "loads.csv").read_text())
    yield from _columns("audit --write-name-map", (folder / "name-map.csv").read_text())
    for command in ["", *re.findall(r"^    ([a-z]+)\b", printed("--help"), re.MULTILINE)]:
        for options in re.findall(r"^  (-\S.*?)(?:  |$)", printed(*command.split(), "--help"), re.MULTILINE):
            flags = re.findall(r"(?<![\w-])--?[a-z][\w-]*", options)
            yield from (f"{command} {flag}".strip() for flag in flags)
            if choices := re.search(r"\{(.*?)\}", options):
                yield from (f"{command} {flags[0]} {choice}" for choice in choices[1].split(","))


def file_names(folder):
    for name in _CSV_FORMATS:
        earlier = ["--previous", WORKSPACE, "--previous-name", "Pods"] * (name == "changes")
        yield from _columns(f"export --format {name}", printed("export", "--format", name, *earlier))
    for name in ("pull-lists", "slurm", "xlsx"):
        printed("export", "--format", name, "-o", folder / name)
    yield from _columns("export --format pull-lists", min((folder / "pull-lists").iterdir()).read_text())
    for name in ("netbox", "frr"):
        printed("export", "--format", name, "--radix", 4, "--leaves", 2, "-o", folder / name)
        yield from (f"export --format {name} file {path.name}" for path in (folder / name).iterdir())
    yield from (f"export --format slurm file {path.name}" for path in (folder / "slurm").iterdir())
    book = openpyxl.load_workbook(io.BytesIO((folder / "xlsx").read_bytes()), read_only=True)
    yield from (f"export --format xlsx sheet {title}" for title in book.sheetnames)
    yield from _graph_keys("export --format graphml", nx.parse_graphml(printed("export", "--format", "graphml")))
    saved = json.loads(printed("export", WORKSPACE, "--format", "workspace"))
    # A design's own keys are those of fabric.Design.
    stored = keys(saved | dict.fromkeys(saved.keys() & {"current", "parked", "pinned"}))
    yield from (f"export --format workspace {key}" for key in stored)
    link = write_link(read_file(WORKSPACE.read_bytes()))
    yield from (f"/?{key}" for key in link.keys() - fabric.Design.model_fields.keys())
    study, built = Study(fabric.Design()), read_fabric((folder / "faulty.csv").read_bytes())
    yield from _columns("/audit faults", write_faults_csv(audit(study.wiring, study.sizing, built, {})))


@cache
def surface():
    pages = [f"/{screen.url_path}{key and '?'}{key}" for screen in SCREENS for key in ("", *screen.view_keys)]
    mixes = [f"workspace mix {mix_id}" for mix_id in mix_presets()]
    with tempfile.TemporaryDirectory() as name:
        _write_inputs(folder := Path(name))
        return frozenset({*python_names(), *command_names(folder), *file_names(folder), *pages, *mixes})


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
