"""A Megafly or a dragonfly beside the fat tree for the same nodes and switch."""

import streamlit as st

from fabric.model.units import count
from fabric.planning import rivals
from fabric.planning.design import Design
from fabric.planning.figures import FIGURES
from fabric.topologies import FAMILIES
from fabric.topologies.groups.grouped import Grouped
from fabric.ui import state
from fabric.ui.widgets.output import show_drawing
from fabric.ui.widgets.toolbar import pin_designs
from fabric.views.compare.comparison import cost_lines, figure_lines
from fabric.views.design.what_if import switches_over_size
from fabric.views.tables import side_by_side

_SHOWN_KEYS = (
    "switch_count", "comparable_oversubscription", "switch_link_count", "long_link_count", "bisection_gbyte_s",
    "all_to_all_gbyte_s", "worst_case_gbyte_s", "valiant_gbyte_s", "max_hops", "mean_hops",
)  # fmt: skip
_LABELS = {figure.key: figure.label for figure in FIGURES}
_SHOWN = [_LABELS[key] for key in _SHOWN_KEYS]


def show_against_fat_tree(design: Design, fabric: Grouped) -> None:
    workspace, title = state.workspace(), FAMILIES[design.family].title
    match = rivals.against_fat_tree(design, fabric)
    tree, grouped = workspace.study(match.tree), workspace.study(match.grouped)
    nodes = count(tree.result.node_count, "node")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"No three-tier fat tree of this switch holds {fabric.node_count:,} nodes, so both are shown at its "
            f"largest: **{nodes}**."
            if match.is_shrunk
            else f"Both hold **{nodes}**, on the same switch.",
            width="stretch",
        )
        st.button("Pin both", icon=":material/push_pin:", on_click=pin_designs, args=(match.tree, match.grouped))
    left, right = st.columns([3, 2], gap="medium")
    lines = {line.label: line for line in figure_lines([tree, grouped], tree, workspace.unit)}
    shown = cost_lines([tree, grouped], tree, workspace.unit)[:1] + [lines[label] for label in _SHOWN if label in lines]
    left.html(side_by_side(["Fat tree", title], {"": shown}))
    with right:
        curves = rivals.over_cluster_size(fabric)
        show_drawing(switches_over_size(curves, fabric.node_count))
        saves = rivals.saves_switches_from(curves[design.family], curves["fat-tree"])
        st.caption(
            (
                f"With every group full, the {title} needs fewer switches from about {saves:,} nodes."
                if saves
                else "The fat tree keeps up at its largest size."
            )
            + " Each line ends where its family does."
        )
