"""The cluster of the Jobs page: the current design, or the files of a site."""

import re

import streamlit as st

from fabric.formats.slurm import read_site
from fabric.formats.text import decode_or_empty
from fabric.jobs.slurm.cluster import ASSUMED_NODE
from fabric.jobs.target import Target, design_target
from fabric.model.errors import FabricError, FileError, describe_changes, quote
from fabric.model.findings import Finding
from fabric.model.limits import MAX_FILE_MBYTE
from fabric.model.node_text import node_catalogue
from fabric.model.sizing import Sizing
from fabric.model.units import count, listed
from fabric.topologies import size
from fabric.topologies.node_settings import suited_node_settings
from fabric.ui import state, text
from fabric.ui.widgets.design_line import design_link, show_design_line
from fabric.ui.widgets.node_picker import PREVIEW_NODE, apply_settings

_MAIN_FILES = ("topology.conf", "topology.yaml", "gres.conf", "slurm.conf")
_MOST_FILES = 100
# An included gpu-slurm.conf is no copy of slurm.conf.
_INCLUDED = re.compile(rb'(?im)^[ \t]*+include[ \t]++"?(?:[^\s/]*+/)*+([^\s"#]+)')


def choose_target() -> Target | None:
    """Return the site's cluster, or else the design's. If neither can take jobs, show the way out and return None."""
    site: Target | str | None = st.session_state.get("site")
    if isinstance(site, Target):
        return site
    if site:
        st.error(text.message(f"{site} Until then, the design is shown."))
    elif state.view("site"):
        st.warning("A link does not hold a site's files. Load them again; until then, the design is shown.")
    design = state.workspace().current
    try:
        return design_target(design.topology, state.workspace().naming)
    except FabricError as error:
        st.error(text.message(str(error)))
        design_link(design)
        return None


def site_controls() -> None:
    files = st.session_state.get("site files", {})
    key = f"site upload {st.session_state.setdefault('site uploads', 0)}"
    st.sidebar.popover("Load a site's Slurm files", icon=":material/upload:", width="stretch").file_uploader(
        "slurm.conf, topology.conf or topology.yaml, gres.conf and the files they include. They stay out of the link.",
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
    """Tell which of Slurm's files this is. Copies are often called hall2.topology.conf or slurm.conf.txt."""
    return next((role for role in _MAIN_FILES if role in name.lower().replace(".yml", ".yaml")), name)


def _load_site(key: str) -> None:
    """Add the uploads to the site's files, and read them all. The uploader is kept, as more may be on their way."""
    loaded: dict[str, bytes] = st.session_state.setdefault("site files", {})
    for upload in (st.session_state.get(key) or ())[:_MOST_FILES]:
        loaded.pop(upload.name, None)
        loaded[upload.name] = upload.getvalue()
    if not loaded:
        return
    included = {name for data in loaded.values() for name in _INCLUDED.findall(data)}
    files = {name if name.encode() in included else _role(name): data for name, data in loaded.items()}

    def read(path: str) -> str | None:
        name = path.rpartition("/")[2]
        try:
            return decode_or_empty(files[name]) if name in files else None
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


def show_cluster_line(target: Target) -> None:
    cluster, sizing = target.cluster, target.sizing
    extent = f"{count(cluster.node_count, 'node')} with {count(cluster.gpu_count, 'GPU')}"
    extent += " (assumed)" * (cluster.has_assumed_nodes)
    detail = f" in Slurm {cluster.slurm_version}: {extent} {cluster.layout.where()}"
    if not sizing:
        st.markdown(text.message(f"Your site{detail}."))
        return
    if (each := sizing.topology.rails * sizing.topology.planes) > 1 and cluster.layout.plugin == "tree":
        detail += f". To Slurm, the {each} leaves that serve the same nodes are one"
    show_design_line(state.workspace().current, detail)


def node_offer(sizing: Sizing) -> None:
    """Offer a node type to a design without one. Jobs run on the design as it is wired, unlike a preview."""
    changes = suited_node_settings(sizing.topology, PREVIEW_NODE)
    name, nodes = node_catalogue()[PREVIEW_NODE].name, size(sizing.topology.varied(**changes)).node_count
    ports = count(sizing.attachment.ports_per_node * sizing.topology.planes, "port")
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False)
    row.info(
        f"No node type: {count(sizing.node_count, 'node')}, each with {ASSUMED_NODE.gpus} GPUs on {ports}. "
        f"The Collectives page previews {nodes:,} × {name}."
    )
    done = f"Set {describe_changes(changes)}."
    row.button("Use that node", key="node offer", on_click=apply_settings, args=(changes, done))


def show_warnings(findings: list[Finding]) -> None:
    for finding in findings:
        if finding.level == "warning":
            st.warning(text.message(str(finding)))


def show_notes(findings: list[Finding], *methods: str) -> None:
    notes = [*(str(finding) for finding in findings if finding.level == "note"), *methods]
    st.subheader("What is assumed and left out", anchor=False)
    st.markdown("\n".join(f"- {text.message(note)}" for note in notes))
