"""A figure has one value, mark and scope wherever it appears. `evaluate --json` is the yardstick."""

import csv
import io
import json
import re
from collections import Counter
from dataclasses import replace

import networkx as nx
import openpyxl
import pytest

import fabric
from fabric.formats.exports import EXPORTERS
from fabric.formats.request import ExportOptions, ExportRequest
from fabric.jobs.slurm import expand
from fabric.model.pricing_record import read_pricing
from fabric.planning.study import Study
from fabric.planning.workspace import Workspace
from fabric.views.cost.tables import bill_table
from tests.support.pages import link_to, open_app
from tests.support.shown import MARKS, html_rows, shown, text_rows

PRICING = {"currency": "EUR", "per_usd": 0.9, "parts": {"nvidia-qm9700": {"price": 27_000}}, "site": {"years": 4}}
DESIGNS = {
    name: fabric.Design(name=name, **fields)
    for name, fields in {
        "one switch": {"leaves": 1, "nodes": 11},
        "part-filled": {"radix": 16, "down": 12, "nodes": 50},
        "rails and planes": {"switch": "qm9700", "node": "dgx-b300", "planes": 2, "rails": 8, "nodes": 40},
        "forced spines": {"switch": "qm9700", "node": "dgx-h100", "down": 40, "spines": 5, "nodes": 20},
        "split": {"switch": "sn5600", "node": "mi300x", "split": 2, "down": 16, "up": 8, "nodes": 16},
        "three tiers": {"radix": 8, "leaves": 14, "spine_up": 2, "planes": 2},
        "NVL72": {"switch": "qm9700", "node": "gb200-nvl72", "rails": 4, "nodes": 54},
        "PCIe": {"switch": "cornelis-cn5000", "node": "l40s-8", "nodes": 30},
        "Megafly": {"family": "megafly", "radix": 8, "groups": 5, "planes": 2, "node": "hgx-a100-4"},
        "dragonfly": {"family": "dragonfly", "radix": 8, "groups": 4},
    }.items()
}
# A row of a comparison, its key, and the key of its mark.
ROWS = {
    "Nodes": ("node_count", None),
    "GPUs": ("gpu_count", None),
    "Per-node bandwidth": ("per_node_gbyte_s", "bisection_is"),
    "Bisection": ("bisection_gbyte_s", "bisection_is"),
    "All-to-all per endpoint": ("all_to_all_gbyte_s", "all_to_all_is"),
    "Worst case, adaptive minimal": ("worst_case_gbyte_s", "worst_case_is"),
    "Worst case, adaptive Valiant": ("valiant_gbyte_s", "valiant_is"),
    "Switches": ("switch_count", None),
    "Leaf switches": ("leaf_count", None),
    "Endpoints": ("endpoint_count", None),
    "Links between switches": ("switch_link_count", None),
    "Mean hops": ("mean_hops", "hops_are"),
    "Fabric cost": ("cost", None),
    "Fabric power": ("power_kw", "power_is"),
}
each_design = pytest.mark.parametrize("name", DESIGNS)


def settings(name, unit="Gbit/s"):
    prices, site = read_pricing(PRICING)
    return {"current": DESIGNS[name], "pinned": (DESIGNS[name],), "unit": unit, "prices": prices, "site": site}


def exported(name, format_name, **changes):
    return EXPORTERS[format_name].write(replace(Workspace(**settings(name)), **changes))


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def command(run, tmp_path, name):
    """Runs a command on the design's saved workspace; with --json, the answer comes parsed."""
    (path := tmp_path / "workspace.json").write_text(exported(name, "workspace"), encoding="utf-8")

    def output(word, *flags):
        done = run(word, path, *flags)
        assert done.code == 0, done.err
        return json.loads(done.out) if "--json" in flags else done.out

    return output


@pytest.fixture
def figures(command):
    return command("evaluate", "--json")[0]


