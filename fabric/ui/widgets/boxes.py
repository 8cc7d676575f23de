"""Boxes to type in. A box outlives every redraw, so it keeps the focus and what is being typed.

To show another value, a box is assigned to. A browser that lags then sends the old value back, which looks like
typing. So each assignment is numbered, and a hidden box returns the number of the last one that the browser has seen.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from fabric.model.errors import FabricError
from fabric.model.quantities import read_number
from fabric.ui import state, text
from fabric.ui.session import Box
from fabric.views.labels import about_box


def text_box(
    label: str,
    name: str,
    value: str,
    on_change: Callable[[str], None],
    *,
    lines: bool = False,
    framed: bool = True,
    **options: Any,
) -> Callable[[str], None]:
    """A box that shows `value`. If `on_change` raises a FabricError, the text stays, with the reason under it.

    `options` go to st.text_input, or with `lines` to st.text_area. A `framed` box shares one container with its reason.
    Returns the function that shows a reason there, for a fault that is found later in the run.
    """
    now = state.session()
    box = now.boxes.get(name) or now.boxes.setdefault(name, Box(f"{name} {next(now.editions)}", value, value))
    if box.key in st.session_state and _receive(box, on_change):
        # The next key press cut the callback short, and Streamlit does not call it again.
        st.rerun()
    if box.value != value:
        box.value, box.refusal = value, ""
    shown = box.text if box.refusal else value
    if shown != box.text or box.assigned > now.seen or st.session_state.get(box.key) != shown:
        box.assigned = now.assigned = next(now.editions)
        box.replaced = {old: number for old, number in box.replaced.items() if number > now.seen}
        if shown != box.text:
            box.replaced[box.text] = box.assigned
        st.session_state[box.key] = box.text = shown
    place: Any = st.container(gap="xxsmall", width=options.pop("width", "stretch")) if framed else st
    draw = place.text_area if lines else place.text_input
    draw(label, key=box.key, on_change=partial(_on_change, box, on_change), **options)
    if not framed:
        # Holds the place, so that a refusal does not make the browser rebuild what follows.
        place = st.empty()

    def refuse(reason: str) -> None:
        worded = about_box(reason, label.removesuffix(", exact"))
        place.container(key=f"refusal {box.key}").error(text.message(worded))

    if box.refusal:
        refuse(box.refusal)
    return refuse


def whole_box(
    label: str, name: str, value: int, limits: tuple[int, int], on_change: Callable[[int], None], **options: Any
) -> None:
    """A box for a whole number within `limits`."""
    text_box(
        label, name, str(value), lambda typed: on_change(int(read_number(typed, label, *limits, whole=True))), **options
    )


def _on_change(box: Box, on_change: Callable[[str], None]) -> None:
    read_receipts()
    _receive(box, on_change)


def _receive(box: Box, on_change: Callable[[str], None]) -> bool:
    """Pass on what the browser sent, if the user typed it. Returns whether they did."""
    now, typed = state.session(), st.session_state[box.key]
    if typed == box.text or box.replaced.get(typed, 0) > now.seen:
        return False
    try:
        on_change(typed)
        box.refusal = ""
    except FabricError as error:
        box.refusal = str(error)
    if box.assigned > now.seen:
        # The last assignment is still on its way, and will cover the typing until the next one arrives.
        box.replaced[box.text] = now.assigned = next(now.editions)
    box.text = typed
    return True


def ask_for_receipt(name: str) -> None:
    """Send the number of the last assignment. Call this after the boxes are drawn, with a name unique in the run."""
    now, key = state.session(), f"receipt {name}"
    now.receipts.add(key)
    st.session_state[key] = str(now.assigned)
    st.sidebar.text_input("Receipt", key=key, label_visibility="collapsed")


def read_receipts() -> None:
    now = state.session()
    now.receipts = {key for key in now.receipts if key in st.session_state}
    numbers = [st.session_state[key] for key in now.receipts]
    now.seen = max([now.seen, *(int(number) for number in numbers if number.isdecimal() and len(number) < 12)])
