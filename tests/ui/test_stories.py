"""Three jobs of an architect, from the home page on. Pages, commands and files must give the same numbers."""

import csv
import dataclasses
import io
import json
import re
import zipfile
from itertools import combinations

import openpyxl
from playwright.sync_api import expect

import fabric
from tests.support.audits import run_audit
from tests.support.dumps import default_dump
from tests.support.node_printers import rocm_showtopo
from tests.support.random_nodes import Machine

H100, QM9700 = "NVIDIA DGX H100 / H200", "NVIDIA QM9700, 64 × 400G"
PRICES = "part,price\nnvidia-qm9700,25000\ngpu,40000\n"
SACCT = "JobID|Elapsed|AllocTRES\n1|02:00:00|cpu=64,gres/gpu=512,node=64\n2|01:00:00|cpu=8,gres/gpu=16,node=2\n"
MI300X = Machine(8, [(gpu // 4, gpu, 0, 0) for gpu in range(8)], dict.fromkeys(combinations(range(8), 2), 1), False)


def save(visitor, label, folder):
    with visitor.page.expect_download() as download:
        visitor.page.get_by_role("button", name=label).click()
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def load(visitor, popover, name, text):
    page = visitor.page
    page.get_by_test_id("stPopoverButton").filter(has_text=popover).click()
    box = page.get_by_test_id("stPopoverBody").locator("input[type=file]")
    with visitor.rerun():
        box.set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})
        page.get_by_test_id("stAlert").filter(has_text=f"Loaded {name}").wait_for()
    page.keyboard.press("Escape")
    expect(box).to_have_count(0)


def row(visitor, label):
    """The figures of a comparison's row, without their differences from the baseline."""
    found = visitor.page.locator("table.sheet tbody tr").filter(has=visitor.page.get_by_text(label, exact=True)).first
    found.wait_for()
    return [re.split(r"\s+[+−]", cell)[0].strip() for cell in found.locator("td").all_inner_texts()]


def rows(text):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))


def results(run, *arguments):
    done = run(*arguments, "--json")
    assert done.code == 0, done.err
    return json.loads(done.out)


def millions(cost):
    return f"${cost / 1e6:.3g}M"


def size_fat_tree(visitor, nodes):
    visitor.choose("Switch", QM9700)
    visitor.click("By nodes")
    visitor.type("Nodes, exact", nodes)
    visitor.click("Apply these")


def test_4096_gpus_get_room_to_grow_and_meet_a_megafly(visit, run, tmp_path):
    user = visit("/")
    user.switch_to("Find")
    user.choose("Node type", H100)
    user.type("GPUs", "4,096")
    user.type("To grow to", "8,192")
    user.page.get_by_text("More limits").click()
    switches = user.page.get_by_role("combobox", name="Switches")
    switches.click()
    switches.fill("QM9700")
    with user.rerun():
        user.page.get_by_role("option").filter(has_text="QM9700").click()
    user.page.keyboard.press("Escape")
    user.press("Least efficiency", "End")
    expect(user.page.get_by_text("NVIDIA's reference design").first).to_be_visible()
    user.click("Unusual designs too")
    found = user.metrics()
    asked = ("--gpus", 4096, "--grow-to", 8192, "--node", "dgx-h100", "--switch", "nvidia-qm9700")
    cheapest = results(run, "find", *asked, "--min-efficiency", "100%", "--unusual")[0]
    # Four planes of 1,024 endpoints, each with 32 leaves and 16 spines.
    assert (found["Switches"], cheapest["switch_count"]) == ("192", 192)
    assert found["Fabric cost"] == millions(cheapest["cost"])
    first_row = user.page.get_by_test_id("stDataFrame").locator("tbody tr").first
    expect(first_row).to_contain_text(f"${cheapest['cost']:,.0f}")

    expect(user.page.get_by_text("Its 4 planes are not joined to each other")).to_be_visible()
    user.choose("Attachment", "One plane, rail-optimised")
    # 4,096 endpoints on three tiers: 128 leaves, 128 spines and 64 cores.
    assert user.metrics()["Switches"] == "320"
    user.choose("Attachment", "Any planes and rails")

    with user.rerun():
        user.page.get_by_test_id("stDataFrame").locator(".dvn-scroller").click(position={"x": 120, "y": 55})
    expect(user.page.get_by_text("No switch joins the 4 planes")).to_be_visible()
    expect(user.headline).to_have_text("4,096 GPUs at 50 GB/s each, on 128 leaves and 64 spines")
    tree = user.metrics()
    user.switch_to("Megafly")
    megafly = user.metrics()
    user.click("Against a fat tree")
    against = {label: row(user, label) for label in ("Switches", "Bisection", "Fabric cost")}
    # Each plane is one group of 32 leaves and 32 spines.
    assert against["Switches"] == [tree["Switches"], megafly["Switches"]] == ["192", "256"]
    # Half of 4,096 GPUs, at 50 GB/s each.
    assert against["Bisection"] == [tree["Bisection"], megafly["Bisection"]] == ["102.4 TB/s"] * 2
    user.click("Pin both")
    user.switch_to("Compare")
    assert {label: row(user, label) for label in against} == against

    user.switch_to("Fat tree")
    user.type("Nodes, exact", "1,024")
    expect(user.headline).to_have_text("8,192 GPUs at 50 GB/s each, on 256 leaves and 128 spines")
    user.click("Pin")
    user.switch_to("Compare")
    expect(user.page.get_by_role("heading", name="Growing from 512 to 1,024 nodes")).to_be_visible()
    costs = row(user, "Fabric cost")
    user.switch_to("Export")
    designs = save(user, "Design CSV", tmp_path)
    evaluated = results(run, "evaluate", designs)
    assert [(each["switch_count"], each["tier_count"]) for each in evaluated[::2]] == [(192, 2), (384, 2)]
    assert [each["switch_count"] for each in rows(designs.read_text(encoding="utf-8"))] == ["192", "256", "384"]
    assert [millions(each["cost"]) for each in evaluated] == costs
    assert evaluated[0]["cost"] == cheapest["cost"]

    user.switch_to("Compare")
    user.click("Pin the smaller design with all 128 spines")
    expect(user.page.get_by_label("Name of design 4")).to_be_visible()
    assert row(user, "Spine switches") == ["64", "128", "128", "128"]


