"""Hardware that adds no bandwidth gets a warning with its price, and a remedy that loses nothing."""

import shlex

import pytest
from hypothesis import given, settings

import fabric
from fabric.model.units import money
from fabric.planning.resilience import traffic_study
from fabric.planning.study import Study
from fabric.topologies import size_if_possible
from fabric.traffic.scenario import Scenario
from tests.support import oracle
from tests.support.fabrics import fat_tree_fields, first_plane, grouped_fields, possible
from tests.support.pages import link_to, open_app

RATES = ("bisection_gbyte_s", "per_node_gbyte_s", "all_to_all_gbyte_s", "worst_case_gbyte_s", "valiant_gbyte_s")
designs = (fat_tree_fields(12, 16) | grouped_fields(12)).map(possible)
small_designs = (fat_tree_fields(8, 8) | grouped_fields(6, 4)).map(possible)
NVL72 = {"switch": "qm9700", "node": "gb200-nvl72", "rails": 4, "nodes": 1152}
FAST = {"radix": 64, "link_gbit_s": 400}


def warning_of(design):
    return next((finding for finding in Study(design).findings if finding.remedy.startswith("Save")), None)


@pytest.mark.parametrize(
    ("fields", "fix", "switches"),
    [
        (NVL72, {"down": 18, "up": 18}, 256 + 8 * 18 + 4 * 18),
        (FAST | {"nodes": 1000, "tiers": 3}, {"tiers": None}, 32 + 16),
        (FAST | {"family": "megafly", "nodes": 32}, {"family": "fat-tree"}, 1),
        ({"radix": 64, "down": 18, "leaves": 16}, {"up": 18}, 16 + 6),
        ({"nodes": 144, "leaves": 16}, {"leaves": None}, 8 + 6),
        ({"spines": 18}, {"spines": None}, 16 + 9),
        ({"radix": 8, "leaves": 16, "cores": 16}, {"cores": None}, 16 + 16 + 8),
        ({"radix": 8, "leaves": 16, "leaves_per_pod": 2, "spine_up": 6}, {"spine_up": 2}, 16 + 32 + 8),
        ({"family": "megafly", "radix": 8, "groups": 9, "nodes": 32}, {"groups": None}, 2 * 8),
    ],
)
def test_known_cases(fields, fix, switches):
    design = fabric.Design(**fields)
    warning, before, after = warning_of(design), fabric.evaluate(design), fabric.evaluate(design, **fix)
    assert (warning.fix, after.switch_count) == (fix, switches)
    assert f"Save {money(before.cost - after.cost, 'USD')}" in before.warnings[0]
    assert f"costs {money(after.cost, 'USD')}" in before.warnings[0]


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"down": 24},
        {"nodes": 100},
        FAST | {"nodes": 4096},
        {"family": "megafly"},
        {"family": "megafly", "groups": 10},
        # With 17 spines a group its four figures are the same, but a job inside one group is slower.
        {"family": "megafly", "groups": 100},
        {"family": "dragonfly"},
        {"switch": "qm9700", "node": "dgx-h100", "rails": 8, "nodes": 127},
    ],
)
def test_sound_designs_get_no_warning(fields):
    assert warning_of(fabric.Design(**fields)) is None


@settings(max_examples=250)
@given(designs)
def test_one_click_saves_what_it_says_and_lowers_no_figure(design):
    if warning := warning_of(design):
        before, after = fabric.evaluate(design), fabric.evaluate(design, **warning.fix)
        assert after.node_count == before.node_count
        assert money(before.cost - after.cost, "USD") in warning.remedy
        for rate in RATES:
            assert getattr(after, rate) is None or getattr(after, rate) >= (getattr(before, rate) or 0) * (1 - 1e-9)
        assert warning_of(after.design) is None


def best_all_to_all(design):
    links, endpoints, line_gbyte_s = first_plane(design)
    is_local = sum(map(bool, endpoints)) == 1
    return min(
        line_gbyte_s, line_gbyte_s if is_local else oracle.optimal_throughput(links, oracle.uniform_demand(endpoints))
    )


