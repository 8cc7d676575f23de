"""Widgets for a page's own choices, which live in the URL. What a link gets wrong falls back to the default."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Literal

import streamlit as st

from fabric.model.errors import FabricError
from fabric.model.numbers import parse_number, plain_number
from fabric.ui import state
from fabric.ui.widgets import boxes
from fabric.ui.widgets.mirror import mirror
from fabric.views.glossary import meaning


def _number(key: str, default: float, least: float, most: float, *, whole: bool) -> float:
    try:
        value = parse_number(state.view(key), whole=whole)
    except FabricError:
        value = default
    return min(most, max(least, value))


def _remember(key: str, value: float) -> None:
    state.set_view(key, str(plain_number(value)))


def whole_box(label: str, key: str, default: int, most: int, width: int | Literal["stretch"] = "stretch") -> int:
    value = int(_number(key, default, 1, most, whole=True))
    remember = partial(_remember, key)
    boxes.whole_box(label, f"view {key}", value, (1, most), remember, width=width, help=meaning(label) or None)
    return value


def step_slider(label: str, key: str, default: float, steps: Iterable[float], *, whole: bool = False) -> float:
    """A slider over `steps`, and any value between them that the link or a box gives."""
    options = sorted(map(plain_number, steps))
    value = plain_number(_number(key, default, options[0], options[-1], whole=whole))
    if len(options) > 1:
        options = sorted({*options, value})
        mirrored = mirror(f"view slider {key}", value, partial(_remember, key), tuple(options))
        st.select_slider(label, options, format_func=lambda option: f"{option:,}", **mirrored)
    return value


def choice(label: str, key: str, titles: Mapping[str, str], help_text: str = "") -> str:
    """One of `titles`, of which the first is the default. The label shows only with its help."""
    first = next(iter(titles))
    value = state.view_among(key, titles)
    mirrored = mirror(f"view {key}", value, lambda new: state.set_view(key, "" if new == first else new))
    st.segmented_control(
        label,
        list(titles),
        format_func=titles.__getitem__,
        required=True,
        help=help_text or None,
        label_visibility="visible" if help_text else "collapsed",
        **mirrored,
    )
    return value
