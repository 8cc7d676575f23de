"""The parts of the GPU nodes page that show a node."""

from functools import lru_cache

import streamlit as st

from fabric.model.errors import FabricError, quote
from fabric.model.node import MAX_GPUS, MAX_NICS, NodeTopology
from fabric.model.node_record import read_numbers, write_numbers
from fabric.model.node_text import catalogue_id, node_from_text
from fabric.model.units import RateUnit
from fabric.nodes.bandwidth import whole_domain
from fabric.nodes.findings import node_findings
from fabric.nodes.pick import POLICIES, pick_gpus
from fabric.ui import state, text
from fabric.ui.gpus.node_editor import domain_question, gpu_model_question
from fabric.ui.widgets.mirror import mirror
from fabric.ui.widgets.node_picker import node_choices
from fabric.ui.widgets.output import show_drawing, show_findings, show_metrics
from fabric.ui.widgets.view_controls import whole_box
from fabric.views.nodes.assumptions import assumptions
from fabric.views.nodes.drawing import node_drawing
from fabric.views.nodes.picks import pick_reason
from fabric.views.nodes.tables import (
    matrix_drawing,
    nic_table,
    node_answer,
    node_figures,
    nodes_side_by_side,
    tensor_table,
)

_picked = lru_cache(maxsize=64)(pick_gpus)


def show_figures(node: NodeTopology, unit: RateUnit) -> None:
    name = text.escaped(node.name) if catalogue_id(node) else text.message(quote(node.name, 200))
    figures = node_figures(node, unit)
    st.title(f"{name}: {node_answer(figures)}", anchor=False)
    show_metrics((label, value, text.escaped(remark)) for label, (value, remark) in figures.items())


def show_doubts(node: NodeTopology) -> None:
    """Show an imported node's assumptions and any warnings. The catalogue's estimates stand with its sources."""
    if node.assumed and not catalogue_id(node):
        row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False)
        listed = "; ".join(
            f"{each.label}: {quote(each.value, 200) if each.fact in ('fabric_nics', 'gpu_model') else each.value}"
            for each in assumptions(node)
        )
        row.warning(f"**Assumed** (change or confirm it under Edit): {text.message(listed)}.")
        if node.assumed & {"gpu_model", "link_gbyte_s"}:
            with row:
                gpu_model_question(node)
    for finding in node_findings(node):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            show_findings([finding])
            if finding.where == "domain_gpus":
                domain_question(node)


def show_inside(node: NodeTopology, unit: RateUnit) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show_drawing(node_drawing(node, unit))
    with right:
        show_drawing(matrix_drawing(node, unit))
        st.caption(f"GPU to GPU in {unit}, the rest idle. ≤ marks a pair that has only PCIe.")
    left, right = st.columns(2, gap="medium")
    left.html(tensor_table(node))
    if node.fabric_nics:
        right.html(nic_table(node))
    estimates = [f"Estimated: {each}" for each in assumptions(node)] if catalogue_id(node) else []
    if lines := [*estimates, *node.notes, *(f"Source: {source}" for source in node.sources)]:
        st.expander("Estimates, notes and sources" if estimates else "Notes and sources").text("\n".join(lines))


def show_picker(node: NodeTopology, unit: RateUnit) -> None:
    if max(node.gpu_count, len(node.nics)) * node.nodes_per_domain <= min(MAX_GPUS, MAX_NICS):
        node = whole_domain(node)
    try:
        busy = tuple(gpu for gpu in read_numbers(state.view("busy")) if gpu < node.gpu_count)
    except FabricError:
        busy = ()
    left, right = st.columns([1, 4], gap="medium")
    with left:
        size = whole_box("GPUs wanted", "pick", 2, node.gpu_count)
    mirrored = mirror("busy", list(busy), lambda gpus: state.set_view("busy", write_numbers(gpus)), node.gpu_count)
    right.pills("Busy GPUs", range(node.gpu_count), selection_mode="multi", wrap=True, **mirrored)
    for column, policy in zip(st.columns(2, gap="medium"), POLICIES, strict=True):
        pick = _picked(node, size, busy, policy)
        with column:
            st.subheader(f"`{policy}` picks {write_numbers(pick.gpus) or 'nothing'}", anchor=False)
            show_drawing(node_drawing(node, unit, pick.gpus, busy))
            st.text(pick_reason(node, pick, unit))


def show_beside(node: NodeTopology, unit: RateUnit) -> None:
    choices = node_choices()
    default = "dgx-h100" if catalogue_id(node) == "mi300x" else "mi300x"
    chosen = state.view_among("beside", choices.values(), default)
    shown = next(label for label, node_text in choices.items() if node_text == chosen)
    mirrored = mirror("beside", shown, lambda label: state.set_view("beside", choices[label]), tuple(choices))
    st.selectbox("Beside", list(choices), width=420, **mirrored)
    nodes = node, node_from_text(chosen)
    for column, each in zip(st.columns(2, gap="medium"), nodes, strict=True):
        with column:
            st.text(each.name)
            show_drawing(node_drawing(each, unit))
    st.html(nodes_side_by_side(nodes, unit))
