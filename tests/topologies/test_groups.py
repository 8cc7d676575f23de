from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given, settings

import fabric
from fabric import topologies
from fabric.planning.study import Study
from tests.support import oracle
from tests.support.fabrics import assert_can_be_built, first_plane, grouped_fields, possible

small_megaflies = grouped_fields(most_radix=6, most_groups=5, families=["megafly"]).map(possible)


def holds(figure, certainty, truth):
    return figure == pytest.approx(truth) if certainty == "exact" else figure <= truth + 1e-6


def switch_links(design):
    """(switch, port, switch, port), all from 0, as CAMINOS numbers them."""
    frame = fabric.wire(design).to_frame().query("a_role != 'node'")
    leaves = fabric.evaluate(design).leaf_count

    def place(name):
        return int(name.split("-")[1]) - 1 + leaves * name.startswith("spine")

    rows = frame.itertuples()
    return sorted([place(r.a_device), int(r.a_port) - 1, place(r.b_device), int(r.b_port) - 1] for r in rows)


def test_wiring_matches_caminos_port_for_port(reference):
    for instance in reference("megafly_wiring")["instances"]:
        names = ("group_size", "global_ports_per_spine", "number_of_groups", "servers_per_leaf")
        design = fabric.Design(family="megafly", **{name: instance[name] for name in names})
        if not (expected := instance["links"] or instance.get("trimmed_links_NOT_from_caminos")):
            with pytest.raises(fabric.DesignError, match="at most 5 groups"):
                fabric.wire(design)
            continue
        assert switch_links(design) == expected
        assert ("global ports free" in str(fabric.evaluate(design).warnings)) != instance["valid_in_caminos"]
        servers = fabric.wire(design).to_frame().query("a_role == 'node'")
        size, per_leaf = instance["group_size"], instance["servers_per_leaf"]
        assert [int(port) for port in servers.b_port] == [size + k % per_leaf + 1 for k in range(instance["servers"])]


def test_reference_values(reference):
    instances = [i for i in reference("fabric_values")["instances"] if "g" in i["parameters"]]
    assert len(instances) == 14
    for instance in instances:
        a, h, g, p = (instance["parameters"][symbol] for symbol in "ahgp")
        design = fabric.Design(family=instance["family"], link_gbit_s=8, group_size=a, global_ports=h, groups=g, down=p)
        result, values = fabric.evaluate(design), instance["values"]
        assert sorted(sorted(link[::2]) for link in switch_links(design)) == sorted(
            sorted(link[:2]) for link in instance["links"]
        )
        if result.bisection_is != "estimate":
            odd_share = result.endpoint_count % 2 * result.per_endpoint_gbyte_s / 2
            assert holds(result.bisection_gbyte_s - odd_share, result.bisection_is, values["bisection"]["value"])
        assert result.all_to_all_gbyte_s == pytest.approx(values["uniform_optimal"], rel=1e-6), instance["name"]
        assert result.max_hops == values["leaf_diameter"]
        tolerance = 1e-6 if result.hops_are == "exact" else 0.06
        assert result.mean_hops == pytest.approx(values["mean_hops_endpoint_pairs"], rel=tolerance)


def test_radix_36_at_full_size():
    result = fabric.evaluate(family="megafly")
    assert (result.endpoint_count, result.all_to_all_gbyte_s) == (105_300, 25)
    (warning,) = result.warnings
    assert warning.startswith("All 3,250 racks stand in one hall")
    assert (result.efficiency, result.valiant_gbyte_s / 25) == pytest.approx((0.5, 0.5), abs=0.005)
    assert result.worst_case_gbyte_s == pytest.approx(25 / 324)


