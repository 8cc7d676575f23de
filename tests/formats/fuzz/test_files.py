"""Damaged files and links: each gives something that the product can go on with, or a message."""

import base64
import io
import json
import zipfile
import zlib
from datetime import date
from functools import cache
from urllib.parse import parse_qsl, urlencode

import pytest
import xlsxwriter

import fabric
from fabric import Design
from fabric.formats.exports import EXPORTERS
from fabric.formats.report.write import embedded_workspace
from fabric.formats.saved import read_file
from fabric.formats.saved.link import read_link, write_link
from fabric.formats.saved.price_csv import read_price_csv, write_price_csv
from fabric.formats.wirings import read_fabric
from fabric.formats.wirings.links_csv import write_links_csv
from fabric.formats.wirings.name_map import read_name_map, write_name_map
from fabric.jobs.target import design_target
from fabric.jobs.workload import Workload
from fabric.model.prices import Prices
from fabric.model.pricing_record import read_pricing
from fabric.planning.audit.bandwidth import bandwidth_cost
from fabric.planning.audit.built import ImportedFabric
from fabric.planning.audit.faults import audit
from fabric.planning.audit.run import run_audit
from fabric.planning.study import Study
from fabric.planning.workspace import Workspace
from fabric.topologies.naming import Naming
from fabric.traffic.scenario import Scenario
from fabric.traffic.study import TrafficStudy
from fabric.views.audit.fixes import fixes_of
from fabric.views.audit.summary import headline
from tests.support.dumps import DUMPS, as_chips, default_dump
from tests.support.fuzz import fuzz
from tests.support.network_files import PRINTERS, designed_links, in_one_file

pytestmark = pytest.mark.slow

PRICES, SITE = read_pricing(
    {"currency": "EUR", "per_usd": 0.9, "parts": {"switch-8x200g": {"price": 900, "watts": 80}}, "site": {"pue": 1.2}}
)
DESIGNS = (
    Design(name="Zürich", radix=8, leaves=4, link_gbit_s=12.5, notes={"note": "ask, first"}),
    Design(name="007", family="megafly", radix=8, groups=3),
    Design(name="H100", switch="nvidia-qm9700", node="dgx-h100", nodes=4),
)
WORKSPACE = Workspace(
    DESIGNS[0],
    DESIGNS,
    baseline=1,
    threshold=0.5,
    unit="Gbit/s",
    prices=PRICES,
    site=SITE,
    naming=Naming("gpu{n:3}", "ib-{role}{n}"),
    workload=Workload(mix="sacct", load_percent=80, job_count=5, own_jobs=((8, 1, 4, 600, 3), (1, 0, 0, 60, 9))),
)
STUDY = Study(Design(radix=8, leaves=4, down=2, up=2, ports_per_node=2, rails=2))
SPLIT_FIELDS = {"radix": 4, "leaves": 2, "split": 2, "planes": 2}
SPLIT_DESIGN = Design(**SPLIT_FIELDS)
SPLIT = Study(SPLIT_DESIGN)


def exported(format_name):
    return EXPORTERS[format_name].file_bytes(WORKSPACE)


def reloaded(read, *ours):
    """The fuzzer would take a refusal of what we wrote ourselves for one of the damage."""
    try:
        return read(*ours)
    except fabric.FabricError as error:
        raise AssertionError(f"What we wrote is refused: {error}") from None


def evaluate_and_save(workspace):
    """What was read can be shown, and what is saved of it loads as the same."""
    for design in workspace.designs:
        json.dumps(workspace.study(design).result.as_dict(), allow_nan=False)
    for format_name in ("designs", "workspace"):
        again = reloaded(read_file, EXPORTERS[format_name].file_bytes(workspace))
        assert [design.as_dict() for design in again.designs] == [design.as_dict() for design in workspace.designs]
        assert (again.prices, again.site) == (workspace.prices, workspace.site)
    assert (again.naming, again.workload) == (workspace.naming, workspace.workload)
    if workspace.workload != WORKSPACE.workload:
        few = workspace.workload.replace(job_count=min(workspace.workload.job_count, 5))
        assert few.simulated(design_target(DESIGNS[2].topology).cluster)


