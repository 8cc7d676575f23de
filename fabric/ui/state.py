"""The session's workspace: read from the URL once, changed by callbacks, written back every run.

The workspace is the one truth and widgets only mirror it, so the URL alone restores a session.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import wraps
from typing import ParamSpec

import streamlit as st

from fabric.formats.saved.link import read_link, write_link
from fabric.formats.saved.presets import presets
from fabric.model.errors import FabricError, FileError, quote
from fabric.model.units import listed
from fabric.planning.design import Design
from fabric.planning.history import History
from fabric.planning.workspace import Workspace
from fabric.topologies.node_settings import node_type_settings
from fabric.ui.screens import NODES, Screen, screen_for
from fabric.ui.session import Notice, Session
from fabric.views.labels import changed_parts
from fabric.views.wording import has_automatic_name

_Arguments = ParamSpec("_Arguments")
_UPLOADS_KEY = "uploads"


def session() -> Session:
    current: Session = st.session_state["session"]
    return current


def workspace() -> Workspace:
    return session().workspace


def view(key: str) -> str:
    """One of the page's own URL parameters. It is a user's text until the page has checked it."""
    return session().views[session().screen].get(key, "")


def view_among(key: str, options: Collection[str], default: str | None = None) -> str:
    """Return the URL parameter if it is one of `options`; else `default`, or without one the first option."""
    if view(key) in options:
        return view(key)
    return next(iter(options)) if default is None else default


def set_view(key: str, text: str) -> None:
    """Set one of the page's own URL parameters. Empty text takes it out of the URL."""
    session().views[session().screen][key] = text


def note_upload(use: str, file_name: str) -> None:
    """Record a loaded file that the link cannot hold, so that a reload can name it as gone. An empty name drops it."""
    session().uploads[use] = file_name.replace("/", " ")[:80]


def _gone_sentence(file_names: str) -> str:
    names = [quote(name, 80) for name in file_names.split("/")[:8]]
    verb, pronoun = ("is", "it") if len(names) == 1 else ("are", "them")
    return (
        f"{listed(names)} {verb} gone: a link cannot hold such a file, so it does not outlast a reload. "
        f"Load {pronoun} again."
    )


def _open_link(screen: Screen) -> Session:
    parameters = st.query_params.to_dict()
    own = {key: parameters.pop(key) for key in screen.view_keys if key in parameters}
    gone = parameters.pop(_UPLOADS_KEY, "")
    if screen.families and "family" not in parameters:
        parameters = {"family": screen.families[0]} | parameters
    opened, problems = read_link(parameters)
    told = [*problems[:3], *([_gone_sentence(gone)] if gone else [])]
    notice = Notice(" ".join(told), is_error=True, is_about_file=True) if told else None
    return Session(History(opened), screen, defaultdict(dict, {screen: own}), notice, keep_url=bool(problems))


def begin_run(screen: Screen) -> None:
    if "session" not in st.session_state:
        st.session_state["session"] = _open_link(screen)
    now = session()
    if screen != now.screen:
        now.forget_widgets()
        now.screen, now.notice, now.keep_url = screen, None, False
        if screen.families and now.workspace.current.family not in screen.families:
            _turn_to(screen.families[0])


def _turn_to(family: str) -> None:
    """Open the design of another family's page. This is no step to undo, and leaves what can be redone."""
    now = session()
    before = now.history
    action(update)(now.workspace.turned_to(family))
    now.history = replace(before, present=now.workspace)


def follow_design() -> None:
    """Go to the page that a callback asked for, or to that of a design which an upload, undo or link has opened."""
    now = session()
    screen = now.screen
    target, now.next_screen = now.next_screen, None
    if screen.families and now.workspace.current.family not in screen.families:
        target = screen_for(now.workspace.current.family)
    if target and target != screen:
        now.screen = target
        now.forget_widgets()
        st.switch_page(target.path)


def write_url() -> None:
    now = session()
    if now.keep_url:
        return
    parameters = write_link(now.workspace) | {key: text for key in now.screen.view_keys if (text := view(key))}
    if names := "/".join(dict.fromkeys(filter(None, now.uploads.values()))):
        parameters[_UPLOADS_KEY] = names
    if parameters != st.query_params.to_dict():
        st.query_params.from_dict(parameters)


def update(changed: Workspace, message: str = "", *, undoable: bool = False) -> None:
    """Make this the workspace. Raises, and changes nothing, if a reload could not bring it back.

    Every change can be undone. An `undoable` one also offers that beside its message.
    """
    write_link(changed)
    now = session()
    is_offered = undoable and changed != now.workspace
    notice = Notice(message, undo=now.workspace if is_offered else None) if message else None
    _move_to(now.history.changed(changed, joined=now.is_sliding_on), notice)


def _move_to(history: History, notice: Notice | None) -> None:
    now = session()
    if history.present.current.node != now.workspace.current.node:
        # The marks were made on another node's GPUs.
        now.views[NODES].pop("busy", None)
    now.history, now.notice, now.keep_url, now.last_slide = history, notice, False, ("", 0)


def undo() -> None:
    _step(session().history.undone(), "Undid")


def redo() -> None:
    _step(session().history.redone(), "Redid")


def _step(history: History, verb: str) -> None:
    if history is not session().history:
        _move_to(history, Notice(f"{verb} the change to {changed_parts(workspace(), history.present)}."))


def action(callback: Callable[_Arguments, None]) -> Callable[_Arguments, None]:
    """Wrap a widget's callback, so that bad input becomes a message on the page."""

    @wraps(callback)
    def guarded(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> None:
        try:
            callback(*arguments, **keywords)
        except FabricError as error:
            is_about_file = isinstance(error, FileError)
            session().notice = Notice(f"{error} Nothing was changed.", is_error=True, is_about_file=is_about_file)

    return guarded


def edit_or_raise(**changes: object) -> None:
    update(edited(**changes))


def edited(**changes: object) -> Workspace:
    """The workspace with fields of the current design changed. A preset or an automatic name does not outlive that."""
    before = workspace().current
    changed = workspace().opened(_edited(before, changes))
    if (node := changed.current.node) != before.node:
        # The designs on the other design pages follow, unless they were given a node of their own.
        parked = tuple(
            _edited(other, node_type_settings(other.topology, node)) if other.node == before.node else other
            for other in changed.parked
        )
        changed = replace(changed, parked=parked)
    return changed


def _edited(before: Design, changes: dict[str, object]) -> Design:
    after = before.replace(**changes)
    if before in presets() and after.topology != before.topology:
        return after.replace(name=f"{before.name} (edited)")
    if after.topology != before.topology and has_automatic_name(before):
        return after.replace(name=None)
    return after


edit = action(edit_or_raise)


def set_field(name: str, value: object) -> None:
    edit_or_raise(**{name: value})
