"""Choosing the design's node type, and the settings that suit it."""

import streamlit as st

from fabric.model.errors import describe_changes, quote
from fabric.model.node import NodeTopology
from fabric.model.node_text import node_catalogue, node_from_text, node_to_text
from fabric.model.topology import FIELDS
from fabric.model.units import count, listed, number
from fabric.nodes.defaults import for_design
from fabric.planning.design import Design
from fabric.planning.study import Study
from fabric.topologies import size_if_possible
from fabric.topologies.node_settings import Settings, node_type_settings, suited_node_settings, suited_settings
from fabric.ui import state, text
from fabric.ui.widgets.mirror import mirror

PREVIEW_NODE = "dgx-h100"
_NO_NODE = "No node type"


def node_choices() -> dict[str, str]:
    """Node texts by label: the user's own, then the catalogue."""
    workspace = state.workspace()
    designs = (workspace.current, *workspace.parked, *workspace.pinned)
    texts = dict.fromkeys((*workspace.own_nodes, *(design.node for design in designs)))
    own = [node for node in texts if node and node not in node_catalogue()]
    return {
        f"Yours{f' ({place})' if place > 1 else ''}: {node_from_text(node).name}": node
        for place, node in enumerate(own, 1)
    } | {node.name: node_id for node_id, node in node_catalogue().items()}


def node_picker(design: Design) -> None:
    choices = {_NO_NODE: None, **node_choices()}
    shown = next(label for label, node in choices.items() if node == design.node)
    st.selectbox(
        "Node type",
        list(choices),
        help="The server on each set of ports. Import or build your own on the GPU nodes page.",
        **mirror("node type", shown, lambda label: _choose(choices[label]), tuple(choices)),
    )


def own_node_remover() -> None:
    """Offer to remove the own node types that no design uses, as the link has room for only so many."""
    workspace = state.workspace()
    used = {design.node for design in (workspace.current, *workspace.parked, *workspace.pinned)}
    spare = {label: node for label, node in node_choices().items() if node in workspace.own_nodes and node not in used}

    def remove(label: str | None) -> None:
        if label:
            message = f"Removed the node type {quote(node_from_text(spare[label]).name)}."
            state.update(state.workspace().without_own_node(spare[label]), message, undoable=True)

    if spare:
        mirrored = mirror("remove node type", None, remove, tuple(spare.items()))
        st.selectbox("Remove one of yours", list(spare), index=None, placeholder="Unused node types", **mirrored)


def _choose(node_text: str | None, message: str = "", *, is_correction: bool = False) -> None:
    before = state.workspace().current
    changes = node_type_settings(before.topology, node_text)
    if others := {field: value for field, value in changes.items() if field != "node"}:
        message += f" To wire this node type: {describe_changes(others)}."
    changed = state.edited(**changes)
    if is_correction and before.node != node_text:
        changed = changed.without_own_node(before.node)
    state.update(changed, message.strip(), undoable=True)


def use_node(node: NodeTopology, message: str, *, is_correction: bool = False) -> None:
    """Make this the design's node type. The workspace keeps the own node before it, unless this corrects that one."""
    whole = for_design(node)
    message += " The design assumes one NIC for each GPU." * (whole.nics != node.nics)
    _choose(node_to_text(whole), message, is_correction=is_correction)


@state.action
def apply_settings(changes: Settings, message: str) -> None:
    """Edit the current design, and offer to undo that beside the message."""
    state.update(state.edited(**changes), message, undoable=True)


def suited_settings_offer(study: Study) -> None:
    node, changes = study.sizing.node, suited_settings(study.sizing)
    if not (node and changes):
        return
    speed = f" of {number(node.nic_gbit_s)} Gbit/s" if node.nic_gbit_s else ""
    what = f"A node with {count(len(node.fabric_nics), 'NIC')}{speed} is best served by {_worded(changes)}."
    _offer(what, "Apply these", changes, f"Set {_worded(changes)}.")


def preview_settings(design: Design) -> Settings:
    """The changes that put the preview node into a design; none if it has a node type or cannot be wired."""
    if design.node or not size_if_possible(design.topology):
        return {}
    return suited_node_settings(design.topology, PREVIEW_NODE)


def preview_offer(changes: Settings) -> None:
    """Says that the page shows a node that the design does not have, and offers to put it in."""
    others = {field: value for field, value in changes.items() if field != "node"}
    name, settings = node_catalogue()[PREVIEW_NODE].name, f", with {_worded(others)}" if others else ""
    what = f"Preview: your design has no node type yet. This is the {name}{settings}."
    _offer(what, "Use this node", changes, f"The design now has {quote(name)} nodes{settings}.")


def _offer(what: str, label: str, changes: Settings, done: str) -> None:
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False)
    row.info(text.escaped(what))
    row.button(label, key="node offer", type="primary", on_click=apply_settings, args=(changes, done))


def _worded(changes: Settings) -> str:
    return listed(
        [
            f"{value} Gbit/s links"
            if field == "link_gbit_s"
            else count(value, field[:-1])
            if field in ("rails", "planes", "nodes") and isinstance(value, int)
            else f"{(FIELDS[field].title or field).lower()} {'auto' if value is None else value}"
            for field, value in changes.items()
        ]
    )
