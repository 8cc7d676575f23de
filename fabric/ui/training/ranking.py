"""Find's designs, ranked by cost a token."""

from collections.abc import Sequence

import streamlit as st

from fabric.planning.design import Design
from fabric.planning.training import by_cost_per_token
from fabric.ui import state, text, work
from fabric.ui.training.job_controls import job_row
from fabric.ui.widgets.view_controls import choice
from fabric.views.training.wording import ranking_cells, ranking_sentence

Ranking = dict[int, dict[str, str]]
"""The columns that each design gains, by its place in the list. The cheapest a token comes first."""


def ranking_of(designs: Sequence[Design]) -> Ranking:
    """Draw the choice of order and the job. Empty unless the designs are ranked by cost a token."""
    if not (designs and designs[0].node):
        return {}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        words = "Cost a token counts GPUs, network and electricity, and how fast each design trains the job."
        if choice("Rank by", "rank", {"cost": "Fabric cost", "token": "Cost a token"}, words) == "cost":
            return {}
        job_row()
    workspace = state.workspace()
    studies, job = list(map(workspace.study, designs)), workspace.training
    with work.section():
        key = tuple(designs), job, workspace.prices, workspace.site
        words = "Searching each design's layout"
        outcomes, baseline = work.result("ranking", words, by_cost_per_token, studies, job, work.report, key=key)
        st.caption(text.escaped(ranking_sentence(job, baseline)))
        return {designs.index(outcome.study.design): ranking_cells(outcome) for outcome in outcomes}
    return {}
