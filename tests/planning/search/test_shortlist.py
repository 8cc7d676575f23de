"""The three designs that a newcomer starts from."""

import pytest

from fabric import Design, FabricError
from fabric.model.switches import technology_of
from fabric.planning.search.requirement import parse_requirement
from fabric.planning.search.shortlist import shortlist
from fabric.planning.workspace import Workspace
from fabric.views.cost.shortlist import with_shortlist

EMPTY = Workspace()


def started(workspace=EMPTY, **asked):
    return with_shortlist(workspace, shortlist(parse_requirement(asked), workspace.prices, workspace.site))


def test_the_baseline_is_the_published_superpod_and_its_rivals_cost_less():
    reference, half, full = started(gpus=1024, node="dgx-h100").studies()
    # The SuperPOD reference architecture gives 32 leaves and 16 spines for four scalable units.
    assert (reference.sizing.leaves, reference.sizing.spines, reference.design.switch) == (32, 16, "nvidia-qm9700")
    assert (half.design.switch, half.sizing.efficiency, full.sizing.efficiency) == ("nvidia-qm9700", 0.5, 1)
    assert max(half.bill.cost, full.bill.cost) < reference.bill.cost


@pytest.mark.parametrize(
    ("node", "gpus", "technology"),
    [("dgx-b200", 1024, None), ("gb300-nvl72", 4608, None), ("mi300x", 512, "ethernet"), ("mi300x", 512, "infiniband")],
)
def test_three_different_designs_hold_the_gpus_without_a_warning(node, gpus, technology):
    studies = started(gpus=gpus, node=node, technology=technology).studies()
    assert len({study.bill.cost for study in studies}) == 3
    assert [(study.sizing.gpu_count, list(study.warnings)) for study in studies] == [(gpus, [])] * 3
    assert not technology or {technology_of(study.design.switch) for study in studies} == {technology}


def test_a_second_start_replaces_the_first_and_keeps_the_users_own_pins():
    first = started(EMPTY.with_pin(Design(name="Mine")), gpus=256, node="dgx-h100")
    second = started(first, gpus=512, node="dgx-h100")
    assert [study.sizing.gpu_count for study in second.studies()] == [512, 512, 512, None]
    assert (second.baseline, second.pinned[-1].name) == (0, "Mine")


def test_a_requirement_that_nothing_meets_is_refused():
    with pytest.raises(FabricError, match="No sound design"):
        started(gpus=512, node="mi300x", technology="infiniband", budget="1k")


def test_the_command_lists_the_same_three_with_their_verdict(run):
    printed = run("find", "--gpus", 256, "--node", "dgx-h100", "--shortlist", "--model", "llama-3.1-8b").out
    for study in started(gpus=256, node="dgx-h100").studies():
        assert f"{study.design.name}: The " in printed and f"${study.bill.cost:,.0f}" in printed
    assert "trains Llama 3.1 8B" in printed


def test_the_references_bandwidth_for_less_money_is_proposed_before_a_single_spine():
    reference, half, full = started(gpus=512, node="mi300x", technology="ethernet").studies()
    assert [study.sizing.spines for study in (reference, half, full)] == [4, 2, 4]
    assert full.sizing.efficiency == 1 and full.bill.cost < 0.9 * reference.bill.cost


def test_nics_at_half_their_ports_speed_do_not_make_a_design_oversubscribed():
    full = started(gpus=4096, node="dgx-h100", technology="infiniband").studies()[2]
    assert (full.design.name, full.sizing.down_up, full.design.link_gbit_s) == ("InfiniBand at 1:1", "89:45", 800)
    assert full.sizing.comparable_oversubscription == pytest.approx(89 * 400 / (45 * 800))
    assert full.result.oversubscription == pytest.approx(89 / 45)
