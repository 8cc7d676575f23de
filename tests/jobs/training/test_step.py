"""The step-time model against measurements, hand-worked cases and its own promises."""

import re
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from benchmarks import refit
from fabric.jobs.collectives import estimate_collectives
from fabric.jobs.fitted import StepConstants, latency_constants, step_constants
from fabric.jobs.gpu_job import packed, scattered
from fabric.jobs.groups import GroupTraffic, group_traffic
from fabric.jobs.training.estimate import estimate_training, measured_compute_scale
from fabric.jobs.training.job import job_from
from fabric.jobs.training.layouts import Layouts, layouts_for
from fabric.jobs.training.memory import memory_gbyte
from fabric.jobs.training.refusals import JobError
from fabric.jobs.training.setting import setting_for
from fabric.jobs.training.step import parts_seconds, step_seconds, work_of
from fabric.planning.design import Design
from fabric.topologies import size, size_if_possible

H100 = {"node": "dgx-h100", "radix": 64, "link_gbit_s": 400, "rails": 8}
SMALL = {"layers": 12, "hidden": 6144, "ffn": 24576, "heads": 48, "vocab": 32000}
SMALL_EXPERTS = SMALL | {"experts": 12, "experts_active": 2, "expert_ffn": 4096}


def sized(**fields):
    return size(Design(**fields).topology)


def estimate(sizing, **keys):
    return estimate_training(sizing, job_from(keys))


def test_steps_left_out_of_the_fit_are_met_and_the_stored_constants_are_the_fits():
    fit, _ = refit.step_fit()
    median, ninetieth, _ = refit.shares(fit.held_out())
    assert median <= 0.07 and ninetieth <= 0.2
    assert len(StepConstants._fields) <= 10
    assert step_constants() == pytest.approx(fit.constants(), rel=0.05)


def test_curves_left_out_of_the_fit_are_met_and_the_stored_constants_are_the_fits():
    fit, points = refit.latency_fit()
    median, ninetieth, _ = refit.factors(fit.held_out()[[size_bytes >= 2**20 for _, size_bytes in points]])
    assert median <= 1.35 and ninetieth <= 2.5
    assert latency_constants() == pytest.approx(fit.constants(), rel=0.05)


@pytest.mark.parametrize("place", [packed, scattered])
@pytest.mark.parametrize(
    "fields",
    [
        H100 | {"down": 48, "nodes": 192},
        H100 | {"rails": 1, "radix": 32, "down": 24, "nodes": 90},
        H100 | {"rails": 1, "planes": 8, "ports_per_node": 1, "down": 48, "nodes": 96},
        {"node": "gb200-nvl72", "radix": 64, "link_gbit_s": 400, "rails": 4, "down": 54, "nodes": 216},
        {"node": "mi300x", "family": "megafly", "radix": 32, "link_gbit_s": 400, "nodes": 128},
    ],
)
def test_one_group_of_all_gpus_has_the_figures_of_the_whole_job(fields, place):
    sizing = sized(**fields)
    whole = estimate_collectives(sizing, place(sizing, sizing.gpu_count))
    groups = GroupTraffic(sizing, sizing.gpu_count, place is scattered)
    for pattern, name in (("ring", "all_gather"), ("all_to_all", "all_to_all")):
        assert groups.estimate(pattern, 1, sizing.gpu_count).bus_gbyte_s == pytest.approx(whole[name].bus_gbyte_s)


def test_groups_share_the_nics_and_the_uplinks():
    sizing = sized(**H100, down=48, nodes=192)
    groups = GroupTraffic(sizing, 1536, False)
    # With tensor degree 8 a data ring has one NIC. Stages of 48 nodes all send past 16 uplinks.
    assert dict(groups.estimate("ring", 8, 192).limits) == pytest.approx({"NICs": 47.5, "leaf uplinks": 16 * 47.5})
    assert dict(groups.estimate("send", 384, 4).limits) == pytest.approx({"NICs": 47.5, "leaf uplinks": 47.5 / 3})
    assert GroupTraffic(sizing, 1536, True).estimate("ring", 8, 192).bus_gbyte_s == pytest.approx(47.5 / 3)


