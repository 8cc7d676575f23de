"""The Find page's answer: the front, and the design chosen on it."""

from functools import partial

import streamlit as st

from fabric.model.errors import quote
from fabric.model.units import count
from fabric.planning.design import Design
from fabric.planning.search.find import Found, find
from fabric.planning.search.proposals import Proposal
from fabric.planning.search.requirement import Requirement
from fabric.planning.study import Study
from fabric.topologies import size_if_possible
from fabric.ui import state, text, work
from fabric.ui.screens import COMPARE, COST, Screen, screen_for
from fabric.ui.training.ranking import Ranking
from fabric.ui.widgets import controls
from fabric.ui.widgets.mirror import mirror
from fabric.ui.widgets.output import show_metrics
from fabric.ui.widgets.toolbar import pin_designs
from fabric.views.cost.catches import catches_of
from fabric.views.cost.front import (
    beside_reference,
    folding_sentence,
    front_chart,
    front_rows,
    marked_bandwidth,
    search_method,
)
from fabric.views.cost.savings import savings_against
from fabric.views.cost.wording import growth_sentences, marked_cost
from fabric.views.wording import headline, size_text

_REMEMBERED = 16


def searched(requirement: Requirement) -> Found:
    """Run the search behind a progress bar, once for each question."""
    question = requirement, state.workspace().prices, state.workspace().site
    words = "Searching every family, split, plane count and rail count"
    return work.result("find", words, find, *question, work.report, key=question, keep=_REMEMBERED)


def _pointed(found: Found) -> Proposal | None:
    typed = state.view("point")
    return next((proposal for place, proposal in enumerate(found.proposals) if str(place) == typed), None)


def listed_of(found: Found) -> list[Proposal]:
    """Choose the proposals to list. Near-duplicates are folded, but for one that the link points at."""
    kept = found.listed(unfolded=state.view("all") == "1")
    return [proposal for proposal in found.proposals if proposal in kept or proposal is _pointed(found)]


def chosen_of(found: Found, default: Proposal | None) -> Proposal | None:
    return _pointed(found) or default


def lead_of(chosen: Proposal, listed: list[Proposal]) -> str:
    if chosen.reference:
        return f"{chosen.reference.vendor}'s reference"
    return f"Design {listed.index(chosen) + 1} of {len(listed)}"


def show_choice(chosen: Proposal, found: Found, requirement: Requirement, lead: str) -> None:
    study = state.workspace().study(chosen.design)
    sizing, unit = study.sizing, state.workspace().unit
    size = size_text(sizing)
    cost, rate = marked_cost(study.bill), marked_bandwidth(study, requirement, unit)
    st.title(text.escaped(f"{lead}: {cost} for {size} at {rate} a node"), anchor=False)
    row = front_rows([study], [chosen], requirement, unit)[0] | {"Fabric cost": cost}
    remarks = {
        "Fabric cost": study.bill.priced_at,
        "Efficiency": "of full bisection",
        "All-to-all": "of line rate",
        "Fabric power": "switches and optics",
        "Switches": f"{row['Ports']}, in {count(sizing.tier_count, 'tier')}",
    }
    show_metrics((key, text.escaped(row[key]), remark) for key, remark in remarks.items())
    st.markdown(f"**{text.escaped(study.design.name)} ({row['Technology']}):** {headline(sizing, unit)}.")
    catches = catches_of(study, chosen)
    serious = " ".join(catch.sentence for catch in catches if catch.is_serious)
    told = serious or catches[0].sentence
    (st.warning if serious else st.markdown)(f"**The catch:** {text.message(told)}")
    show_reference(found, study, requirement)
    _show_growth(study, requirement)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button("Pin", type="primary", icon=":material/push_pin:", on_click=pin_designs, args=(study.design,))
        st.button("Open the design", on_click=_open, args=(study.design, screen_for(study.design.family)))
        st.button("Open its bill", on_click=_open, args=(study.design, COST))
        st.page_link(COMPARE.path, label=f"Compare ({len(state.workspace().pinned)} pinned)")
        st.space("stretch")
        controls.unit_switch()
    findings = [finding for finding in study.findings if finding.level == "warning" and finding.where != "planes"]
    sentences = dict.fromkeys([*(catch.sentence for catch in catches), *map(str, findings + study.bill.notes)])
    if lesser := " ".join(each for each in sentences if each not in told):
        st.caption(text.message(lesser))


