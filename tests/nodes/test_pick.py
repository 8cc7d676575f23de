import json
import random
from itertools import combinations

import networkx as nx
import pytest

from fabric.formats.nodes import read_node, read_node_file
from fabric.jobs.collectives import estimate_collectives
from fabric.jobs.gpu_job import placed
from fabric.model.node import NodeError
from fabric.model.node_text import node_catalogue, node_from_text, node_to_text
from fabric.nodes.bandwidth import whole_domain
from fabric.nodes.build import build_node
from fabric.nodes.defaults import for_design
from fabric.nodes.inner_links import ring_rate
from fabric.nodes.pick import pick_gpus
from fabric.nodes.revise import revise
from fabric.planning.design import Design
from fabric.planning.study import Study
from fabric.views.nodes.picks import pick_reason
from tests.support.node_printers import rocm_shownodesbw, rocm_showtopo
from tests.support.random_nodes import LEVELS, Machine, random_machine

BRIDGED = build_node(sockets=1, nics=0, layout="mesh", island_gpus=2, link_count=12)


def test_link_gives_gpu_managers_answers(reference):
    data = reference("gpu_pick_vectors")
    for vector in data["vectors"]:
        rows = enumerate(data["matrices"][vector["matrix"]])
        node = read_node("\n".join(f"GPU{gpu} {' '.join(cells)}" for gpu, cells in rows))
        assert list(pick_gpus(node, vector["request"], vector["busy"], "link").gpus) == vector["expected"], vector


def test_link_ignores_nvlink():
    assert pick_gpus(BRIDGED, 2, [0], "link").gpus == (1, 2)


def link_graph(machine, gpus):
    graph = nx.empty_graph(gpus)
    graph.add_weighted_edges_from(
        (*pair, machine.width(*pair)) for pair in combinations(gpus, 2) if machine.width(*pair)
    )
    return graph


def cut_width(machine, gpus):
    """The links across the smallest cut, by trying every cut. A GPU on a switch has its own links and no more."""
    if machine.switched:
        return machine.widths[0, 1]
    sides = (side for size in range(1, len(gpus)) for side in combinations(gpus[1:], size))
    return min(sum(machine.width(a, b) for a in side for b in gpus if b not in side) for side in sides)


def brute_force(machine, size, free):
    """The order of the manual, over every set."""

    def length(a, b):
        return 5 - LEVELS.index(machine.level(a, b))

    def slowest_pair(gpus):
        unlinked = max(sum(not machine.width(a, b) for b in gpus if b != a) for a in gpus)
        rates = [25 * 0.79 * width for pair in combinations(gpus, 2) if (width := machine.width(*pair))]
        return min(rates + [31.5 * 0.7 / max(unlinked, 1)] * (unlinked > 0))

    def cost(gpus):
        pairs, nics = list(combinations(gpus, 2)), range(machine.gpus, len(machine.paths))
        paths = [length(*pair) for pair in pairs]
        slow = [length(*pair) for pair in pairs if not machine.width(*pair)]
        if size == 1:
            speed = [len(nx.node_connected_component(link_graph(machine, free), gpus[0]))]
        else:
            speed = [-cut_width(machine, gpus), max(slow, default=0), sum(slow), -slowest_pair(gpus)]
            speed += [-sum(machine.width(*pair) for pair in pairs), max(paths), sum(paths)]
        left = list(combinations([gpu for gpu in free if gpu not in gpus], 2))
        return (
            *speed,
            sum(min((length(gpu, nic) for nic in nics), default=0) for gpu in gpus),
            -sum(machine.width(*pair) for pair in left),
            sum(length(*pair) for pair in left),
        )

    return min(combinations(free, size), key=cost)


def test_best_equals_brute_force():
    rng = random.Random(3)
    for _ in range(100):
        machine = random_machine(rng)
        busy = [gpu for gpu in range(machine.gpus) if rng.random() < 0.15]
        free = [gpu for gpu in range(machine.gpus) if gpu not in busy]
        for size in range(1, len(free) + 1):
            pick = pick_gpus(machine.node(), size, busy)
            assert pick.gpus == brute_force(machine, size, free)
            if size > 1:
                gbyte_s = 25 * 0.79 * cut_width(machine, pick.gpus) or 31.5 * 0.7
                assert ring_rate(machine.node(), pick.gpus).gbyte_s == pytest.approx(gbyte_s)


def assert_best_is_rated_highest(node):
    """For every pattern of busy GPUs and every size, against the model's rating of a job on each free set."""
    sizing = Study(Design(node=node_to_text(for_design(node)), radix=64, nodes=18)).sizing
    sets = [gpus for amount in range(2, node.gpu_count + 1) for gpus in combinations(range(node.gpu_count), amount)]
    rated = {
        gpus: estimate_collectives(sizing, placed(sizing, [(0, gpus)]))["all_reduce"].bus_gbyte_s or 0 for gpus in sets
    }
    for free in sets:
        busy = set(range(node.gpu_count)) - set(free)
        for amount in range(2, len(free)):
            highest = max(rated[gpus] for gpus in combinations(free, amount))
            assert rated[pick_gpus(node, amount, busy).gpus] == pytest.approx(highest), (node.name, busy, amount)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, node in node_catalogue().items() if node.gpu_count <= 8])