def assert_says(text, figures, key, mark_key=None):
    assert shown(text).says(figures[key], MARKS[figures[mark_key]] if mark_key else ""), (key, text)


def assert_comparison(rows, figures, column=0):
    for label, (key, mark_key) in ROWS.items():
        if figures[key]:
            assert_says(rows[label][column], figures, key, mark_key)
    unfit = "not shown" if figures["all_to_all_is"] == "at least" else "no"
    assert rows["Fit for all-to-all"][column].startswith("yes" if figures["all_to_all_ok"] else unfit)


@each_design
def test_api_table_and_design_csv(name, command, figures):
    result = fabric.evaluate(DESIGNS[name], pricing=PRICING).as_dict()
    assert result == figures
    (row,) = csv_rows(exported(name, "designs"))
    numbers = {key: value for key, value in figures.items() if type(value) in (int, float)}
    assert {key: float(row[key]) for key in numbers} == pytest.approx(numbers, rel=1e-12)
    rows = text_rows(command("evaluate"))
    assert_comparison(rows, figures)
    assert (shown(rows["Bisection"][0]).unit, shown(rows["Fabric cost"][0]).unit) == ("Gbit/s", "€")
    delivered_gbit_s = figures["per_node_gbyte_s"] * figures["node_count"] * 8
    assert shown(rows["Cost per Gbit/s delivered"][0]).says(figures["cost"] / delivered_gbit_s)
    if figures["planes"] > 1 and figures["family"] == "fat-tree":
        assert shown(rows["Leaves per plane"][0]).says(figures["leaf_count"] / figures["planes"])


@pytest.mark.slow
@each_design
def test_report_and_workbook(name, command, figures):
    table = text_rows(command("evaluate"))
    report = exported(name, "html", pinned=(DESIGNS[name], fabric.Design()))
    rows = html_rows(report)
    assert_comparison(rows, figures)
    assert_says(rows["Total"][0], figures, "cost")
    assert_says(rows["Total"][1], figures, "power_kw", "power_is")
    assert_says(re.search(r'(?s)Fabric power</h3>.*?"amount">(.*?)<', report)[1], figures, "power_kw", "power_is")

    book = openpyxl.load_workbook(io.BytesIO(exported(name, "xlsx")))
    for label, unit, cell in book["Comparison"].iter_rows(min_row=2):
        if isinstance(cell.value, str):
            assert [cell.value] == table[label.value]
        elif label.value in table:
            value = cell.value / (8 if unit.value == "Gbit/s" else 1)
            assert shown(table[label.value][0]).says(value, "".join(re.findall("[≥≈≤]", cell.number_format))), (
                label.value
            )
    header, *bill, _total = book["Bill"].values
    assert sum(row[header.index("cost")] or 0 for row in bill) == pytest.approx(figures["cost"], abs=0.01)
    assert book["Cables"].max_row - 1 == figures["endpoint_link_count"] + figures["switch_link_count"]


