"""The workbook, in LibreOffice and loaded back."""

import csv
import io
import zipfile

import openpyxl
import pytest

from fabric import Design
from fabric.formats.exports import EXPORTERS
from fabric.formats.saved import read_file
from fabric.formats.workbook import write
from fabric.planning.workspace import Workspace
from tests.support.real_tools import HOSTILE_NAME

NAMES = [HOSTILE_NAME, "<r><t>x</t></r>", "007", "true", "https://example.org", "{=1+1}", "_x0041_ Größe"]
DESIGNS = tuple(Design(name=name, radix=8, leaves=2 + place, notes="=A1") for place, name in enumerate(NAMES))
MEETING = Workspace(DESIGNS[1], DESIGNS, baseline=1, threshold=0.55, site=Workspace().site.changed("rack_kw", 25))


def sheets(workspace):
    return openpyxl.load_workbook(io.BytesIO(EXPORTERS["xlsx"].file_bytes(workspace)))


def test_libreoffice_opens_it_keeps_names_as_text_and_saves_what_loads_back(libreoffice, tmp_path):
    (tmp_path / "book.xlsx").write_bytes(EXPORTERS["xlsx"].file_bytes(MEETING))
    for kind in ("csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1", "xlsx"):
        libreoffice(tmp_path / "book.xlsx", kind)
    shown = {
        path.stem.removeprefix("book-"): list(csv.reader(io.StringIO(path.read_text(encoding="utf-8"))))
        for path in (tmp_path / "out").glob("*.csv")
    }
    assert [row[0] for row in shown["Designs"][1:]] == shown["Comparison"][0][2:] == NAMES
    assert {row[0].removeprefix("Total: ") for row in shown["Bill"][1:]} == set(NAMES)
    assert shown["Cables"] == list(csv.reader(io.StringIO(EXPORTERS["links"].write(MEETING))))
    assert read_file((tmp_path / "out/book.xlsx").read_bytes()) == MEETING


def test_it_loads_back_with_no_formula_in_it(run, tmp_path):
    data = EXPORTERS["xlsx"].file_bytes(MEETING)
    assert read_file(data) == MEETING
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        assert not any(tag in archive.read(name) for name in archive.namelist() for tag in (b"<f>", b"<hyperlink"))
    (tmp_path / "book.xlsx").write_bytes(data)
    assert run("evaluate", tmp_path / "book.xlsx", "--name", "007").code == 0


def test_numbers_are_numbers_under_frozen_and_filtered_headers():
    book = sheets(Workspace(pinned=(Design(name="1:1"), Design(name="2:1", down=24))))
    figures = {row[0]: row[1:] for row in book["Comparison"].values}
    assert (figures["Bisection"], figures["Efficiency"][1:]) == (("GB/s", 3600, 2400), (1, 0.5))
    header, *bill = book["Bill"].values
    costs = [row[header.index("cost")] or 0 for row in bill if row[0] == "2:1"]
    assert sum(costs) == pytest.approx(figures["Fabric cost"][2])
    assert [row[header.index("cost")] for row in bill if row[0] == "Total: 2:1"] == [pytest.approx(sum(costs))]
    assert list(book["Cables"].values)[1][:8] == ("node-001", "node", 1, "leaf-01", "leaf", 1, 200, 1)
    for sheet in book.worksheets[:-1]:
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", sheet.dimensions)


@pytest.mark.slow
@pytest.mark.parametrize(("most_rows", "lengths"), [(289, [288, 288]), (251, [250, 250, 76]), (576, [575, 1])])
def test_a_long_list_is_split_and_not_cut(monkeypatch, most_rows, lengths):
    whole = list(sheets(Workspace())["Cables"].values)
    monkeypatch.setattr("fabric.formats.workbook.sheets.MAX_SHEET_ROWS", most_rows)
    parts = [list(sheet.values) for sheet in sheets(Workspace()) if sheet.title.startswith("Cables")]
    assert [len(part) - 1 for part in parts] == lengths
    assert [parts[-1][0], *(row for part in parts for row in part[1:])] == whole


def test_the_cables_are_those_of_the_links_csv(monkeypatch):
    monkeypatch.setattr(write, "_LINKS_A_STEP", 7)
    workspace = Workspace(Design(radix=8, leaves=4, split=2, planes=2, link_gbit_s=25))
    cables = [["" if cell is None else cell for cell in row] for row in sheets(workspace)["Cables"].values]
    links = csv.reader(io.StringIO(EXPORTERS["links"].write(workspace)))
    assert cables == [[float(cell) if cell.replace(".", "").isdigit() else cell for cell in row] for row in links]
