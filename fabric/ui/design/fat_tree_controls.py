"""The Fat tree page's sidebar."""

from fractions import Fraction
from math import gcd

import streamlit as st

from fabric.model.errors import quote
from fabric.model.numbers import parse_number
from fabric.model.sizing import Sizing
from fabric.model.topology import MAX_SWITCHES, Topology
from fabric.planning.design import Design
from fabric.topologies import size_if_possible
from fabric.topologies.attachment import round_up
from fabric.topologies.fat_tree.sizing import DEFAULT_LEAVES, leaf_ports, most_leaves
from fabric.topologies.fat_tree.splits import (
    CLASSIC_RATIOS,
    classic_ratio,
    down_ports_per_uplink,
    exact_split,
    scaled_split,
)
from fabric.ui import state
from fabric.ui.compare.start import start_button
from fabric.ui.widgets import controls
from fabric.ui.widgets.boxes import text_box
from fabric.ui.widgets.controls import switch_picker
from fabric.ui.widgets.mirror import mirror
from fabric.ui.widgets.node_picker import node_picker

_ADVANCED = (
    *("up", "split", "ports_per_node", "rails", "planes", "tiers"),
    *("spine_radix", "spines", "leaves_per_pod", "spine_up", "cores"),
)


def fat_tree_sidebar(design: Design, shown: Sizing | None) -> None:
    # The controls set the whole design, whichever phase is shown.
    sizing = shown and (shown.whole or shown)
    with controls.panel():
        start_button(stretch=True)
        controls.preset_picker()
        controls.slider_with_box("radix", design.radix, controls.RADIXES, _set_radix)
        by_nodes = _size(design, sizing)
        _down_up(design)
        controls.link_speed(design)
        switch_picker(design)
        node_picker(design)
        advanced = st.expander("Advanced", key="advanced", on_change="rerun")
        if advanced.open:
            with advanced:
                fields = ("leaves" if by_nodes else "nodes", *_ADVANCED)
                controls.optional_fields(design, fields, sizing.inputs if sizing else {})
                controls.threshold_slider()


def _set_radix(radix: float) -> None:
    """Keep the ratio. It is scaled from the split last chosen, so that rounding does not add up."""
    topology = state.workspace().current.topology
    chosen: Topology = st.session_state.get("chosen split", topology)
    if scaled_split(chosen, topology.radix) != {"down": topology.down, "up": topology.up}:
        chosen = topology
    st.session_state["chosen split"] = chosen
    state.edit_or_raise(radix=radix, **scaled_split(chosen, int(radix)))


def _size(design: Design, sizing: Sizing | None) -> bool:
    by_nodes = controls.size_by(design, "leaves")
    most = min(MAX_SWITCHES, max(most_leaves(design), design.spine_radix or design.radix))
    if by_nodes:
        largest = design.varied(leaves=most, nodes=None, tiers=None, spines=None, cores=None)
        controls.nodes_slider(design, largest, most)
    else:
        leaves = sizing.leaves if sizing else design.leaves or round_up(DEFAULT_LEAVES, design.rails)
        controls.slider_with_box("leaves", leaves, controls.growing_steps(most, design.rails))
    return by_nodes


def _down_up(design: Design) -> None:
    radix, (down, up) = design.radix, leaf_ports(design)
    st.select_slider(
        "Down:up",
        sorted({*range(1, radix + 1), down}),
        format_func=lambda option: f"{option}:{up if option == down else radix - option}",
        help="Leaf ports that face nodes, to those that face spines. To leave some idle, type both: 32:16. "
        "A ratio in its lowest terms, such as 3:1 or 3:2, fills the switch.",
        **mirror("slider down", down, lambda new: state.edit(down=new, up=None), (radix, down + up), slides=True),
    )
    text_box("Down:up, exact", "box down", f"{down}:{up}", _type_split, framed=False, label_visibility="collapsed")

    def choose(ratio: int | None) -> None:
        if ratio:
            current = state.workspace().current
            state.edit(**exact_split(current.radix, ratio * _per_uplink(current)))

    st.segmented_control(
        "Ratio",
        CLASSIC_RATIOS,
        format_func=lambda ratio: f"{ratio}:1",
        label_visibility="collapsed",
        width="stretch",
        **mirror("ratio", classic_ratio(design, _per_uplink(design)), choose),
    )


def _per_uplink(design: Design) -> Fraction:
    return down_ports_per_uplink(size_if_possible(design.topology))


def _is_ratio(down: Fraction, up: Fraction, radix: int) -> bool:
    """Tell whether two typed numbers are a ratio, as 3:2 is, or counts of ports, as 12:4 are."""
    if min(down, up) <= 0:
        return False
    if down.denominator > 1 or up.denominator > 1 or (up == 1 and down + 1 < radix):
        return True
    return gcd(down.numerator, up.numerator) == 1 and max(down, up) < 10 and down + up <= radix // 4


def _type_split(text: str) -> None:
    """Read `24`, `32:16` or `32/16`, or a ratio such as `4:1`, `3:2` or `1.5:1`."""
    down, _, up = text.replace("/", ":").partition(":")
    design = state.workspace().current
    if down.strip() and up.strip():
        below, above = (Fraction(str(parse_number(part))) for part in (down, up))
        if _is_ratio(below, above, design.radix):
            state.edit_or_raise(**exact_split(design.radix, below / above * _per_uplink(design)))
            ports = leaf_ports(state.workspace().current)
            state.update(state.workspace(), f"Read {quote(text)} as a ratio: {ports[0]} ports down and {ports[1]} up.")
            return
    typed = design.replace(down=down, up=up)
    uses_all = typed.down and typed.up is not None and typed.down + typed.up == typed.radix
    state.edit_or_raise(down=typed.down, up=None if uses_all else typed.up)
