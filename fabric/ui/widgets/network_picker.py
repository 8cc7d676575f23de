"""Which network of a whole cluster a page works on. The choice travels in the link."""

import streamlit as st

from fabric.model.cluster import COMPUTE
from fabric.model.errors import DesignError
from fabric.planning.design import Design
from fabric.ui import state
from fabric.ui.widgets.mirror import mirror


def _names(design: Design) -> list[str]:
    """Empty for a design with no other pools or networks, or one that cannot be wired."""
    try:
        study = state.workspace().study(design)
    except DesignError:
        return []
    return [network.name for network in study.networks] if study.cluster else []


def given_network(design: Design) -> str | None:
    """None where the link names none of this design's."""
    return state.view("network") if state.view("network") in _names(design) else None


def chosen_network(design: Design) -> str | None:
    """The compute network by default. None for a design with no other pools or networks."""
    return given_network(design) or next(iter(_names(design)), None)


def _choose(name: str) -> None:
    state.set_view("network", name)
    # Failed switches belong to one network, so they go with it.
    state.set_view("fail", "")


def network_picker(design: Design, default: str = COMPUTE) -> None:
    """`default` is what the page takes when none is chosen: a network, or words for several."""
    if len(names := _names(design)) > 1:
        titles = {"": default} | {name: name for name in names if name != default}
        mirrored = mirror("network", (given_network(design) or "") * (state.view("network") in titles), _choose, titles)
        st.selectbox("Network", list(titles), format_func=titles.__getitem__, **mirrored)