@pytest.mark.slow
@settings(max_examples=300)
@given(grouped_fields(most_radix=12, most_groups=20).map(possible))
def test_every_design_or_its_nearest_can_be_built(design):
    assert_can_be_built(design)
    study = Study(design)
    groups, size, leaves = study.sizing.groups, study.sizing.group_size, study.sizing.leaves
    links = first_plane(design)[0]

    def group_of(switch):
        return switch // size if switch < leaves else (switch - leaves) // study.sizing.gateways_per_group

    between = Counter((group_of(a), group_of(b)) for a, b, _ in links if group_of(a) != group_of(b))
    assert list(between.values()) == [study.sizing.links_per_pair] * (groups * (groups - 1) // 2)
    assert between.total() * design.planes == study.result.long_link_count
    assert all("nan" not in step.worked for step in topologies.explain(study.sizing, "GB/s"))
    for finding in study.findings:
        assert not finding.fix or finding.what not in str(fabric.evaluate(design, **finding.fix).warnings)


@pytest.mark.slow
@settings(max_examples=120)
@given(small_megaflies)
def test_bisection_is_exact_or_a_floor_as_marked(design):
    result = fabric.evaluate(design)
    assume(result.bisection_is != "estimate" and result.endpoint_count > design.planes)
    links, endpoints, endpoint_gbyte_s = first_plane(design)
    cut = oracle.min_bisection(links, endpoints, endpoint_gbyte_s)
    odd_share = sum(endpoints) % 2 * result.per_endpoint_gbyte_s / 2
    assert holds(result.bisection_gbyte_s / design.planes - odd_share, result.bisection_is, cut["value"])


@pytest.mark.slow
@settings(max_examples=150)
@given(small_megaflies)
def test_all_to_all_and_hops_hold_as_marked(design):
    links, endpoints, endpoint_gbyte_s = first_plane(design)
    assume(sum(endpoints) > 1)
    result, paths = fabric.evaluate(design), oracle.path_metrics(links, endpoints)
    best = min(endpoint_gbyte_s, oracle.optimal_throughput(links, oracle.uniform_demand(endpoints)))
    assert holds(result.all_to_all_gbyte_s, result.all_to_all_is, best)
    assert (result.max_hops, result.mean_hops) == pytest.approx(
        (paths["leaf_diameter"], paths["mean_hops_endpoint_pairs"])
    )


@pytest.mark.slow
@settings(max_examples=100)
@given(small_megaflies)
def test_worst_case_holds_as_marked(design):
    study = Study(design)
    sizing, result = study.sizing, study.result
    assume(sizing.is_full and sizing.groups > 2)
    links, endpoints, line_rate = first_plane(design)
    leaves, size = sizing.leaves, sizing.group_size

    def demand(pairs, each):
        matrix = np.zeros((len(endpoints),) * 2)
        for a, b in pairs:
            matrix[a, b] = each * (a != b)
        return matrix

    # Minimal routes from the first group to the second use the switches of those two alone.
    two_groups = {*range(2 * size), *range(leaves, leaves + 2 * sizing.gateways_per_group)}
    kept = [link for link in links if set(link[:2]) <= two_groups]
    to_next = demand([(a, size + b) for a in range(size) for b in range(size)], endpoints[0] / size)
    assert holds(
        result.worst_case_gbyte_s, result.worst_case_is, min(line_rate, oracle.optimal_throughput(kept, to_next))
    )

    both_legs = demand([(a, b) for a in range(leaves) for b in range(leaves)], 2 * endpoints[0] / leaves)
    assert holds(result.valiant_gbyte_s, result.valiant_is, min(line_rate, oracle.optimal_throughput(links, both_legs)))


def test_free_global_ports_name_the_counts_that_use_all():
    assert fabric.evaluate(family="megafly", groups=100).warnings == (
        "Each group leaves 27 of its 324 global ports free, with 3 links to each other group. "
        "82 or 109 groups would use them all.",
    )


@pytest.mark.parametrize(
    ("fields", "fix"),
    [
        ({"family": "megafly", "groups": 400}, {"groups": 325}),
        ({"family": "megafly", "global_ports": 20}, {"global_ports": 18}),
        ({"family": "megafly", "nodes": 200_000}, {"nodes": 105_300}),
        ({"family": "megafly", "leaves": 3}, {"leaves": None}),
        ({"family": "dragonfly", "spines_per_group": 3}, {"spines_per_group": None}),
        ({"groups": 5}, {"family": "megafly"}),
    ],
)
def test_impossible_designs_name_the_nearest(fields, fix):
    with pytest.raises(fabric.DesignError) as caught:
        fabric.evaluate(**fields)
    assert caught.value.fix == fix


def test_random_arrangement_follows_splitmix64():
    """Its first outputs from seed 0 start e220, 6e78, 06c4, f88b; the ports go in their order."""
    design = fabric.Design(family="dragonfly", group_size=1, global_ports=4, groups=5, arrangement="random")
    ports = {far: port for switch, port, far, _ in switch_links(design) if switch == 0}
    assert [ports[group] for group in (4, 3, 2, 1)] == [2, 1, 0, 3]


def test_part_filled_designs_that_once_misled():
    assert fabric.evaluate(family="megafly", radix=8, groups=9, nodes=32).all_to_all_gbyte_s == 25
    design = fabric.Design(family="megafly", group_size=3, groups=5, down=6, global_ports=3, bundle=2, nodes=37)
    assert fabric.evaluate(design).bisection_gbyte_s <= oracle.min_bisection(*first_plane(design))["value"] + 1e-6


@pytest.mark.parametrize(
    "fields",
    [
        {"radix": 16, "down": 4, "group_size": 4, "global_ports": 9, "groups": 4},
        {"radix": 10, "down": 3, "group_size": 2, "groups": 2},
    ],
)
def test_a_palmtree_s_bisection_is_the_cut_that_spares_the_global_links(fields):
    design = fabric.Design(family="dragonfly", **fields)
    assert fabric.evaluate(design).bisection_gbyte_s == oracle.min_bisection(*first_plane(design))["value"]


def test_a_palmtree_that_wastes_its_global_links_is_offered_the_random_arrangement():
    design = fabric.Design(family="dragonfly", radix=16, down=4, group_size=4, global_ports=9, groups=10)
    assert Study(design).findings[-1].fix == {"arrangement": "random"}
    assert not fabric.evaluate(family="dragonfly").warnings