def test_2_to_1_is_defended_with_own_prices_and_jobs_by_link_and_report(visit, run, tmp_path):
    user = visit("/")
    user.choose("Node type", H100)
    size_fat_tree(user, 256)
    expect(user.headline).to_have_text("2,048 GPUs at 50 GB/s each, on 64 leaves and 32 spines")
    user.click("Pin")
    with user.rerun():
        user.page.get_by_test_id("stSidebar").get_by_text("2:1", exact=True).click()
    user.click("Pin")

    user.switch_to("Cost")
    user.click("Prices")
    load(user, "Load prices", "quote.csv", PRICES)
    priced = user.metrics()["Fabric cost"]
    user.switch_to("Jobs")
    user.click("Job mix")
    load(user, "sacct", "jobs.txt", SACCT)
    expect(user.headline).to_contain_text("Jobs keep")
    kept = re.search(r"\d+%", user.headline.inner_text())[0]
    user.click("Run this mix on each pinned design")
    shown = {label: row(user, label) for label in ("All-to-all kept, mean", "Switches", "Fabric cost")}
    # Half is what 2:1 keeps if all traffic leaves its leaf. Forwarded inside the node, much of it stays on its rail.
    assert shown["All-to-all kept, mean"] == ["100%", kept] and 50 < int(kept[:-1]) < 100
    # At 42:21, each of 8 rails takes 7 leaves, under 21 spines.
    assert shown["Switches"] == ["96", "77"]
    assert shown["Fabric cost"][1] == priced

    user.switch_to("Export")
    user.page.get_by_test_id("stPopoverButton").filter(has_text="Link").click()
    colleague = visit(user.page.get_by_test_id("stCode").locator("code").inner_text())
    pays = colleague.page.get_by_text("With this job mix it pays while").inner_text()
    assert {label: row(colleague, label) for label in shown} == shown
    verdict = colleague.page.get_by_text("loses money if").first.text_content()
    colleague.switch_to("Export")
    report, workbook, bill = (save(colleague, label, tmp_path) for label in ("Report", "Workbook", "Bill CSV"))

    full, lean = (each["cost"] for each in results(run, "evaluate", report))
    assert [millions(full), millions(lean)] == shown["Fabric cost"]
    assert f"Costs {millions(full - lean)} less to buy, {(full - lean) / (2048 * 40_000):.1%} of the cluster" in verdict
    lines = rows(bill.read_text(encoding="utf-8"))
    assert sum(float(line["cost"]) for line in lines if line["kind"] == "switch") == 77 * 25_000
    assert round(sum(float(line["cost"] or 0) for line in lines)) == round(lean)
    cells = next(cells for cells in openpyxl.load_workbook(workbook)["Comparison"].values if cells[0] == "Fabric cost")
    assert [round(cell) for cell in cells[-2:]] == [round(full), round(lean)]
    colleague.page.set_content(report.read_text(encoding="utf-8"))
    assert colleague.page.get_by_text("With this job mix").inner_text() == pays
    unfit = colleague.page.get_by_role("row").filter(has_text="Fit for all-to-all").first
    expect(unfit).to_contain_text("no (worse)")
    assert {label: row(colleague, label) for label in shown} == shown


