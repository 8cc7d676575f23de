"""A dragonfly with a few defects: the ideal's loads plus the change are those of routing every destination."""

from dataclasses import replace

import numpy as np
import pytest

import fabric
from fabric.traffic import defects, ecmp
from fabric.traffic.adjacency import Adjacency
from fabric.traffic.demand import all_to_all
from fabric.traffic.graph import compile_network


def damaged(seed):
    """With cables pulled and crossed, hosts down, a last leaf part filled, and at times a switch cut off."""
    random = np.random.default_rng(seed)
    shape = [
        {"radix": 12, "groups": 19},
        {"radix": 16, "groups": 24},
        {"radix": 20, "groups": 25, "bundle": 2, "group_size": 6, "global_ports": 4},
    ]
    design = fabric.Design(family="dragonfly", **shape[seed % 3])
    network = compile_network(fabric.wire(design, nodes=fabric.evaluate(design).as_dict()["node_count"] - seed % 5))
    (plane,) = network.planes
    v, crossed = plane.v.copy(), random.choice(len(plane.v), 2 * (seed % 2), replace=False)
    v[crossed] = v[crossed[::-1]]
    down = np.zeros(len(network.down), dtype=bool)
    down[random.choice(plane.links, seed % 4 // 2 + (seed % 2 == 0))] = True
    down[random.choice(plane.endpoint_links, seed % 3)] = True
    down[plane.links[(plane.u == v) | ((seed % 8 == 6) & ((plane.u == 7) | (v == 7)))]] = True
    return replace(plane, v=v).without(down)


@pytest.mark.parametrize("seed", range(24))
def test_the_loads_are_those_of_every_destination(monkeypatch, seed):
    plane = damaged(seed)
    demand = all_to_all(plane.survivors_on)
    expected = ecmp.ecmp_loads(plane, demand)
    monkeypatch.setattr(defects, "FEWEST_SWITCHES", 0)
    monkeypatch.setattr(defects, "TARGETS_A_DEFECT", 0)
    monkeypatch.setattr(defects, "MOST_NEAR_SHARE", 1)
    monkeypatch.delattr(ecmp, "_loads_by_destination")
    assert ecmp.ecmp_loads(plane, demand) == pytest.approx(expected, abs=1e-9)


def test_a_fabric_without_a_rotation_is_routed_in_full(monkeypatch):
    (plane,) = compile_network(fabric.wire(family="dragonfly", radix=16, groups=24, arrangement="random")).planes
    monkeypatch.setattr(defects, "FEWEST_SWITCHES", 0)
    assert defects.loads_despite_defects(Adjacency.of(plane.capacities.sign()), all_to_all(plane.survivors_on)) is None
