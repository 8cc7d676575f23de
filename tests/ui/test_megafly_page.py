from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from tests.support.fabrics import grouped_fields
from tests.support.pages import open_app


@settings(max_examples=40)
@given(grouped_fields(most_radix=40, most_groups=60), st.sampled_from(["layout", "matrix", "routes", "versus"]))
def test_any_link_gives_an_answer_or_a_way_to_one(fields, tab):
    app = open_app("megafly.py", **fields, tab=tab)
    assert not app.exception
    if not app.metric:
        app.button(key="fix nearest").click().run()
    assert not app.exception
    assert len(app.metric) == 6


def test_three_families_go_through_one_csv_and_one_link(visit):
    visitor = visit("/?nodes=2000")
    visitor.click("Pin")
    visitor.switch_to("Megafly")
    expect(visitor.headline).to_contain_text("in 7 groups of 36 switches")
    visitor.click("Pin")
    visitor.click("Dragonfly")
    visitor.click("Pin")
    visitor.switch_to("Compare")
    table = visitor.table()
    assert table["Family"] == ["Fat tree", "Megafly", "Dragonfly"]
    # 112 leaves, 7 pods of 18 spines and 18 × 6 cores; 7 groups of 36; 13 groups of 18.
    assert [cell.split()[0] for cell in table["Switches"]] == ["346", "252", "234"]

    by_link, by_csv = visit(visitor.page.url), visit("/compare")
    by_csv.upload("designs.csv", visitor.download("Design CSV of 3 pinned designs"))
    assert by_link.table() == by_csv.table() == table
    by_link.switch_to("Fat tree")
    expect(by_link.headline).to_contain_text("on 112 leaves")
    by_link.switch_to("Megafly")
    expect(by_link.headline).to_contain_text("in 13 groups of 18 switches")


def test_routes_limits_and_pinning_both(visit):
    visitor = visit("/?family=megafly&groups=400")
    expect(visitor.page.get_by_text("at most 325 groups")).to_be_visible()
    visitor.click("Set groups = 325")
    assert visitor.metrics()["Nodes"] == "105,300"
    visitor.click("Routes")
    expect(visitor.page.locator("svg.drawing")).to_contain_text("L-G-G-L · 306 routes")
    visitor.type("To leaf (1 to 5,850)", 2)
    visitor.reload()
    expect(visitor.page.locator("svg.drawing")).to_contain_text("L-L · 18 routes")
    visitor.click("Against a fat tree")
    # 11,664 nodes: 648 + 648 + 324 switches, against 36 groups of 36.
    assert [cell.split()[0] for cell in visitor.table()["Switches"]] == ["1,620", "1,296"]
    visitor.click("Pin both")
    visitor.choose("Preset", "Frontier")
    assert visitor.metrics()["Nodes"] == "9,472"
    visitor.switch_to("Compare")
    assert visitor.table()["Family"] == ["Fat tree", "Megafly"]


def test_first_click_after_a_page_switch(visit):
    visitor = visit()
    for pinned, page in enumerate(("Megafly", "Fat tree"), start=1):
        visitor.switch_to(page)
        visitor.click("Pin")
        expect(visitor.page.get_by_text(f"Compare ({pinned} pinned)")).to_be_visible()
