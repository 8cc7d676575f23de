"""The Audit page's uploads: the built cluster and the name map. They last until the page is reloaded."""

from dataclasses import dataclass, field

import streamlit as st

from fabric.formats.wirings import MAX_FABRIC_MBYTE, fabric_kinds, read_fabric_files
from fabric.formats.wirings.name_map import read_name_map, write_audit_names
from fabric.model.errors import FabricError, quote
from fabric.model.units import count
from fabric.planning.addressing import technologies_of
from fabric.planning.audit.built import Alias, ImportedFabric
from fabric.planning.audit.result import Audit
from fabric.ui import state
from fabric.ui.hand_over.choices import chosen_design
from fabric.ui.uploads import file_box


@dataclass
class Files:
    """The files that the audit has loaded. `edition` rises with each change."""

    name: str = ""
    built: ImportedFabric | None = None
    aliases: dict[str, Alias] = field(default_factory=dict)
    edition: int = 0


def files() -> Files:
    loaded: Files = st.session_state.setdefault("audit files", Files())
    return loaded


def _changed(message: str = "") -> None:
    files().edition += 1
    state.update(state.workspace(), message)


def _set_built(built: ImportedFabric, name: str) -> None:
    files().built, files().name = built, name
    state.note_upload("built cluster", name)
    _changed()


def _set_map(aliases: dict[str, Alias], name: str) -> None:
    files().aliases = aliases
    state.note_upload("name map", name)
    _changed(f"Loaded {count(len(files().aliases), 'name')} from {quote(name)}.")


@state.action
def use_likely_names(result: Audit) -> None:
    files().aliases = read_name_map(write_audit_names(result, files().aliases).encode())
    _changed()


def drop_map() -> None:
    files().aliases = {}
    state.note_upload("name map", "")
    _changed()


def drop_built() -> None:
    files().built = None
    state.note_upload("built cluster", "")
    _changed()


def _technologies() -> list[str | None]:
    try:
        return list(technologies_of(state.workspace().study(chosen_design())).values())
    except FabricError:
        return [None]


def uploaders() -> None:
    kinds = fabric_kinds(technologies=_technologies())
    built = f"**Built cluster.** Load {kinds}." + " LLDP may be a file for each switch." * ("LLDP" in kinds)
    file_box(built, "built", read_fabric_files, _set_built, MAX_FABRIC_MBYTE, in_worker=True, several=True)
    name_map = "**Name map.** A CSV with the columns built and design, where names differ."
    file_box(name_map, "name map", read_name_map, _set_map)
