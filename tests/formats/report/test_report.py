"""The report, in a browser with no network, and loaded back."""

import re

import pytest

from fabric import Design, FileError
from fabric.formats.exports import EXPORTERS
from fabric.formats.saved import read_file
from fabric.jobs.workload import Workload
from fabric.planning.workspace import Workspace
from tests.support.real_tools import HOSTILE_NAME

DESIGNS = (
    Design(name=HOSTILE_NAME, notes={"<i>": "<!-- <script>"}),
    Design(name="Forced", spines=8),
    Design(name="Rails", radix=64, node="dgx-h100", rails=8, nodes=127),
    Design(name="Megafly", family="megafly"),
    Design(name="W" * 200, family="dragonfly"),
)
MEETING = Workspace(Design(leaves=3), DESIGNS, baseline=2, threshold=0.6, unit="Gbit/s")


def test_it_restores_the_meeting():
    restored = read_file(EXPORTERS["html"].file_bytes(MEETING))
    assert restored == read_file(EXPORTERS["workspace"].file_bytes(MEETING))
    assert (restored.current, restored.pinned, restored.baseline) == (MEETING.current, DESIGNS, 2)


def test_another_page_is_refused():
    with pytest.raises(FileError, match="holds no workspace"):
        read_file(b"<!DOCTYPE html><table><tr><td>radix</td></tr></table>")


def test_a_reformatted_report_loads_and_a_damaged_one_says_where():
    report = EXPORTERS["html"].file_bytes(MEETING)
    assert read_file(report.replace(b'json" id=', b'json"\n  id=')).pinned == DESIGNS
    place = report.index(b'"radix"')
    with pytest.raises(FileError, match="cut short"):
        read_file(report[:place])
    line = len(report[:place].splitlines())
    with pytest.raises(FileError, match=f"Line {line},"):
        read_file(report.replace(b'"radix"', b"radix", 1))


def test_it_opens_offline_keeps_names_as_text_and_fits_a_page(browser, tmp_path):
    (path := tmp_path / "report.html").write_bytes(EXPORTERS["html"].file_bytes(MEETING))
    # The width of A4 between its margins.
    with browser.new_context(offline=True, viewport={"width": 688, "height": 1000}) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.emulate_media(media="print")
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        assert page.locator(".design h2").all_text_contents() == [design.name for design in DESIGNS]
        assert (page.locator("img, i").count(), page.locator("script").count()) == (0, 1)
        assert [section.locator(":not(.elevations) > svg").count() for section in page.locator(".design").all()] == [
            1,
            1,
            2,
            2,
            2,
        ]
        assert "28.8 Tbit/s" in page.locator(".charts").inner_text()
        assert "ftree" in page.locator(".design").nth(1).locator(".warning").first.inner_text()
        assert "Forced" in page.locator("body > .warning").inner_text()
        assert "Each has 42 usable units" in page.locator("div.whole", has_text="Usable units").inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") <= 688


def test_designs_of_one_name_each_get_their_column():
    twins = tuple(Design(name="A", down=down, leaves=4) for down in (18, 30))
    meeting = Workspace(pinned=twins, workload=Workload(compared=True, job_count=20))
    report = EXPORTERS["html"].file_bytes(meeting)
    (row,) = re.findall(r"<tr>(?:(?!<tr>).)*Stranded GPUs(?:</span>)?</t[hd]>(.*?)</tr>", report.decode(), re.DOTALL)
    assert row.count("<td") == 2 and b"A (2)" in report
    assert read_file(report).pinned == twins