def route_and_audit(built, study=STUDY, aliases=None):
    result = audit(study.wiring, study.sizing, built, aliases or {}, study)
    json.dumps([result.faults, list(map(str, fixes_of(result)))], allow_nan=False)
    assert headline(result)
    assert result.right_link_count + len(result.faults["missing"] + result.faults["miswired"]) <= result.link_count
    json.dumps(bandwidth_cost(study.sizing, len(result.planes), built.wiring).built, allow_nan=False)
    bench = TrafficStudy.of(built.wiring)
    assert bench.survey.node_count
    assert bench.traffic(Scenario("rings", "hashed")).survivor_gbyte_s >= 0


def test_design_csv():
    typed = "Plans\n\nName;Radix;Link speed (Gbit/s);Nodes;Node;Due\nA;64;12,5;1.024;;May\nB;auto;400G;8;mi300x;\n"
    fuzz(read_file, [exported("designs"), typed.encode("cp1252")], evaluate_and_save)


def test_workspace_json():
    fuzz(read_file, [exported("workspace")], evaluate_and_save)


def test_design_list_json():
    results = [WORKSPACE.study(design).result.as_dict() for design in DESIGNS[:2]]
    typed = b'{"name": "A", "radix": 64, "Leaves": "12", "note": "x", "notes": {"due": "May"}}'
    fuzz(read_file, [json.dumps(results, indent=1).encode(), typed], evaluate_and_save)


def test_report():
    page = f"<!doctype html>\n<html><body>\n<h1>Plans</h1>\n{embedded_workspace(WORKSPACE)}\n</body></html>"
    fuzz(read_file, [page.encode()], evaluate_and_save)


@cache
def workbook_parts():
    """A small one of the user's own, with shared texts, a formula and a date."""
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet("Designs")
        sheet.write_row(0, 0, ["name", "radix", "link_gbit_s", "due", "baseline", "leaves"])
        sheet.write_row(1, 0, ["Zürich", 8, 12.5, date(2027, 3, 1), True])
        sheet.write_formula("F2", "=B2/2", value=4)
    with zipfile.ZipFile(out) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_workbook():
    fuzz(read_file, [exported("xlsx")], evaluate_and_save)


@pytest.mark.parametrize("part", ["xl/workbook.xml", "xl/sharedStrings.xml", "xl/worksheets/sheet1.xml"])
def test_xml_inside_a_workbook(part):
    def read(xml):
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w") as archive:
            for name, content in (workbook_parts() | {part: xml}).items():
                archive.writestr(name, content)
        return read_file(out.getvalue())

    fuzz(read, [workbook_parts()[part].replace(b"><", b">\n<")], evaluate_and_save)


def open_link(parameters):
    """A link never fails as a whole: what is left of it makes a link again."""
    workspace, problems = read_link(parameters)
    again, more_problems = read_link(write_link(workspace))
    assert (again.current, again.pinned, more_problems) == (workspace.current, workspace.pinned, [])
    if problems:
        raise fabric.FileError(problems[0])
    return workspace


def test_link_parameters():
    links = [
        urlencode(write_link(WORKSPACE)),
        "switch=nvidia-qm9700&split=2&node=dgx-h100&nodes=64&rails=8&threshold=70%25&unit=gbit&tab=splits",
    ]
    fuzz(lambda query: open_link(dict(parse_qsl(query, keep_blank_values=True))), links, evaluate_and_save)


def test_json_inside_a_link():
    def read(document):
        return open_link({"workspace": base64.urlsafe_b64encode(zlib.compress(document)).decode()})

    packed = zlib.decompress(base64.urlsafe_b64decode(write_link(WORKSPACE)["workspace"] + "=="))
    fuzz(read, [json.dumps(json.loads(packed), indent=1).encode()], evaluate_and_save)


