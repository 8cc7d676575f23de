"""The tables in which pools and networks are edited, and the controls that start a cluster."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from fabric.formats.saved.presets import published_clusters
from fabric.model.blueprints import blueprint_names, blueprint_of, server_kinds
from fabric.model.cluster import COMPUTE, MAIN_POOL, ROLES, SPEC_HELP, NetworkSpec, PoolSpec
from fabric.model.errors import DesignError, quote
from fabric.model.node_text import node_catalogue
from fabric.model.switches import switch_catalogue, switch_of
from fabric.model.units import ratio
from fabric.planning import cluster_edits
from fabric.planning.cluster_edits import Section
from fabric.planning.design import Design
from fabric.planning.study import Study
from fabric.ui import state, text
from fabric.ui.widgets.boxes import text_box
from fabric.ui.widgets.mirror import mirror

_POOL_TITLES = {
    "name": "Pool", "kind": "Kind", "nodes": "Servers", "rack_units": "U", "kw": "kW",
    **{role: role.capitalize() for role in ROLES},
    "oversubscription": "Ratio", "rails": "Rails",
}  # fmt: skip
_STORAGE_TITLES = {"name": "Storage pool", "gbyte_s_per_gpu": "Sized for (GB/s a GPU)", "gbyte_s": "Each server (GB/s)"}
_NETWORK_TITLES = {
    "name": "Network", "roles": "Roles", "switch": "Switch", "oversubscription": "Ratio", "redundancy": "Redundancy",
    "leaves": "Leaves", "spines": "Spines", "spineless": "May have no spine", "spine_switch": "Spine switch",
    "site_gbit_s": "To the site (Gbit/s)",
}  # fmt: skip
_HELP = SPEC_HELP | dict.fromkeys(ROLES, SPEC_HELP["ports"]) | {"name": ""}


def _apply(design: Design) -> None:
    """Open the changed design. A change that would leave a working cluster unwirable is refused, with its reason."""
    workspace, before = state.workspace(), state.workspace().current
    if _can_be_wired(before):
        Study(design)
    if before in published_clusters() and design != before:
        design = design.replace(name=f"{before.name} (edited)")
    state.update(workspace.opened(design))


def _can_be_wired(design: Design) -> bool:
    try:
        Study(design)
    except DesignError:
        return False
    return True


def _change(changes: Mapping[str, object]) -> None:
    _apply(state.edited(**changes).current)


def _set_blueprint(name: str) -> None:
    """Apply a blueprint. It brings its own size and node to a design that the user has not yet changed."""
    design = state.workspace().current
    if name and design.replace(name=None) in _untouched():
        state.update(state.workspace().opened(Design(cluster_blueprint=name)))
    else:
        _change({"cluster_blueprint": name or None})


def _untouched() -> list[Design]:
    return [Design(cluster_blueprint=name) for name in (None, *blueprint_names())]


def _open_published(name: str) -> None:
    if design := next((each for each in published_clusters() if each.name == name), None):
        state.update(state.workspace().opened(design), f"Opened {quote(name)}.", undoable=True)


def sidebar() -> None:
    design = state.workspace().current
    titles = {"": "None"} | {name: blueprint_of(name).title for name in blueprint_names()}
    published = [each.name for each in published_clusters()]
    with st.sidebar:
        st.radio(
            "Blueprint",
            list(titles),
            format_func=titles.__getitem__,
            help="It adds that architecture's networks and servers, and sets what the design leaves on auto.",
            **mirror("blueprint", design.cluster_blueprint or "", _set_blueprint),
        )
        if design.cluster_blueprint:
            st.caption(blueprint_of(design.cluster_blueprint).summary)
        text_box("Nodes", "cluster nodes", str(design.nodes or ""), _set_nodes, placeholder="as many as fit")
        st.selectbox(
            "Published clusters",
            published,
            index=None,
            placeholder="Open one",
            **mirror("published", design.name if design in published_clusters() else None, _open_published),
        )
        if design.cluster_spec:
            st.button("Drop my pools and networks", on_click=state.action(_change), args=({"cluster_spec": None},))


def _set_nodes(typed: str) -> None:
    _change(cluster_edits.with_cell(state.workspace().current, "pools", MAIN_POOL, "nodes", typed))


def _cell(value: object) -> object:
    return (
        value
        if isinstance(value, bool)
        else ""
        if value is None
        else f"{value:g}"
        if isinstance(value, float)
        else str(value)
    )


def _ratio(value: float | None) -> str | None:
    return ratio(value) if value else None


def _pool_row(spec: PoolSpec, study: Study | None) -> dict[str, object]:
    """Make a pool's row from the values in force, or from those given if the cluster cannot be wired."""
    row = dict(spec) | (spec.ports or {}) | {"oversubscription": _ratio(spec.oversubscription)}
    if study is None:
        return row
    figures = next((pool for pool in study.pools if pool.name == spec.name), None)
    row |= dict.fromkeys(ROLES) | ({"nodes": figures.node_count, **figures.ports} if figures else {"nodes": 0})
    if spec.name == MAIN_POOL:
        floor, node = study.rollout.whole_bill.floor, study.sizing.node
        kind = next((name for name, each in node_catalogue().items() if node and each.name == node.name), None)
        row |= {"kind": kind, "rails": study.sizing.attachment.rails}
        row |= {"oversubscription": _ratio(study.sizing.comparable_oversubscription)}
        return row | ({"rack_units": floor.rack_plan.node.units, "kw": floor.rack_plan.node.kw} if floor else {})
    if study.cluster and (pool := next((each for each in study.cluster.plan.pools if each.name == spec.name), None)):
        row |= {"rack_units": pool.load.units, "kw": pool.load.kw, "gbyte_s": pool.gbyte_s}
        row["kind"] = None if pool.kind == "server" else pool.kind
    return row


