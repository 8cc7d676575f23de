"""The Compare page's sidebar: rename, annotate, reopen, update, duplicate and remove pinned designs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from fabric.formats.saved.presets import classic_designs
from fabric.model.errors import quote
from fabric.model.limits import MAX_NAME_CHARACTERS
from fabric.planning.design import Design
from fabric.planning.like_for_like import unshared_roles
from fabric.planning.study import Study
from fabric.ui import state, text
from fabric.ui.screens import screen_for
from fabric.ui.widgets import controls, pin_updates
from fabric.ui.widgets.boxes import text_box
from fabric.ui.widgets.mirror import mirror
from fabric.ui.widgets.remedies import show_with_remedy
from fabric.views.tables import named_sentences
from fabric.views.wording import has_automatic_name, shown_name


def pins_sidebar() -> None:
    workspace = state.workspace()
    with st.sidebar:
        if workspace.pinned:
            names = [design.name for design in workspace.pinned]
            st.selectbox("Baseline", names, **mirror("baseline", names[workspace.baseline], _set_baseline))
        for place, design in enumerate(workspace.pinned):
            _pin_card(place, design)
        controls.threshold_slider()


def same_networks_button(studies: Sequence[Study], baseline: Study) -> None:
    """If only some pins have other networks, offer to give all of them those of the first such pin."""
    if unshared_roles(studies):
        source = next(study.design for study in (baseline, *studies) if study.cluster)
        hint = text.message(f"Give every pin the pools and networks of {quote(source.name)}.")
        st.button("Give all the same networks", help=hint, on_click=_share_networks, args=(source,))


@state.action
def _share_networks(source: Design) -> None:
    workspace = state.workspace()
    for place, pin in enumerate(workspace.pinned):
        changed = pin.replace(cluster_blueprint=source.cluster_blueprint, cluster_spec=source.cluster_spec)
        # The study raises if a pin cannot take these networks, and then no pin changes.
        workspace = workspace.with_changed_pin(place, workspace.study(changed).design)
    state.update(workspace, f"Every pin has the networks of {quote(source.name)}.", undoable=True)


def show_warnings(studies: Sequence[Study]) -> None:
    """Each design's warnings. That of surplus hardware has a button that mends the pin."""
    if not any(study.warnings for study in studies):
        return
    st.subheader("Warnings", anchor=False)
    others = []
    for place, study in enumerate(studies):
        name, surplus = study.design.name, study.surplus_warning if state.workspace().pinned else None
        if surplus:
            show_with_remedy(surplus, f"pin {place}", f"{quote(name)}: ", partial(_mend, name))
        others += [(name, warning) for warning in study.warnings if warning != str(surplus)]
    if others:
        st.html(named_sentences(others))


@state.action
def _mend(pin_name: str, /, **changes: object) -> None:
    workspace = state.workspace()
    place = workspace.place_of(pin_name)
    mended = workspace.pinned[place].replace(**changes)
    if has_automatic_name(workspace.pinned[place]):
        mended = mended.replace(name=shown_name(mended.replace(name=None)))
    state.update(workspace.with_changed_pin(place, mended), f"Changed {quote(pin_name)}.", undoable=True)


def _cards() -> dict[str, int]:
    """The number of each pin's card, by the pin's name."""
    cards: dict[str, int] = st.session_state.setdefault("pin cards", {})
    return cards


def _name_on(card: int) -> str:
    return next((name for name, number in _cards().items() if number == card), "")


def _pin_card(place: int, design: Design) -> None:
    """Draw a pin's card. It keeps its number through a rename, so that the next click still finds its pin."""
    name = design.name
    card = _cards().setdefault(name, next(state.session().editions))
    with st.container(border=True, gap="xsmall"):
        text_box(
            f"Name of design {place + 1}",
            f"pin {card}",
            name,
            partial(_rename, card),
            max_chars=MAX_NAME_CHARACTERS,
            label_visibility="collapsed",
        )
        with st.container(horizontal=True, horizontal_alignment="distribute"):
            for label, callback in (("Open", _reopen), ("Duplicate", _duplicate), ("Remove", _remove)):
                st.button(label, key=f"{label} {card}", type="tertiary", on_click=_on_card, args=(callback, card))
        with st.container(horizontal=True, horizontal_alignment="distribute"):
            with st.popover("Notes", type="tertiary", key=f"notes {card}"):
                _note_boxes(card, design)
            st.button(
                "Update",
                key=f"Update {card}",
                type="tertiary",
                help=text.message(f"Replace it with the open design, {quote(shown_name(state.workspace().current))}."),
                disabled=not pin_updates.would_change(design),
                on_click=_on_card,
                args=(pin_updates.update, card),
            )


def _note_boxes(card: int, design: Design) -> None:
    """One box for each heading that some pin has."""
    headings = dict.fromkeys(heading for pin in state.workspace().pinned for heading, _ in pin.notes)
    for heading in headings or ["Notes"]:
        note, save = dict(design.notes).get(heading, ""), partial(_set_note, card, heading)
        label = heading if heading.replace(" ", "").isalnum() else text.message(quote(heading))
        text_box(label, f"note {card} {heading}", note, save, lines=True, width=320)


def _set_note(card: int, heading: str, note: str) -> None:
    workspace = state.workspace()
    place = workspace.place_of(_name_on(card))
    pin = workspace.pinned[place]
    state.update(workspace.with_changed_pin(place, pin.replace(notes=dict(pin.notes) | {heading: note})))


def _on_card(callback: Callable[[str], None], card: int) -> None:
    callback(_name_on(card))


@state.action
def pin_classics() -> None:
    workspace = state.workspace()
    state.update(workspace.merged(replace(workspace, pinned=classic_designs())))


def _set_baseline(name: str) -> None:
    state.update(replace(state.workspace(), baseline=state.workspace().place_of(name)))


def _rename(card: int, new_name: str) -> None:
    workspace, name = state.workspace(), _name_on(card)
    place = workspace.place_of(name)
    state.update(renamed := workspace.renamed(place, new_name))
    _cards()[renamed.pinned[place].name] = _cards().pop(name)


@state.action
def _reopen(name: str) -> None:
    workspace = state.workspace()
    design = workspace.pinned[workspace.place_of(name)]
    state.update(workspace.opened(design), f"Opened {quote(name)}. Update pin keeps any change.", undoable=True)
    pin_updates.remember(name)
    state.session().next_screen = screen_for(design.family)


@state.action
def _duplicate(name: str) -> None:
    workspace = state.workspace()
    place = workspace.place_of(name)
    state.update(workspace.with_pin(workspace.pinned[place], place + 1))


@state.action
def _remove(name: str) -> None:
    workspace = state.workspace()
    place = workspace.place_of(name)
    state.update(workspace.without_pin(place), f"Removed {quote(name)}.", undoable=True)
