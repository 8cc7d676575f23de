"""Which design a page shows, for the pages that have none of its inputs."""

import streamlit as st

from fabric.model.errors import quote
from fabric.model.limits import MAX_NAME_CHARACTERS
from fabric.planning.design import DEFAULT_NAME, Design
from fabric.topologies import FAMILIES
from fabric.ui import text
from fabric.ui.screens import screen_for
from fabric.views.wording import shown_name


def show_design_line(design: Design, detail: str = "") -> None:
    """Name the design, beside a link to its page. `detail` follows the name, and starts with its own space."""
    name = quote(shown_name(design), MAX_NAME_CHARACTERS)
    if design.name != DEFAULT_NAME:
        name += f" ({FAMILIES[design.family].title})"
    name += f", after phase {design.phase_shown}," * bool(design.phase_shown)
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    row.markdown(text.message(f"The design {name}{detail}".removesuffix(",") + "."), width="content")
    with row:
        design_link(design)


def design_link(design: Design) -> None:
    st.page_link(screen_for(design.family).path, label="Change the design", icon=":material/edit:")
