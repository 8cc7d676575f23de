"""Shared bandwidth against a linear programme on the wired fabric, with traffic written out GPU by GPU."""

import random
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fabric
from fabric.jobs.collectives import estimate_collectives
from fabric.jobs.gpu_job import packed
from fabric.jobs.placed_traffic import SHOWN, fair_gbyte_s, flows_of, while_sharing
from fabric.jobs.slurm import Share, design_cluster
from fabric.model.node_text import node_catalogue
from fabric.planning.study import Study
from tests.support.fabrics import fat_tree_fields, grouped_fields, possible
from tests.support.oracle import optimal_throughput
from tests.support.slurm import last

EFFICIENCY = 0.95
H100 = {"node": "dgx-h100", "link_gbit_s": 400}
TREES = {
    "3:1": {"radix": 8, "down": 6, "leaves": 4},
    "tapered core": {"radix": 8, "down": 4, "leaves": 6, "tiers": 3, "leaves_per_pod": 2, "spine_up": 1, "up": 2},
    "top of rack": H100 | {"radix": 32, "down": 24, "up": 4, "leaves": 4},
    "rails": H100 | {"radix": 32, "down": 6, "up": 1, "leaves": 24, "rails": 8},
    "rail-only": H100 | {"radix": 8, "down": 6, "up": 1, "leaves": 3, "planes": 8, "ports_per_node": 1},
    "two planes": {"node": "dgx-b300", "link_gbit_s": 400, "radix": 32, "down": 24, "up": 4, "leaves": 4, "planes": 2},
}
GROUPED = {
    "megafly": {"family": "megafly", "radix": 8, "down": 3, "group_size": 3, "global_ports": 1, "groups": 4},
    "one dragonfly group": {"family": "dragonfly", "radix": 12, "down": 3, "group_size": 4, "groups": 1},
    "dragonfly": {"family": "dragonfly", "radix": 12, "down": 3, "group_size": 3, "global_ports": 1, "groups": 4},
}


def share(node, gpus=range(8)):
    return Share(node, 1, 1, sum(1 << gpu for gpu in gpus), 1)


def sized(**fields):
    return Study(fabric.Design(**fields)).sizing


def random_jobs(sizing, seed, halves=False):
    """Jobs of two to five nodes that fill the cluster; with `halves`, once on GPUs 0-3 and once on 4-7."""
    rng, jobs = random.Random(seed), []
    for gpus in (range(4), range(4, 8)) if halves else (range(8),):
        nodes = rng.sample(range(sizing.node_count), sizing.node_count)
        while len(nodes) > 1:
            size = rng.randint(2, 5)
            jobs.append([share(node, gpus) for node in sorted(nodes[:size])])
            nodes = nodes[size:]
    return jobs


class Wired:
    """Every plane's switches, and the leaves that each node's ports go to."""

    def __init__(self, fields):
        frame = fabric.wire(fabric.Design(**fields)).to_frame()
        to_nodes, between = frame[frame.a_role == "node"], frame[frame.a_role != "node"]
        self.place = {name: n for n, name in enumerate(sorted({*frame.b_device, *between.a_device}))}
        self.links = [
            (self.place[link.a_device], self.place[link.b_device], link.speed_gbit_s / 8 * EFFICIENCY)
            for link in between.itertuples()
        ]
        self.leaves = [[self.place[leaf] for leaf in own.b_device] for _, own in to_nodes.groupby("a_device")]
        self.plane = {self.place[link.b_device]: link.plane for link in to_nodes.itertuples()}

    def leaves_of(self, node, gpu):
        own = self.leaves[node]
        return own[gpu % len(own) :: 8]

    def demand(self, job, name):
        """Between switches, for 1 GB/s of bus bandwidth. Traffic changes rail or plane inside the node."""
        demand = np.zeros((len(self.place),) * 2)
        if name == "all_reduce":
            ring = zip(job, job[1:] + job[:1], strict=True)
            flows = [(a.node, gpu, b.node, gpu, 1 / a.gpus) for a, b in ring for gpu in a.gpu_ids]
        else:
            gpus = [(one.node, gpu) for one in job for gpu in one.gpu_ids]
            flows = [(*a, *b, 1 / (len(gpus) - 1)) for a, b in permutations(gpus, 2) if a[0] != b[0]]
        for node, _, other, its_gpu, amount in flows:
            sources, targets = self.leaves_of(node, its_gpu), self.leaves_of(other, its_gpu)
            demand[sources, targets] += amount / len(sources)
        np.fill_diagonal(demand, 0)
        return demand

    def headroom(self, demands, rates):
        """The factor by which the best routing could raise all these rates."""
        total = sum(rate * demand for rate, demand in zip(rates, demands, strict=True))
        planes = {}
        for u, v, capacity in self.links:
            plane = self.plane.setdefault(u, self.plane.get(v, 1))
            planes.setdefault(self.plane.setdefault(v, plane), []).append((u, v, capacity))
        factors = []
        for links in planes.values():
            own = sorted({switch for link in links for switch in link[:2]})
            renumbered = [(own.index(u), own.index(v), capacity) for u, v, capacity in links]
            factors.append(optimal_throughput(renumbered, total[np.ix_(own, own)]))
        return min(factors)