def _network_row(spec: NetworkSpec, study: Study | None) -> dict[str, object]:
    networks = study.cluster.given.networks if study and study.cluster else ()
    network, is_compute = next((each for each in networks if each.name == spec.name), None), spec.name == COMPUTE
    row = dict(spec) | {"roles": ", ".join(network.roles if network else spec.roles or (spec.name,))}
    row |= {"spineless": bool(spec.spineless) if is_compute else spec.spineless is not False}
    row |= {"oversubscription": _ratio(spec.oversubscription)}
    if network:
        row |= {"switch": network.switch, "redundancy": network.redundancy, "site_gbit_s": network.spec.site_gbit_s}
        row |= {"oversubscription": _ratio(network.ratio)}
    if is_compute:
        own_ratio = study.sizing.comparable_oversubscription if study else None
        row |= {"switch": state.workspace().current.switch, "oversubscription": _ratio(own_ratio)}
    return row | {key: switch_of(str(row[key])).title for key in ("switch", "spine_switch") if row[key]}


def _switches() -> dict[str, str]:
    """Map the title of each switch, the user's own included, to its id or text."""
    return {switch_of(each).title: each for each in (*switch_catalogue(), *state.workspace().own_switches)}


def _edit(key: str, section: Section, names: list[str]) -> None:
    # A refused edit must not stay in the table, so each one gets a new table.
    st.session_state["cluster tables"] = st.session_state.get("cluster tables", 0) + 1
    _edit_or_refuse(st.session_state[key], section, names)


@state.action
def _edit_or_refuse(edits: Mapping[str, Any], section: Section, names: list[str]) -> None:
    design = state.workspace().current
    for row, cells in edits.get("edited_rows", {}).items():
        for column, typed in cells.items():
            name, value = names[int(row)], _switches().get(typed, typed) if "switch" in column else typed
            design = design.replace(**cluster_edits.with_cell(design, section, name, column, value))
    _change(
        {
            field: value
            for field, value in design.as_dict().items()
            if value != state.workspace().current.as_dict()[field]
        }
    )


def _table(
    section: Section, titles: Mapping[str, str], rows: list[dict[str, object]], choices: Mapping[str, list[str]]
) -> None:
    frame = pd.DataFrame([{key: _cell(row.get(key)) for key in titles} for row in rows])
    columns: dict[str, Any] = {
        # A number column would drop 1,024 without a word.
        key: st.column_config.TextColumn(title, help=_HELP.get(key), max_chars=60)
        for key, title in titles.items()
    }
    columns |= {key: st.column_config.SelectboxColumn(titles[key], options=options) for key, options in choices.items()}
    columns["spineless"] = st.column_config.CheckboxColumn(_NETWORK_TITLES["spineless"], help=_HELP["spineless"])
    key = f"{titles['name']} {st.session_state.get('cluster tables', 0)}"
    st.container(key=f"table {titles['name']}").data_editor(
        frame,
        key=key,
        alt=f"The cluster's {section}",
        hide_index=True,
        height="content",
        placeholder="",
        column_config=columns,
        on_change=_edit,
        args=(key, section, [str(row["name"]) for row in rows]),
    )


@state.action
def _add(section: Section, what: str) -> None:
    add = cluster_edits.with_pool if section == "pools" else cluster_edits.with_network
    _change(add(state.workspace().current, what))


@state.action
def _remove(section: Section, name: str) -> None:
    _change(cluster_edits.without(state.workspace().current, section, name))


def _remove_menu(section: Section, rows: list[dict[str, object]]) -> None:
    """Offer to remove any row but the first, which is the design's own."""
    with st.popover("Remove", icon=":material/delete:", disabled=len(rows) < 2):
        for name in (str(row["name"]) for row in rows[1:]):
            st.button(text.message(quote(name)), key=f"remove {name}", on_click=_remove, args=(section, name))


def pool_editor(study: Study | None) -> None:
    rows = [_pool_row(spec, study) for spec in cluster_edits.whole_spec(state.workspace().current).pools]
    _table("pools", _POOL_TITLES, rows, {"kind": [*server_kinds(), *node_catalogue()]})
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for kind, facts in server_kinds().items():
            st.button(f"{facts.title}s", icon=":material/add:", on_click=_add, args=("pools", kind))
        st.button("GPU nodes", icon=":material/add:", on_click=_add, args=("pools", "dgx-h100"))
        _remove_menu("pools", rows)
    if storage := [row for row in rows if row["gbyte_s"] or row["gbyte_s_per_gpu"]]:
        _table("pools", _STORAGE_TITLES, storage, {})
    st.caption(
        "Double-click a cell to change it, and empty it to get its default back. A kind's heights, power and "
        "throughput are planning assumptions. The first row is the design's own pool: its compute ports and ratio are "
        "set on the design's page, and its height and power under GPU nodes."
    )


def network_editor(study: Study | None) -> None:
    specs = cluster_edits.whole_spec(state.workspace().current).networks
    switches = list(_switches())
    rows = [_network_row(spec, study) for spec in specs]
    _table("networks", _NETWORK_TITLES, rows, {"switch": switches, "spine_switch": switches})
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for role in ROLES[1:]:
            is_there = any(spec.name == role for spec in specs)
            label = f"{role.capitalize()} network"
            st.button(label, icon=":material/add:", on_click=_add, args=("networks", role), disabled=is_there)
        _remove_menu("networks", rows)
    st.caption(
        "Double-click a cell to change it, and empty it to get its default back. The compute network's ratio and "
        "counts are set on the design's page."
    )
