"""Which network of a whole cluster a page works on. The choice travels in the link."""

import streamlit as st

from fabric.model.cluster import COMPUTE
from fabric.model.errors import DesignError
from fabric.planning.design import Design
from fabric.ui import state
from fabric.ui.widgets.mirror import mirror


def _names(design: Design) -> list[str]:
    """List the design's networks. There are none without other pools or networks, or if it cannot be wired."""
    try:
        study = state.workspace().study(design)
    except DesignError:
        return []
    return [network.name for network in study.networks] if study.cluster else []


def given_network(design: Design) -> str | None:
    """Return the network that the link names, or None if the design has none of that name."""
    return state.view("network") if state.view("network") in _names(design) else None


def chosen_network(design: Design) -> str | None:
    """Return the link's network, or else compute. A design with no other pools or networks gives None."""
    return given_network(design) or next(iter(_names(design)), None)


def _choose(name: str) -> None:
    state.set_view("network", name)
    # Failed switches belong to one network, so they go with it.
    state.set_view("fail", "")


def network_picker(design: Design, default: str = COMPUTE) -> None:
    """Offer the design's networks. `default` is what the page takes without a choice: one, or words for several."""
    if len(names := _names(design)) > 1:
        titles = {"": default} | {name: name for name in names if name != default}
        mirrored = mirror("network", (given_network(design) or "") * (state.view("network") in titles), _choose, titles)
        st.selectbox("Network", list(titles), format_func=titles.__getitem__, **mirrored)