def test_price_csv():
    def use(prices):
        workspace = Workspace(DESIGNS[2], prices=prices)
        evaluate_and_save(workspace)
        again = reloaded(read_price_csv, write_price_csv(prices, workspace.parts()).encode(), Prices())
        assert Study(DESIGNS[2], prices=again).bill.cost == workspace.study(DESIGNS[2]).bill.cost

    typed = "Quote\nPart;Unit price (EUR);Watts\nQM9700;32.000,50 €;747 W\nmm-400g;tbd;8\ndac-400g;120;\nTotal;1;\n"
    ours = EXPORTERS["prices"].file_bytes(Workspace(DESIGNS[2], prices=PRICES))
    fuzz(lambda data: read_price_csv(data, Prices()), [ours, typed.encode()], use)


@pytest.mark.parametrize("study", [STUDY, SPLIT], ids=["rails", "split"])
def test_links_csv(study):
    def use(built):
        route_and_audit(built, study)

    kept = (
        "A device;A role;A port;B device;B role;B port;Speed\nn1;node;1;l1;switch;1a;12,5\nn2;node;1;l1;switch;2;25G\n"
    )
    fuzz(read_fabric, [write_links_csv(study.wiring).encode(), kept.encode()], use)


def test_cable_list_with_interface_names():
    links = STUDY.wiring.to_frame()
    samples = [
        links.assign(a_port=a + links.a_port, b_port=b + links.b_port).to_csv(index=False).encode()
        for a, b in (("swp", "swp"), ("eth", "E1/"), ("et-0/0/", "Ethernet1/"))
    ]
    fuzz(read_fabric, samples, route_and_audit)


@pytest.mark.parametrize("printed", DUMPS.values(), ids=DUMPS)
def test_dumps(printed):
    chips = as_chips(fabric.wire(radix=4, leaves=2, link_gbit_s=800))
    fuzz(read_fabric, [printed(STUDY.wiring).encode(), printed(chips).encode()], route_and_audit)


def audit_listing(built):
    result, cost = run_audit(Workspace(SPLIT_DESIGN), SPLIT_DESIGN, built, {})
    json.dumps([result.faults, list(map(str, fixes_of(result))), cost], allow_nan=False)
    assert headline(result)
    assert TrafficStudy.of(built.wiring).survey.node_count


@pytest.mark.parametrize("printer", PRINTERS)
def test_lldp(printer):
    fuzz(read_fabric, [in_one_file(designed_links(**SPLIT_FIELDS), printer).encode()], audit_listing)


def test_netbox_cables():
    files = EXPORTERS["netbox"].write(Workspace(SPLIT_DESIGN))
    fuzz(read_fabric, [text.encode() for name, text in files.items() if "cables" in name], audit_listing)


def test_name_map():
    dump = read_fabric(default_dump(STUDY.wiring).replace("node-01", "gpu7").replace("leaf-02", "top").encode())

    def use(aliases):
        route_and_audit(dump, STUDY, aliases)
        route_and_audit(ImportedFabric(dump.wiring, "links CSV"), STUDY, aliases)
        again = reloaded(
            read_name_map, write_name_map({built: alias.label for built, alias in aliases.items()}).encode()
        )
        assert {key: alias[:2] for key, alias in again.items()} == {key: alias[:2] for key, alias in aliases.items()}

    table = "Built name,Design name\ngpu7,node-01\ntop,leaf-02\nnode-02 mlx5_1,node-02:2\nspare,\n"
    by_guid = f'# switches\n{dump.switch_guids["top"]} "leaf-02"\n{dump.adapters["gpu7", 2].guid} "node-01 HCA-2"\n'
    fuzz(read_name_map, [table.encode(), by_guid.encode()], use)
