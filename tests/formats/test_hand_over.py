"""Files that travel without the pages: their names, their notes and their numbers."""

import csv
import io
import re
import zipfile
from dataclasses import replace

import pytest

from fabric.formats.assumptions import document_title
from fabric.formats.exports import EXPORTERS
from fabric.formats.quote import read_quote
from fabric.formats.quote_findings_csv import write_findings_csv
from fabric.formats.request import ExportOptions, ExportRequest
from fabric.model.site import SETTINGS, Site
from fabric.model.units import money
from fabric.physical.caveats import NEEDS_PATCH_PANELS
from fabric.physical.quote import check_quote
from fabric.planning.design import Design
from fabric.planning.study import Study
from fabric.planning.workspace import Workspace
from fabric.views.cost.ordering import order_caveats
from fabric.views.cost.quote import difference_rows
from fabric.views.cost.site_assumptions import site_assumptions

POD = Design(
    switch="qm9700", radix=64, link_gbit_s=400, node="dgx-b200", rails=8, nodes=128, cluster_blueprint="superpod"
)
PANELS = Design(switch="ufispace-s9321-64e", radix=128, link_gbit_s=400, node="mi300x", rails=8, nodes=64)
PHASED = Design(radix=16, nodes=64, phase_nodes="16 32")
QUOTE = """Part number,Qty,Unit price
920-9B210-00FN-0M0,77,29500
980-9I510-00NS00,2000,1000
980-9I510-00NS00,480,1000
=1+1 Größe,3,12.5
"""


def request_for(design, **choices):
    return ExportRequest(Workspace(design), ExportOptions(**choices))


def readme(format_name, design):
    with zipfile.ZipFile(io.BytesIO(EXPORTERS[format_name].file_bytes(Workspace(design)))) as archive:
        return " ".join(archive.read("README.txt").decode().split())


@pytest.fixture(scope="module")
def check():
    return check_quote(read_quote(QUOTE.encode(), "USD"), Study(POD).bill)


