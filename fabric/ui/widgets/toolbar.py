"""Naming, pinning, saving and loading, and the message that the last action left."""

from functools import partial

import streamlit as st

from fabric import topologies
from fabric.formats.saved import read_file
from fabric.formats.saved.upload import laid_over
from fabric.formats.wirings.caminos import caminos_refusal, is_offered_for_caminos
from fabric.model.errors import FabricError, quote
from fabric.model.limits import MAX_NAME_CHARACTERS
from fabric.model.topology import FIELDS
from fabric.model.units import count, listed
from fabric.planning.design import DEFAULT_NAME, Design
from fabric.planning.study import Study
from fabric.planning.workspace import Workspace
from fabric.topologies.naming import Naming, device_names
from fabric.ui import state, text
from fabric.ui.screens import COMPARE
from fabric.ui.uploads import file_box
from fabric.ui.widgets import controls, pin_updates
from fabric.ui.widgets.boxes import text_box
from fabric.ui.widgets.downloads import MOST_LINKS_AT_ONCE, export_button
from fabric.views.changes import upload_message
from fabric.views.wording import automatic_name, has_automatic_name, shown_name


def show_notice() -> None:
    """Show the last action's message. It always takes one place, so that what follows is not rebuilt."""
    notice, slot = state.session().notice, st.empty()
    if notice is None:
        return
    row = slot.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False)
    (row.error if notice.is_error else row.info)(text.message(notice.text, is_about_file=notice.is_about_file))
    if notice.undo:
        row.button("Undo", on_click=state.undo)


def design_toolbar(study: Study | None) -> None:
    workspace = state.workspace()
    given_name = "" if workspace.current.name == DEFAULT_NAME else workspace.current.name
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="toolbar"):
        text_box(
            "Name",
            "name",
            given_name,
            partial(state.set_field, "name"),
            max_chars=MAX_NAME_CHARACTERS,
            label_visibility="collapsed",
            placeholder=f"Name: {automatic_name(study.sizings[-1])}" if study else "Name this design",
            width=215,
        )
        st.button("Pin", type="primary", icon=":material/push_pin:", on_click=_pin, disabled=study is None)
        pin_updates.update_button()
        st.page_link(COMPARE.path, label=f"Compare ({len(workspace.pinned)} pinned)")
        st.space("stretch")
        controls.unit_switch()
        with st.popover("Download", icon=":material/download:"):
            if study:
                _design_downloads(study)
            workspace_downloads()
        upload_popover()


def _as_built(design: Design) -> tuple[object, ...]:
    """Make a key that is equal for two designs which differ only in what they leave on auto."""
    beyond_topology = [value for field, value in design.as_dict().items() if field not in (*FIELDS, "name")]
    return beyond_topology, design.node, design.notes, Study(design).sizings[-1].inputs


def pinned_once(workspace: Workspace, design: Design) -> tuple[Workspace, str]:
    """The workspace with the design among its pins, and the name it has there."""
    is_unnamed = design.name == DEFAULT_NAME or has_automatic_name(design)
    if is_unnamed:
        design = design.replace(name=automatic_name(Study(design).sizings[-1]))
    for twin in workspace.pinned:
        is_same = twin.replace(name=design.name) == design and twin.name.startswith(design.name)
        if is_same or (is_unnamed and _as_built(twin) == _as_built(design)):
            return workspace, twin.name
    pinned = workspace.with_pin(design)
    return pinned, pinned.pinned[-1].name


@state.action
def pin_designs(*designs: Design) -> None:
    """Pin each design that is not pinned yet, and say under which names."""
    workspace, names = state.workspace(), []
    for design in designs:
        workspace, name = pinned_once(workspace, design)
        names.append(quote(name))
    state.update(workspace, f"Pinned {listed(names)}.", undoable=True)


@state.action
def _pin() -> None:
    before = state.workspace()
    after, name = pinned_once(before, before.current)
    pin_updates.remember(name)
    if after is before:
        state.update(before, f"This design is pinned already, as {quote(name)}.")
    else:
        state.update(after, f"Pinned {quote(name)}.", undoable=True)


def _download(label: str, format_name: str, workspace: Workspace, stem: str, key: str, refusal: str = "") -> None:
    key = f"download {format_name} {key}"
    export_button(label, format_name, workspace, stem, key=key, disabled=bool(refusal), width="stretch")
    if refusal:
        st.caption(text.escaped(refusal))


def _links_refusal(study: Study, naming: Naming) -> str:
    sizing = study.sizing
    if refusal := topologies.wiring_refusal(sizing):
        return refusal
    if sizing.endpoint_link_count + sizing.switch_link_count > MOST_LINKS_AT_ONCE:
        return "A list this long is made on the Export page."
    if naming == Naming():
        return ""
    try:
        device_names(sizing, naming)
    except FabricError as error:
        return f"{error} The patterns are on the Export page."
    return ""


def _design_downloads(study: Study) -> None:
    alone, name = state.workspace().alone(study.design), shown_name(study.design)
    _download("Design CSV of this design", "designs", alone, name, "current")
    _download("Links CSV of this design", "links", alone, name, "current", _links_refusal(study, alone.naming))
    if is_offered_for_caminos(study.sizing):
        _download("CAMINOS topology block", "caminos", alone, name, "current", caminos_refusal(study.sizing))


def workspace_downloads() -> None:
    workspace = state.workspace()
    if workspace.pinned:
        _download(
            f"Design CSV of {count(len(workspace.pinned), 'pinned design')}",
            "designs",
            workspace,
            "designs",
            "all",
        )
    _download("Workspace JSON", "workspace", workspace, "workspace", "all")
    st.caption("The address in the browser holds the whole workspace too: copy it to share this view.")


def upload_popover() -> None:
    with st.popover("Upload", icon=":material/upload:"):
        label = "A design CSV, a workspace JSON, or our workbook or report. A row updates the pin of its name."
        file_box(label, "designs", partial(read_file, settings=state.workspace()), _merge)


def _merge(loaded: Workspace, file_name: str) -> None:
    before = state.workspace()
    after = laid_over(before, loaded)
    state.update(after, upload_message(file_name, before, after), undoable=True)
    pin_updates.remember(after.current.name)