def shared_rates(fields, name, seed, halves=False):
    sizing, wired = sized(**fields), Wired(fields)
    jobs = random_jobs(sizing, seed, halves)
    flows = [flows_of(sizing, job)[name] for job in jobs]
    return wired, [wired.demand(job, name) for job in jobs], flows, fair_gbyte_s(flows)


@pytest.mark.slow
@pytest.mark.parametrize("name", SHOWN)
@pytest.mark.parametrize(
    ("tree", "halves"), [*((tree, False) for tree in TREES), ("rails", True), ("rail-only", True), ("3:1", True)]
)
def test_fat_tree_rates_are_carried_and_max_min_fair(tree, halves, name):
    wired, demands, flows, rates = shared_rates(TREES[tree], name, 1, halves)
    assert wired.headroom(demands, rates) == pytest.approx(1, abs=1e-5)
    kept = rates / [flow.unblocked_gbyte_s for flow in flows]
    slowed = [job for job, flow in enumerate(flows) if rates[job] < flow.unblocked_gbyte_s * 0.999]
    assert any(rate < flow.alone.bus_gbyte_s * 0.99 for rate, flow in zip(rates, flows, strict=True))
    for job in slowed[:4]:
        # It cannot gain even if every job that keeps more than it does were to stop.
        tried = np.where(kept > kept[job] * 1.0001, 0, rates)
        tried[job] *= 1.02
        assert wired.headroom(demands, tried) < 1 - 1e-4


@pytest.mark.parametrize("name", SHOWN)
@pytest.mark.parametrize("family", GROUPED)
def test_grouped_rates_are_carried_with_at_most_half_to_spare(family, name):
    for seed in range(5):
        wired, demands, _, rates = shared_rates(GROUPED[family], name, seed)
        assert 1 - 1e-6 <= wired.headroom(demands, rates) <= 1.5 + 1e-6


@pytest.mark.parametrize("fields", [*TREES.values(), *GROUPED.values()], ids=[*TREES, *GROUPED])
def test_a_job_without_neighbours_keeps_its_own_figure(fields):
    sizing = sized(**fields)
    for job in random_jobs(sizing, 2) + random_jobs(sizing, 3, halves=True):
        flows = flows_of(sizing, job)
        assert while_sharing([flows]) == [{name: flow.alone for name, flow in flows.items()}]


def test_a_placed_job_has_the_figures_of_the_same_packed_job():
    sizing = sized(**TREES["rails"])
    flows = flows_of(sizing, last(design_cluster(sizing), "-N18 --gpus-per-node=8").nodes.values())
    expected = estimate_collectives(sizing, packed(sizing, 144))
    assert [flows[name].alone for name in SHOWN] == [expected[name] for name in SHOWN]


def test_two_jobs_halve_a_nic_that_they_share():
    # Each of this node's NICs serves two GPUs.
    sizing = sized(node="mi250x-frontier", leaves=1)
    flows = [flows_of(sizing, [share(0, [gpu]), share(1, [gpu])]) for gpu in (0, 1, 2)]
    rates = [own["all_reduce"].bus_gbyte_s for own in while_sharing(flows)]
    assert rates == pytest.approx(np.array([12.5, 12.5, 25]) * EFFICIENCY)


def test_jobs_inside_a_node_share_nothing():
    sizing = sized()
    single, inside = flows_of(sizing, [share(0, [0])]), flows_of(sizing, [share(1)])
    assert single == {}
    assert while_sharing([single, inside])[1]["all_reduce"].limited_by == "NVLink"


@pytest.mark.slow
@settings(max_examples=150)
@given(fat_tree_fields(16) | grouped_fields(16), st.sampled_from([None, *node_catalogue()]), st.randoms())
def test_on_any_design_a_lone_job_is_not_slowed_and_no_link_is_overfilled(fields, node, rng):
    sizing = Study(possible(fields | {"node": node})).sizing
    gpu_count, jobs = sizing.node.gpu_count if node else 8, [[], [], []]
    for number in sorted(rng.sample(range(sizing.node_count), min(12, sizing.node_count))):
        owners = [rng.randrange(3) for _ in range(gpu_count)]
        for owner in set(owners):
            jobs[owner].append(share(number, [gpu for gpu, own in enumerate(owners) if own == owner]))
    everyone, filled = [flows_of(sizing, job) for job in jobs], Counter()
    for flows, sharing in zip(everyone, while_sharing(everyone), strict=True):
        assert while_sharing([flows]) == [{name: flow.alone for name, flow in flows.items()}]
        for name, flow in flows.items():
            for link, fill in zip(flow.links, flow.fills, strict=True):
                filled[name, link] += fill * sharing[name].bus_gbyte_s
    assert max(filled.values(), default=0) <= 1 + 1e-6
