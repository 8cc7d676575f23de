"""Charts, drawings, tabs, findings and figures on the page."""

from collections.abc import Iterable, Mapping
from typing import Any

import streamlit as st

from fabric.model.findings import Finding
from fabric.ui import state, text
from fabric.ui.widgets.mirror import mirror
from fabric.views.glossary import meaning
from fabric.views.style import Chart


def show_chart(chart: Chart, key: str, description: str) -> None:
    st.plotly_chart(chart, key=key, alt=description, config={"displayModeBar": False})


def show_drawing(svg: str) -> None:
    # st.html strips SVG. A Drawing escapes its texts, and inside a div none is read as Markdown.
    st.markdown(f"<div>{svg}</div>", unsafe_allow_html=True)


def open_tab(titles: Mapping[str, str]) -> str:
    return state.view_among("tab", titles)


def lazy_tabs(titles: Mapping[str, str], key: str) -> tuple[str, Any]:
    """The open tab's name in the URL and its container. Only that one needs drawing."""
    names = {title: name for name, title in titles.items()}
    first, name = next(iter(titles)), open_tab(titles)

    def remember(title: str) -> None:
        state.set_view("tab", "" if names[title] == first else names[title])

    tabs = st.tabs(list(names), **mirror(key, titles[name], remember))
    return name, tabs[list(titles).index(name)]


def show_findings(findings: Iterable[Finding]) -> None:
    for finding in findings:
        (st.warning if finding.level == "warning" else st.info)(text.message(str(finding)))


def show_metrics(metrics: Iterable[tuple[str, str, str]]) -> None:
    """Show a row of figures, each a label, a value and a remark as Markdown. The glossary explains the label."""
    row = st.container(horizontal=True, gap="xsmall", key="metrics")
    for label, value, remark in metrics:
        row.metric(label, value, delta_description=remark, help=meaning(label) or None, border=True, width="content")
