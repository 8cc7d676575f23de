"""The parts of the Collectives page."""

from dataclasses import dataclass
from functools import lru_cache
from math import gcd

import streamlit as st

from fabric.jobs.collectives import COLLECTIVES, Collective, Estimate, estimate_collectives, job_sizes
from fabric.jobs.gpu_job import largest_job, node_of, packed, scattered
from fabric.jobs.ladder import bandwidth_ladder
from fabric.jobs.parallel_layout import parallel_layout
from fabric.model.errors import FabricError, describe_changes
from fabric.model.node import LINK_LABELS
from fabric.model.sizing import Sizing
from fabric.model.switches import can_reduce
from fabric.model.units import RateUnit, count, number, percent
from fabric.nodes.link_efficiency import link_efficiencies
from fabric.nodes.tensor_parallel import max_tensor_parallel
from fabric.planning.study import Study
from fabric.topologies import size
from fabric.topologies.node_settings import STYLES, Settings, Style, attachment_style, style_settings
from fabric.ui import state, text, work
from fabric.ui.widgets.design_line import show_design_line
from fabric.ui.widgets.mirror import mirror
from fabric.ui.widgets.node_picker import apply_settings
from fabric.ui.widgets.output import show_chart, show_drawing
from fabric.ui.widgets.view_controls import choice, step_slider, whole_box
from fabric.views.collectives.charts import job_size_chart, ladder_drawing, message_size_chart
from fabric.views.collectives.cluster_drawing import cluster_drawing
from fabric.views.collectives.wording import NO_REDUCTION, collective_title, rung_rate, size_text, two_node_note
from fabric.views.glossary import meaning
from fabric.views.nodes.tables import collectives_table, layout_table
from fabric.views.wording import built_switch_summary, main_pool_caveat

_PLACINGS = {"packed": packed, "scattered": scattered}
_MESSAGES_GBYTE = (0.0001, 0.001, 0.004, 0.016, 0.064, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)


@dataclass(frozen=True)
class JobChoices:
    gpus: int
    message_gbyte: float
    in_switch: bool
    fabric_reduces: bool


def headline(sizing: Sizing, unit: RateUnit) -> str:
    ladder = bandwidth_ladder(sizing)
    inner = next((rung for rung in ladder if rung.reach in ("island", "node") and rung.gbyte_s), None)
    inside = f"{rung_rate(inner, unit)} on {inner.network}, " if inner else ""
    return f"{count(sizing.gpu_count or 0, 'GPU')}, each {inside}{rung_rate(ladder[-1], unit)} across the fabric"


def show_design(study: Study) -> None:
    nodes, speed = count(study.sizing.node_count, "node"), number(study.design.link_gbit_s)
    show_design_line(study.design, f" has {nodes} {built_switch_summary(study)}, with {speed} Gbit/s links")
    if caveat := main_pool_caveat(study):
        st.caption(caveat)


def attachment_switch(sizing: Sizing, pending: Settings) -> None:
    """Offer the attachment styles. Choosing one also adopts `pending`, the changes of a preview."""

    def attach(style: Style) -> None:
        changes = style_settings(sizing, style)
        if attachment_style(size(sizing.topology.varied(**changes))) != style:
            raise FabricError(f"This design cannot be {style}: that takes several ports per node, and a leaf for each.")
        apply_settings(pending | changes, f"Now {style}: {describe_changes(changes)}.")

    # A refused choice is a notice, and with it the widget goes back to the design's style.
    mirrored = mirror("attachment", attachment_style(sizing), attach, state.session().notice)
    st.radio("Attachment", STYLES, format_func=str.capitalize, help=meaning(", ".join(STYLES)), **mirrored)


def job_controls(study: Study) -> JobChoices:
    sizing = study.sizing
    reduces = can_reduce(study.design.switch)
    most = largest_job(sizing)
    step_slider("GPUs in the job", "gpus", most, [1, *job_sizes(sizing)], whole=True)
    gpus = whole_box("GPUs, exactly", "gpus", most, most)
    message_gbyte = step_slider("Message (GB)", "message_gbyte", 1, _MESSAGES_GBYTE)
    algorithm = choice("All-reduce", "reduce", {"ring": "Ring or tree", "switch": "In-switch"}, meaning("In-switch"))
    if algorithm == "switch" and not reduces:
        st.caption(NO_REDUCTION)
    return JobChoices(gpus, message_gbyte, algorithm == "switch", reduces)


