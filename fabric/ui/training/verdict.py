"""The verdict at the top of Compare."""

from collections.abc import Sequence
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fabric.planning.study import Study
from fabric.planning.workspace import Workspace
from fabric.ui import state, text, work
from fabric.ui.screens import TRAINING
from fabric.ui.training.job_controls import job_row
from fabric.views.tables import plain_table
from fabric.views.training.verdict import verdict_on

_WINNER = "verdict winner"


def _inputs(workspace: Workspace) -> tuple[object, ...]:
    return workspace.pinned, workspace.baseline, workspace.training, workspace.prices, workspace.site


def last_winner() -> str:
    """The name of the pin that won on Compare, if nothing that the verdict rests on has changed since."""
    inputs, winner = st.session_state.get(_WINNER, (None, ""))
    return winner if inputs == _inputs(state.workspace()) else ""


def show_verdict(studies: Sequence[Study], baseline: Study, fallback_title: str) -> DeltaGenerator:
    """The page's headline and the verdict's table, then the job that it is for. Returns a place under the table."""
    workspace, top, under_table = (
        state.workspace(),
        st.container(gap="xsmall", key="verdict"),
        st.container(gap="xsmall"),
    )
    reasons = st.container(gap="xsmall")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        job_row()
        st.page_link(TRAINING.path, label="More of the job", icon=":material/tune:")
    key = _inputs(workspace)
    verdict = None
    with top, work.section():
        verdict = work.result(
            "verdict", "Searching each design's layout", verdict_on, studies, baseline, workspace.training, work.report,
            key=key,
        )  # fmt: skip
    # As HTML, since names are users' text and a heading must not read them as Markdown.
    top.html(f'<h1 class="verdict">{escape((verdict and verdict.headline) or fallback_title)}</h1>')
    if verdict:
        st.session_state[_WINNER] = key, verdict.winner
        top.html(f"<p>{escape(verdict.job)}</p>{plain_table(verdict.rows)}")
        if verdict.remarks:
            reasons.html(
                f'<div class="sentences">{"".join(f"<p>{escape(each)}</p>" for each in verdict.remarks)}</div>'
            )
        st.expander("How is the verdict reached?").caption(text.escaped(" ".join(verdict.methods)))
    return under_table
