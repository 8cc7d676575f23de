"""The Find page's sidebar. The requirement lives in the URL."""

import re
from collections.abc import Mapping
from functools import partial

import streamlit as st

from fabric.model.errors import FabricError, quote
from fabric.model.node_text import node_catalogue, node_from_text
from fabric.model.quantities import read_number
from fabric.model.switches import TECHNOLOGY_TITLES, switch_catalogue, switch_of
from fabric.planning.search.requirement import Requirement, parse_requirement
from fabric.topologies import FAMILIES, size_if_possible
from fabric.topologies.node_fit import usual_rails
from fabric.ui import state
from fabric.ui.widgets.boxes import text_box
from fabric.ui.widgets.controls import site_box
from fabric.ui.widgets.mirror import mirror
from fabric.views.glossary import meaning

_DEFAULTS = {"size": "8,192", "in": "gpus", "type": "dgx-b200", "by": "bisection", "least": "50", "attach": "any"}
_DEFAULTS["technology"] = "any"
_TECHNOLOGIES = {"any": "Any technology"} | TECHNOLOGY_TITLES
_NO_NODE, _OWN_NODE = "none", "design"
_ATTACHMENTS = {"any": "Any planes and rails", "one-plane": "One plane", "rails": "One plane, rail-optimised"}
_MEASURES = {"bisection": "min_efficiency", "all-to-all": "min_all_to_all"}
# A larger search is too slow to start by itself.
_MOST_NODES_UNASKED = 8_192
# A chosen switch shows only its first dozen letters, which must tell the models apart.
_SWITCHES = {
    name: f"{each.title.removeprefix('NVIDIA ')} ({each.network})" for name, each in switch_catalogue().items()
}


def _asked(key: str) -> str:
    return state.view(key) or _of_current_design(key) or _DEFAULTS.get(key, "")


def _of_current_design(key: str) -> str:
    """Take a control's first value from the current design, if that has a node type."""
    design = state.workspace().current
    if not design.node:
        return ""
    if key == "type":
        return design.node if design.node in node_catalogue() else _OWN_NODE
    if key == "size" and (sizing := size_if_possible(design.topology)) and sizing.node_count <= _MOST_NODES_UNASKED:
        in_nodes = state.view("in") == "nodes" or state.view("type") == _NO_NODE
        return f"{sizing.node_count if in_nodes else sizing.gpu_count:,}"
    return ""


def _ask(key: str, value: object) -> None:
    state.set_view(key, ",".join(value) if isinstance(value, list) else str(value).strip())
    state.set_view("point", "")


def _one_of(key: str, options: Mapping[str, str]) -> str:
    return _asked(key) if _asked(key) in options else _DEFAULTS[key]


def _box(key: str, label: str, placeholder: str = "") -> None:
    text_box(label, f"find {key}", _asked(key), partial(_ask_typed, key, label), placeholder=placeholder, max_chars=30)


def _ask_typed(key: str, label: str, typed: str) -> None:
    """Put what was typed into the URL, unless it is wrong whatever the other boxes hold."""
    if typed.strip():
        if key in ("size", "grow"):
            read_number(re.sub(r"(?i)(rack|node|gpu)s?\s*$", "", typed), label, 1, whole=True)
        else:
            name = {"budget": "budget", "kw": "max_power_kw"}[key]
            parse_requirement({"nodes": 1, name: typed}, state.workspace().prices.currency)
    _ask(key, typed)


def _switch(key: str, label: str, options: Mapping[str, str]) -> str:
    value = _one_of(key, options)
    st.segmented_control(
        label,
        list(options),
        format_func=options.__getitem__,
        required=True,
        width="stretch",
        label_visibility="collapsed",
        **mirror(f"find {key}", value, partial(_ask, key)),
    )
    return value


def _list(key: str, label: str, options: Mapping[str, str], edition: object = None) -> str:
    value = _one_of(key, options)
    st.selectbox(
        label,
        list(options),
        format_func=options.__getitem__,
        label_visibility="collapsed",
        **mirror(f"find {key}", value, partial(_ask, key), edition),
    )
    return value


