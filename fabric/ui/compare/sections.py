"""What the compared designs save or cost, and what growing from one to another takes."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fabric.model.sizing import Sizing
from fabric.planning.design import Design
from fabric.planning.resilience import single_losses
from fabric.planning.study import Study
from fabric.ui import state, text, work
from fabric.ui.jobs.job_cluster import show_notes, show_warnings
from fabric.ui.jobs.mix_choice import compared_toggle, mix_controls
from fabric.ui.jobs.mix_runs import run_mix
from fabric.ui.jobs.mix_view import show_spreads
from fabric.ui.widgets.toolbar import pin_designs
from fabric.views.compare.comparison import Line
from fabric.views.compare.losses import loss_lines
from fabric.views.compare.mix import MIX_METHODS, VERDICT_METHOD, compare_mix, mix_lines
from fabric.views.cost.savings import savings_against
from fabric.views.cost.tables import growth_table
from fabric.views.cost.wording import growth_sentences
from fabric.views.tables import named_sentences, side_by_side
from fabric.views.wording import size_text


def show_cost_comparison(studies: Sequence[Study], baseline: Study, *, has_verdict: bool) -> DeltaGenerator:
    """Show the break-evens and growth bills, and return a place between them. A verdict folds the former away."""
    arguments, currency = savings_against(studies, baseline), baseline.prices.currency
    with st.expander("The break-even, for any job") if has_verdict and arguments.sentences else st.container():
        if arguments.sentences:
            if not has_verdict:
                st.subheader("Is it worth the money?", anchor=False)
            st.html(named_sentences(arguments.sentences))
        for assumed in arguments.assumptions:
            st.caption(text.escaped(f"{assumed} Set prices on the Cost page."))
    place = st.container()
    for small, large, growth in arguments.growths:
        st.subheader(f"Growing from {small.sizing.node_count:,} to {large.sizing.node_count:,} nodes", anchor=False)
        words = " ".join(growth_sentences(growth, currency))
        st.html(
            named_sentences([(f"{small.design.name} to {large.design.name}", words)]) + growth_table(growth, currency)
        )
        st.caption(
            "Prices include spares. A cable is reused only where one of its part and length is needed; labour and "
            "downtime are not priced. Links that only change port on the same two switches are not counted."
        )
        st.button(
            "Pin the two as phases of one design",
            key=f"phases {(small.design.name, large.design.name)}",
            icon=":material/push_pin:",
            on_click=_pin_ready,
            args=(
                large.design.replace(phase_nodes=small.sizing.node_count),
                f"{size_text(large.sizing)}, in two phases",
            ),
        )
        if (early := growth.early) and early.moved_links < growth.moved_links:
            name = f"{size_text(small.sizing)}, ready for {size_text(large.sizing)}"
            st.button(
                f"Pin the smaller design with all {early.amount:,} {early.what}",
                key=f"early {(small.design.name, large.design.name)}",
                icon=":material/push_pin:",
                on_click=_pin_ready,
                args=(small.design.replace(**early.changes), name),
            )
    return place


@state.action
def _pin_ready(design: Design, name: str) -> None:
    pin_designs(design.replace(name=name))


def show_single_losses(studies: Sequence[Study], baseline: Study) -> None:
    """Show what one failure costs each design. This can be slow, so call it last, in a container placed earlier."""
    with work.section():
        sizings = tuple(study.sizing for study in studies)
        lines, reasons = work.result("losses", "Failing spines, cores and links", _losses, sizings, baseline.sizing)
        _show_losses(
            studies, lines, [(study.design.name, why) for study, why in zip(studies, reasons, strict=True) if why]
        )


def _losses(sizings: Sequence[Sizing], baseline: Sizing) -> tuple[list[Line], list[str]]:
    """The table's lines, and for each design the reason, if any, why it was not tried."""
    reasons = []
    for done, sizing in enumerate(sizings):
        work.report(done / len(sizings))
        reasons.append(single_losses(sizing).reason)
    return loss_lines(sizings, baseline), reasons


def _show_losses(studies: Sequence[Study], lines: list[Line], reasons: list[tuple[str, str]]) -> None:
    if lines or reasons:
        st.subheader("All-to-all rate lost to one failure, with ECMP", anchor=False)
    if lines:
        st.html(side_by_side([study.design.name for study in studies], {"": lines}))
        st.caption(
            "Worked out on the wiring. ≥ marks where only a sample of the parts was tried. ECMP goes on splitting "
            "equally, so it can lose far more than the failed part carried. Adaptive routing wins most of that back: "
            "try the same failure with the best routing on the Traffic page."
        )
    if reasons:
        st.html(named_sentences(reasons))


_SCROLL = "<script>setTimeout(() => document.getElementById('mix-comparison')?.scrollIntoView(), 400)</script>"


def show_mix_comparison(studies: Sequence[Study], baseline: Study, beside_costs: DeltaGenerator) -> None:
    """Show the job mix on each design, once that is switched on. Its verdicts go `beside_costs`, far up the page."""
    st.subheader("What a job mix gets on each design", anchor="mix-comparison")
    compared_toggle("Run the job mix")
    if not state.workspace().workload.compared:
        return
    # The Jobs page's button leads here, far down the page: once to the progress bar, and again to the results.
    _scroll_here()
    with suppress(work.Stopped):
        if verdicts := _show_results(studies, baseline):
            beside_costs.html(named_sentences(verdicts))
            beside_costs.caption(f"{VERDICT_METHOD} [See the job mix](#mix-comparison).")
    _scroll_here()
    st.session_state["scroll to mix"] = False


def _scroll_here() -> None:
    if st.session_state.get("scroll to mix"):
        st.html(_SCROLL, unsafe_allow_javascript=True)


def _show_results(studies: Sequence[Study], baseline: Study) -> list[tuple[str, str]]:
    """Run the mix on each design, show the results, and return the verdicts."""
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        mix_controls()
    # One place for all progress bars, which would otherwise each leave a gap.
    with st.container(gap=None):
        compared = compare_mix(
            studies, baseline, lambda place, target: run_mix(target, f"Design {place + 1} of {len(studies)}. ")
        )
    st.html(named_sentences(compared.sentences))
    if not (reports := compared.reports):
        return []
    if charted := {name: report.spreads for name, report in reports.items() if report.spreads}:
        show_spreads(lambda collective: [(name, spreads[collective]) for name, spreads in charted.items()], "design")
    st.html(side_by_side(list(reports), mix_lines(list(reports.values()), state.workspace().unit)))
    show_warnings(compared.common_findings)
    show_notes(compared.common_findings, *MIX_METHODS)
    if compared.own_findings:
        st.html(named_sentences(compared.own_findings))
    return compared.verdicts
