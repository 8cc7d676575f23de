"""The newcomer's path: from a GPU count and a model to three designs, a verdict and a report."""

import html
from pathlib import Path

from playwright.sync_api import expect

START, PROPOSE = "Start from GPUs and a model", "Propose three designs"
NAMES = ["NVIDIA's reference", "InfiniBand at 2:1", "Ethernet at 1:1"]


def test_4096_h100s_for_a_70b_model_reach_a_verdict_and_a_report(visit):
    user = visit(size=(1280, 720))
    page, form = user.page, user.page.get_by_role("dialog")
    page.get_by_role("button", name=START).click()
    form.get_by_role("textbox", name="GPUs").fill("lots")
    form.get_by_role("button", name=PROPOSE).click()
    expect(form.get_by_test_id("stAlert")).to_contain_text("lots")
    assert "radix" not in form.inner_text().lower()

    form.get_by_role("textbox", name="GPUs").fill("4096")
    form.get_by_role("button", name=PROPOSE).click()
    expect(user.headline).to_contain_text("trains Llama 3.1 70B")
    assert list(user.table())[1:] == NAMES
    report = page.get_by_role("button", name="Report")
    for shown in (user.headline, page.locator("table.sheet").first, report):
        expect(shown).to_be_in_viewport(ratio=1)

    verdict = user.headline.inner_text()
    with page.expect_download() as download:
        report.click()
    written = html.unescape(Path(download.value.path()).read_text(encoding="utf-8"))
    assert all(words in written for words in (verdict, *NAMES, "4,096 GPUs", "congestion control"))

    user.reload()
    expect(user.headline).to_have_text(verdict)
    table = page.locator(".st-key-comparison")
    rows = table.locator("tbody th").all_inner_texts()
    assert rows.index("Fabric cost") < rows.index("Most hops")
    table.locator("tbody tr").last.scroll_into_view_if_needed()
    expect(table.locator("tbody tr").first).not_to_be_in_viewport()
    expect(table.locator("thead th").first).to_be_in_viewport(ratio=1)

    user.switch_to("Export")
    expect(page.get_by_test_id("stAlert")).to_contain_text(NAMES[2])
    user.click("Hand that over")
    expect(user.headline).to_contain_text("on 64 leaves and 32 spines")


def test_a_refused_start_comes_back_in_the_form_with_its_entries(visit):
    page = visit("/compare?node=mi300a").page
    form = page.get_by_role("dialog")
    page.get_by_role("button", name=START).click()
    form.get_by_role("textbox", name="GPUs").fill("512")
    form.get_by_text("Ethernet", exact=True).click()
    form.get_by_role("button", name=PROPOSE).click()
    expect(form.get_by_test_id("stAlert")).to_contain_text("No sound design was found")
    expect(form.get_by_role("textbox", name="GPUs")).to_have_value("512")
    form.get_by_text("Any", exact=True).click()
    form.get_by_role("button", name=PROPOSE).click()
    expect(page.locator("h1")).to_contain_text("trains")
