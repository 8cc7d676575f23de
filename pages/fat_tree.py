"""The home page: one fat tree, its figures, and the designs around it."""

import streamlit as st

from fabric.charts import what_if
from fabric.charts.fat_tree_drawing import fat_tree_drawing
from fabric.topologies.fat_tree.tree import FatTree
from fabric.ui import answer, state, toolbar
from fabric.ui.charts import lazy_tabs, show_chart, show_drawing
from fabric.ui.fat_tree_controls import fat_tree_sidebar
from fabric.ui.wiring_check import show_wiring_check

workspace = state.workspace()
unit = workspace.unit

# The answer goes to the browser first, then the controls, then the charts.
study = answer.show_answer()
toolbar.design_toolbar(study)
toolbar.show_notice()
fat_tree_sidebar(workspace.current, study.sizing if study else None)

if study and isinstance(tree := study.sizing, FatTree):
    left, right = st.columns(2, gap="medium")
    with left:
        drawing, caption = fat_tree_drawing(tree, unit)
        show_drawing(drawing)
        st.caption(caption)
    with right:
        name, tab = lazy_tabs({"splits": "Every split", "leaves": "Leaf count", "radix": "Radix by leaves"}, "tabs")
    with tab:
        if name == "splits":
            show_chart(what_if.splits_chart(tree, workspace.threshold, unit), name, "Nodes against bandwidth")
            st.caption("A dot for each down:up on these leaves, when full. Hollow dots are not fit.")
        elif name == "leaves":
            show_chart(what_if.leaf_count_chart(tree, unit), name, "Spines and cores against leaves")
            st.caption("The fewest that wire evenly, at this radix and split.")
        else:
            show_chart(what_if.radix_heat_map(tree, unit), name, "Bisection by radix and leaves")
            st.caption(f"Bisection in {unit} at this ratio, filled with nodes. A blank cannot be wired.")
    answer.show_formulas(study)
    show_wiring_check(study)
