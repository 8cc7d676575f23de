from collections import Counter

import pytest
from hypothesis import assume, given, settings

import fabric
from fabric import topologies
from fabric.planning.study import Study
from tests.support import oracle
from tests.support.classic import CLASSIC, classic_row
from tests.support.fabrics import assert_can_be_built, fat_tree_fields, first_plane, possible

small_trees = fat_tree_fields(most_radix=6, most_leaves=8).map(possible)


@pytest.mark.parametrize("down", CLASSIC)
def test_classic_designs(down):
    assert classic_row(fabric.evaluate(down=down).as_dict()) == CLASSIC[down]


@settings(max_examples=300)
@given(fat_tree_fields(most_radix=12, most_leaves=40).map(possible))
def test_every_design_or_its_nearest_can_be_built(design):
    assert_can_be_built(design)


@pytest.mark.slow
@settings(max_examples=150)
@given(small_trees)
def test_bisection_is_exact_or_a_floor_as_marked(design):
    links, endpoints, endpoint_gbyte_s = first_plane(design)
    assume(sum(endpoints) > 1)
    result = fabric.evaluate(design)
    cut = oracle.min_bisection(links, endpoints, endpoint_gbyte_s)
    ours = result.bisection_gbyte_s / design.planes
    if result.bisection_is == "exact":
        assert ours == pytest.approx(cut["value"])
    else:
        odd_share = sum(endpoints) % 2 * result.per_endpoint_gbyte_s / 2
        assert ours - odd_share <= cut["value"] + 1e-6


@pytest.mark.slow
@settings(max_examples=150)
@given(small_trees)
def test_all_to_all_and_hops_equal_the_oracles(design):
    links, endpoints, endpoint_gbyte_s = first_plane(design)
    assume(sum(endpoints) > 1)
    study, demand = Study(design), oracle.uniform_demand(endpoints)
    best = min(endpoint_gbyte_s, oracle.optimal_throughput(links, demand))
    if study.sizing.is_even:
        assert study.result.all_to_all_gbyte_s == pytest.approx(best)
        assert best == pytest.approx(min(endpoint_gbyte_s, oracle.ecmp_throughput(links, demand)))
    else:
        assert study.result.all_to_all_gbyte_s <= best + 1e-6
    assert study.result.max_hops == oracle.path_metrics(links, endpoints)["leaf_diameter"]


@given(fat_tree_fields(most_radix=12, most_leaves=40).map(possible))
def test_every_remedy_can_be_wired_and_ends_its_warning(design):
    study = Study(design)
    for finding in study.findings:
        if finding.fix:
            assert finding.what not in [other.what for other in Study(design.replace(**finding.fix)).findings]
    assert all("nan" not in step.worked for step in topologies.explain(study.sizing, "Gbit/s"))


def test_reference_cuts_and_rates(reference):
    instances = {instance["name"]: instance["values"] for instance in reference("fabric_values")["instances"]}
    unit = {"link_gbit_s": 8, "spine_radix": 16}
    pods = {"link_gbit_s": 8, "tiers": 3}
    designs = {
        "classic_1to1": {},
        "classic_2to1": {"down": 24},
        "classic_3to1": {"down": 27},
        "ft2_2_leaves": {"radix": 8, "leaves": 2, "down": 6, "spines": 2, **unit},
        "ft2_up_gt_down": {"radix": 6, "leaves": 4, "down": 2, "spines": 4, **unit},
        "ft2_fast_uplinks": {"radix": 6, "leaves": 6, "down": 4, "split": 2, "link_gbit_s": 3200},
        "ft3_k4": {"radix": 4, "leaves": 8, **pods},
        "ft3_k6": {"radix": 6, "leaves": 18, **pods},
        "ft3_leaf_taper": {"radix": 6, "leaves": 12, "down": 4, **pods},
        "ft3_core_taper": {"radix": 6, "leaves": 16, "down": 2, "up": 2, "leaves_per_pod": 4, "spine_up": 2, **pods},
    }
    for name, fields in designs.items():
        result, values = fabric.evaluate(**fields), instances[name]
        assert (result.bisection_is, result.bisection_gbyte_s) == ("exact", values["bisection"]["value"]), name
        assert result.all_to_all_gbyte_s == pytest.approx(values["uniform_optimal"]), name


def test_forced_spines_count_only_even_links():
    result = fabric.evaluate(spines=8)
    assert (result.bisection_gbyte_s, result.bisection_is) == (3200, "at least")
    assert "ftree" in result.warnings[0]


def test_awkward_split_offers_one_with_fewer_spines():
    study = Study(fabric.Design(radix=64, leaves=3, down=35))
    assert study.result.spine_count == 29
    assert fabric.evaluate(study.design, **study.findings[0].fix).spine_count < 29


def test_third_tier_grows_and_says_so():
    assert fabric.evaluate(leaves=36).tier_count == 2
    study = Study(fabric.Design(leaves=37))
    assert study.result.tier_count == 3
    assert "third tier" in study.findings[0].what


def test_impossible_design_names_its_limit_and_the_nearest():
    with pytest.raises(fabric.DesignError, match=r"at most 36 pods.*11,664 nodes.*leaves = 648") as caught:
        fabric.evaluate(leaves=649)
    assert (caught.value.field, caught.value.fix) == ("leaves", {"leaves": 648})


def test_rails_put_each_port_of_a_node_on_its_own_leaf():
    frame = fabric.wire(radix=64, ports_per_node=8, rails=8, nodes=64).to_frame()
    assert list(frame[frame.a_device == "node-33"].b_device) == [f"leaf-{n:02}" for n in range(9, 17)]
    assert set(Counter(frame[frame.a_role == "node"].b_device).values()) == {32}


def test_breakout_legs_are_lettered():
    frame = fabric.wire(split=2).to_frame()
    assert list(frame.b_port[:3]) == ["1a", "1b", "2a"]
    assert list(frame.speed_gbit_s.unique()) == [100, 200]


def test_figures_reach_past_the_wiring_limit():
    design = fabric.Design(radix=256, nodes=4_000_000)
    assert fabric.evaluate(design).endpoint_count == 4_000_000
    with pytest.raises(fabric.FabricError, match="wiring stops at"):
        fabric.wire(design)


def test_notes_on_a_costly_exact_ratio_and_a_tapered_core():
    assert "42:22 gives more bandwidth on 11 spines" in str(
        Study(fabric.Design(radix=64, leaves=32, down=42, up=21)).findings[0]
    )
    assert "tapered 3:1" in str(Study(fabric.Design(leaves=72, spine_up=6)).findings[1])
