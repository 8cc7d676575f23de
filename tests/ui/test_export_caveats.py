"""What a colleague must be told about the files that they get."""

import pytest

from fabric.formats.exports import EXPORTERS
from fabric.formats.request import ExportOptions, ExportRequest
from fabric.physical.caveats import NEEDS_PATCH_PANELS
from fabric.planning.design import Design
from fabric.planning.workspace import Workspace
from tests.support.pages import link_to, open_app

TRAYS = Design(name="Trays", node="gb300-nvl72", radix=72, link_gbit_s=800, rails=4, nodes=72)


def test_phases_that_are_not_yet_in_the_pin_are_not_left_out_in_silence():
    app = open_app("export.py", **link_to(current=TRAYS.replace(phase_nodes=36), pinned=(TRAYS,)))
    assert "lack your latest changes" in app.warning[0].value and "phase nodes" in app.warning[0].value
    app.button(key="update pin").click().run()
    assert not app.exception and not any("latest changes" in each.value for each in app.warning)
    assert app.session_state["session"].workspace.pinned[0].phase_nodes == "36"


def test_an_open_design_with_phases_is_handed_over_in_place_of_a_baseline_without():
    app = open_app("export.py", **link_to(current=TRAYS.replace(name=None, phase_nodes=36), pinned=(TRAYS,)))
    assert "Phases CSV" in [each.proto.label for each in app.get("download_button")]


def test_patch_panels_are_named_under_each_file_that_lists_parts():
    design = Design(switch="ufispace-s9321-64e", radix=128, link_gbit_s=400, node="mi300x", rails=8, nodes=64)
    captions = [each.value.replace("\\", "") for each in open_app("export.py", **link_to(current=design)).caption]
    assert sum(NEEDS_PATCH_PANELS in caption for caption in captions) == 4


@pytest.mark.parametrize(("node", "is_told"), [("gb300-nvl72", True), ("dgx-h100", False)])
def test_heights_in_an_nvl72_rack_are_said_to_be_an_order_only(node, is_told):
    design = TRAYS.replace(node=node)
    request = ExportRequest(Workspace(design), ExportOptions())
    texts = [" ".join(EXPORTERS[name].notes(request)) for name in ("racks", "links", "pull-lists", "netbox")]
    texts.append(EXPORTERS["html"].write(request.workspace))
    texts.append(" ".join(each.value for each in open_app("cost.py", tab="racks", **link_to(current=design)).markdown))
    assert ["give their order only" in text for text in texts] == [is_told] * 6