def show_overlay(sizing: Sizing, unit: RateUnit) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        drawing, caption = cluster_drawing(sizing)
        show_drawing(drawing)
        st.caption(caption)
    with right:
        show_drawing(ladder_drawing(bandwidth_ladder(sizing), unit))
        st.caption("Line rate for one GPU, one way. On the fabric, all GPUs send at once.")


@lru_cache(maxsize=1024)
def _estimates(sizing: Sizing, placing: str, gpus: int, in_switch: bool, reduces: bool) -> dict[Collective, Estimate]:
    return estimate_collectives(sizing, _PLACINGS[placing](sizing, gpus), in_switch=in_switch, fabric_reduces=reduces)


def _every_size(sizing: Sizing, in_switch: bool, reduces: bool) -> dict[str, list[dict[Collective, Estimate]]]:
    """For each placing, the estimates at every job size. This runs in a worker."""
    sizes = job_sizes(sizing)
    every: dict[str, list[dict[Collective, Estimate]]] = {placing: [] for placing in _PLACINGS}
    for done, gpus in enumerate(sizes):
        work.report(done / len(sizes), count(gpus, "GPU"))
        for placing, estimates in every.items():
            estimates.append(_estimates(sizing, placing, gpus, in_switch, reduces))
    return every


def show_collectives(sizing: Sizing, job: JobChoices, unit: RateUnit) -> None:
    st.subheader(f"Collectives on {count(job.gpus, 'GPU')}, {size_text(job.message_gbyte)} each", anchor=False)
    left, right = st.columns(2, gap="medium")
    with left.container(key="collectives"):
        columns = {
            placing: _estimates(sizing, placing, job.gpus, job.in_switch, job.fabric_reduces) for placing in _PLACINGS
        }
        st.html(collectives_table(columns, unit, job.message_gbyte))
        kinds = {"pcie", *(link.kind for link in node_of(sizing).links)}
        shares = [(label, link_efficiencies()[kind]) for kind, label in LINK_LABELS.items() if kind in kinds]
        used = ", ".join(
            f"{name} {percent(each.share)}{'' if each.sources else ' (assumed)'}"
            for name, each in [*shares, ("network", link_efficiencies()["network"])]
        )
        st.caption(
            f"Bus bandwidth is for large messages, at these shares of line rate: {used}. Times include latency. "
            + meaning("Packed, scattered")
        )
        if note := two_node_note(columns["packed"]["all_reduce"]):
            st.caption(note)
    if not job_sizes(sizing):
        return
    with right:
        chosen = choice("Collective", "collective", {name: collective_title(name) for name in COLLECTIVES})
        name = next(name for name in COLLECTIVES if name == chosen)
        place = st.container()
        shown = choice(
            "Show", "show", {"message": "By message size", "bandwidth": "Bandwidth by GPUs", "time": "Time by GPUs"}
        )
    if shown == "message":
        with place:
            chart = message_size_chart(
                {placing: columns[placing][name] for placing in columns}, unit, job.message_gbyte
            )
            show_chart(chart, "message sizes", "A collective's time by message size")
        return
    with place, work.section():
        every = work.result(
            "job sizes", "Estimating every job size", _every_size, sizing, job.in_switch, job.fabric_reduces
        )
        curves = {placing: [estimates[name] for estimates in by_size] for placing, by_size in every.items()}
        show_chart(
            job_size_chart(curves, unit, job.message_gbyte, as_time=shown == "time"),
            "job sizes",
            "A collective by job size",
        )


def show_layout(sizing: Sizing, gpus: int, unit: RateUnit) -> None:
    st.subheader("Tensor, pipeline and data parallelism", anchor=False)
    left, right = st.columns([1, 4], gap="medium")
    node = node_of(sizing)
    with left:
        tensor = whole_box("Tensor degree", "tensor", gcd(gpus, node.gpu_count, max_tensor_parallel(node) or 1), gpus)
        pipeline = whole_box("Pipeline degree", "pipeline", 1, gpus // tensor)
    layout = parallel_layout(sizing, tensor, pipeline, gpus // (tensor * pipeline))
    right.html(layout_table(layout, unit))
    for finding in layout.findings:
        right.warning(text.message(str(finding)))
    idle = f"; {count(gpus - layout.gpus, 'GPU')} of the job would be idle" if layout.gpus < gpus else ""
    right.caption(f"Packed, with ranks in the order tensor, data, pipeline. Data parallelism takes the rest{idle}.")