def test_a_job_takes_equal_parts_of_nvlink_domains():
    groups = GroupTraffic(sized(node="gb200-nvl72", radix=64, link_gbit_s=400, rails=4, nodes=72), 256, False)
    assert [limit.level for limit in groups.estimate("all_to_all", 1, 64).limits] == ["NVLink"]


def test_memory_of_gpt3_is_that_of_the_published_formulas():
    keys = {"tensor": 8, "pipeline": 8, "context": 1, "virtual_stages": 1, "micro_batch": 1, "sharding": "none"}
    found = estimate(sized(**H100, nodes=8), model="gpt3-175b", recompute="selective", global_batch=64, **keys)
    assert found.memory_gbyte == pytest.approx((18 * 175e9 / 64 + 96 * 34 * 2048 * 12288 / 8) / 1e9, rel=0.03)


@pytest.mark.slow
@settings(max_examples=15)
@given(
    st.sampled_from([SMALL, SMALL_EXPERTS, "mixtral-8x7b", "llama-3.1-8b"]),
    st.sampled_from(["dgx-h100", "mi300x", "gb200-nvl72", "l40s-8"]),
    st.sampled_from([{"family": "megafly"}, {}, {"rails": 4}]),
    st.sampled_from([16, 36, 48]),
    st.booleans(),
    st.sampled_from([{"up": 3}, {"link_gbit_s": 100}]),
)
def test_less_bandwidth_never_shortens_a_step_and_the_parts_sum_to_it(model, node, shape, nodes, is_scattered, cut):
    topology = Design(node=node, nodes=nodes, radix=32, down=16, link_gbit_s=200, ports_per_node=4, **shape).topology
    sizings = [size_if_possible(each) for each in (topology, topology.varied(**cut))]
    assume(all(sizings))
    full, thin = (estimate(sizing, model=model, scattered=is_scattered) for sizing in sizings)
    for overlap, seconds in full.seconds_by_overlap.items():
        assert thin.seconds_by_overlap[overlap] >= seconds * (1 - 1e-12)
    assert sum(thin.parts_seconds.values()) == pytest.approx(thin.step_seconds)
    assert min(thin.parts_seconds.values()) >= 0 and 0 < thin.mfu_share < 1
    assert thin.seconds_by_overlap["full"] <= thin.step_seconds <= thin.seconds_by_overlap["none"]


