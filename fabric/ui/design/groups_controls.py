"""The Megafly page's sidebar."""

from functools import partial

import streamlit as st

from fabric.model.sizing import Sizing
from fabric.model.topology import FIELDS, MAX_SWITCHES, field_choices
from fabric.planning.design import Design
from fabric.topologies import FAMILIES, same_hardware
from fabric.topologies.groups.sizing import group_counts_using_all, group_shape
from fabric.ui import state
from fabric.ui.widgets import controls
from fabric.ui.widgets.controls import switch_picker
from fabric.ui.widgets.mirror import mirror
from fabric.ui.widgets.node_picker import node_picker

_ADVANCED = ("bundle", "split", "ports_per_node", "rails", "planes")


def groups_sidebar(design: Design, shown: Sizing | None) -> None:
    # The controls set the whole design, whichever phase is shown.
    sizing = shown and (shown.whole or shown)
    shape, radix = group_shape(design), design.radix
    with controls.panel():
        controls.preset_picker()
        st.segmented_control(
            "Family",
            state.session().screen.families,
            format_func=lambda family: FAMILIES[family].title,
            required=True,
            label_visibility="collapsed",
            width="stretch",
            **mirror("family", design.family, _set_family),
        )
        controls.slider_with_box("radix", radix, controls.RADIXES)
        by_nodes = _size(design, sizing, shape.gateways * shape.global_ports)
        controls.slider_with_box("group_size", shape.leaves, range(design.rails, radix + 1, design.rails))
        controls.slider_with_box("down", shape.down, range(1, radix))
        controls.slider_with_box("global_ports", shape.global_ports, range(radix))
        controls.link_speed(design)
        switch_picker(design)
        node_picker(design)
        advanced = st.expander("Advanced", key="advanced", on_change="rerun")
        if advanced.open:
            with advanced:
                _advanced(design, sizing, by_nodes)


def _set_family(family: str) -> None:
    workspace = state.workspace()
    topology = same_hardware(workspace.current.topology, family)
    message = f"This is now a {FAMILIES[family].title} on the same switch, with its groups and ports on auto."
    state.update(
        workspace.opened(workspace.current.replace(name=None, **topology.model_dump())), message, undoable=True
    )


def _size(design: Design, sizing: Sizing | None, global_ports: int) -> bool:
    by_nodes, most = controls.size_by(design, "groups"), min(MAX_SWITCHES, global_ports + 1)
    if by_nodes:
        controls.nodes_slider(design, design.varied(groups=None, nodes=None), most)
    else:
        steps = {*controls.growing_steps(most), *group_counts_using_all(global_ports)}
        controls.slider_with_box("groups", design.groups or (int(sizing.inputs["groups"]) if sizing else most), steps)
    return by_nodes


def _advanced(design: Design, sizing: Sizing | None, by_nodes: bool) -> None:
    spines = ("spines_per_group",) if "spines_per_group" in FAMILIES[design.family].fields else ()
    fields = ("groups" if by_nodes else "nodes", *spines, *_ADVANCED)
    controls.optional_fields(design, fields, sizing.inputs if sizing else {})
    st.radio(
        "Arrangement",
        field_choices("arrangement"),
        format_func=str.capitalize,
        horizontal=True,
        help=FIELDS["arrangement"].description,
        **mirror("arrangement", design.arrangement, partial(state.set_field, "arrangement")),
    )
    controls.threshold_slider()
