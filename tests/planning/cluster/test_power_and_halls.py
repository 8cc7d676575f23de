"""The totals of a cluster, held against its racks and halls."""

import pytest
from hypothesis import given, settings

from fabric import Design
from fabric.model.site import Site
from fabric.physical.server_optics import counted_optics_kw, installed_optics_kw
from fabric.planning.cluster import cluster_power_kw, cluster_warnings, racks_in_use
from fabric.planning.halls import larger_hall
from fabric.planning.study import Study
from tests.support.installations import workspaces

TRAYS = Design(node="gb300-nvl72", switch="q3400", rails=4, nodes=1152, phase_nodes="288 720")
POD = Design(node="dgx-b200", switch="qm9700", rails=8, nodes=128, cluster_blueprint="superpod")


def test_the_optics_in_servers_count_once():
    study = Study(TRAYS)
    assert cluster_power_kw(study) == pytest.approx(1152 * 7.5 + study.bill.power_kw - 4608 * 0.017)


@pytest.mark.parametrize(
    "design",
    [TRAYS, TRAYS.replace(phase_shown=1), POD]
    + [Design(cluster_blueprint=name, nodes=32) for name in ("enterprise", "basepod")],
)
def test_a_cluster_draws_no_more_than_its_racks_allow_for(design):
    study = Study(design)
    assert cluster_power_kw(study) <= study.installation.rack_loads()[1].sum() + 1e-6


@settings(max_examples=40)
@given(workspaces())
def test_the_quick_counts_equal_the_installation(workspace):
    study = workspace.study(workspace.current)
    installation = study.installation
    counted = counted_optics_kw(study.bill.cabling[0], study.prices)
    assert counted == pytest.approx(installed_optics_kw(installation, study.prices))
    assert cluster_power_kw(study) <= installation.rack_loads()[1].sum() + 1e-6
    assert racks_in_use(study) == len(set(installation.devices.rack))


@pytest.mark.parametrize("racks", [32, 40, 42])
def test_the_hall_that_would_make_two_of_three_is_named(racks):
    assert larger_hall(Study(TRAYS, site=Site(hall_racks=racks))) == ("hall_racks", 44, 2)


@pytest.mark.parametrize("design", [TRAYS, POD, POD.replace(phase_nodes=32, phase_shown=1)])
@pytest.mark.parametrize("site", [Site(hall_racks=30), Site(hall_mw=0.9), Site(hall_racks=60, hall_mw=0.9)])
def test_a_larger_hall_does_what_is_said_of_it(design, site):
    study = Study(design, site=site)
    setting, value, hall_count = larger_hall(study)
    larger = Study(design, site=site.changed(setting, f"{value:g}"))
    assert larger.installation.halls.hall_count == hall_count < study.installation.halls.hall_count


def test_one_hall_needs_no_hint():
    assert larger_hall(Study(TRAYS, site=Site(hall_racks=84))) is None


def test_the_price_of_a_port_for_ufm_is_told():
    (warning,) = cluster_warnings(Study(POD))
    assert "costs 17 more switches and $" in warning.what
    assert not cluster_warnings(Study(POD.replace(**warning.fix)))
