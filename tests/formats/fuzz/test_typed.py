"""Damaged flags, parameters and cells: each gives something that the product can go on with, or a message."""

import json
import math
from dataclasses import replace

import pytest

from fabric import Design
from fabric.model.node_text import node_catalogue, node_from_text, node_to_text
from fabric.model.numbers import parse_number
from fabric.model.prices import Prices
from fabric.model.pricing_record import pricing_text, read_pricing
from fabric.model.site import SETTINGS, Site
from fabric.planning.search.requirement import parse_requirement
from fabric.planning.search.setups import setups
from fabric.planning.study import Study
from fabric.topologies.naming import Naming, device_names
from fabric.traffic.scenario import Scenario
from fabric.traffic.study import TrafficStudy
from tests.support.fuzz import fuzz

pytestmark = pytest.mark.slow

SMALL = Study(Design(radix=8, leaves=4, split=2, planes=2))


def pairs(text):
    return dict(line.partition("=")[::2] for line in text.split("\n") if line)


def evaluate(design, **settings):
    json.dumps(Study(design, **settings).result.as_dict(), allow_nan=False)


def test_numbers():
    def use(value):
        assert math.isfinite(value)

    fuzz(parse_number, ["1,024", "1 024.5", "1.024,0", "12,5", "-3e2", "1'000'000", ".5", "１２"], use)


def test_design_fields():
    typed = [
        "radix=64\nlink_gbit_s=400 Gb/s\nleaves=1,024\ndown=32\nup=16\ntiers=3\nsplit=2\nplanes=2\nspine_radix=128",
        "family=Megafly\nradix=16\ngroups=5\ngroup_size=4\nglobal_ports=2\nbundle=1\narrangement=random",
        "switch=QM9700\nnode=dgx h100\nnodes=64\nrails=8\nports_per_node=8",
    ]
    fuzz(lambda text: Design(**pairs(text)), typed, evaluate)


def test_node_text():
    def use(node):
        text = node_to_text(node)
        assert node_from_text(text) == node
        evaluate(Design(node=text, nodes=4, radix=64, link_gbit_s=400))

    own = [replace(node_catalogue()[name], name="Ours", notes=(), sources=()) for name in ("dgx-h100", "dgx1-v100")]
    fuzz(node_from_text, ["MI300X", *map(node_to_text, own)], use)


def test_naming_patterns():
    def use(naming):
        names = device_names(SMALL.sizing, naming)
        assert len(set(names)) == len(SMALL.wiring.names)
        assert all(name.isascii() and name.replace("-", "_").isidentifier() for name in names)

    patterns = ["gpu{n:3}\nib-{role}{n0:02d}", "node-{n}\np{plane:2}-{role:1}_{n}"]
    fuzz(lambda text: Naming(*text.partition("\n")[::2]), patterns, use)


def test_requirement():
    def use(requirement):
        assert requirement.nodes >= 1
        assert 0 <= requirement.min_efficiency <= 1
        assert math.isfinite(requirement.budget or 0)
        setups(requirement)

    asked = [
        "gpus=4,096\nnode=dgx-h100\ngrow_to=8192\nmin_efficiency=50%\nbudget=$7.5M\nfamily=fat-tree, megafly",
        "nodes=100\nswitch=nvidia-qm9700,QM8700\nmin_all_to_all=0.7\nmax_power_kw=120\nplanes=2\nradix=64",
    ]
    fuzz(lambda text: parse_requirement(pairs(text)), asked, use)


def test_site_settings():
    def read(text):
        site = Site()
        for name, value in pairs(text).items():
            site = site.changed(name, value)
        return site

    def use(site):
        evaluate(Design(node="dgx-h100", nodes=16, radix=64, link_gbit_s=400), site=site)
        assert read_pricing(pricing_text(Prices(), site) or {})[1] == site

    fuzz(read, ["\n".join(f"{name}={getattr(Site, name) or 30}" for name in SETTINGS)], use)


def test_subsets():
    def use(traffic):
        assert math.isfinite(traffic.survivor_gbyte_s)

    bench, subsets = TrafficStudy.of(SMALL.wiring), ["12", "random: 8", "node-0*, node-1[0-4]", "node-0?,node-[!0]1"]
    fuzz(lambda subset: bench.traffic(Scenario("permutation", subset=subset)), subsets, use)


def test_failure_names():
    def use(bench):
        assert bench.network.down.any()
        assert math.isfinite(bench.traffic(Scenario()).survivor_gbyte_s)

    whole, names = (
        TrafficStudy.of(SMALL.wiring),
        ["p1-spine-01", "P2-Leaf-03:5", "p1-leaf-01 : 1a, node-02,p1-leaf-02:01"],
    )
    fuzz(lambda name: whole.failing([name]), names, use)
