"""The report, straight from Compare."""

import streamlit as st

from fabric.ui import state
from fabric.ui.screens import EXPORT
from fabric.ui.widgets.downloads import export_button


def report_button() -> None:
    """Offer the report. One with a job mix takes long, so the Export page makes that behind a progress bar."""
    workspace = state.workspace()
    if not workspace.workload.compared:
        export_button("Report", "html", workspace, "designs", key="report", type="primary", icon=":material/download:")
    st.page_link(EXPORT.path, label="Report and other files" if workspace.workload.compared else "Other files")
