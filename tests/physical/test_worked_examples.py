from collections import Counter

import pytest

import fabric
from fabric.model.pricing_record import read_pricing
from fabric.physical.break_even import break_even
from fabric.physical.growth import growth_bill, is_growth
from fabric.planning.study import Study
from fabric.views.cost.savings import break_even_sentence
from fabric.views.cost.wording import growth_sentences

# Switches at $32,000 and modules at $1,000 for two links; fibres free, no copper and no spares.
PARTS = {"nvidia-qm9700": {"price": 32_000}, "mm-800g": {"price": 1000}, "mm-400g": {"price": 500}}
PARTS |= {"fibre-mm": {"price": 0, "price_per_m": 0}, "dac-800g-x2": {"price": None}, "acc-800g-x2": {"price": None}}
PRICING = read_pricing({"parts": PARTS, "site": {"spares_percent": 0}})


def bill(**fields):
    design = fabric.Design(**{"switch": "qm9700", "node": "dgx-b200", "rails": 8} | fields)
    return Study(design, 0.7, *PRICING).bill


def test_halving_the_uplinks_saves_one_and_a_half_million():
    full, half = bill(nodes=256), bill(nodes=256, up=16)
    outcome = break_even(half, full)
    assert outcome.saving == 16 * 32_000 + 1024 * 1000 == 1_536_000
    assert round(100 * outcome.saving / full.cost) == 21
    assert (
        break_even_sentence(outcome)
        == "Costs $1.54M less to buy, 1.5% of the cluster; loses money if jobs slow by more than 1.5%."
    )
    assert break_even_sentence(break_even(full, half)).startswith("Costs $1.54M more")


def test_doubling_moves_half_the_core_links_unless_the_cores_are_bought_first():
    small, large = bill(nodes=512), bill(nodes=1024)
    growth = growth_bill(small, large)
    assert is_growth(small, large)
    assert (growth.moved_links, small.sizing.long_link_count) == (2048, 4096)
    assert growth.early[:2] == ("cores", 128)
    assert (growth.early.moved_links, growth.early.extra_cost) == (0, pytest.approx(64 * 32_000, rel=0.01))
    assert {p.article.part.id: p.amount for p in growth.purchases}["nvidia-qm9700"] == 640 - 320
    assert "adds $2.05M to the first order, and then none has to move" in growth_sentences(growth, "USD")[1]


def test_cores_bought_early_for_a_two_tier_tree_bring_a_whole_tier():
    growth = growth_bill(bill(nodes=256), bill(nodes=512))
    assert growth.early.extra_cost > (64 + 32) * 32_000
    assert "64 cores at the start, with the spines and links" in growth_sentences(growth, "USD")[1]
    assert not growth_bill(bill(nodes=512), bill(nodes=1024)).early.adds_tier


@pytest.mark.parametrize(
    "fields", [{}, {"family": "megafly", "group_size": 8}, {"family": "dragonfly", "group_size": 8}]
)
def test_moves_are_the_links_that_the_larger_list_lacks(fields):
    def pairs(nodes):
        frame = fabric.wire(switch="qm9700", node="dgx-b200", rails=8, nodes=nodes, **fields).to_frame()
        names = (
            frame[end][frame.a_role != "node"].str.replace("-0+", "-", regex=True) for end in ("a_device", "b_device")
        )
        return Counter(zip(*names, strict=True))

    growth = growth_bill(bill(nodes=64, **fields), bill(nodes=128, **fields))
    assert growth.moved_links == (pairs(64) - pairs(128)).total() > 0
    assert growth.early.moved_links == 0


def test_another_design_is_no_growth():
    assert not is_growth(bill(nodes=128), bill(nodes=256, up=16))
    assert not is_growth(bill(nodes=256), bill(nodes=128))
