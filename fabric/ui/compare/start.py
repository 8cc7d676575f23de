"""The newcomer's start: a GPU count and a model in, three pinned designs and their verdict out."""

from dataclasses import replace
from typing import NamedTuple

import streamlit as st

from fabric.jobs.training.transformer import model_catalogue
from fabric.model.errors import FabricError
from fabric.model.switches import TECHNOLOGY_TITLES
from fabric.planning.search.requirement import Requirement, parse_requirement
from fabric.planning.search.shortlist import SHORTLIST_LENGTH, shortlist
from fabric.ui import state, text, work
from fabric.ui.screens import COMPARE
from fabric.ui.training.job_controls import model_changes, model_label
from fabric.ui.widgets import pin_updates
from fabric.ui.widgets.node_picker import PREVIEW_NODE, node_choices
from fabric.views.cost.shortlist import proposed_pins, with_shortlist

_LABEL = "Start from GPUs and a model"
_ASKED = "start asked"
_NETWORKS = {"Any": None} | {TECHNOLOGY_TITLES[name]: name for name in ("infiniband", "ethernet")}


class _Entries(NamedTuple):
    """The form's boxes as they were sent."""

    gpus: str
    node: str
    model: str
    network: str


class _Question(NamedTuple):
    """What the form asked for. Without a `model`, the workspace's job keeps its own."""

    requirement: Requirement
    model: str | None
    entries: _Entries


def start_button(*, stretch: bool = False) -> None:
    if st.button(_LABEL, key="start", type="primary", width="stretch" if stretch else "content"):
        _ask()


@st.dialog(_LABEL)
def _ask(entries: _Entries | None = None, refusal: str = "") -> None:
    workspace, nodes = state.workspace(), node_choices()
    models: dict[str, str | None] = {model.name: name for name, model in model_catalogue().items()}
    own_model = model_label(workspace.training)
    models[own_model] = None
    own_node = list(nodes)[list(nodes.values()).index(workspace.current.node or PREVIEW_NODE)]
    entries = entries or _Entries("4,096", own_node, own_model, "Any")
    st.markdown("You get the vendor's reference design, two rivals, and a verdict on which trains for the least money.")
    with st.form("start form", border=False, enter_to_submit=False):
        left, right = st.columns([1, 2])
        hint = "A count, or for NVL72 a number of racks: 64 racks."
        gpus = left.text_input("GPUs", entries.gpus, max_chars=30, help=hint)
        node = right.selectbox("Server", list(nodes), list(nodes).index(entries.node))
        model = st.selectbox("Model to train", list(models), list(models).index(entries.model))
        network = st.radio("Network", list(_NETWORKS), list(_NETWORKS).index(entries.network), horizontal=True)
        if proposed_pins(workspace):
            st.caption("These take the place of the designs proposed before. Undo brings those back.")
        if not st.form_submit_button("Propose three designs", type="primary"):
            if refusal:
                st.error(text.message(refusal))
            return
    try:
        requirement = parse_requirement(
            {"gpus": gpus.strip() or "0", "node": nodes[node], "technology": _NETWORKS[network]}
        )
    except FabricError as error:
        st.error(text.message(str(error).replace("gpus", "GPUs", 1)))
        return
    st.session_state[_ASKED] = _Question(requirement, models[model], _Entries(gpus, node, model, network))
    state.session().next_screen = COMPARE
    st.rerun()


def finish_start() -> None:
    """Search for what the form asked, and pin it. Compare calls this, since a form cannot show a progress bar."""
    if (question := st.session_state.get(_ASKED)) is None:
        return
    try:
        _pin_shortlist(question)
    except work.Stopped:
        return
    except FabricError as error:
        _ask(question.entries, f"{error} Here, try another server or network.")
    del st.session_state[_ASKED]


def _pin_shortlist(question: _Question) -> None:
    workspace = state.workspace()
    asked = question.requirement, workspace.prices, workspace.site
    candidates = work.result("shortlist", "Searching for three designs", shortlist, *asked, work.report, key=asked)
    if question.model:
        workspace = replace(workspace, training=workspace.training.changed(**model_changes(question.model)))
    is_short = len(candidates) < SHORTLIST_LENGTH
    state.update(with_shortlist(workspace, candidates), "No other sound design differs enough to list." * is_short)
    pin_updates.remember(state.workspace().pinned[0].name)
