"""The Export page's cards. A file is made when its button is pressed, and not before."""

from functools import partial
from urllib.parse import urlencode, urljoin

import streamlit as st

from fabric.formats.exports import EXPORTERS
from fabric.formats.request import ExportOptions, ExportRequest
from fabric.formats.saved.link import write_link
from fabric.model.errors import FabricError
from fabric.planning.workspace import Workspace
from fabric.ui import text, work
from fabric.ui.screens import COMPARE
from fabric.ui.widgets.downloads import MOST_LINKS_AT_ONCE, prepared
from fabric.views.cost.ordering import order_caveats
from fabric.views.wording import capitalised, shown_name

# A longer mix takes seconds, so its report is prepared first and then offered.
_MOST_JOBS_AT_ONCE = 4_000


def _file_name(format_name: str, request: ExportRequest) -> str:
    exporter, designs = EXPORTERS[format_name], request.workspace.designs
    if exporter.one_design:
        return exporter.file_name(shown_name(request.study.design), request)
    return exporter.file_name(shown_name(designs[0]) if len(designs) == 1 else "designs", request)


def file_button(label: str, format_name: str, request: ExportRequest, *, primary: bool = False, said: str = "") -> str:
    """Draw a file's button over what it holds, or why there is none. Return that reason; one `said` is not repeated."""
    exporter = EXPORTERS[format_name]
    try:
        refusal = exporter.refusal(request)
        notes = [] if refusal else exporter.notes(request)
    except FabricError as error:
        refusal, notes = str(error), []
    download = partial(
        st.download_button,
        label,
        file_name=_file_name(format_name, request),
        mime=exporter.mime,
        key=f"export {format_name}",
        icon=":material/download:",
        on_click="ignore",
        width="stretch",
    )
    with st.container(gap="xxsmall"):
        if refusal or not (words := _long_work(format_name, request)):
            make = partial(exporter.file_bytes, request.workspace, request.choices)
            download(make, disabled=bool(refusal), type="primary" if primary else "secondary")
        elif data := prepared(
            label, format_name, words, _made, format_name, request.workspace, request.choices, width="stretch"
        ):
            download(data, type="primary")
        caveats = [words for words in map(str, order_caveats(request.study)) if words in notes] if notes else []
        holds = " ".join([f"{capitalised(exporter.summary)}.", *(note for note in notes if note not in caveats)])
        st.caption(text.message("For the same reason." if refusal and refusal == said else refusal or holds))
        if caveats[1:] and format_name != "bom":
            # The cards are narrow, so only the bill's has them all.
            caveats = [f"{caveats[0]} See also under Bill CSV."]
        for caveat in caveats:
            st.caption(f":orange[:material/warning:] {text.message(caveat)}")
    return refusal


def link_button(workspace: Workspace) -> None:
    address = urljoin(st.context.url or "", f"{COMPARE.url_path}?{urlencode(write_link(workspace))}")
    with st.container(gap="xxsmall"):
        with st.popover("Link", icon=":material/link:", width="stretch"):
            st.code(address, language=None, wrap_lines=True, height=160)
            st.caption("Copy it with the button in its corner. It opens for whoever can reach this server.")
        st.caption("The comparison, with your prices and job mix.")


def _long_work(format_name: str, request: ExportRequest) -> str:
    """Return the words for a file's progress bar, or none if the file is made at once."""
    workload, designs = request.workspace.workload, request.workspace.designs
    if format_name == "html" and workload.compared and workload.job_count * len(designs) > _MOST_JOBS_AT_ONCE:
        return "Running the job mix"
    is_long = EXPORTERS[format_name].lists_links and request.link_count > MOST_LINKS_AT_ONCE
    return f"Writing {request.link_count:,} links" * is_long


def _made(format_name: str, workspace: Workspace, choices: ExportOptions) -> bytes:
    exporter, request = EXPORTERS[format_name], ExportRequest(workspace, choices, work.report)
    return exporter.encoded(exporter.make(request), request)
