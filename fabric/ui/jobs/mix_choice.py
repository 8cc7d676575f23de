"""The controls of the job mix, which the Jobs and Compare pages both run."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from fabric.formats.slurm import SACCT_COMMAND, read_sacct
from fabric.formats.text import decode_or_empty
from fabric.jobs.limits import MAX_MIX_JOBS
from fabric.jobs.workload import LEAST_LOAD_PERCENT, OWN_MIX, OWN_MIX_NAME, JobKind, job_kinds
from fabric.model.errors import quote
from fabric.model.limits import MAX_SEED
from fabric.ui import state
from fabric.ui.uploads import file_box
from fabric.ui.widgets.boxes import whole_box
from fabric.ui.widgets.mirror import mirror

_JOB_COUNTS = (500, 1_000, 2_000, 5_000, 10_000, 20_000, 50_000, 100_000, MAX_MIX_JOBS)


def set_workload(field: str, value: object) -> None:
    workspace = state.workspace()
    state.update(replace(workspace, workload=workspace.workload.replace(**{field: value})))


def _mirror(field: str, labels: object = None) -> dict[str, Any]:
    value = getattr(state.workspace().workload, field)
    return mirror(f"workload {field}", value, partial(set_workload, field), labels)


def compared_toggle(label: str) -> None:
    st.toggle(label, help="The job mix is run on each design, on Compare and in the report.", **_mirror("compared"))


def mix_controls(*, with_job_count: bool = True) -> None:
    workload = state.workspace().workload
    names = workload.mix_names()
    st.selectbox("Mix", list(names), format_func=names.__getitem__, **_mirror("mix", list(names)))
    load_help = "The share of all GPU time that the arriving jobs ask for."
    st.slider("Load (%)", LEAST_LOAD_PERCENT, 100, help=load_help, **_mirror("load_percent"))
    if with_job_count:
        counts = sorted({*_JOB_COUNTS, workload.job_count})
        st.select_slider("Jobs to run", counts, format_func=lambda amount: f"{amount:,}", **_mirror("job_count"))
    set_seed, seed_help = partial(set_workload, "seed"), "Another seed draws other jobs from the mix."
    whole_box("Seed", "workload seed", workload.seed, (0, MAX_SEED), set_seed, help=seed_help)
    with st.popover("Load sacct output", icon=":material/upload:", width="stretch"):
        st.code(SACCT_COMMAND, language=None, wrap_lines=True)
        label = "The output of this command. Only the jobs' sizes and durations go into the link."
        file_box(label, "sacct", _read_jobs, _use_jobs)


def _read_jobs(data: bytes) -> tuple[tuple[JobKind, ...], list[str]]:
    recorded = read_sacct(decode_or_empty(data))
    kinds, merging = job_kinds(recorded)
    return kinds, [*map(str, recorded.findings), merging]


def _use_jobs(read: tuple[tuple[JobKind, ...], list[str]], file_name: str) -> None:
    (kinds, notes), workspace = read, state.workspace()
    workload = workspace.workload.replace(mix=OWN_MIX, own_jobs=kinds, compared=True)
    message = " ".join([f"Loaded {quote(file_name)} as the mix {OWN_MIX_NAME}.", *notes])
    state.update(replace(workspace, workload=workload), message.strip(), undoable=True)