@pytest.mark.parametrize("model", [SMALL, SMALL_EXPERTS], ids=["dense", "experts"])
@pytest.mark.parametrize(("nodes", "speed", "flash"), [(1, 400, False), (2, 25, True), (3, 100, True)])
def test_the_search_equals_brute_force(model, nodes, speed, flash):
    sizing, gpus, batch = sized(node="dgx-a100", nodes=nodes, link_gbit_s=speed, ports_per_node=2), 8 * nodes, 24
    job = job_from({"model": model, "sequence": 8192, "global_batch": batch, "flash_attention": flash})
    degrees, experts = [n for n in range(1, gpus + 1) if gpus % n == 0], model.get("experts", 1)
    rows = [
        (t, p, c, e, et, v, b, sharding, recompute)
        for t, p, c in product(degrees, repeat=3)
        if gpus % (t * p * c) == 0 and 48 % t == 0 and 8192 % c == 0 and p <= 12 and t <= 16
        for e, et in product(degrees, repeat=2)
        if experts % e == 0 and gpus % (p * e * et) == 0 and (t if experts > 1 else 1) % et == 0
        for b in range(1, batch + 1)
        if batch % (b * gpus // (t * p * c)) == 0
        for v, sharding, recompute in product(range(1, -(-12 // p) + 1), range(3), range(3))
    ]
    setting, layouts = setting_for(sizing, job), Layouts(*np.array(rows).T)
    work = work_of(setting, group_traffic(sizing, gpus, False), layouts[memory_gbyte(setting, layouts) <= 80])
    for overlap, seconds in estimate_training(sizing, job).seconds_by_overlap.items():
        assert seconds == pytest.approx(step_seconds(parts_seconds(work, step_constants(), overlap)).min(), rel=1e-12)


def test_the_found_layout_given_in_full_has_the_same_step():
    sizing = sized(**H100, nodes=64)
    found = estimate(sizing, model="qwen3-235b-a22b")
    again = estimate(sizing, model="qwen3-235b-a22b", global_batch=found.setting.global_batch, **found.layout)
    assert (again.step_seconds, again.memory_gbyte) == (found.step_seconds, found.memory_gbyte)


@pytest.mark.parametrize("factor", [0.7, 2])
def test_compute_is_scaled_to_a_measured_step(factor):
    sizing = sized(**H100, nodes=16)
    job = job_from({"measured_step_seconds": factor * estimate(sizing).step_seconds})
    scaled = estimate_training(sizing, job, measured_compute_scale(sizing, job))
    assert scaled.step_seconds == pytest.approx(job.measured_step_seconds)


@pytest.mark.parametrize(
    ("keys", "cause", "fix"),
    [
        ({"tensor": 6}, "64 attention heads", {"tensor": 8}),
        ({"tensor": 8, "pipeline": 5}, "tensor 8 × pipeline 5 does not divide the 128 GPUs", {"pipeline": 4}),
        ({"tensor": 8, "pipeline": 2, "context": 1, "global_batch": 1001}, "1,001 sequences", {"global_batch": 1000}),
        ({"expert": 4}, "this model is dense", {"expert": 1}),
        ({"pipeline": 16, "virtual_stages": 9}, "layers of a stage", {"virtual_stages": 5}),
    ],
)
def test_a_layout_that_does_not_divide_names_the_nearest_that_does(keys, cause, fix):
    sizing = sized(**H100, nodes=16)
    with pytest.raises(JobError, match=cause) as refusal:
        estimate(sizing, **keys)
    assert refusal.value.fix == fix
    assert estimate(sizing, **keys | fix).fits


def test_a_job_that_fits_no_layout_names_the_gpus_that_it_needs():
    with pytest.raises(JobError) as refusal:
        estimate(sized(**H100, nodes=2), model="llama-3.1-405b")
    needed = int(re.search(r"needs (\d+) GPUs", str(refusal.value))[1])
    assert estimate(sized(**H100, nodes=needed // 8), model="llama-3.1-405b").fits
    with pytest.raises(JobError):
        estimate(sized(**H100, nodes=needed // 8 - 1), model="llama-3.1-405b")


def test_a_prime_count_of_nodes_is_no_slower_than_one_node_fewer():
    prime, rounder = (estimate(sized(**H100, nodes=nodes)) for nodes in (127, 126))
    assert prime.days() <= rounder.days() < estimate(sized(**H100, nodes=127), gpus=1016).days()
    assert prime.held_gpus == 1016 and "divide badly" in str(prime.findings[0])


def test_designs_with_the_same_nodes_leave_the_same_ones_idle():
    full, thin = (estimate(sized(**H100, nodes=152, down=down), scattered=True) for down in (32, 56))
    assert (thin.setting.gpus, thin.setting.global_batch) == (full.setting.gpus, full.setting.global_batch)
    assert thin.step_seconds > full.step_seconds


def test_an_odd_count_of_nodes_is_no_slower_than_a_fifth_fewer():
    odd, fewer = (estimate(sized(**H100, nodes=nodes), model="deepseek-v3") for nodes in (625, 512))
    assert odd.days() < fewer.days()


def test_tokens_typed_without_their_letter_are_warned_of():
    assert "less than one step" in str(estimate(sized(**H100, nodes=16), tokens=15).findings[0])


def test_few_measured_runs_are_estimated_not_to_fit():
    shares = []
    for run in refit.measured("training_runs", "runs"):
        setting = setting_for(sized(**run["design"]), job_from(run["job"]))
        shares.append(memory_gbyte(setting, layouts_for(setting))[0] / setting.gpu.memory_gbyte)
    assert sum(share > 1 for share in shares) <= 17 and sum(share > 4 / 3 for share in shares) <= 2


@pytest.mark.parametrize("model", ["llama-3.1-70b", "qwen3-235b-a22b"])
@pytest.mark.parametrize("fields", [{"up": 16, "nodes": 512}, {"down": 48, "nodes": 192}, {"down": 56, "nodes": 112}])
def test_scattering_never_speeds_a_job_up(model, fields):
    near, far = (estimate(sized(**H100, **fields), model=model, scattered=each) for each in (False, True))
    for overlap, seconds in near.seconds_by_overlap.items():
        assert far.seconds_by_overlap[overlap] >= seconds * (1 - 1e-12)