def show_reference(found: Found, beside: Study | None, requirement: Requirement) -> None:
    workspace = state.workspace()
    for place, proposal in enumerate(found.proposals):
        if not proposal.reference:
            continue
        title, study = f"{proposal.reference.vendor}'s reference design", workspace.study(proposal.design)
        if beside and beside.design == proposal.design:
            st.markdown(text.escaped(f"This is {title}. Source: {proposal.reference.source or 'recalled'}."))
            continue
        words = beside_reference(beside or study, study, requirement, workspace.unit)
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            st.markdown(f"**{title}:** {text.escaped(words)}", width="content")
            if found.designs:
                st.button(
                    "Show it",
                    type="tertiary",
                    icon=":material/visibility:",
                    on_click=state.set_view,
                    args=("point", str(place)),
                )


def _show_growth(study: Study, requirement: Requirement) -> None:
    if not requirement.grow_to or not size_if_possible(study.design.topology.varied(nodes=requirement.grow_to)):
        return
    grown = state.workspace().study(study.design.replace(nodes=requirement.grow_to))
    for _, _, growth in savings_against([grown], study).growths:
        words = " ".join(growth_sentences(growth, study.prices.currency))
        st.markdown(f"**To grow to {size_text(grown.sizing)}:** {text.escaped(words)}")


def show_front(
    found: Found, listed: list[Proposal], chosen: Proposal, requirement: Requirement, ranking: Ranking
) -> None:
    workspace = state.workspace()
    studies = [workspace.study(proposal.design) for proposal in listed]
    places = [found.proposals.index(proposal) for proposal in listed]
    # New keys clear the last selection, so that any point or row can be chosen next.
    edition = hash((found.designs, tuple(places), chosen.design))
    chart_key, table_key = f"front {edition}", f"front rows {edition}"
    st.plotly_chart(
        front_chart(studies, listed, listed.index(chosen), requirement, workspace.unit),
        key=chart_key,
        alt="Cost against bandwidth of the best designs",
        config={"displayModeBar": False},
        selection_mode="points",
        on_select=partial(_choose_point, chart_key, places),
    )
    st.caption(
        "Click a point to see its design above, or a row to open it. Each but the reference is the cheapest with its "
        f"bandwidth. {search_method(found)}"
    )
    rows = front_rows(studies, listed, requirement, workspace.unit)
    order = list(ranking) or sorted(range(len(listed)), key=lambda at: (at > 0, not listed[at].reference))
    st.dataframe(
        [ranking.get(at, {}) | rows[at] for at in order],
        key=table_key,
        alt="The best designs: the cheapest, the vendor's reference, and the others by cost",
        hide_index=True,
        selection_mode="single-cell",
        on_select=partial(_open_row, table_key, [listed[at].design for at in order]),
    )
    if found.folded_count:
        st.toggle(
            f"List {count(found.folded_count, 'near-duplicate')} too",
            help=folding_sentence(found.folded_count),
            **mirror("find all", state.view("all") == "1", lambda on: state.set_view("all", "1" * on)),
        )


def _choose_point(key: str, places: list[int]) -> None:
    for point in st.session_state[key]["selection"]["points"]:
        if "customdata" in point:
            state.set_view("point", str(places[point["customdata"][0]]))


def _open_row(key: str, designs: list[Design]) -> None:
    for row, _ in st.session_state[key]["selection"]["cells"]:
        _open(designs[row], screen_for(designs[row].family))


@state.action
def _open(design: Design, screen: Screen) -> None:
    """Open a proposed design on a page, without its name, which would stop being true at the first edit."""
    state.update(state.workspace().opened(design.replace(name=None)), f"Opened {quote(design.name)}.", undoable=True)
    state.session().next_screen = screen
