"""The Cost page's views of the installation: racks, halls and phases."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from fabric.model.errors import FabricError, quote
from fabric.model.phasing import PHASE_FIELDS, PhasePolicy
from fabric.model.prices import Prices
from fabric.model.site import Site
from fabric.model.sizing import Sizing
from fabric.model.units import RateUnit, count
from fabric.physical.installation import Installation
from fabric.planning.design import Design
from fabric.planning.halls import larger_hall
from fabric.planning.phases import PhaseOutcome, both_policies
from fabric.planning.study import Study
from fabric.ui import state, text, work
from fabric.ui.widgets.boxes import text_box
from fabric.ui.widgets.mirror import mirror
from fabric.ui.widgets.output import show_drawing
from fabric.views.cost import rollout
from fabric.views.cost.floor import elevation, heights_caveat, racks_sentence, typical_elevations, typical_racks

_MOST_WAYS, _RACKS_IN_A_ROW = 24, 8


def show_halls(study: Study) -> None:
    left, right = st.columns(2, gap="medium")
    left.html(rollout.halls_table(study.installation))
    hint = left.empty()
    left.caption(rollout.POWER_METHOD)
    right.html(rollout.trunks_table(study.installation))
    right.caption(rollout.TRUNKS_METHOD)
    # Last, so that the tables do not wait for it.
    if larger := larger_hall(study):
        hint.markdown(rollout.larger_hall_sentence(larger))


def show_racks(installation: Installation, sizing: Sizing) -> None:
    """The ways in which racks are filled, or the racks from one that the user names."""
    typical = typical_racks(installation)
    heading, box = st.columns([3, 1], vertical_alignment="center")
    heading.subheader(racks_sentence(installation, typical), anchor=False)
    with box:
        settings: dict[str, Any] = {"placeholder": "Go to a rack or device", "label_visibility": "collapsed"}
        text_box("Rack or device", "rack", state.view("rack"), partial(_go_to, installation), **settings)
    if (first := _rack_named(installation, state.view("rack"))) is None:
        drawings = typical_elevations(installation, typical[:_MOST_WAYS])
    else:
        racks = range(first, min(first + _RACKS_IN_A_ROW, installation.halls.rack_count))
        drawings = "".join(elevation(installation, rack) for rack in racks)
    if caveat := heights_caveat(sizing):
        st.markdown(caveat)
    with st.container(key="elevations"):
        show_drawing(drawings)
    st.caption(
        f"Servers fill a rack from the bottom and switches from the top. {rollout.POWER_METHOD} "
        "The racks CSV has every device of every rack."
    )


def _rack_named(installation: Installation, name: str) -> int | None:
    devices, racks = installation.devices, np.arange(installation.halls.rack_count)
    for names, places in ((installation.halls.rack_names, racks), (devices.name, devices.rack)) if name else ():
        if len(found := places[np.char.lower(names.astype(str)) == name.lower()]):
            return int(found[0])
    return None


def _go_to(installation: Installation, typed: str) -> None:
    if (name := typed.strip()) and _rack_named(installation, name) is None:
        examples = f"{installation.halls.rack_names[0]} or {installation.devices.name[-1]}"
        raise FabricError(f"No rack or device is called {quote(name)}. Write one such as {examples}.")
    state.set_view("rack", name)


def show_phases(study: Study, unit: RateUnit) -> None:
    """Show both ways to buy the phases. A design of one phase is shown as if half its nodes came first."""
    design, whole = study.design, study.sizings[-1]
    step = whole.attachment.nodes_per_rail_group
    half = whole.node_count // 2 // step * step or whole.node_count // 2
    per_rack = whole.attachment.nodes_per_domain
    quarter = whole.node_count // per_rack // 4
    example = f"{count(quarter, 'rack')}, {2 * quarter:,} racks" if per_rack > 1 and quarter else half
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text_box(
            f"Nodes after each phase before the last, of {whole.node_count:,}",
            "phase_nodes",
            rollout.phases_text(design.phase_nodes, per_rack),
            lambda typed: state.edit_or_raise(phase_nodes=typed),
            placeholder=f"such as {example}",
            help=PHASE_FIELDS["phase_nodes"],
            width=440,
        )
        st.segmented_control(
            "The bill and the files follow",
            list(rollout.POLICY_TITLES),
            format_func=rollout.POLICY_TITLES.__getitem__,
            required=True,
            **mirror("phase_policy", design.phase_policy, lambda policy: state.edit(phase_policy=policy)),
        )
    start = ""
    if len(study.sizings) == 1 and half:
        study, start = state.workspace().study(design.replace(phase_nodes=half)), f"If {half:,} nodes came first: "
    inputs = study.design.replace(phase_shown=None), study.threshold, study.prices, study.site
    outcomes = work.result("phases", "Wiring each phase both ways", _outcomes, *inputs)
    if not outcomes:
        st.info(text.message(study.bill.refusal))
        return
    if sentence := rollout.phases_sentence(outcomes, study.prices.currency):
        st.html(f'<p class="phases-verdict">{start}{sentence[0].lower() + sentence[1:] if start else sentence}</p>')
    st.html(rollout.phases_table(outcomes, study.prices.currency, unit))
    st.caption(rollout.PHASES_METHOD)


def _outcomes(design: Design, threshold: float, prices: Prices, site: Site) -> dict[PhasePolicy, list[PhaseOutcome]]:
    """Work out the phases under both policies. This runs in a worker, since each is wired and laid out twice."""
    return both_policies(Study(design, threshold, prices, site))