@each_design
def test_bill_against_the_cable_lists(name, figures):
    bill, links = csv_rows(exported(name, "bom")), csv_rows(exported(name, "links"))

    def total(column, **having):
        return sum(float(row[column] or 0) for row in bill if having.items() <= row.items())

    assert (total("cost"), total("power_kw")) == pytest.approx((figures["cost"], figures["power_kw"]), abs=0.01)
    assert total("quantity", kind="switch") == figures["switch_count"]
    assert total("installed", kind="link") == len(links) == figures["endpoint_count"] + figures["switch_link_count"]
    roles = {link[f"{end}_device"]: link[f"{end}_role"] for link in links for end in "ab"}
    assert Counter(roles.values()) == Counter(
        {role: figures[f"{role}_count"] for role in ("node", "leaf", "spine", "core")}
    )
    cables = [link for link in links if link["cable"] == link["label"]]
    listed = Counter(link["length_m"] for link in cables)
    assert set(listed) == {row["length_m"] for row in bill if row["kind"] == "cable"}
    for length_m, amount in listed.items():
        assert total("installed", kind="cable", length_m=length_m) == amount

    pulled = [
        row for text in exported(name, "pull-lists").values() for row in csv_rows(text) if row["task"] != "receive"
    ]
    columns = ("label", "length_m", "medium", "speed_gbit_s")
    assert sorted([row[c] for c in columns] for row in pulled) == sorted([row[c] for c in columns] for row in cables)
    notes = EXPORTERS["pull-lists"].notes(ExportRequest(Workspace(**settings(name)), ExportOptions()))
    racks = len(exported(name, "pull-lists")), figures["rack_count"]
    of_racks = "".join(note for note in notes if "have a list" in note)
    assert re.findall(r"\d+", of_racks) == [str(amount) for amount in racks if racks[0] != racks[1]]
    graph = nx.parse_graphml(exported(name, "graphml"), force_multigraph=True)
    assert dict(graph.nodes(data="role")) == roles
    assert graph.size("speed_gbit_s") == pytest.approx(sum(float(link["speed_gbit_s"]) for link in links))


@each_design
def test_slurm_files(name, figures):
    files = exported(name, "slurm")
    nodes = {link["a_device"] for link in csv_rows(exported(name, "links")) if link["a_role"] == "node"}
    listed = [
        node for names in re.findall(r"(?m)^[^#].* Nodes=(\S+)", files["topology.conf"]) for node in expand(names)
    ]
    assert sorted(listed) == sorted(nodes)
    lines = re.findall(r"(?m)^NodeName=(\S+).*Gres=gpu\S*:(\d+)", files["slurm.conf"])
    assert sum(len(expand(names)) * int(gpus) for names, gpus in lines) == (figures["gpu_count"] or 8 * len(nodes))


@each_design
def test_traffic_against_the_closed_forms(command, figures):
    wired = command("traffic", "--routing", "optimal", "--json")
    for key in wired.keys() & figures.keys() - {"warnings"}:
        if figures["hops_are"] == "exact" or "hops" not in key:
            assert wired[key] == pytest.approx(figures[key]), key
    odd_gbyte_s = (
        figures["endpoint_count"] / figures["planes"] % 2 * figures["planes"] * figures["per_endpoint_gbyte_s"] / 2
    )
    for formula, mark, least, most in (
        ("all_to_all_gbyte_s", "all_to_all_is", wired["rate_gbyte_s"], wired["rate_upper_gbyte_s"]),
        (
            "bisection_gbyte_s",
            "bisection_is",
            wired["min_cut_lower_gbyte_s"],
            wired["min_cut_upper_gbyte_s"] + odd_gbyte_s,
        ),
    ):
        assert figures[mark] == "estimate" or figures[formula] <= most * (1 + 1e-6), formula
        assert figures[mark] != "exact" or figures[formula] >= least * (1 - 1e-6), formula
    rate = shown(text_rows(command("traffic", "--routing", "optimal"))["Rate per endpoint"][0])
    assert rate.says(wired["rate_gbyte_s"], MARKS[wired["rate_is"]])
    assert rate.unit == "Gbit/s"


@pytest.mark.parametrize("name", [name for name, design in DESIGNS.items() if design.node])
def test_gpu_figures(command, figures, tmp_path):
    rows, gpus = text_rows(command("evaluate")), figures["gpu_count"]
    job, table = (command("collectives", "--gpus", gpus, *flags) for flags in (["--json"], []))
    ladder, marks = job["ladder_gbyte_s"], {reach: MARKS[word] for reach, word in job["ladder_is"].items()}
    inner = "island" if "island" in ladder else "node"
    for label, reach in (("inside the node", inner), ("under one leaf", "leaf"), ("across the bisection", "bisection")):
        assert shown(rows[f"Per GPU, {label}"][0]).says(ladder[reach], marks[reach]), label
    for label, key in (("All-reduce on all GPUs, packed", "all_reduce"), ("All-to-all on all GPUs", "all_to_all")):
        own = shown(text_rows(table)[label.split()[0]][0])
        assert shown(rows[label][0]).says(own.value, own.mark or "≈")
        assert own.value == pytest.approx(job[key]["bus_gbyte_s"], rel=0.005)
    (jobs := tmp_path / "jobs").write_text(f"-N{figures['node_count']} --gpus={gpus}\n")
    assert "Gbit/s bus bandwidth" in command("place", jobs)
    (placed,) = command("place", jobs, "--json")
    for key in ("all_reduce", "all_to_all"):
        assert placed[key]["bus_gbyte_s"] == pytest.approx(job[key]["bus_gbyte_s"]), key


