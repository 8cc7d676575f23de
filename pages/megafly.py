"""One Megafly or dragonfly: its layout, its routes, and how it stands against a fat tree."""

import streamlit as st

from fabric.charts.groups import MOST_MATRIX_GROUPS, group_matrix
from fabric.charts.groups_drawing import group_drawing, ring_drawing
from fabric.model.errors import FabricError
from fabric.model.units import count
from fabric.topologies.groups.grouped import Grouped
from fabric.ui import answer, state, text, toolbar
from fabric.ui.against_fat_tree import show_against_fat_tree
from fabric.ui.charts import lazy_tabs, show_chart, show_drawing
from fabric.ui.groups_controls import groups_sidebar
from fabric.ui.route_explorer import show_route_explorer
from fabric.ui.wiring_check import show_wiring_check

TABS = {"layout": "Layout", "matrix": "Group matrix", "routes": "Routes", "versus": "Against a fat tree"}

workspace = state.workspace()

study = answer.show_answer()
toolbar.design_toolbar(study)
toolbar.show_notice()
groups_sidebar(workspace.current, study.sizing if study else None)

if study and isinstance(fabric := study.sizing, Grouped):
    name, tab = lazy_tabs(TABS, "group tabs")
    with tab:
        try:
            if name == "layout":
                drawings = ring_drawing(fabric, workspace.unit), group_drawing(fabric)
                for column, (drawing, caption) in zip(st.columns(2, gap="medium"), drawings, strict=True):
                    with column:
                        show_drawing(drawing)
                        st.caption(caption)
            elif name == "matrix":
                show_chart(group_matrix(fabric), name, "Which switch joins which groups")
                cut = f" The first {MOST_MATRIX_GROUPS} groups are shown." * (fabric.groups > MOST_MATRIX_GROUPS)
                links = count(fabric.links_per_pair, "link")
                st.caption(
                    f"Any two groups have {links}. The colour shows which switch of the row's group has the first.{cut}"
                )
            elif name == "routes":
                show_route_explorer(fabric)
            else:
                show_against_fat_tree(study.design, fabric)
        except FabricError as error:
            st.info(text.message(f"This view cannot be shown. {error}"))
    answer.show_formulas(study)
    show_wiring_check(study)
