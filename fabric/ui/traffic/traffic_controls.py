"""The Traffic page's choices of scenario and failures, which live in the URL."""

import csv
import io
from collections.abc import Mapping, Sequence

import streamlit as st

from fabric.model.errors import FabricError, quote
from fabric.model.limits import MAX_SEED
from fabric.traffic.scenario import POOL_TO_POOL, Scenario
from fabric.ui import state
from fabric.ui.widgets.boxes import text_box, whole_box
from fabric.ui.widgets.mirror import mirror
from fabric.ui.widgets.network_picker import network_picker
from fabric.views.glossary import meaning
from fabric.views.traffic.wording import PATTERN_NAMES, ROUTING_NAMES
from fabric.views.wording import capitalised

_MOST_CHARACTERS = 2_000


def choose(**choices: str) -> None:
    """Put choices in the URL, and clear the last message."""
    for key, choice in choices.items():
        state.set_view(key, choice)
    state.update(state.workspace())


def _seed() -> int:
    text = state.view("seed")
    return int(text) if text.isdecimal() and len(text) < 12 and int(text) <= MAX_SEED else 0


def scenario() -> Scenario:
    """The URL's scenario. Raises FabricError if one of its choices does not exist."""
    if (seed := state.view("seed").lstrip("0")) and not _seed():
        raise FabricError(f"seed cannot be {quote(seed)}. Choose a whole number from 0 to {MAX_SEED:,}.")
    pattern = state.view("pattern") or "uniform"
    receivers = state.view("receivers") * (pattern == POOL_TO_POOL)
    return Scenario(pattern, state.view("routing") or "ecmp", state.view("subset"), _seed(), receivers)


def failed() -> list[str]:
    """The URL's failed names. Commas separate them, and one that holds a comma is in quotes."""
    line = " ".join(state.view("fail").splitlines())
    return [name.strip() for name in next(csv.reader([line], skipinitialspace=True), []) if name.strip()]


def set_failed(names: Sequence[str]) -> None:
    out = io.StringIO()
    csv.writer(out, lineterminator="").writerow(names)
    if len(out.getvalue()) > _MOST_CHARACTERS:
        raise FabricError("No more failures fit this page's link. Use the command fabric-planner traffic for more.")
    choose(fail=out.getvalue())


def sidebar(*, is_of_design: bool) -> None:
    with st.sidebar:
        if is_of_design:
            network_picker(state.workspace().current)
        _select("pattern", "Pattern", PATTERN_NAMES, "Who sends to whom. Traffic stays within its plane.")
        _select("routing", "Routing", ROUTING_NAMES, meaning(", ".join(ROUTING_NAMES.values())))
        between_pools, names = state.view("pattern") == POOL_TO_POOL, "a pool, or names such as `node-0*`."
        _text(
            "subset", "Nodes that send", "node" if between_pools else "all", f"64 for the first 64, random:64, {names}"
        )
        if between_pools:
            _text("receivers", "Nodes that receive", "storage", names.capitalize())
        _text("fail", "Failed", "nothing", "Such as `spine-1, leaf-0*`, or a link as `switch:port`.")
        whole_box(
            "Seed",
            "traffic seed",
            _seed(),
            (0, MAX_SEED),
            lambda seed: choose(seed=str(seed or "")),
            help="Of who sends to whom, the hashing, a random subset and the random failures.",
        )


def refuse(key: str, reason: str) -> None:
    """Show under the box of `subset` or `fail` why its names do not fit the fabric."""
    st.session_state[f"refuse {key}"](reason)


def _select(key: str, label: str, choices: Mapping[str, str], help_text: str) -> None:
    default = next(iter(choices))
    st.selectbox(
        label,
        list(choices),
        format_func=lambda choice: capitalised(choices[choice]),
        help=help_text,
        **mirror(f"traffic {key}", state.view_among(key, choices), lambda new: choose(**{key: new * (new != default)})),
    )


def _text(key: str, label: str, placeholder: str, help_text: str) -> None:
    st.session_state[f"refuse {key}"] = text_box(
        label,
        f"traffic {key}",
        state.view(key)[:_MOST_CHARACTERS],
        lambda text: choose(**{key: text}),
        placeholder=placeholder,
        max_chars=_MOST_CHARACTERS,
        help=help_text,
    )
