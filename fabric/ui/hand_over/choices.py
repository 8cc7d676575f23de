"""Which of the workspace's designs a page hands over or audits. The choice travels in the link."""

from dataclasses import replace
from functools import partial

import streamlit as st

from fabric.formats.request import SLURM_TOPOLOGIES, ExportOptions, ExportRequest
from fabric.model.address_pools import POOL_TITLES
from fabric.model.errors import quote
from fabric.model.sizing import Sizing
from fabric.planning.design import Design
from fabric.topologies import size_if_possible
from fabric.topologies.naming import NODE_PATTERN, SWITCH_PATTERN, device_names
from fabric.ui import state, text
from fabric.ui.jobs.mix_choice import compared_toggle
from fabric.ui.training.verdict import last_winner
from fabric.ui.widgets.boxes import text_box
from fabric.ui.widgets.mirror import mirror
from fabric.ui.widgets.network_picker import given_network, network_picker
from fabric.views.wording import capitalised, shown_name

_CURRENT = "current"


def _by_place() -> dict[str, Design]:
    """Map each value of the URL parameter to its design. Pinned designs count from 1."""
    workspace = state.workspace()
    return {_CURRENT: workspace.current} | {str(place): design for place, design in enumerate(workspace.pinned, 1)}


def _chosen_place(key: str) -> str:
    """Without a choice, hand over the open design if it is pinned or nothing is, and else the baseline.

    An open design does not give way to a baseline that lacks its pools, networks or phases.
    """
    workspace, designs = state.workspace(), _by_place()
    if state.view(key) in designs:
        return state.view(key)
    if not workspace.pinned:
        return _CURRENT
    if workspace.current in workspace.pinned:
        return str(workspace.pinned.index(workspace.current) + 1)
    alike = (place for place, pin in enumerate(workspace.pinned) if _inputs(pin) == _inputs(workspace.current))
    place = next(alike, None)
    plans = _plans(workspace.current)
    if place is None and any(plans) and plans != _plans(workspace.pinned[workspace.baseline]):
        return _CURRENT
    return str((workspace.baseline if place is None else place) + 1)


def _plans(design: Design) -> tuple[str | None, ...]:
    return design.cluster_blueprint, design.cluster_spec, design.phase_nodes


def _inputs(design: Design) -> Design:
    return design.replace(name=None, notes=None)


def chosen_design(key: str = "design") -> Design:
    return _by_place()[_chosen_place(key)]


def offer_winner() -> None:
    """Say so if the verdict went to another design than the one that is handed over, and offer that one."""
    winner = last_winner()
    if winner and winner != chosen_design().name:
        place = str(state.workspace().place_of(winner) + 1)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(text.message(f"The verdict on Compare went to {quote(winner)}, and not to this design."))
            st.button("Hand that over", on_click=state.set_view, args=("design", place))


def design_box(label: str, key: str = "design") -> None:
    labels = {
        place: f"Current: {shown_name(design)}" if place == _CURRENT else f"{place}. {design.name}"
        for place, design in _by_place().items()
    }
    place = _chosen_place(key)
    st.selectbox(
        label,
        list(labels),
        format_func=labels.__getitem__,
        **mirror(f"chosen {key}", place, partial(state.set_view, key), labels),
    )


_COUNTING = "`{n}` counts from 1 and `{n0}` from 0; `{n:3}` has three digits."
_BOXES = {
    "nodes": ("Node names", NODE_PATTERN, f"Such as `gpu{{n:3}}`. {_COUNTING}"),
    "switches": ("Switch names", SWITCH_PATTERN, f"Such as `ib{{plane}}-{{role}}{{n:2}}`. {_COUNTING}"),
}


def _set_pattern(kind: str, pattern: str) -> None:
    workspace = state.workspace()
    state.update(replace(workspace, naming=replace(workspace.naming, **{kind: pattern.strip()})))


def naming_boxes() -> None:
    for kind, (label, default, help_text) in _BOXES.items():
        pattern = getattr(state.workspace().naming, kind)
        text_box(label, f"{kind} names", pattern, partial(_set_pattern, kind), placeholder=default, help=help_text)