def test_the_findings_have_numbers_that_add_up_and_guarded_text(check):
    data = write_findings_csv(check)
    rows = {row["finding"]: row for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig")))}
    columns = "needed", "spares", "quoted", "short", "over", "unit_price", "cost", "file_row"
    assert [rows["short"][name] for name in columns] == ["79", "0", "77", "2", "0", "29500", "59000", "2"]
    assert ",".join(rows["surplus"][name] for name in columns) == "1916,41,2480,0,461,1000,461000,3 and 4"
    for row in rows.values():
        pieces = int(row["short"]) + int(row["over"])
        assert pieces * float(row["unit_price"]) == pytest.approx(float(row["cost"]), abs=0.01)
    assert rows["unknown"]["part_number"] == "'=1+1 Größe" and data.startswith(b"\xef\xbb\xbf")


def test_a_surplus_can_be_worked_out_from_its_row(check):
    (row,) = (row for row in difference_rows(check) if row["Finding"] == "Surplus")
    cells = [row[name] for name in ("Needed", "Spares", "Quoted", "Difference", "Money", "File row")]
    assert cells == ["1,916", "41", "2,480", "461 over", "$461,000", "3, 4"]
    assert "leaves out 62 pieces standing in" in row["Part"]


@pytest.mark.parametrize("name", [name for name, each in EXPORTERS.items() if each.mime == "text/csv"])
def test_no_csv_guards_a_number(name):
    workspace = Workspace(
        PHASED.replace(split=2, phase_nodes=None if name == "designs" else "32"), site=Site(hall_racks=2)
    )
    assert not re.findall(r"(?m)(?:^|,)\"?'.*", EXPORTERS[name].write(workspace))


@pytest.mark.parametrize(("design", "is_told"), [(PANELS, True), (PHASED, False)])
def test_patch_panels_go_with_every_file_that_lists_parts(design, is_told):
    texts = [EXPORTERS[name].notes(request_for(design)) for name in ("bom", "links", "pull-lists", "netbox")]
    texts += [readme("pull-lists", design), readme("netbox", design)]
    assert [NEEDS_PATCH_PANELS in text for text in texts] == [is_told] * 6
    report = EXPORTERS["html"].write(Workspace(design))
    above_the_bill = report.partition("Bill of materials</h3>")[2].partition("<table")[0]
    assert (NEEDS_PATCH_PANELS in above_the_bill, report.count(NEEDS_PATCH_PANELS)) == (is_told, is_told)


def test_the_command_says_that_the_nics_do_not_fit_the_switch(run):
    outcome = run("export", "--format", "bom", "--switch", "qm9700", "--node", "gaudi3", "--nodes", 4)
    assert "Note: The node's NICs" in outcome.err and "Note" not in outcome.out


def test_a_quote_that_matches_the_bill_is_still_told_of_the_panels(run, tmp_path):
    (plans := tmp_path / "plans.json").write_bytes(EXPORTERS["workspace"].file_bytes(Workspace(PANELS)))
    assert NEEDS_PATCH_PANELS in run("export", plans, "--format", "bom", "-o", tmp_path / "bom.csv").err
    assert NEEDS_PATCH_PANELS in run("quote", plans, tmp_path / "bom.csv").out


def test_a_guessed_wattage_is_no_caveat_of_the_order():
    study = Study(PANELS)
    assert any("no source checked" in each.what for each in study.bill.notes)
    assert not any("no source checked" in each.what for each in order_caveats(study))


def test_a_file_of_part_of_the_cluster_says_so_in_its_name():
    def names(design, **choices):
        request = request_for(design, **choices)
        return [EXPORTERS[name].file_name("A", request) for name in ("bom", "html", "phases")]

    assert names(PHASED.replace(phase_shown=2)) == ["A-phase-2-bom.csv", "A-phase-2-report.html", "A-phases.csv"]
    assert names(PHASED.replace(phase_shown=3)) == names(PHASED) == ["A-bom.csv", "A-report.html", "A-phases.csv"]
    assert names(POD, network="storage")[0] == "A-storage-bom.csv"


def test_a_later_phases_bill_is_said_to_be_cumulative():
    assert EXPORTERS["bom"].notes(request_for(PHASED.replace(phase_shown=1))) == []
    request = request_for(PHASED.replace(phase_shown=2))
    rows = [row for row in csv.DictReader(io.StringIO(EXPORTERS["bom"].make(request))) if row["cost"]]
    own, whole = (sum(float(row["cost"]) for row in rows if row["phase"] in phases) for phases in ("2", "12"))
    (note,) = EXPORTERS["bom"].notes(request)
    assert "cumulative" in note and f"phase 2 orders {money(own, 'USD')} of the {money(whole, 'USD')}." in note
    assert "cumulative" in EXPORTERS["html"].write(request.workspace)


@pytest.mark.parametrize(("node", "is_told"), [("gb300-nvl72", True), ("dgx-h100", False)])
def test_the_netbox_readme_mentions_trays_only_where_there_are_some(node, is_told):
    assert ("tray" in readme("netbox", Design(node=node, radix=72, link_gbit_s=800, nodes=18)).lower()) == is_told


def test_a_report_words_a_bisection_in_one_way():
    full = Design(name="Full", radix=64, link_gbit_s=400, node="dgx-h100", nodes=512)
    workspace = Workspace(full, (full, full.replace(name="Half", nodes=256)))
    report = EXPORTERS["html"].write(workspace)
    assert "Bisection cut: 51.2 TB/s" in report and "51,200 GB/s" not in report
    assert "<h1>2 fabric designs for 2,048 to 4,096 GPUs</h1>" in report


def test_the_title_names_gpus_only_where_all_designs_have_them():
    gpus = Design(node="dgx-h100", nodes=16)
    for other, title in ((gpus.replace(radix=64), "for 128 GPUs"), (Design(), "side by side")):
        workspace = Workspace(gpus, (gpus, other))
        assert document_title(workspace, workspace.studies()) == f"2 fabric designs {title}"


@pytest.mark.parametrize("name", SETTINGS)
def test_the_assumptions_state_every_setting_of_the_site(name):
    text = " ".join(words for _, words in site_assumptions(replace(Site(hall_racks=9), **{name: 7})))
    assert re.search(r"\b7\b", text) and "Auto" not in text
