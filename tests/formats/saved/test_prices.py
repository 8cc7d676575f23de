import csv
import io
import json
from dataclasses import replace

import pytest

from fabric import Design, DesignError, FileError
from fabric.formats.exports import EXPORTERS
from fabric.formats.saved import read_file
from fabric.formats.saved.link import read_link, write_link
from fabric.formats.saved.price_csv import read_price_csv, write_price_csv
from fabric.formats.table import write_table
from fabric.model.parts import part_named
from fabric.model.prices import Prices
from fabric.model.site import Site
from fabric.planning.workspace import Workspace

EUROS = Prices("EUR", 0.9).edited({("nvidia-qm9700", "price"): 28_500.5, ("mm-400g", "watts"): None})
DESIGN = Design(switch="qm9700", node="dgx-b200", nodes=64)
WORKSPACE = Workspace(DESIGN, (DESIGN,), prices=EUROS, site=Site(rack_kw=30, years=3))


@pytest.mark.parametrize("name", ["designs", "workspace"])
def test_pricing_travels_with_files_and_the_link(name):
    assert read_file(EXPORTERS[name].file_bytes(WORKSPACE)) == WORKSPACE
    assert read_link(write_link(WORKSPACE)) == (WORKSPACE, [])


def test_a_saved_workspace_keeps_the_figures_it_was_priced_with():
    saved = json.loads(EXPORTERS["workspace"].write(Workspace(DESIGN)))
    # As an earlier release with a cheaper switch would have written it.
    saved["pricing"]["parts"]["nvidia-qm9700"]["price"] -= 1000
    costs = [workspace.study(DESIGN).result.cost for workspace in (Workspace(), read_file(json.dumps(saved).encode()))]
    assert costs[0] - costs[1] == 24 * 1000


def test_the_price_csv_loads_back():
    assert read_price_csv(EXPORTERS["prices"].file_bytes(WORKSPACE), Prices()) == EUROS


@pytest.mark.parametrize(
    "text",
    [
        "part,price,currency\nnvidia-qm9700,28500.5,eur\n",
        "part,price,currency\nnvidia-qm9700,28500.5,eur\nTotal,28500.5,\n",
        "Quote 7\n\nPart;Unit price;Watts\nQM9700;28.500,50 €;\n",
        'Part,Price (EUR)\nNVIDIA QM9700,"28,500.50"\n',
    ],
)
def test_price_lists_as_people_save_them(text):
    assert read_price_csv(text.encode("cp1252"), Prices()) == Prices(
        "EUR", None, ((("nvidia-qm9700", "price"), 28_500.5),)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("part,price\nqm9701,5", "Line 2: No part is called"),
        ("part,price\nqm9700,-5", "price cannot be"),
        ("part,watts\ngpu,700", "Line 2: gpu draws no power"),
        ("part,price\n,700", "Line 2: The part is empty"),
        ("part,price\nqm9700,ask", "not a number"),
        ("part,price\nqm9700,€5\nmm-400g,£5", "Line 3: GBP differs"),
        ("part,price\nqm9700,5\nqm9700,6", "a second price"),
        ("part;price\nqm9700;1.500", "could mean"),
        ("\n", "empty. It needs a header such as part,price"),
        ("name,radix\nA,36", "No prices were found"),
        (EXPORTERS["bom"].write(Workspace()), "bill of materials"),
    ],
    ids=lambda value: value[:25],
)
def test_bad_price_lists_name_cause_and_place(text, message):
    with pytest.raises(FileError, match=message):
        read_price_csv(text.encode(), Prices())


def test_a_list_with_no_price_per_metre_gives_whole_prices():
    prices = read_price_csv(b"part,price\ndac-200g,99\n", Prices())
    assert [line.price_each for line in Workspace(prices=prices).study(Design(leaves=1)).bill.lines] == [11_100, 99]


def test_an_own_price_per_metre_is_no_planning_price():
    prices = read_price_csv(b"part,price_per_m\ndac-200g,9\n", Prices())
    assert Workspace(prices=prices).study(Design(leaves=1)).bill.priced_at == "your and planning prices"


def test_changing_currency_converts_the_users_prices():
    dollars = replace(WORKSPACE, prices=EUROS.converted("USD", None))
    assert dollars.study(DESIGN).result.cost == pytest.approx(WORKSPACE.study(DESIGN).result.cost / 0.9)