def _several(key: str, label: str, options: Mapping[str, str], placeholder: str) -> None:
    chosen = [word for word in dict.fromkeys(_asked(key).split(",")) if word in options]
    st.multiselect(
        label,
        list(options),
        format_func=options.__getitem__,
        placeholder=placeholder,
        label_visibility="collapsed",
        **mirror(f"find {key}", chosen, partial(_ask, key)),
    )


def _has_more_limits() -> bool:
    """Tell whether one of the further limits has been in force. It stays true, so lifting one closes nothing."""
    site = state.workspace().site
    if site.hall_racks or site.hall_mw or any(map(state.view, ("allow", "families", "attach", "unusual"))):
        st.session_state["more limits"] = True
    return "more limits" in st.session_state


def requirement_sidebar() -> Requirement:
    """Draw the controls and return their requirement. All are drawn before a wrong one raises FabricError."""
    workspace, own = state.workspace(), state.workspace().current.node
    nodes = {name: node.name for name, node in node_catalogue().items()} | {_NO_NODE: "No node type"}
    if own and own not in nodes:
        nodes[_OWN_NODE] = f"{node_from_text(own).name} (the design's)"
    own_switches = {switch_of(line).id: line for line in workspace.own_switches}
    own_titles = {name: f"{switch_of(line).title} (your own)" for name, line in own_switches.items()}
    with st.sidebar.container(gap="small"):
        kind = _list("type", "Node type", nodes, nodes.get(_OWN_NODE))
        counted = "nodes" if kind == _NO_NODE else _switch("in", "Count", {"gpus": "GPUs", "nodes": "Nodes"})
        with st.grid(2, min_column_width=100):
            _box("size", "GPUs" if counted == "gpus" else "Nodes")
            _box("grow", "To grow to", "no more")
        measure = _switch("by", "Bandwidth that counts", {"bisection": "Bisection", "all-to-all": "All-to-all"})
        least = _asked("least")
        st.slider(
            "Least efficiency" if measure == "bisection" else "Least share of line rate",
            0,
            100,
            format="%d%%",
            help=meaning("Efficiency, bisection" if measure == "bisection" else "All-to-all"),
            **mirror(
                "find least",
                min(100, int(least)) if least.isdecimal() and len(least) < 4 else 0,
                partial(_ask, "least"),
                measure,
            ),
        )
        technology = _list("technology", "Technology", _TECHNOLOGIES)
        with st.grid(2, min_column_width=100):
            _box("budget", f"Budget ({workspace.prices.currency})", "such as 7.5M")
            _box("kw", "Power (kW)", "any")
        with st.expander("More limits", expanded=_has_more_limits()):
            _several("allow", "Switches", _SWITCHES | own_titles, "The usual switches")
            families = {name: family.title for name, family in FAMILIES.items()}
            _several("families", "Families", families, "The usual families")
            attach = "any" if kind == _NO_NODE else _list("attach", "Attachment", _ATTACHMENTS)
            for name in ("hall_racks", "hall_mw"):
                site_box(name, "find", "any", partial(state.set_view, "point", ""))
            is_unusual = _asked("unusual") == "1"
            st.toggle(
                "Unusual designs too",
                help="Also search what no vendor builds, such as a plane for each NIC or a dragonfly on Ethernet.",
                **mirror("find unusual", is_unusual, lambda on: _ask("unusual", "1" * on)),
            )
    if kind != _asked("type"):
        raise FabricError(f"No node type is called {quote(_asked('type'))}. Choose one from the list.")
    node_text = own if kind == _OWN_NODE else kind
    node = node_from_text(node_text) if node_text and attach == "rails" else None
    return parse_requirement(
        {
            counted: _asked("size"),
            "node": node_text,
            "planes": None if attach == "any" else 1,
            "rails": node and usual_rails(len(node.fabric_nics) or 1, node),
            _MEASURES[measure]: least.removesuffix("%") + "%",
            "grow_to": _asked("grow"),
            "switch": ",".join(own_switches.get(name, name) for name in _asked("allow").split(",")),
            "technology": None if technology == "any" else technology,
            "unusual": is_unusual,
            "family": _asked("families"),
            "budget": _asked("budget"),
            "max_power_kw": _asked("kw"),
        },
        workspace.prices.currency,
    )
