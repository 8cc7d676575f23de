"""Buttons that download files. One that takes seconds to make is prepared in a worker, and then offered."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from fabric.formats.exports import EXPORTERS
from fabric.formats.request import ExportOptions, ExportRequest
from fabric.planning.workspace import Workspace
from fabric.ui import work

# A file of up to this many links is made when its button is pressed.
MOST_LINKS_AT_ONCE = 20_000
_ASKED = "file asked for"


def export_button(label: str, format_name: str, workspace: Workspace, stem: str, **options: Any) -> None:
    """Draw a button that makes the workspace's file in this format when pressed. `options` go to Streamlit."""
    exporter = EXPORTERS[format_name]
    make = partial(exporter.file_bytes, workspace)
    name = exporter.file_name(stem, ExportRequest(workspace, ExportOptions()))
    st.download_button(label, make, name, exporter.mime, on_click="ignore", **options)


def prepared(
    label: str, name: str, words: str, make: Callable[..., bytes], *arguments: Any, **options: Any
) -> bytes | None:
    """A button that prepares the file `make(*arguments)`, or the file once it is made. Only the last one is kept."""
    question = name, arguments
    if st.session_state.get(_ASKED) != question:
        st.button(f"Prepare: {label}", key=f"prepare {name}", on_click=_ask, args=(question,), **options)
        return None
    with work.section():
        return work.result("file", words, make, *arguments, key=question, keep=1)
    return None


def _ask(question: object) -> None:
    st.session_state[_ASKED] = question
