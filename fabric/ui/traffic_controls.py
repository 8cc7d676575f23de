"""The Traffic page's choices: the fabric, the scenario and the failures. All but an upload live in the URL."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import streamlit as st

from fabric.importers.fabrics import MAX_FABRIC_MBYTE, read_fabric
from fabric.importers.fabrics.imported import ImportedFabric
from fabric.model.errors import FabricError, FileError, quote
from fabric.network.bench import Bench
from fabric.network.scenario import MAX_SEED, PATTERNS, ROUTINGS, Scenario
from fabric.ui import state

_UPLOAD, _UPLOADS = "traffic upload", "traffic uploads"
_MOST_CHARACTERS = 2_000


@dataclass(frozen=True)
class Upload:
    name: str
    fabric: ImportedFabric
    bench: Bench


def upload() -> Upload | None:
    loaded: Upload | None = st.session_state.get(_UPLOAD)
    return loaded


def choose(**choices: str) -> None:
    """A choice also ends the last message."""
    for key, choice in choices.items():
        state.set_view(key, choice)
    state.update(state.workspace())


def _choice(key: str, choices: Mapping[str, str]) -> str:
    return state.view(key) if state.view(key) in choices else next(iter(choices))


def _seed() -> int:
    text = state.view("seed")
    return int(text) if text.isdecimal() and len(text) < 12 and int(text) <= MAX_SEED else 0


def scenario() -> Scenario:
    """Raises for a link whose choices do not exist."""
    if (seed := state.view("seed").lstrip("0")) and not _seed():
        raise FabricError(f"seed cannot be {quote(seed)}. Choose a whole number from 0 to {MAX_SEED:,}.")
    return Scenario(state.view("pattern") or "uniform", state.view("routing") or "ecmp", state.view("subset"), _seed())


def failed() -> list[str]:
    """Names are separated by commas, and one that holds a comma is in quotes."""
    line = " ".join(state.view("fail").splitlines())
    return [name.strip() for name in next(csv.reader([line], skipinitialspace=True), []) if name.strip()]


def set_failed(names: Sequence[str]) -> None:
    out = io.StringIO()
    csv.writer(out, lineterminator="").writerow(names)
    if len(out.getvalue()) > _MOST_CHARACTERS:
        raise FabricError("No more failures fit this page's link. Use the command fabric-planner traffic for more.")
    choose(fail=out.getvalue())


def sidebar() -> None:
    with st.sidebar:
        _select("pattern", "Pattern", PATTERNS, "Who sends to whom. Traffic stays within its plane.")
        _select("routing", "Routing", ROUTINGS, "The line under the figures says what the chosen one does.")
        _text("subset", "Nodes that send", "all", "64 for the first 64 nodes, random:64, or names such as `node-0*`.")
        _text("fail", "Failed", "nothing", "Switches, or links as `switch:port`, separated by commas.")
        st.number_input(
            "Seed",
            0,
            MAX_SEED,
            help="Of who sends to whom, the hashing, a random subset and the random failures.",
            **state.mirror("traffic seed", _seed(), lambda seed: choose(seed=str(seed or ""))),
        )


def _select(key: str, label: str, choices: Mapping[str, str], help_text: str) -> None:
    default = next(iter(choices))
    st.selectbox(
        label,
        list(choices),
        format_func=lambda choice: choices[choice][0].upper() + choices[choice][1:],
        help=help_text,
        **state.mirror(f"traffic {key}", _choice(key, choices), lambda new: choose(**{key: new * (new != default)})),
    )


def _text(key: str, label: str, placeholder: str, help_text: str) -> None:
    st.text_input(
        label,
        placeholder=placeholder,
        max_chars=_MOST_CHARACTERS,
        help=help_text,
        **state.mirror(f"traffic {key}", state.view(key)[:_MOST_CHARACTERS], lambda text: choose(**{key: text})),
    )


def upload_buttons() -> None:
    # A new key empties the uploader, so that the same file can be loaded again once mended.
    key = f"traffic uploader {st.session_state.setdefault(_UPLOADS, 0)}"
    st.popover("Upload", icon=":material/upload:").file_uploader(
        "The output of ibnetdiscover, in either format, or a links CSV. It is kept until the page is reloaded.",
        key=key,
        max_upload_size=min(MAX_FABRIC_MBYTE, st.get_option("server.maxUploadSize")),
        on_change=_load,
        args=(key,),
    )
    if upload():
        st.button("Back to the design", on_click=_open, args=(None,))


def _open(loaded: Upload | None) -> None:
    """Names of one fabric mean nothing in another."""
    st.session_state[_UPLOAD] = loaded
    choose(fail="", subset="")


@state.action
def _load(key: str) -> None:
    if (file := st.session_state.get(key)) is None:
        return
    st.session_state[_UPLOADS] += 1
    try:
        with st.spinner("Reading the file", show_time=True):
            fabric = read_fabric(file.getvalue())
            loaded = Upload(file.name, fabric, Bench.of(fabric.wiring))
    except FabricError as error:
        raise FileError(f"{quote(file.name)} was not loaded. {error}") from None
    _open(loaded)
