"""The whole cluster: its pools of servers, on all of its networks."""

import streamlit as st

from fabric.model.errors import DesignError
from fabric.planning.study import Study
from fabric.ui import state
from fabric.ui.design.answer import show_refusal
from fabric.ui.networks import answer, editors
from fabric.ui.widgets import toolbar
from fabric.ui.widgets.output import lazy_tabs

workspace = state.workspace()
study: Study | None = None
with st.container(gap="xsmall"):
    try:
        study = workspace.study(workspace.current)
    except DesignError as error:
        show_refusal(error)
    else:
        answer.show_totals(study, workspace.unit)
        answer.show_remarks(study, "warning")
        answer.show_overview(study)
        answer.show_remarks(study, "note")
toolbar.design_toolbar(study)
toolbar.show_notice()
editors.sidebar()

titles = {"pools": "Pools", "networks": "Networks", "bandwidth": "Bandwidth and checkpoints", "source": "Source"}
name, tab = lazy_tabs(titles, "networks tabs")
with tab:
    if name == "pools":
        editors.pool_editor(study)
    elif name == "networks":
        editors.network_editor(study)
    elif study and name == "bandwidth":
        answer.show_bandwidths(study, workspace.unit)
    elif study:
        answer.show_source(study)