_POOL_HELP = {
    "loopbacks": "An IPv4 prefix, for one address on each Ethernet switch.",
    "links": "For a /31 on each link between Ethernet switches. Or type `unnumbered`.",
    "nodes": "For a /31 on each Ethernet port of a server, and a subnet for each plane of another network.",
    "management": "For each management port.",
    "asns": "Private ones, such as `64512-65534`: one a leaf, one for each pod's spines, and one for the cores.",
}


def _set_pool(pool: str, typed: str) -> None:
    workspace = state.workspace()
    state.update(replace(workspace, addressing=workspace.addressing.changed(pool, typed)))


def address_boxes() -> None:
    pools = state.workspace().addressing
    with st.expander("Address pools"):
        for pool, title in POOL_TITLES.items():
            label, change = capitalised(title), partial(_set_pool, pool)
            text_box(label, f"{pool} pool", getattr(pools, pool), change, help=_POOL_HELP[pool])


# Checking the patterns means making every name.
_MOST_NAMES_SHOWN = 300_000


def _options(sizing: Sizing | None) -> dict[str, tuple[str, list[str]]]:
    """Map each export option's URL parameter to its label and its values, of which the first is the default."""
    planes, has_domains = (sizing.topology.planes, sizing.attachment.nodes_per_domain > 1) if sizing else (1, False)
    return {
        "plane": ("Plane for ibsim", [str(plane + 1) for plane in range(planes)]),
        "slurm_topology": ("Slurm topology", list(SLURM_TOPOLOGIES if has_domains else SLURM_TOPOLOGIES[:1])),
    }


def _sign(line: str, typed: str) -> None:
    state.update(state.workspace().signed(**{line: typed}))


def _wants_yaml() -> bool:
    return state.view("slurm_yaml") == "1"


def sidebar() -> None:
    with st.sidebar:
        design_box("Design to build")
        network_picker(chosen_design(), "All")
        design_box("Earlier revision, for the changes", "previous")
        naming_boxes()
        address_boxes()
        for key, (label, values) in _options(size_if_possible(chosen_design().topology)).items():
            if len(values) > 1:
                mirrored = mirror(f"export {key}", state.view_among(key, values), partial(state.set_view, key), values)
                st.selectbox(label, values, **mirrored)
        st.toggle(
            "topology.yaml for Slurm",
            help="In place of topology.conf. Slurm 25.05 and later read it.",
            **mirror("export slurm_yaml", _wants_yaml(), lambda is_on: state.set_view("slurm_yaml", "1" * is_on)),
        )
        for line in ("title", "author"):
            value = getattr(state.workspace(), f"report_{line}")
            text_box(f"Report's {line}", f"report {line}", value, partial(_sign, line))
        compared_toggle("Include the job mix")


def chosen_request() -> ExportRequest:
    """Make the request that the sidebar describes. Raises FabricError for a design that cannot be wired."""
    workspace, design = state.workspace(), chosen_design()
    plane, topology = (
        state.view_among(key, values) for key, (_, values) in _options(workspace.study(design).sizing).items()
    )
    options = ExportOptions(
        design, chosen_design("previous"), int(plane), topology, slurm_yaml=_wants_yaml(), network=given_network(design)
    )
    return ExportRequest(workspace, options)


def names_sentence(request: ExportRequest) -> str:
    """Say which names the patterns give. Raises FabricError if they clash or are too long."""
    sizing = request.study.sizing
    if sizing.switch_count + sizing.node_count > _MOST_NAMES_SHOWN:
        return ""
    names, switches = device_names(sizing, request.workspace.naming), sizing.switch_count
    nodes = f'"{names[switches]}" to "{names[-1]}"'
    if request.study.cluster:
        return f"The main pool's nodes are {nodes}; the Racks CSV names every device."
    return f'Nodes are {nodes}, and switches "{names[0]}" to "{names[switches - 1]}".'
