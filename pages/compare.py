"""Pinned designs side by side."""

import streamlit as st

from fabric.formats.saved.presets import classic_designs
from fabric.planning.figures import FIGURES
from fabric.ui import state, text
from fabric.ui.compare import pins
from fabric.ui.compare.report import report_button
from fabric.ui.compare.sections import show_cost_comparison, show_mix_comparison, show_single_losses
from fabric.ui.compare.start import finish_start, start_button
from fabric.ui.training.verdict import show_verdict
from fabric.ui.widgets import controls, toolbar
from fabric.ui.widgets.output import show_chart
from fabric.views import wording
from fabric.views.compare import comparison
from fabric.views.compare.bars import comparison_bars
from fabric.views.compare.notes import note_parts
from fabric.views.tables import named_sentences, side_by_side
from fabric.views.training.verdict import has_verdict

finish_start()
workspace = state.workspace()
unit = workspace.unit
studies = [workspace.study(design) for design in workspace.pinned or classic_designs()]
baseline = studies[workspace.baseline]

leaders = comparison.leaders_sentence(studies, unit)
if is_judged := has_verdict(studies, baseline):
    tools = show_verdict(studies, baseline, leaders)
else:
    st.title(text.message(leaders), anchor=False)
    tools = st.container(gap="xsmall")
if not workspace.pinned:
    tools.markdown("Nothing is pinned yet, so these are the three classic designs.")

with tools.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    if workspace.pinned:
        report_button()
        pins.same_networks_button(studies, baseline)
    else:
        start_button()
        st.button("Pin the three classic designs", on_click=pins.pin_classics)
    st.space("stretch")
    controls.unit_switch()
    with st.popover("Download", icon=":material/download:"):
        toolbar.workspace_downloads()
    toolbar.upload_popover()
with tools:
    toolbar.show_notice()
if is_judged:
    st.subheader("What each design trades", anchor=False)
st.html(named_sentences([(study.design.name, wording.sentence(study, baseline, unit)) for study in studies]))
pins.pins_sidebar()
beside_costs = show_cost_comparison(studies, baseline, has_verdict=is_judged)

headings = [comparison.column_heading(study, baseline) for study in studies]
parts = comparison.money_first(comparison.comparison_parts(studies, baseline, unit), note_parts(studies))
st.container(key="comparison").html(side_by_side(headings, parts))
st.caption(wording.LEGEND)
# Filled last, so that nothing else waits for the wiring.
losses = st.container()
pins.show_warnings(studies)

grid = st.grid(2, min_column_width=400)
for figure in FIGURES:
    if figure.is_charted and not figure.is_of_bill:
        with grid.container():
            st.subheader(figure.label, anchor=False)
            show_chart(
                comparison_bars(figure, studies, baseline, unit),
                figure.label,
                f"{figure.label} of each design",
            )

show_mix_comparison(studies, baseline, beside_costs)

with losses:
    show_single_losses(studies, baseline)
