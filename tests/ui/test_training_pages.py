"""The Training page, and one verdict on Compare, in the report and in the workbook."""

import io
import json
import re
from html import escape

import pytest
from openpyxl import load_workbook

from fabric.formats.exports import EXPORTERS
from fabric.formats.saved import read_file
from fabric.formats.saved.link import write_link
from fabric.jobs.training.job import job_from
from fabric.planning.design import Design
from fabric.planning.workspace import Workspace
from fabric.views.compare.comparison import cost_lines
from fabric.views.training.verdict import verdict_on
from tests.formats.test_training_job import LLAMA_8B
from tests.support.pages import link_to, open_app

FULL = Design(name="1:1", node="dgx-h100", radix=16, link_gbit_s=400, rails=8, nodes=32)
THIN = FULL.replace(name="<b>7:1", down=14)


def verdict_of(workspace):
    studies = workspace.studies()
    return verdict_on(studies, studies[0], workspace.training)


def html_of(app):
    return "".join(each.proto.body for each in app.get("html"))


def test_a_newcomer_sees_days_and_both_charts():
    app = open_app("training.py")
    assert not app.exception and "days to train Llama 3.1 70B on 15T tokens" in app.title[0].value
    assert len(app.get("plotly_chart")) == 2


def test_a_refused_layout_is_mended_by_one_click():
    app = open_app("training.py", **link_to(current=FULL, training=job_from({"tensor": 6})))
    assert "64 attention heads" in app.error[0].value
    next(button for button in app.button if button.label == "Set tensor = 8").click().run()
    assert app.session_state["session"].workspace.training.tensor == 8 and not app.error


def test_an_uploaded_model_becomes_the_job():
    app = open_app("training.py", **link_to(current=FULL))
    app.file_uploader[0].set_value(("mine.json", json.dumps(LLAMA_8B).encode(), "application/json")).run()
    assert not app.exception and "mine" in app.title[0].value


def test_compare_the_report_and_the_workbook_open_with_one_verdict():
    workspace = Workspace(FULL, (FULL, THIN), training=job_from({"model": "llama-3.1-8b", "tokens": "2T"}))
    verdict = verdict_of(workspace)
    assert verdict.headline.startswith("<b>7:1 saves $")
    assert verdict.rows[0][2:] == ["Llama 3.1 8B (dense)", "DeepSeek-V3 (mixture of experts)"]
    assert f'<h1 class="verdict">{escape(verdict.headline)}</h1>' in html_of(
        open_app("compare.py", **write_link(workspace))
    )
    assert f'<p class="verdict">{escape(verdict.headline)}</p>' in EXPORTERS["html"].write(workspace)
    book = EXPORTERS["xlsx"].write(workspace)
    assert load_workbook(io.BytesIO(book)).worksheets[0]["A1"].value == verdict.headline
    assert read_file(book) == workspace


def test_a_range_that_spans_zero_says_so_and_what_would_settle_it():
    verdict = verdict_of(Workspace(FULL, (FULL, THIN), training=job_from({"model": "llama-3.1-8b", "scattered": True})))
    rival = verdict.figures[1]
    assert rival["net_saving_low"] < 0 < rival["net_saving_high"]
    assert " gained and " in verdict.headline and "To settle it" in verdict.remarks[0]
    assert "8B 0 to" not in verdict.headline


@pytest.mark.parametrize("nodes", [(2, 32), (32, 2)])
def test_a_design_too_small_for_the_job_is_named(nodes):
    pinned = tuple(design.replace(nodes=size) for design, size in zip((FULL, THIN), nodes, strict=True))
    verdict = verdict_of(Workspace(FULL, pinned, training=job_from({"model": "llama-3.1-405b"})))
    assert not verdict.headline and "It needs" in verdict.remarks[0]


def test_find_ranks_by_cost_a_token():
    app = open_app("find.py", size=256, type="dgx-h100", families="fat-tree", rank="token", **{"in": "gpus"})
    assert not app.exception and app.title[0].value.startswith("Best-value fabric")


def test_the_job_is_changed_where_the_verdict_is():
    app = open_app("compare.py", **link_to(current=FULL, pinned=(FULL, THIN)))
    next(box for box in app.selectbox if box.label == "Model").select("Mixtral 8x7B").run()
    next(box for box in app.text_input if box.label == "Tokens").set_value("300 B").run()
    assert "trains Mixtral 8x7B" in html_of(app) and "on 300B tokens" in html_of(app)


def test_the_software_controls_change_the_job_and_a_small_batch_is_warned_of():
    app = open_app("training.py", **link_to(current=FULL, training=job_from({"global_batch": 8})))
    next(toggle for toggle in app.toggle if toggle.label == "Sequence parallel").set_value(False).run()
    next(group for group in app.get("button_group") if group.label == "Overlap").set_value([]).run()
    job = app.session_state["session"].workspace.training
    assert (job.sequence_parallel, job.overlap) == (False, ()) and "only 256 tokens" in app.warning[0].value


