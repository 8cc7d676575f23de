"""The docs' examples run, their keys are the commands' own, and their links lead somewhere."""

import io
import re
import shlex
from pathlib import Path

import pytest

import fabric
from fabric.cli.json_keys import json_keys
from fabric.formats.saved import read_file
from fabric.formats.saved.price_csv import read_price_csv
from fabric.jobs.training.job import JOB_KEYS
from fabric.model.prices import PLANNING_PRICES
from fabric.planning.figures import FIGURES
from tests.support.browser import ROOT
from tests.support.dumps import default_dump
from tests.support.surface import surface
from tools import reference

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
JSON_COMMANDS = ["evaluate", "find", "routes", "node", "collectives", "train", "traffic", "place", "audit", "quote"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples_print_what_they_say(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for code in blocks(page, "python"):
        exec(code, {})
        assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)


def command_examples():
    """Fenced or indented lines that run a command: what is piped in, and its arguments. Starting the app is none."""
    for page in PAGES:
        indented = re.findall(r"(?m)^    (\S.*)", page.read_text(encoding="utf-8"))
        for line in "\n".join([*blocks(page, "sh"), *indented]).splitlines():
            if found := re.match(r"(?:(.*) \| )?(?:fabric-planner|python3 run\.py) (?!test)([a-z].*)", line):
                yield found[1], found[2]


@pytest.fixture
def users_files(run, tmp_path, monkeypatch):
    """The files that the examples name, in the working folder."""
    monkeypatch.chdir(tmp_path)
    first = fabric.Design(name="Phase 1", switch="qm9700", node="dgx-h100", rails=8, nodes=128)
    for name in ("designs.csv", "plans.csv"):
        fabric.write_designs([first, first.replace(name="Phase 2", nodes=160)], name)
    fabric.write_designs(fabric.Design(radix=128, nodes=8000), "today.csv")
    run("export", "plans.csv", "--format", "slurm", "-o", "etc-slurm")
    run("export", "plans.csv", "--format", "bom", "-o", "quote.csv")
    Path("built.txt").write_text(default_dump(fabric.wire(first)).replace("node-", "gpu"))
    Path("topo.txt").write_text("\tGPU0\tGPU1\tNIC0\nGPU0\t X \tNV18\tPIX\nGPU1\tNV18\t X \tPIX\nNIC0\tPIX\tPIX\t X \n")
    Path("jobs.txt").write_text("--gpus=32\n")
    Path("sacct.txt").write_text("JobID|Elapsed|AllocTRES\n1|02:00:00|cpu=64,gres/gpu=32,node=4\n")
    Path("train.sbatch").write_text("#!/bin/bash\n#SBATCH -N4 --gpus-per-node=8\nsrun train\n")


@pytest.mark.slow
@pytest.mark.parametrize(("piped", "arguments"), list(command_examples()))
def test_command_examples_run(piped, arguments, users_files, run, monkeypatch):
    if piped:
        tool, *words = shlex.split(piped)
        printed = {"ibnetdiscover": "built.txt", "nvidia-smi": "topo.txt"}
        data = " ".join(words).encode() if tool == "echo" else Path(printed[tool]).read_bytes()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    done = run(*shlex.split(arguments.replace("/etc/slurm", "etc-slurm"), comments=True))
    assert (done.code, bool(done.out)) == (0, True), done.err


@pytest.mark.parametrize("language", ["csv", "json"])
def test_file_examples_load(language):
    examples = [example for page in PAGES for example in blocks(page, language)]
    assert examples
    for example in examples:
        if example.startswith("part,"):
            assert read_price_csv(example.encode(), PLANNING_PRICES).edits
        elif example.startswith('{"pools"'):
            assert len(fabric.evaluate(cluster_spec=example).pools) == 2
        elif example.startswith('{"v"'):
            assert fabric.evaluate(node=example).gpu_count
        else:
            assert read_file(example.encode()).designs[0].name in example


def test_no_kind_of_example_goes_untried():
    """But for the proxy's configuration and the lines that start the app. The tutorial has a test of its own."""
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert set(re.findall(r"(?m)^```(\w+)", text)) <= {"python", "sh", "csv", "json", "nginx", "console"}
    assert {arguments.split()[0] for _, arguments in command_examples()} == set(reference.commands())


@pytest.mark.parametrize("path", reference.PAGES)
def test_generated_pages_are_current(path):
    written = (reference.DOCS / path).read_text(encoding="utf-8")
    assert written == reference.page_text(path), "Run: python -m tools.reference"


def test_every_figure_has_help():
    assert [figure.key for figure in FIGURES if not figure.help] == []


@pytest.mark.parametrize("command", JSON_COMMANDS)
def test_every_json_key_is_documented(command):
    entries = json_keys(command) | (json_keys("evaluate") if command == "find" else {})
    documented = {*" ".join(entries).split(), *re.findall(r"`(\w+)`", " ".join(entries.values()))}
    inputs = JOB_KEYS if command == "train" else fabric.Design.model_fields
    assert printed_keys(command) - documented - set(inputs) == set()


@pytest.mark.parametrize("command", JSON_COMMANDS)
def test_every_documented_key_exists(command):
    documented = set(" ".join(json_keys(command)).split())
    assert documented
    assert documented - printed_keys(command) == set()


def printed_keys(command):
    paths = [line.split()[2] for line in surface() if line.startswith(f"{command} --json .")]
    # Under these, the keys are the names of the user's pools and networks.
    paths = [path for path in paths if not re.search(r"\.(links_by_pool|gbyte_s_by_network|ports)\.", path)]
    return {path.rpartition(".")[2] for path in paths} - {"NAME"}


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {"", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)}


def test_links_lead_somewhere():
    links = [
        (page, *link) for page in PAGES for link in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8"))
    ]
    targets = [(page.name, page.parent / path if path else page, anchor) for page, path, anchor in links]
    assert targets
    assert [link for link in targets if not link[1].exists() or (link[2] and link[2] not in anchors(link[1]))] == []
