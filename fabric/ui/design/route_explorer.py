"""Choose two leaves of a Megafly or a dragonfly, and see the routes between them."""

import streamlit as st

from fabric.model.units import count, listed, number
from fabric.topologies.groups.diameter import diameters
from fabric.topologies.groups.grouped import Grouped
from fabric.topologies.groups.routes import group_of, routes_between
from fabric.ui import state
from fabric.ui.widgets.output import show_drawing
from fabric.ui.widgets.view_controls import whole_box
from fabric.views.design.route_drawing import route_drawing, routes_table
from fabric.views.wording import MARKS

_MOST_LISTED = 20


def show_route_explorer(fabric: Grouped) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        source = _leaf_box("from", 1, fabric.leaves)
        target = _leaf_box("to", min(fabric.leaves, fabric.group_size + 1), fabric.leaves)
    routes = routes_between(fabric, source, target, _MOST_LISTED)
    groups = list(dict.fromkeys(f"{group_of(fabric, leaf) + 1:,}" for leaf in (source, target)))
    where = f"group{'s' * (len(groups) > 1)} {listed(groups)}"
    row.markdown(f"#### {count(routes.distance_hops, 'hop')} apart, in {where}", anchors=False)
    if routes.classes:
        show_drawing(route_drawing(fabric, routes.classes, state.workspace().naming))
    widest = diameters(fabric)
    most = "" if widest.is_exact else "at most "
    st.caption(
        f"L is a local link and G a global one, drawn thick; parallel links count as distinct routes. "
        f"Leaf diameter: {most}{count(widest.leaf_hops, 'hop')}. Switch diameter: {most}"
        f"{count(widest.switch_hops, 'hop')}. Mean between endpoints: "
        f"{MARKS[fabric.hops_are]}{number(fabric.mean_hops)} hops."
    )
    listing = st.expander("List the routes", key="routes", on_change="rerun")
    if listing.open:
        listing.html(routes_table(fabric, routes.classes, state.workspace().naming))


def _leaf_box(key: str, default: int, leaves: int) -> int:
    """The leaf's place, from 0. A number past the last leaf, left by a larger design, shows the last."""
    return whole_box(f"{key.capitalize()} leaf (1 to {leaves:,})", key, default, leaves, width=190) - 1
