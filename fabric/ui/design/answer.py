"""The top of a design page: the answer, the figures, the verdict and the warnings."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from fabric import topologies
from fabric.model.errors import DesignError
from fabric.model.units import RateUnit, bandwidth, count, money, percent, ratio
from fabric.planning.study import Study
from fabric.topologies import FAMILIES
from fabric.ui import state, text, work
from fabric.ui.screens import TRAFFIC
from fabric.ui.widgets.node_picker import suited_settings_offer
from fabric.ui.widgets.output import show_metrics
from fabric.ui.widgets.remedies import fix_button, show_with_remedy
from fabric.views.cost.wording import marked_cost, marked_power
from fabric.views.tables import formulas_table, plain_table
from fabric.views.wording import (
    MARKS,
    certainty_mark,
    design_headline,
    fitness_text,
    main_pool_caveat,
    marked_bisection,
    marked_rate,
    marked_share,
)

WIRING_CHECK = "wiring check"


def cost_text(study: Study) -> str:
    """Word the cost and power as Markdown, such as `$469k and 7.59 kW at planning prices`."""
    bill = study.totals
    if bill.refusal:
        return "no price (the Cost page says why)"
    cost = "an unknown cost" if bill.cost is None else marked_cost(bill)
    drawn = "unknown power" if bill.power_kw is None else marked_power(bill)
    return text.escaped(f"{cost} and {drawn}" + ("" if bill.cost is None else f" at {bill.priced_at}"))


# Sent at once, the rest of the page would share the answer's frame and hold it up behind the charts.
_PAINT_PAUSE_S = 0.09


@contextmanager
def answering() -> Iterator[Study | None]:
    """The current design's study; None, with the way out shown, if it cannot be wired.

    The block runs while the browser paints the figures. It should prepare charts, and draw nothing.
    """
    workspace, top = state.workspace(), st.container(gap="xsmall")
    try:
        study = workspace.study(workspace.current)
    except DesignError as error:
        with top:
            show_refusal(error)
        yield None
        return
    with top:
        st.title(design_headline(study, workspace.unit), anchor=False)
        _metrics(study, workspace.unit)
    painted = time.monotonic() + _PAINT_PAUSE_S
    # Lets the server send the figures before the block takes the processor.
    time.sleep(_PAINT_PAUSE_S / 5)
    yield study
    time.sleep(max(0, painted - time.monotonic()))
    with top:
        _verdict(study, workspace.unit)
        _findings(study)
        suited_settings_offer(study)
        if caveat := main_pool_caveat(study):
            st.caption(caveat)


def show_refusal(error: DesignError) -> None:
    """The limit that an impossible design breaks, and the way out."""
    st.title("This design cannot be wired", anchor=False)
    st.error(text.message(str(error)))
    if error.fix:
        fix_button(error.fix, "nearest", primary=True)


def _metrics(study: Study, unit: RateUnit) -> None:
    sizing, mark = study.sizing, certainty_mark(study.sizing)
    per_gpu = sizing.per_gpu_gbyte_s
    onward = "up" if sizing.spines or not sizing.up_ports else "to switches"
    shape = FAMILIES[sizing.topology.family].title if sizing.valiant else f"in {count(sizing.tier_count, 'tier')}"
    metrics = (
        (
            "Nodes",
            f"{sizing.node_count:,}",
            count(sizing.gpu_count, "GPU") if sizing.gpu_count else count(sizing.endpoint_count, "endpoint"),
        ),
        ("Bisection", marked_bisection(sizing, unit), f"{sizing.bisection_is}, one way"),
        (
            "Oversubscription",
            "–" if sizing.comparable_oversubscription is None else ratio(sizing.speed_ratio),
            f"{sizing.down_ports} down, {sizing.up_ports} {'faster ' * (sizing.down_port_share < 1)}{onward}",
        ),
        (
            "Per-node bandwidth",
            mark + bandwidth(sizing.per_node_gbyte_s, unit),
            f"{mark}{bandwidth(per_gpu, unit)} per GPU" if per_gpu else "across the bisection",
        ),
        ("Efficiency", marked_share(sizing.efficiency, mark), "of full bisection"),
        (
            "Switches",
            f"{study.networks[0].switch_count if study.shares_compute else sizing.switch_count:,}",
            "as on the Networks page" if study.shares_compute else shape,
        ),
    )
    show_metrics(metrics)


def _verdict(study: Study, unit: RateUnit) -> None:
    sizing, fit = study.sizing, study.sizing.fits_all_to_all(study.threshold)
    share, threshold = percent(sizing.all_to_all_share), percent(study.threshold)
    if share == threshold and not fit:
        share = f"just under {share}"
    else:
        share = marked_share(sizing.all_to_all_share, MARKS[sizing.all_to_all.certainty])
    verdict = (
        f"**{fitness_text(fit, sizing.all_to_all.certainty)}:** {marked_rate(sizing.all_to_all, unit)} per "
        f"endpoint is {share} of line rate; the threshold is {threshold}."
    )
    if sizing.valiant and sizing.max_hops and sizing.long_links:
        verdict += (
            f"  \n**Worst case,** each group sending to the next: {marked_rate(sizing.worst_case, unit)} with adaptive "
            f"minimal routing, {marked_rate(sizing.valiant, unit)} with adaptive Valiant routing."
        )
    verdict += f"  \n**The fabric:** {cost_text(study)}."
    if study.cluster and study.networks[1:]:
        verdict += text.escaped(
            f" All {len(study.networks)} networks: {money(study.bill.cost, study.prices.currency)}."
        )
    (st.success if fit else st.warning)(verdict)


def _findings(study: Study) -> None:
    for place, finding in enumerate(study.findings):
        show_with_remedy(finding, f"finding {place}")


def show_formulas(study: Study) -> None:
    section = st.expander("How is this computed?", key="formulas", on_change="rerun")
    if not section.open:
        return
    section.html(formulas_table(topologies.explain(study.sizing, state.workspace().unit)))


def show_wiring_check(study: Study) -> None:
    section = st.expander("Check on the wiring", key=WIRING_CHECK, on_change="rerun")
    if not section.open:
        return
    from fabric.views.design.wiring_check import check_rows

    with section, work.section():
        words = "Wiring and routing the design"
        rows = work.result("wiring check", words, check_rows, study.sizing, state.workspace().unit)
        st.html(plain_table(rows))
        st.caption("The wiring's bisection is its minimum cut: exact, or a proven floor and the smallest cut found.")
        st.page_link(TRAFFIC.path, label="More patterns, and failures, on the Traffic page")
