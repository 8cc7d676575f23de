"""A finding beside the button that applies its remedy."""

from collections.abc import Callable

import streamlit as st

from fabric.model.errors import Changes, describe_changes
from fabric.model.findings import Finding
from fabric.ui import state, text


def show_with_remedy(finding: Finding, key: str, about: str = "", apply: Callable[..., None] = state.edit) -> None:
    """Show a finding after `about`, with a button that gives its fix to `apply`. By default that edits the design."""
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False)
    (row.warning if finding.level == "warning" else row.info)(text.message(f"{about}{finding}"))
    if finding.fix:
        with row:
            fix_button(finding.fix, key, apply)


def fix_button(fix: Changes, key: str, apply: Callable[..., None] = state.edit, *, primary: bool = False) -> None:
    # The field's own name would make "Set up", which means something else.
    label = f"Set {describe_changes(fix)}".replace("Set up =", "Set uplinks =")
    st.button(
        text.escaped(label),
        key=f"fix {key}",
        type="primary" if primary else "secondary",
        on_click=apply,
        kwargs=dict(fix),
    )
