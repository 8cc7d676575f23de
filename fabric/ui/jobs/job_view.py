"""One job: the request, where it lands, what it gets there, and what would do better."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from fabric.formats.slurm.kept_script import kept_script
from fabric.formats.slurm.scripts import parse_request
from fabric.jobs import slurm
from fabric.jobs.placed_traffic import SHOWN, flows_of, while_sharing
from fabric.jobs.target import Target
from fabric.model.errors import FabricError
from fabric.model.units import count, percent, plural
from fabric.ui import state, text
from fabric.ui.jobs.job_cluster import show_notes, show_warnings
from fabric.ui.jobs.mix_runs import BUSY_AFTER_JOBS, Neighbours, busy_cluster
from fabric.ui.widgets.boxes import text_box
from fabric.ui.widgets.mirror import mirror
from fabric.ui.widgets.output import show_drawing, show_metrics
from fabric.views.collectives.wording import bus_text, collective_title
from fabric.views.jobs.mix_text import SHARING_MODEL
from fabric.views.jobs.placement_drawing import placement_drawing, placement_table
from fabric.views.tables import named_sentences

_MOST_LINK_CHARACTERS = 1_000
# Past this, filling the cluster takes too long to do unasked.
_MOST_NODES_BUSY_AT_FIRST = 5_000
_WORTH_A_WARNING = 0.98
_ALONE = (
    "Bandwidth is bus bandwidth for large messages, as nccl-tests prints it, with ranks in node order. "
    "It is an estimate for the job alone on its links, unless it says otherwise."
)


def _request_text(target: Target) -> str:
    """Return the user's request, or an example: four nodes' GPUs, which Slurm tends to scatter, or two segments."""
    cluster, per_node = target.cluster, int(target.cluster.gpus_by_type[""].max())
    example = f"--gpus={max(1, min(4 * per_node, cluster.gpu_count // 4))}"
    if cluster.layout.plugin == "block" and per_node and cluster.node_count >= 16:
        example = f"-N4 --segment=2 --gpus-per-node={per_node}"
    return _as_typed(state.view("sbatch") or state.workspace().batch_script) or example


def _as_typed(kept: str) -> str:
    """Return the whole text that was typed, while the session has it, in place of the part that the link keeps."""
    return str(st.session_state.get("sbatch texts", {}).get(kept, kept))


def _set_request(typed: str, before: str = "") -> None:
    """Keep a script in the workspace without its commands, or options in the link.

    Advice gives the request `before`.
    """
    script, workspace = kept_script(typed), state.workspace()
    linked = "" if script else typed.strip()
    if "\n" in linked or len(linked) > _MOST_LINK_CHARACTERS:
        with suppress(FabricError):
            linked = parse_request(typed).options or "-N1"
    linked = linked if len(linked) <= _MOST_LINK_CHARACTERS else ""
    state.update(workspace if before else replace(workspace, batch_script=script))
    state.set_view("sbatch", linked)
    st.session_state.update({"sbatch texts": {script or linked: typed.strip() and typed}, "sbatch before": before})


def job_controls(target: Target) -> tuple[str, bool]:
    """The request as typed, and whether the cluster is busy."""
    typed = _request_text(target)
    kept = "Ctrl+Enter applies it. Links and workspaces keep a script's #SBATCH lines, but not its commands."
    with st.sidebar:
        text_box("sbatch options or a batch script", "sbatch", typed, _set_request, lines=True, height=120, help=kept)
    usual = "busy" if target.cluster.node_count <= _MOST_NODES_BUSY_AT_FIRST else "idle"
    chosen = state.view_among("cluster", ("busy", "idle"), usual)
    st.sidebar.radio(
        "The cluster is",
        ("busy", "idle"),
        format_func={"busy": "Busy with the mix", "idle": "Idle"}.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        **mirror("cluster state", chosen, lambda new: state.set_view("cluster", new)),
    )
    return typed, chosen == "busy"


def show_job(target: Target, typed: str, *, is_busy: bool) -> str:
    """Place and show the job, and return the headline. A busy cluster runs the workspace's mix."""
    request = parse_request(typed)
    try:
        neighbours = busy_cluster(target) if is_busy else Neighbours()
    except FabricError as error:
        st.warning(text.message(f"{error} The cluster is shown idle."))
        neighbours, is_busy = Neighbours(), False
    scheduler = slurm.Scheduler(target.cluster, neighbours.held)
    placement = scheduler.consider(request)
    if placement.nodes:
        _metrics(target, placement, neighbours)
    else:
        st.html(named_sentences([(placement.outcome.capitalize(), placement.reason)]))
        if neighbours.held and placement.outcome == "pending":
            st.button("Place it on the idle cluster", on_click=state.set_view, args=("cluster", "idle"))
    for warning in placement.warnings:
        st.warning(text.message(warning))
    _advice(slurm.advise_on(scheduler, placement), typed)
    drawing, caption = placement_drawing(target.cluster, placement, neighbours.held)
    show_drawing(drawing)
    in_use = percent(1 - scheduler.free.free_gpus / target.cluster.gpu_count) if is_busy else ""
    busy = f" {BUSY_AFTER_JOBS} jobs of the mix have come before this one, and hold {in_use} of the GPUs."
    st.caption(caption + busy * is_busy)
    show_warnings(target.findings)
    if placement.nodes:
        st.html(placement_table(placement))
    methods = [_ALONE, *[SHARING_MODEL] * is_busy] if target.sizing else []
    show_notes(target.findings, *methods, "The job is tried at once: queues and priorities are left out.")
    if not placement.nodes:
        return "The job waits" if placement.outcome == "pending" else "Slurm refuses the job"
    amount = count(placement.gpu_count, "GPU") if placement.gpu_count else count(placement.cpu_count, "CPU")
    where = placement.layout.where(len(placement.spanned))
    return f"The job gets {amount} on {count(len(placement.nodes), 'node')} {where}"


