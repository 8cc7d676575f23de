"""Keep a widget showing a value that lives elsewhere, even in a browser that lags behind the server."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from fabric.ui.session import Mirrored
from fabric.ui.state import action, session

# Moves of one slider that follow each other faster than this are undone together.
_ONE_MOVE_S = 0.5


def mirror(
    name: str, value: object, on_change: Callable[[Any], None], labels: object = None, *, slides: bool = False
) -> dict[str, Any]:
    """Arguments that make a widget show `value` and report a new one to `on_change`. For typing, see `boxes`.

    To show another value or other `labels`, the widget is replaced under a new key. Were it
    only assigned to, a browser that lags by a run would report the old value as a change.
    """
    now = session()
    widget = now.widgets.get(name)

    def report(reporter: Mirrored) -> None:
        if reporter is now.widgets.get(name):
            reporter.is_reporting = True
            new = st.session_state[reporter.key]
            slider, moved_at = now.last_slide
            now.is_sliding_on = slides and slider == name and time.monotonic() - moved_at < _ONE_MOVE_S
            try:
                action(on_change)(new)
            finally:
                now.is_sliding_on = False
            now.last_slide = name, time.monotonic()
            reporter.value, reporter.is_reporting = new, False

    if widget and widget.is_reporting and widget.key in st.session_state:
        # The next key press cut the callback short, and Streamlit does not call it again.
        report(widget)
        st.rerun()
    if widget and (widget.key not in st.session_state or st.session_state[widget.key] != widget.value):
        widget = None
    if not widget or (widget.value, widget.labels) != (value, labels):
        widget = now.widgets[name] = Mirrored(f"{name} {next(now.editions)}", value, labels, now.finished_runs)
    # A run that is cut short may never reach the browser, so the value is sent until one finishes.
    if widget.since_run == now.finished_runs:
        st.session_state[widget.key] = value
    return {"key": widget.key, "on_change": partial(report, widget)}