@settings(max_examples=80)
@given(small_designs)
def test_the_remedy_loses_nothing_on_the_wiring(design):
    if warning := warning_of(design):
        assert best_all_to_all(design.replace(**warning.fix)) >= best_all_to_all(design) * (1 - 1e-6)


@settings(max_examples=200)
@given(designs)
def test_a_tier_that_carries_nothing_is_never_bought_in_silence(design):
    sizing = Study(design).sizing
    if sizing.endpoints > 1:
        tiers = traffic_study(sizing).traffic(Scenario()).tiers
        assert all(tier.max_utilisation for tier in tiers) or warning_of(design)


@settings(max_examples=200)
@given(fat_tree_fields(12, 16).map(possible))
def test_no_one_field_of_a_tree_hides_a_free_saving(design):
    """Try every value of every field that buys hardware, as a patient user would."""
    before = Study(design).sizing
    if warning_of(design) or not before.is_even:
        return
    for field in ("leaves", "up", "tiers", "spines", "cores"):
        for value in range(1, before.inputs.get(field, 1)):
            after = size_if_possible(design.topology.varied(nodes=before.node_count, **{field: value}))
            if after and after.is_even and after.switch_count < before.switch_count:
                assert (
                    after.switch_link_count > before.switch_link_count
                    or after.up_ports * after.link_gbyte_s < after.fullest_leaf_endpoints * after.endpoint_gbyte_s
                    or after.efficiency < before.efficiency
                    or Study(design.replace(nodes=before.node_count, **{field: value})).bill.cost
                    >= Study(design).bill.cost
                ), (field, value)


def test_without_prices_the_warning_counts_parts():
    result = fabric.evaluate(fabric.Design(spines=18), pricing={"currency": "CHF"})
    assert "With 9 fewer switches, no rate is lower" in result.warnings[0]


@pytest.mark.parametrize("flags", ["--radix 64 --down 18", "--family megafly --groups 3 --nodes 32", "--tiers 3"])
def test_the_command_line_gives_flags_that_work(run, flags):
    (line,) = (line for line in run("evaluate", *flags.split()).out.splitlines() if "Save $" in line)
    remedy = shlex.split(line.rpartition("Flags: ")[2])
    mended = run("evaluate", *flags.split(), *remedy)
    assert (mended.code, "Save $" in mended.out) == (0, False)


def test_one_click_on_the_page():
    app = open_app("fat_tree.py", **NVL72)
    assert any("Save" in warning.value for warning in app.warning)
    next(button for button in app.button if button.label == "Set down = 18, up = 18").click().run()
    assert not any("Save" in warning.value for warning in app.warning)
    assert app.metric[2].value == "1:1"


def test_the_button_for_uplinks_does_not_say_set_up():
    assert "Set uplinks = 18" in [button.label for button in open_app(radix=64, down=18, leaves=16).button]


def test_one_click_on_the_cost_page():
    app = open_app("cost.py", spines=18)
    next(button for button in app.button if button.label == "Set spines = auto").click().run()
    assert not app.exception
    assert not any("Save" in warning.value for warning in app.warning)


def test_one_click_on_compare():
    pins = (fabric.Design(name="Plain"), fabric.Design(name="Lavish", spines=18))
    app = open_app("compare.py", **link_to(pinned=pins))
    next(button for button in app.button if button.label == "Set spines = auto").click().run()
    assert not app.exception
    assert not any("Save" in warning.value for warning in app.warning)


def test_room_for_later_phases_is_no_surplus():
    assert warning_of(fabric.Design(nodes=288, phase_nodes="36", phase_shown=1)) is None
    assert warning_of(fabric.Design(nodes=288, phase_nodes="36", spines=18)).fix == {"spines": None}


@pytest.mark.parametrize("family", ["dragonfly", "megafly"])
def test_hardware_that_other_pools_need_is_no_surplus(family):
    fields = {"radix": 64, "link_gbit_s": 400, "nodes": 8, "node": "dgx-h100", "cluster_blueprint": "enterprise"}
    assert Study(fabric.Design(family=family, **fields)).result.node_count == 8