def test_a_switch_sets_the_ports_and_other_ports_make_it_generic():
    assert (DESIGN.radix, DESIGN.link_gbit_s, DESIGN.replace(split=2).switch) == (64, 400, "nvidia-qm9700")
    assert (DESIGN.replace(radix=48).switch, DESIGN.replace(switch="q3400").radix) == (None, 144)
    assert read_link({"switch": "sn5600", "link_gbit_s": "400"})[0].current.radix == 128
    with pytest.raises(DesignError, match="radix 64 at 400"):
        Design(switch="qm9700", radix=48)


def test_commands_take_prices_and_site(run, tmp_path):
    (tmp_path / "prices.csv").write_text("part,price\nswitch-36x200g,12100\n")
    plain, priced = (
        json.loads(run("evaluate", "--json", "--site", "spares_percent=0", *more).out)[0]
        for more in ([], ["--prices", tmp_path / "prices.csv"])
    )
    assert priced["cost"] - plain["cost"] == 25 * (12_100 - 11_100)
    (tmp_path / "saved.json").write_text(json.dumps([priced]))
    assert json.loads(run("evaluate", "--json", tmp_path / "saved.json").out) == [priced]
    assert "not a site setting" in run("evaluate", "--site", "height=3").err


def test_an_own_price_of_a_cable_is_its_whole_price():
    cable, typed = part_named("aoc-400g"), Prices("EUR", 0.9).edited({("aoc-400g", "price"): 900})
    assert typed.assumed(cable, "price_per_m") > 0
    loaded = read_price_csv(edited_download(Prices("EUR", 0.9), "aoc-400g", price=900), Prices())
    assert (typed.each(cable, 30), loaded) == (900, typed)
    by_length = typed.edited({("aoc-400g", "price_per_m"): typed.assumed(cable, "price_per_m")})
    assert by_length.each(cable, 30) == 900 + 30 * typed.assumed(cable, "price_per_m")
    for prices in (typed, by_length):
        assert read_price_csv(edited_download(prices), Prices()) == prices


def edited_download(prices, part=None, without=(), **cells):
    """The price CSV with cells changed in one part's row, or in every row."""
    parts = [*Workspace(DESIGN, prices=prices).parts(), part_named("aoc-400g")]
    rows = list(csv.DictReader(io.StringIO(write_price_csv(prices, parts))))
    rows = [row | cells if part in (None, row["part"]) else row for row in rows]
    header = [name for name in rows[0] if name not in without]
    return write_table(header, [[row[name] for name in header] for row in rows]).replace("'", "").encode()


def test_a_new_rate_in_the_price_csv_makes_no_assumption_the_users():
    assert read_price_csv(edited_download(EUROS, per_usd=0.8), Prices()) == replace(EUROS, per_usd=0.8)
    first_release = edited_download(EUROS, without=["saved_per_usd"], per_usd=0.8)
    assert read_price_csv(first_release, EUROS) == replace(EUROS, per_usd=0.8)
    with pytest.raises(FileError, match="needs a currency other than USD"):
        read_price_csv(edited_download(Prices(), per_usd=0.8), Prices())


def test_our_own_price_file_may_hold_three_decimals():
    assert read_price_csv(edited_download(EUROS, "gpu", price=685.275), Prices()).each(part_named("gpu")) == 685.275
    with pytest.raises(FileError, match=r"could mean 26\.5 or 26500"):
        read_price_csv(edited_download(EUROS, "gpu", price="26.500"), Prices())


def test_typed_prices_outlive_a_list_in_another_currency():
    typed = Prices().edited({("gpu", "price"): 40_000})
    loaded = read_price_csv(b"part,price,currency,per_usd\nnode,100,EUR,0.5", typed)
    assert [loaded.each(part_named(name)) for name in ("gpu", "node")] == [20_000, 100]


def test_a_typed_price_that_equals_the_assumption_is_kept():
    gpu = part_named("gpu")
    typed = Prices("EUR", 0.5).edited({("gpu", "price"): gpu.price / 2})
    saved = read_link(write_link(Workspace(prices=typed)))[0].prices
    assert (saved.basis(gpu), saved.converted("EUR", 0.9).each(gpu)) == ("your price", gpu.price / 2)
    assert read_price_csv(edited_download(typed), Prices()) == typed