def test_best_is_what_the_collectives_model_rates_highest(name):
    assert_best_is_rated_highest(node_catalogue()[name])


@pytest.mark.slow
def test_best_is_rated_highest_on_every_sample(shared):
    folder = shared / "samples" / "nodes"
    answers = json.loads((folder / "expected.json").read_bytes())
    names = [name for name, answer in answers.items() if answer["outcome"] != "refuse" and answer["gpus"] <= 8]
    assert names
    for name in names:
        assert_best_is_rated_highest(read_node_file((folder / name).read_bytes()))


MI250_WIDTHS = {(0, 1): 4, (2, 3): 4, (4, 5): 4, (6, 7): 4, (0, 6): 2, (2, 4): 2} | dict.fromkeys(
    [(0, 2), (1, 3), (1, 5), (3, 7), (4, 6), (5, 7)], 1
)
MI250 = read_node(rocm_shownodesbw(Machine(8, [(0, 0, 0, 0)] * 8, MI250_WIDTHS, False)))


@pytest.mark.parametrize(
    ("node", "busy", "gpus", "reason"),
    [
        (MI250, [0, 7], (2, 3, 4, 5), "over XGMI, at an estimated 70 GB/s"),
        (MI250, [0, 2], (4, 5, 6, 7), "the most fast links among its GPUs"),
        (node_from_text("dgx1-v100"), [0, 4], (1, 2, 5, 6), "the fastest all-reduce"),
    ],
    ids=["a wide chain", "wider pairs", "DGX-1"],
)
def test_all_links_count_and_not_only_those_of_one_ring(node, busy, gpus, reason):
    pick = pick_gpus(node, 4, busy)
    assert pick.gpus == gpus
    assert reason in pick_reason(node, pick) and "equally good" not in pick_reason(node, pick)


@pytest.mark.parametrize("printer", [rocm_shownodesbw, rocm_showtopo])
def test_no_reason_names_a_pcie_level_that_the_file_did_not_give(printer):
    node = read_node(printer(Machine(8, [(gpu // 4, 0, 0, 0) for gpu in range(8)], MI250_WIDTHS, False)))
    for amount in (2, 4, 6):
        reason = pick_reason(node, pick_gpus(node, amount, [1], "link"))
        assert "PCIe tree is unknown" in reason and not any(level in reason for level in LEVELS)


def test_best_takes_a_bridged_pair_even_if_pcie_is_faster():
    assert pick_gpus(revise(BRIDGED, pcie_gbyte_s=999), 2, [0, 3, 4]).gpus == (6, 7)


def test_one_gpu_jobs_fill_broken_pairs_before_they_seek_a_near_nic():
    node = read_node(
        """GPU0 X NODE NV12 SYS NODE
        GPU1 NODE X SYS NV12 NODE
        GPU2 NV12 SYS X SYS SYS
        GPU3 SYS NV12 SYS X SYS
        NIC0 NODE NODE SYS SYS X"""
    )
    busy = []
    for _ in range(4):
        busy += pick_gpus(node, 1, busy).gpus
    assert busy == [0, 2, 1, 3]


def test_three_gpus_split_no_pair_for_nothing():
    pick = pick_gpus(BRIDGED, 3, [6])
    assert pick.gpus == (0, 1, 7)
    assert "most fast links left free" in pick_reason(BRIDGED, pick)


def test_best_keeps_a_job_on_few_trays_of_a_rack():
    rack = whole_domain(node_from_text("gb200-nvl72"))
    pick = pick_gpus(rack, 8, [0, 9])
    assert len({gpu // 4 for gpu in pick.gpus}) == 2 and "711 GB/s" in pick_reason(rack, pick)
    assert "not every set is compared" in pick_reason(rack, pick)
    assert pick_gpus(rack, 3, [0]).gpus == (1, 2, 3)


def test_best_finds_the_one_whole_island_among_72_gpus():
    node = build_node(gpus=72, layout="ring", island_gpus=8, link_count=2)
    assert pick_gpus(node, 8, [gpu for gpu in range(0, 72, 8) if gpu != 40]).gpus == tuple(range(40, 48))


def test_picks_on_large_irregular_nodes_are_valid():
    rng = random.Random(4)
    for size in (1, 2, 5, 16, 40, 69):
        machine, busy = random_machine(rng, 72), rng.sample(range(72), 3)
        for policy in ("best", "link"):
            pick = pick_gpus(machine.node(), size, busy, policy)
            assert len(set(pick.gpus) - set(busy)) == size
            if size > 1 and not machine.switched and nx.is_connected(graph := link_graph(machine, pick.gpus)):
                assert ring_rate(machine.node(), pick.gpus).gbyte_s == pytest.approx(
                    25 * 0.79 * nx.stoer_wagner(graph)[0]
                )


@pytest.mark.parametrize("policy", ["best", "link"])
def test_too_few_free_gpus_give_nothing(policy):
    pick = pick_gpus(BRIDGED, 8, [1], policy)
    assert (pick.gpus, pick_reason(BRIDGED, pick)) == ((), "The job needs 8 GPUs, and the node has 7 free.")


@pytest.mark.parametrize("arguments", [(0,), (1, [8]), (1, [], "worst")])
def test_bad_requests_are_refused(arguments):
    with pytest.raises(NodeError):
        pick_gpus(BRIDGED, *arguments)