def test_a_gain_that_rests_on_packing_gives_the_scattered_range_too():
    full = FULL.replace(radix=64, nodes=512)
    pinned = (full, full.replace(name="3:1", down=48))
    packed, scattered = (
        verdict_of(Workspace(full, pinned, training=job_from({"model": "deepseek-v3", "scattered": is_scattered})))
        for is_scattered in (False, True)
    )
    assert scattered.figures[1]["net_saving_low"] < 0 < packed.figures[1]["net_saving_low"]
    assert f"DeepSeek-V3 gives {scattered.headline.rpartition(': ')[2]}" in " ".join(packed.remarks)
    assert "Placement matters" not in " ".join(scattered.remarks)


def test_the_cheapest_split_without_overlap_is_named_where_it_differs():
    app = open_app("training.py", **link_to(current=FULL.replace(radix=64, nodes=512)))
    assert "56:8" in app.subheader[1].value.replace("\\", "")
    assert any("If no traffic hides behind compute" in each.value for each in app.caption)


@pytest.mark.parametrize(("gpus", "is_noted"), [(16, True), (32, False)])
def test_an_all_reduce_on_two_nodes_is_said_to_be_underrated(run, gpus, is_noted):
    app = open_app("cluster.py", gpus=gpus, **link_to(current=FULL))
    assert any("On two nodes" in each.value for each in app.caption) == is_noted
    assert ("On two nodes" in run("collectives", "--node", "dgx-h100", "--gpus", gpus).out) == is_noted


def test_a_thinner_design_that_did_not_win_says_what_its_row_rests_on():
    full = Design(name="Full", node="dgx-h100", switch="nvidia-qm9700", radix=64, link_gbit_s=400, rails=8, nodes=512)
    ethernet = full.replace(name="Ethernet", switch="ufispace-s9321-64e", link_gbit_s=800, down=32, split=2)
    verdict = verdict_of(Workspace(full, (full, full.replace(name="Half", down=32, up=16), ethernet)))
    assert re.fullmatch(r"Ethernet saves \$[\d.]+M and trains Llama 3.1 70B as fast", verdict.headline)
    assert " gained and " in verdict.rows[2][2] and " lost" not in verdict.rows[2][3]
    assert verdict.remarks[-1].startswith("Half can go either way for Llama 3.1 70B (dense).")
    assert re.search("Placement matters for Half: .* DeepSeek-V3 gives between .* lost", verdict.remarks[-1])


def test_a_winner_with_one_spine_has_that_as_its_catch():
    lone = FULL.replace(name="Lone", down=14, up=1, nodes=28)
    assert Workspace().study(lone).sizing.spine_count == 1
    remarks = verdict_of(Workspace(FULL, (FULL.replace(nodes=28), lone))).remarks
    assert any("If its only spine fails" in remark for remark in remarks)


def test_the_phase_on_view_does_not_change_the_verdict():
    phased = FULL.replace(phase_nodes=16)
    finished, early = (verdict_of(Workspace(FULL, (phased.replace(phase_shown=each), THIN))) for each in (None, 1))
    assert (early.headline, early.rows) == (finished.headline, finished.rows)
    assert "all its phases built" in early.job


def test_one_click_gives_every_pin_the_same_networks():
    whole = FULL.replace(cluster_blueprint="ocp")
    app = open_app("compare.py", **write_link(Workspace(whole, (whole, THIN))))
    assert "Fabric cost, compute network" in html_of(app)
    next(button for button in app.button if button.label == "Give all the same networks").click().run()
    assert [pin.cluster_blueprint for pin in app.session_state["session"].workspace.pinned] == ["ocp", "ocp"]
    assert "Only some designs" not in html_of(app)


def test_the_verdict_says_when_a_blueprint_makes_one_design_grow():
    pod = Design(name="Pod", node="dgx-h100", switch="qm9700", rails=8, nodes=32, cluster_blueprint="superpod")
    remarks = verdict_of(Workspace(pod, (pod, pod.replace(name="Thin", down=48)))).remarks
    assert [remark.split(":")[0] for remark in remarks if "No compute port is free" in remark] == ["Pod"]


def test_no_cost_is_called_better_for_lacking_networks_or_phases():
    for baseline in (FULL.replace(cluster_blueprint="ocp"), FULL.replace(phase_nodes=16, phase_shown=1)):
        studies = Workspace(baseline, (baseline, THIN)).studies()
        trends = {line.cells[1].trend for line in cost_lines(studies, studies[0], "GB/s")}
        assert "differs" in trends and not trends & {"better", "worse"}


def test_a_difference_in_size_is_the_verdicts_first_remark():
    assert "differ in size" in verdict_of(Workspace(FULL, (FULL, FULL.replace(name="Fewer", nodes=31)))).remarks[0]
