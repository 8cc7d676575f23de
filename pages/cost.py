"""What the current design costs: the bill, the floor, the phases, and the prices behind them."""

import streamlit as st

from fabric.model.errors import DesignError
from fabric.planning.cluster import cluster_warnings
from fabric.planning.study import Study
from fabric.ui import state, text
from fabric.ui.cost import cost_views, site_views
from fabric.ui.cost.cost_controls import cost_sidebar, price_editor
from fabric.ui.cost.own_parts import show_own_parts
from fabric.ui.cost.quote_view import show_quote
from fabric.ui.widgets import toolbar
from fabric.ui.widgets.design_line import design_link
from fabric.ui.widgets.output import lazy_tabs
from fabric.ui.widgets.remedies import show_with_remedy

workspace = state.workspace()
study: Study | None = None
with st.container(gap="xsmall"):
    try:
        study = workspace.study(workspace.current)
    except DesignError as error:
        st.title("This design cannot be wired, so it has no price", anchor=False)
        st.error(text.message(str(error)))
        design_link(workspace.current)
    else:
        cost_views.show_totals(study, workspace.unit)
        for place, warning in enumerate(cluster_warnings(study)):
            show_with_remedy(warning, f"cluster {place}")
        if study.surplus_warning:
            show_with_remedy(study.surplus_warning, "surplus")
toolbar.design_toolbar(study)
toolbar.show_notice()
cost_sidebar(study.bill if study else None)

titles = {
    "breakdown": "Cost and power",
    "bill": "Bill of materials",
    "floor": "Floor and cables",
    "racks": "Racks",
    "phases": "Phases",
    "quote": "Check a quote",
    "prices": "Prices",
    "own": "Your parts",
}
name, tab = lazy_tabs(titles, "cost tabs")
with tab:
    if name == "prices":
        price_editor(study.bill if study else None)
        cost_views.download("Download the price CSV", "prices", workspace)
    elif name == "own":
        show_own_parts(study.bill if study else None)
    elif study and name == "phases":
        site_views.show_phases(study, workspace.unit)
    elif study and name == "racks" and study.refusal:
        st.info(text.message(f"There are no racks to draw. {study.refusal}"))
    elif study and name == "racks":
        site_views.show_racks(study.installation, study.sizing)
        cost_views.download("Download the racks CSV", "racks", workspace.alone(study.design))
    elif study and name == "floor":
        cost_views.show_floor(study)
    elif study and study.bill.lines and name == "bill":
        cost_views.show_bill(study.bill)
        cost_views.download("Download the bill as CSV", "bom", workspace.alone(study.design))
    elif study and study.bill.lines and name == "quote":
        show_quote(study.bill)
    elif study and study.bill.lines:
        cost_views.show_breakdown(study.bill)
