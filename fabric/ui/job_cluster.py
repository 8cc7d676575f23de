"""The cluster of the Jobs page: the current design, or the files of a site."""

import streamlit as st

from fabric.design import DEFAULT_NAME
from fabric.importers.slurm import read_site
from fabric.jobs.placed_traffic import SITE_NOTE, node_note
from fabric.jobs.slurm import SLURM_VERSION
from fabric.model.errors import FabricError, FileError, quote
from fabric.model.findings import Finding
from fabric.model.limits import MAX_FILE_MBYTE
from fabric.model.units import count, listed, ratio
from fabric.ui import state, text
from fabric.ui.mix_choice import uploaded_text
from fabric.ui.mix_runs import Target, design_target
from fabric.ui.screens import screen_for

_MAIN_FILES = ("topology.conf", "gres.conf", "slurm.conf")
_MOST_FILES = 100


def choose_target() -> Target | None:
    """None, with the way out shown, where there is nothing to place jobs on."""
    site: Target | str | None = st.session_state.get("site")
    if isinstance(site, Target):
        return site
    if site:
        st.error(text.message(f"{site} Until then, the design is shown."))
    elif state.view("site"):
        st.warning("A link does not hold a site's files. Load them again; until then, the design is shown.")
    design = state.workspace().current
    try:
        return design_target(design.topology)
    except FabricError as error:
        st.error(text.message(str(error)))
        st.page_link(screen_for(design.family).path, label="Change the design", icon=":material/edit:")
        return None


def site_controls() -> None:
    files = st.session_state.get("site files", {})
    key = f"site upload {st.session_state.setdefault('site uploads', 0)}"
    st.sidebar.popover("Load a site's Slurm files", icon=":material/upload:", width="stretch").file_uploader(
        "topology.conf, with slurm.conf, gres.conf and the files they include. They stay out of the link.",
        accept_multiple_files=True,
        key=key,
        max_upload_size=MAX_FILE_MBYTE,
        on_change=_load_site,
        args=(key,),
    )
    if files:
        st.sidebar.caption(text.message(f"Loaded: {listed([quote(name) for name in files])}"))
    if files or state.view("site"):
        st.sidebar.button("Back to the design", on_click=_drop_site, width="stretch")


def _role(name: str) -> str:
    """Copies are often called hall2.topology.conf or slurm.conf.txt."""
    return next((role for role in _MAIN_FILES if role in name.lower()), name)


def _load_site(key: str) -> None:
    """Files add up, so they can come one at a time. The uploader is kept: more may be on their way."""
    files: dict[str, bytes] = st.session_state.setdefault("site files", {})
    for upload in (st.session_state.get(key) or ())[:_MOST_FILES]:
        files[_role(upload.name)] = upload.getvalue()
    if not files:
        return

    def read(path: str) -> str | None:
        name = path.rpartition("/")[2]
        try:
            return uploaded_text(files[name]) if name in files else None
        except FabricError as error:
            raise FileError(f"{quote(name)}: {error}") from None

    state.set_view("site", "1")
    try:
        st.session_state["site"] = Target(read_site(read))
    except FabricError as error:
        st.session_state["site"] = f"The site's files cannot be used yet. {error}"


def _drop_site() -> None:
    st.session_state.update({"site": None, "site files": {}, "site uploads": st.session_state["site uploads"] + 1})
    state.set_view("site", "")


def cluster_line(target: Target) -> str:
    """As Markdown."""
    cluster, sizing = target.cluster, target.sizing
    own_name = state.workspace().current.name
    design = "the design" if own_name == DEFAULT_NAME else quote(own_name)
    name = f"{design} at {ratio(sizing.oversubscription)}" if sizing else "your site"
    size = f"{count(cluster.node_count, 'node')} with {count(cluster.gpu_count, 'GPU')}"
    size += " (assumed)" * (cluster.takes_any_gpu_type and not (sizing and sizing.node))
    return text.message(f"Slurm {SLURM_VERSION} on {name}: {size} under {count(len(cluster.tree.leaves), 'leaf')}.")


def cluster_findings(target: Target) -> list[Finding]:
    note = node_note(target.sizing) if target.sizing else SITE_NOTE
    return [*target.cluster.findings, *([Finding(note, "node", level="note")] if note else [])]


def show_findings(findings: list[Finding], *methods: str) -> None:
    for finding in findings:
        if finding.level == "warning":
            st.warning(text.message(str(finding)))
    notes = [*(str(finding) for finding in findings if finding.level == "note"), *methods]
    st.subheader("What is assumed and left out", anchor=False)
    st.markdown("\n".join(f"- {text.message(note)}" for note in notes))