def test_what_find_lists_is_what_evaluate_gives(run, tmp_path):
    (prices := tmp_path / "prices.csv").write_text(exported("NVL72", "prices"), encoding="utf-8")
    question = ("find", "--gpus", 384, "--node", "dgx-h100", "--switch", "qm9700,cornelis-cn5000", "--prices", prices)
    (path := tmp_path / "found.json").write_text(run(*question, "--json").out, encoding="utf-8")
    found, rows = json.loads(path.read_text(encoding="utf-8")), text_rows(run(*question).out)
    assert len(found) > 3
    for evaluated, figures in zip(json.loads(run("evaluate", path, "--json").out), found, strict=True):
        assert evaluated.items() <= figures.items()
    for figures in found:
        cost, rate, _, _, _, _, power, *_ = rows[figures["name"]]
        assert_says(cost, figures, "cost")
        assert_says(rate, figures, "per_node_gbyte_s", "bisection_is")
        assert_says(power, figures, "power_kw", "power_is")


@pytest.mark.parametrize(("name", "unit"), [("forced spines", "Gbit/s"), ("PCIe", "GB/s"), ("Megafly", "Gbit/s")])
def test_pages(name, unit, command, figures):
    def metrics(script):
        return {metric.label: metric.value for metric in open_app(script, **link_to(**settings(name, unit))).metric}

    design = metrics("megafly.py" if name == "Megafly" else "fat_tree.py")
    for label in ("Nodes", "Bisection", "Per-node bandwidth", "Switches"):
        assert_says(design[label], figures, *ROWS[label])
    assert shown(design["Bisection"]).unit == unit
    cost = metrics("cost.py")
    assert_says(cost["Fabric cost"], figures, "cost")
    (power,) = (value for label, value in cost.items() if "power" in label.lower())
    assert_says(power, figures, "power_kw", "power_is")
    assert_says(metrics("traffic.py")["Rate with ECMP"], command("traffic", "--json"), "rate_gbyte_s")


def test_compare_page():
    app = open_app("compare.py", **link_to(**settings("NVL72") | {"pinned": tuple(DESIGNS.values())}))
    rows = html_rows("".join(element.proto.body for element in app.get("html")))
    assert "Cost per Gbit/s delivered" in rows
    for column, design in enumerate(DESIGNS.values()):
        assert_comparison(rows, fabric.evaluate(design, pricing=PRICING).as_dict(), column)


@pytest.mark.parametrize("name", ["forced spines"])
def test_marks_and_units_of_the_other_views(command, tmp_path):
    assert command("collectives", "--gpus", 160, "--json")["ladder_is"]["block"] == "at least"
    (links := tmp_path / "links.csv").write_text(command("export", "--format", "links"))
    assert "Gbit/s" in command("audit", links)
    assert html_rows(bill_table(Study(DESIGNS["PCIe"]).bill))["Total"][-1].startswith("≈")
    unknown = '{"v":1,"name":"Links unknown","gpus":4,"links_known":false,"nics":1,"nic_gbit_s":"200"}'
    rows = text_rows(command("evaluate", "--node", unknown))
    assert shown(rows["All-reduce on all GPUs, packed"][0]).mark == "≤"