def test_a_pasted_mi300x_is_designed_for_handed_over_and_audited(visit, run, tmp_path):
    user = visit("/")
    user.switch_to("GPU nodes")
    user.page.get_by_label("Paste a topology").fill(rocm_showtopo(MI300X))
    user.click("Read the paste")
    # Seven links of 64 GB/s. The tool lists no NIC.
    assert user.metrics()["Fast links per GPU"] == "448 GB/s"
    expect(user.page.get_by_text("8 NICs, 400 Gbit/s")).to_be_visible()
    expect(user.page.get_by_text("0 NICs from the paste. The design assumes one NIC for each GPU.")).to_be_visible()
    assumed = user.page.get_by_test_id("stAlert").filter(has_text="Assumed")
    expect(assumed).to_contain_text(re.compile("Number of NICs: 8;.*Height: 8 U; Power: 10 kW"))

    user.switch_to("Fat tree")
    size_fat_tree(user, 32)
    user.type("Name", "Hall M")
    bisection = user.metrics()["Bisection"]
    expect(user.page.get_by_text("assume that a node has 8 NICs of 400 Gbit/s")).to_be_visible()
    user.switch_to("Cost")
    expect(user.page.get_by_text("assumed height of 8U and power of 10 kW")).to_be_visible()
    listed = ("--node", "mi300x", "--switch", "qm9700", "--nodes", 32, "--rails", 8)
    assert user.metrics()["Fabric cost"] == f"${results(run, 'evaluate', *listed)[0]['cost'] / 1000:.0f}k"

    user.switch_to("GPU nodes")
    user.click("Edit")
    user.page.get_by_role("textbox", name="Height (U) (assumed)").fill("6")
    user.page.get_by_text("These values are right").click()
    user.click("Apply the facts")
    expect(assumed).to_have_count(0)
    expect(user.page.get_by_role("textbox", name="Height (U)", exact=True)).to_have_value("6")
    user.switch_to("Collectives")
    expect(user.headline).to_have_text("256 GPUs, each 448 GB/s on XGMI, 50 GB/s across the fabric")

    user.switch_to("Export")
    user.type("Node names", "mi{n:2}")
    workspace, links, pulls = (save(user, label, tmp_path) for label in ("Workspace JSON", "Links CSV", "Pull lists"))
    cables = rows(links.read_text(encoding="utf-8"))
    # 256 NICs, and as many uplinks.
    assert len(cables) == 512
    assert rows(run("export", workspace, "--format", "links").out) == cables
    with zipfile.ZipFile(pulls) as archive:
        racks = [name for name in archive.namelist() if name.endswith(".csv")]
        tasks = [task for rack in racks for task in rows(archive.read(rack).decode())]
    laid = sorted((task["label"], task["length_m"]) for task in tasks if task["task"] != "receive")
    assert laid == sorted({(link["cable"], link["length_m"]) for link in cables})

    # The installer crosses the first node's first two cables.
    wiring = fabric.wire(fabric.read_designs(workspace)[0])
    leaves = wiring.b_device.copy()
    leaves[[0, 1]] = leaves[[1, 0]]
    dump = tmp_path / "built.txt"
    dump.write_text(default_dump(dataclasses.replace(wiring, b_device=leaves)).replace("node-", "mi"), encoding="utf-8")
    user.switch_to("Audit")
    with user.rerun():
        user.page.locator("input[type=file]").first.set_input_files(dump)
        user.headline.filter(has_text="2 faults in 512 links: 2 miswired").wait_for()
    code, faults = run_audit(run, workspace, dump)
    assert code == 1
    assert sorted((each["a_device"], each["a_port"]) for each in faults["miswired"]) == [("mi01", "1"), ("mi01", "2")]
    fixes = save(user, "Fixes CSV", tmp_path).read_text(encoding="utf-8")
    swap = "Swap the cables in mi01 port 1 and mi01 port 2."
    expect(user.page.locator(".fixes").first).to_contain_text(swap)
    assert swap in fixes and all(fault["fix"] in fixes for fault in faults["miswired"])
    cut = f"{faults['designed']['min_cut_lower_gbyte_s']:,.0f} GB/s"
    assert user.metrics()["Minimum cut"] == cut == bisection == "6,400 GB/s"
