"""A node goes from a paste onto two fabrics, as a person would take it."""

import random
import re

from playwright.sync_api import expect

from fabric.model.node_text import node_catalogue
from tests.support.node_printers import nvidia_smi
from tests.support.random_nodes import random_machine


def test_a_pasted_matrix_overlays_both_families_and_survives_the_link(visit, shared):
    visitor = visit("/nodes")
    matrix = (shared / "samples/nodes/nv_dgx1_v100_tabs.txt").read_text(encoding="utf-8")
    visitor.page.get_by_label("Paste a topology").fill(matrix)
    visitor.click("Read the paste")
    figures = visitor.metrics()
    # A DGX-1 links 16 of its 28 pairs, with six links of 25 GB/s on each GPU.
    assert (figures["Topology score"], figures["Fast links per GPU"]) == ("0.57", "150 GB/s")
    expect(visitor.page.get_by_test_id("stAlert").filter(has_text="Assumed")).to_contain_text("v100")
    visitor.click("Apply these")

    # Four NICs of 100 Gbit/s on four rails: 18 nodes to each 4 leaves, and 6.25 GB/s per GPU.
    visitor.switch_to("Fat tree")
    assert "72" in visitor.metrics().values()
    visitor.switch_to("Collectives")
    expect(visitor.headline).to_have_text("576 GPUs, each 150 GB/s on NVLink, 6.25 GB/s across the fabric")
    expect(visitor.page.get_by_text("has 72 nodes on 16 leaves and 9 spines")).to_be_visible()

    visitor.switch_to("Megafly")
    visitor.switch_to("Collectives")
    expect(visitor.page.get_by_role("paragraph").filter(has_text=re.compile("^The design"))).to_contain_text("Megafly")
    expect(visitor.headline).to_contain_text("150 GB/s on NVLink")

    colleague = visit(visitor.page.url)
    expect(colleague.headline).to_have_text(visitor.headline.inner_text())
    colleague.switch_to("GPU nodes")
    colleague.reload()
    assert colleague.metrics() == figures
    colleague.switch_to("Fat tree")
    assert "72" in colleague.metrics().values()


def test_an_uploaded_node_is_picked_from_and_the_view_is_in_the_link(visit):
    visitor = visit("/nodes?tab=pick")
    data = nvidia_smi(random_machine(random.Random(1), gpus=4)).encode("utf-16")
    visitor.page.locator("input[type=file]").set_input_files(
        {"name": "t.txt", "mimeType": "text/plain", "buffer": data}
    )
    expect(visitor.page.get_by_text("Read 4 GPUs")).to_be_visible()
    for gpu in "03":
        with visitor.rerun():
            visitor.page.get_by_test_id("stButtonGroup").get_by_text(gpu, exact=True).click()
    visitor.reload()
    expect(visitor.page.locator("h3")).to_have_text(["best picks 1-2", "link picks 1-2"])


def type_into_links(visitor, row, column, text):
    """The table is a canvas: click its first cell, and go on by the keys.

    Its copy for screen readers is written after the edits go to the form, so each step waits for that copy.
    """
    page = visitor.page
    page.get_by_test_id("data-grid-canvas").scroll_into_view_if_needed()
    page.get_by_test_id("stDataFrame").click(position={"x": 80, "y": 35 * row + 52}, delay=100)
    for place in range(column + 1):
        cell = page.get_by_test_id(f"glide-cell-{place + 1}-{row}")
        expect(cell).to_have_attribute("aria-selected", "true")
        page.keyboard.press("Enter" if place == column else "ArrowRight")
    editor = page.locator("#portal").locator("input, textarea")
    expect(editor).to_be_focused()
    editor.fill(text)
    expect(editor).to_have_value(text)
    editor.press("Enter")
    expect(cell).to_have_text(text)


def test_links_are_typed_into_the_table(visit):
    visitor = visit("/nodes?tab=edit&node=dgx-h100&link_gbit_s=400&rails=8")
    type_into_links(visitor, 0, 2, "37,5")
    visitor.click("Apply the links")
    assert visitor.metrics()["Fast links per GPU"] == "675 GB/s"

    type_into_links(visitor, 0, 0, "0-9")
    visitor.click("Apply the links")
    refusal = visitor.page.get_by_test_id("stAlert").filter(has_text="Row 1: A linked GPU's number must be from 0 to 7")
    expect(refusal).to_be_in_viewport()

    # A click on a cell that is still selected would open it, and the keys would go astray.
    visitor.reload()
    type_into_links(visitor, 0, 0, "0-3")
    rows = visitor.page.get_by_test_id("data-grid-canvas").locator("tbody tr")
    row_count = rows.count()
    visitor.page.get_by_role("button", name="Add row").click()
    expect(rows).to_have_count(row_count + 1)
    visitor.click("Apply the links")
    expect(visitor.page.get_by_text("up to 4")).to_be_visible()
    visitor.reload()
    assert (visitor.metrics()["Tensor parallelism"], visitor.metrics()["Islands"]) == ("up to 4", "5")


def test_every_name_of_the_catalogue_fits_the_node_box(visit):
    box = visit("/nodes").page.get_by_role("combobox", name="Node type")
    clipped = box.evaluate(
        """(box, names) => names.filter(name => { box.value = name; return box.scrollWidth > box.clientWidth })""",
        [*(node.name for node in node_catalogue().values()), "too long " * 5],
    )
    assert clipped == ["too long " * 5]
