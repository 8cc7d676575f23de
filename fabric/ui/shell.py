"""What happens on every run, around the page."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import streamlit as st
from streamlit import net_util

from fabric.ui import state, work
from fabric.ui.design.answer import WIRING_CHECK
from fabric.ui.screens import MENU, NEXT_STEPS, SCREENS, Screen
from fabric.ui.uploads import finish_uploads
from fabric.ui.widgets import boxes
from fabric.ui.widgets.phase_picker import phase_picker

_SHEETS = sorted(Path(__file__).with_name("styles").glob("*.css"))
_SCRIPTS = "".join(script.read_text(encoding="utf-8") for script in sorted(Path(__file__).parent.glob("*.js")))
_STYLE = "".join(sheet.read_text(encoding="utf-8") for sheet in _SHEETS)


def _open_list_style(screen: Screen) -> str:
    """Write the CSS that marks the list holding the open page. Streamlit marks only a page in the bar itself."""
    place = next(place for place, screens in enumerate(MENU.values()) if screen in screens)
    if not place:
        return ""
    button = f"[data-testid=stTopNav] :nth-child({len(MENU['']) + place}) [data-testid=stTopNavSection]"
    return (
        f"{button} {{ background: #7d889633; font-weight: 600; }} {button} p::after {{ content: ': {screen.title}'; }}"
    )


def forbid_outside_lookup() -> None:
    """Stop Streamlit from asking an outside service for this machine's address, for its banner and origin check."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def run_pages() -> None:
    st.set_page_config(page_icon="🕸️", layout="wide", initial_sidebar_state=320)
    pages = [
        st.Page(screen.path, title=screen.title, url_path=screen.url_path or None, default=not screen.url_path)
        for screen in SCREENS
    ]
    menu = {section: [pages[SCREENS.index(screen)] for screen in screens] for section, screens in MENU.items()}
    page = st.navigation(menu, position="top")
    st.set_page_config(page_title=f"{page.title} · Fabric Planner")
    state.begin_run(SCREENS[pages.index(page)])
    _catch_up()
    screen = state.session().screen
    st.html(f"<style>{_STYLE}{_open_list_style(screen)}</style>")
    if not screen.families:
        _undo_and_redo()
        phase_picker()
    with suppress(work.Stopped):
        page.run()
    if not screen.families:
        _next_steps(NEXT_STEPS[screen])
        _finish_run()


def run_live(draw: Callable[[], None]) -> None:
    """Draw a design page as a fragment, so that a slider does not make the browser redo the navigation.

    No control of a fragment can interrupt its run, so a page that may wait for long work is drawn whole.
    """

    def live(*, is_fragment: bool) -> None:
        if is_fragment and st.session_state.get(WIRING_CHECK):
            st.rerun()
        _catch_up()
        with st.container(gap="xsmall"):
            draw()
        phase_picker()
        _undo_and_redo()
        _finish_run()

    # A fragment may write only to a sidebar that is there already.
    st.sidebar.empty()
    if st.session_state.get(WIRING_CHECK):
        with st.container():
            live(is_fragment=False)
    else:
        st.fragment(live)(is_fragment=True)


def _catch_up() -> None:
    boxes.read_receipts()
    finish_uploads()
    state.follow_design()


def _undo_and_redo() -> None:
    history = state.session().history
    row = st.sidebar.container(horizontal=True, gap="small", key="history", width="content", wrap=False)
    for label, step, steps in (("Undo", state.undo, history.past), ("Redo", state.redo, history.future)):
        key = label.lower()
        row.button(label, key=key, icon=f":material/{key}:", type="tertiary", on_click=step, disabled=not steps)


def _finish_run() -> None:
    state.write_url()
    boxes.ask_for_receipt("run")
    runs = state.session().finished_runs
    # Lets browser tests and benchmarks tell a finished run from the one before it.
    marker = f'<span hidden id="runs">{runs + 1}</span>'
    st.html(marker if runs else f"{marker}<script>{_SCRIPTS}</script>", unsafe_allow_javascript=not runs)
    state.session().finished_runs += 1


def _next_steps(steps: dict[Screen, str]) -> None:
    with st.container(horizontal=True, key="next"):
        for screen, words in steps.items():
            st.page_link(screen.path, label=words, icon=":material/arrow_forward:")
