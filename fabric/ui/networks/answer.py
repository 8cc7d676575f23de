"""The Networks page's answer: the totals, the drawing, a row for each network, and what a checkpoint takes."""

import streamlit as st

from fabric.model.blueprints import blueprint_of
from fabric.model.errors import FabricError
from fabric.model.quantities import read_number
from fabric.model.site import Site
from fabric.model.units import RateUnit, bandwidth, count, power
from fabric.planning.checkpoint import USUAL_CHECKPOINT_GBYTE, Checkpoint, estimate_checkpoint, storage_pool
from fabric.planning.cluster import departures, racks_in_use, storage_gbyte_s
from fabric.planning.design import Design
from fabric.planning.study import Study
from fabric.ui import state, text, work
from fabric.ui.widgets.boxes import text_box
from fabric.ui.widgets.output import show_drawing, show_findings, show_metrics
from fabric.ui.widgets.remedies import show_with_remedy
from fabric.views.cluster import tables
from fabric.views.cluster.drawing import cluster_drawing
from fabric.views.cost.wording import marked_cost, marked_power
from fabric.views.tables import plain_table
from fabric.views.wording import MARKS

_CHECKPOINT_GBYTE = (0.001, 1e9)


def show_totals(study: Study, unit: RateUnit) -> None:
    bill, result = study.all_networks_bill, study.result
    st.title(text.escaped(tables.headline(study)), anchor=False)
    links = sum(each.endpoint_link_count + each.switch_link_count for each in study.networks)
    racks = result.rack_count or 0
    used = racks_in_use(study) or racks
    each = f"up to {bill.floor.rack_plan.rack.kw:g} kW each" if bill.floor else ""
    metrics = [
        ("All networks", marked_cost(bill), bill.priced_at),
        ("Switches", f"{sum(each.switch_count for each in study.networks):,}", count(links, "link")),
        ("Racks in use", f"{used:,}", f"and {racks - used:,} kept free")
        if used < racks
        else ("Racks", f"{racks:,}" if racks else "–", each),
        (
            "Power with servers",
            MARKS["estimate"] + power(result.cluster_power_kw),
            f"{marked_power(bill)} in networks",
        ),
    ]
    if storage := storage_gbyte_s(study):
        gpus = study.sizing.gpu_count
        metrics.append(
            (
                "Storage",
                MARKS["estimate"] + bandwidth(storage, unit),
                f"{bandwidth(storage / gpus, unit)} a GPU" if gpus else "",
            )
        )
    show_metrics((label, text.escaped(value), text.escaped(remark)) for label, value, remark in metrics)


def show_overview(study: Study) -> None:
    with st.container(key="cluster-overview", gap="xxsmall"):
        show_drawing(cluster_drawing(study))
        st.html(plain_table(tables.network_rows(study)))
    if not study.cluster:
        st.info("This is the compute network alone. Choose a blueprint in the sidebar, or add pools and networks here.")


def show_remarks(study: Study, level: str) -> None:
    """Warnings explain the totals, so they go above the drawing, and notes below it."""
    for place, finding in enumerate(study.findings):
        if finding.where in ("cluster_spec", "nodes") and finding.level == level:
            show_with_remedy(finding, f"cluster {place}")
    show_findings(gap for gap in study.bill.gaps if gap.level == level)


def show_bandwidths(study: Study, unit: RateUnit) -> None:
    st.html(plain_table(tables.pool_rows(study, unit)))
    st.caption(tables.METHOD)
    if study.refusal or not storage_pool(study):
        return
    typed = state.view("checkpoint_gbyte") or str(USUAL_CHECKPOINT_GBYTE)
    help_text = "By default Llama 3.1 405B, at 14 bytes a parameter with its optimizer."
    text_box("Checkpoint (GB)", "checkpoint", typed, _set_checkpoint, width=200, help=help_text)
    with work.section():
        try:
            gbyte = _read_checkpoint(typed)
            checkpoint = work.result("checkpoint", "Routing the checkpoint", _checkpoint, study.design, study.site)
        except FabricError as error:
            st.warning(text.message(str(error)))
        else:
            st.markdown(text.escaped(tables.checkpoint_text(checkpoint._replace(gbyte=gbyte), unit)))


def _checkpoint(design: Design, site: Site) -> Checkpoint:
    return estimate_checkpoint(Study(design, site=site))


def _read_checkpoint(typed: str) -> float:
    return read_number(typed.upper(), "Checkpoint", *_CHECKPOINT_GBYTE, unit="GB")


def _set_checkpoint(typed: str) -> None:
    state.set_view("checkpoint_gbyte", typed.strip() and f"{_read_checkpoint(typed):.15g}")


def show_source(study: Study) -> None:
    if not (name := study.design.cluster_blueprint):
        st.info("This cluster follows no blueprint.")
        return
    st.markdown(text.escaped(f"The rules are from the {blueprint_of(name).source}. This result departs from it here:"))
    st.markdown("\n".join(f"- {text.escaped(sentence)}" for sentence in departures(study)))
