"""A mix on one cluster."""

from collections.abc import Callable

import streamlit as st

from fabric.jobs.collectives import Collective
from fabric.jobs.mix_report import Spread
from fabric.jobs.placed_traffic import SHOWN
from fabric.jobs.target import Target
from fabric.model.units import count
from fabric.ui import state, text
from fabric.ui.jobs.job_cluster import show_notes, show_warnings
from fabric.ui.jobs.mix_choice import set_workload
from fabric.ui.jobs.mix_runs import run_mix
from fabric.ui.screens import COMPARE
from fabric.ui.widgets.output import show_chart, show_metrics
from fabric.views.collectives.wording import collective_title
from fabric.views.jobs import mix_text
from fabric.views.jobs.spread_bars import spread_bars


def show_mix(target: Target) -> str:
    """Run and show the workspace's mix, and return the headline."""
    report, unit = run_mix(target), state.workspace().unit
    show_metrics(mix_text.mix_metrics(report, unit))
    findings = [*report.findings, *target.findings]
    show_warnings(findings)
    if by_size := report.spreads_by_size:
        show_spreads(
            lambda name: [(f"≤ {size:,} GPUs", spreads[name]) for size, spreads in by_size.items()], "job size"
        )
    together = (
        f"Of {count(report.job_count, 'job')}, those on one node included, "
        f"{mix_text.kept_text(report.one_leaf_share)} land {mix_text.together_words(report)}. "
    )
    st.markdown(together * bool(report.leaf_noun) + text.escaped(state.workspace().workload.chosen_mix().description))
    if st.button("Run this mix on each pinned design", icon=":material/compare_arrows:"):
        set_workload("compared", True)
        st.session_state["scroll to mix"] = True
        st.switch_page(COMPARE.path)
    methods = (mix_text.SPREAD_METHOD, mix_text.SHARING_MODEL) if target.sizing else ()
    show_notes(findings, *methods)
    return mix_text.mix_headline(report)


def show_spreads(rows: Callable[[Collective], list[tuple[str, Spread]]], by: str) -> None:
    grid = st.grid(2, min_column_width=400)
    for name in SHOWN:
        with grid.container():
            title = f"{collective_title(name)} by {by}"
            st.subheader(title, anchor=False)
            show_chart(spread_bars(rows(name), state.workspace().unit), f"spread {name}", title)
    st.caption(
        "While sharing links. A bar ends at the median, and its whisker goes back to the slowest tenth. "
        "The share kept is the mean, against a fabric that blocks nothing."
    )
