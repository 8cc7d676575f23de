"""Update a pinned design with the one that is open."""

import streamlit as st

from fabric.model.errors import quote
from fabric.planning.design import DEFAULT_NAME, Design
from fabric.planning.study import Study
from fabric.planning.workspace import Workspace
from fabric.ui import state, text
from fabric.views.changes import design_changes, truly_named

_LAST_PIN = "last pin"


def remember(name: str) -> None:
    """Note the pin that the open design came from, as an edit drops an automatic name."""
    st.session_state[_LAST_PIN] = name


def _as_pin(pin: Design, design: Design) -> Design:
    """Return the design as it would replace the pin, which keeps its notes and any name that is not automatic."""
    return truly_named(design.replace(name=pin.name, notes=pin.notes))


def would_change(pin: Design) -> bool:
    return _as_pin(pin, state.workspace().current) != pin


def _source(workspace: Workspace) -> Design | None:
    pins, name = {pin.name: pin for pin in workspace.pinned}, workspace.current.name
    return pins.get(st.session_state.get(_LAST_PIN, "") if name == DEFAULT_NAME else name)


def update_button() -> None:
    """Offer to update the pin that the open design came from. It always takes one place, so nothing is rebuilt."""
    pin, slot = _source(state.workspace()), st.empty()
    if pin and would_change(pin):
        hint = text.message(f"Replace the pinned {quote(pin.name)} with this design.")
        slot.button("Update pin", key="update pin", help=hint, on_click=update, args=(pin.name,))


def warn_of_stale_pin() -> None:
    """Say what the open design has that its pin lacks, on a page whose files come from the pins."""
    workspace = state.workspace()
    if (pin := _source(workspace)) and would_change(pin):
        changes = design_changes(pin, _as_pin(pin, workspace.current)) or "its inputs"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(text.message(f"Files of the pinned {quote(pin.name)} lack your latest changes: {changes}."))
            update_button()


@state.action
def update(name: str) -> None:
    workspace = state.workspace()
    place = workspace.place_of(name)
    pin = workspace.pinned[place]
    changed = workspace.with_changed_pin(place, _as_pin(pin, Study(workspace.current).design))
    new = changed.pinned[place]
    state.update(
        changed.opened(new), f"Updated {quote(name)}: {design_changes(pin, new) or 'no change'}.", undoable=True
    )
    remember(new.name)
