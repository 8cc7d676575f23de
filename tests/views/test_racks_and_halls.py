"""The elevations of racks, the table of halls, and phases as they are typed."""

import re

import pytest

from fabric import Design
from fabric.model.site import Site
from fabric.planning.study import Study
from fabric.views.cost.floor import elevation, typical_elevations, typical_racks
from fabric.views.cost.rollout import halls_table, phases_text

TRAYS = Design(node="gb300-nvl72", switch="q3400", rails=4, nodes=1152, phase_nodes="288 720")
POD = Design(node="dgx-b200", switch="qm9700", rails=8, nodes=128, cluster_blueprint="superpod")


def table_rows(html):
    return [re.findall(r"<td[^>]*>([^<]*)", row) for row in html.split("<tr>")[2:]]


def test_racks_kept_free_are_counted_apart():
    rows = table_rows(halls_table(Study(TRAYS.replace(phase_shown=1), site=Site(hall_racks=44)).installation))
    assert [row[1:4] for row in rows] == [["24", "20", "288"], ["0", "40", "0"], ["24", "60", "288"]]


def test_a_pdu_is_no_server():
    assert table_rows(halls_table(Study(POD, site=Site(hall_racks=40)).installation))[-1][3] == "149"


def test_every_pool_and_network_of_a_rack_is_named_in_full_and_pdus_are_only_counted():
    installation = Study(POD).installation
    devices = installation.devices
    for rack, _ in typical_racks(installation):
        texts = re.findall(r"<text[^>]*>([^<]*)", elevation(installation, rack))
        stems = {name.rpartition("-")[0] for name in devices.name[devices.rack == rack]}
        assert {found[1] for text in texts if (found := re.match(r"([a-z-]+)-\d", text))} == stems - {"pdu"}
        assert any(text.endswith(" PDUs") for text in texts)


def test_ways_that_are_not_drawn_are_noted():
    installation = Study(POD).installation
    typical = typical_racks(installation)
    assert "racks CSV" not in typical_elevations(installation, typical)
    assert "For the other 21 racks" in typical_elevations(installation, typical[:1])


@pytest.mark.parametrize(
    ("stored", "shown"), [("288 720", "16 racks, 40 racks"), ("18", "1 rack"), ("100 1000", "100; 1000"), (None, "")]
)
def test_phases_are_shown_apart_and_read_back(stored, shown):
    assert phases_text(stored, 18) == shown
    assert TRAYS.replace(phase_nodes=shown).phase_nodes == stored