def _metrics(target: Target, placement: slurm.Placement, neighbours: Neighbours) -> None:
    unit, cluster, layout = state.workspace().unit, target.cluster, placement.layout
    spanned = (plural(layout.noun).capitalize(), f"{len(placement.spanned):,}", f"of {len(layout.tree.leaves):,}")
    metrics = [
        *[spanned] * bool(layout.noun),
        ("Nodes", f"{len(placement.nodes):,}", f"of {cluster.node_count:,}"),
        ("GPUs", f"{placement.gpu_count:,}", f"with {count(placement.cpu_count, 'CPU')}"),
    ]
    flows = flows_of(target.sizing, placement.nodes.values()) if target.sizing else {}
    sharing = while_sharing([flows, *neighbours.flows])[0]
    for name in SHOWN:
        if flows:
            alone = flows[name].alone
            remark = f"limited by {alone.limited_by}" if alone.bus_gbyte_s else "the node type does not say"
            metrics.append((collective_title(name), bus_text(alone, unit), remark))
        elif target.sizing:
            metrics.append((collective_title(name), "–", "needs two GPUs"))
        else:
            metrics.append((collective_title(name), "unknown", "the files give no links"))
    show_metrics(metrics)
    notable = {name: _WORTH_A_WARNING * (flow.alone.bus_gbyte_s or 0) for name, flow in flows.items()}
    if slowed := [name for name in flows if (sharing[name].bus_gbyte_s or 0) < notable[name]]:
        rates = " and ".join(f"{collective_title(name).lower()} to {bus_text(sharing[name], unit)}" for name in slowed)
        st.warning(f"**While the other jobs communicate too,** shared links slow {rates}.")


def _advice(pieces: list[slurm.Advice], typed: str) -> None:
    before = st.session_state.get("sbatch before") or (state.view("sbatch") and state.workspace().batch_script)
    for place, advice in enumerate(pieces):
        row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False)
        # As HTML text: the options may name a user's partition, and Markdown turns -- into a dash.
        row.html(named_sentences([("Advice", advice.text)]))
        row.button(
            "Use this",
            key=f"advice {place}",
            type="secondary" if place else "primary",
            on_click=state.action(_set_request),
            args=(advice.placement.request.options, before or typed),
        )
    if before:
        st.sidebar.button("Back to my request", on_click=state.action(_set_request), args=(before,), width="stretch")
