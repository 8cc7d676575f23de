"""The phase after which every page and file takes the cluster."""

from dataclasses import replace

import streamlit as st

from fabric.model.phasing import phase_counts
from fabric.planning.design import Design
from fabric.ui import state
from fabric.ui.widgets.mirror import mirror


def _phase_count(design: Design) -> int:
    return len(phase_counts(design.phase_nodes)) + 1


def phase_picker() -> None:
    """Offer the phases, if some design has any. Like --phase, the choice applies to all designs."""
    # It always takes one place, or the first phase typed would rebuild the sidebar below and close what is open there.
    workspace, slot = state.workspace(), st.sidebar.empty()
    phased = [design for design in (workspace.current, *workspace.pinned) if design.phase_nodes]
    if not phased:
        return
    last = max(map(_phase_count, phased))
    slot.segmented_control(
        "Show the cluster after phase",
        range(1, last + 1),
        format_func=lambda phase: f"{phase} (all)" if phase == last else str(phase),
        required=True,
        **mirror("phase shown", phased[0].phase_shown or last, _show, last),
    )


def _show(phase: int) -> None:
    def at_phase(design: Design) -> Design:
        return design.replace(phase_shown=min(phase, _phase_count(design)))

    workspace = state.workspace()
    state.update(replace(workspace, current=at_phase(workspace.current), pinned=tuple(map(at_phase, workspace.pinned))))
