"""Widgets that edit the workspace's training job."""

from dataclasses import replace
from functools import partial

import streamlit as st

from fabric.formats.training_job import MAX_JOB_MBYTE, model_from, read_config
from fabric.jobs.training.gpus import gpu_catalogue, variants_of
from fabric.jobs.training.job import JOB_KEYS, LAYOUT_KEYS, OVERLAPS, TrainingJob, key_choices
from fabric.jobs.training.transformer import model_catalogue
from fabric.model.errors import quote
from fabric.ui import state
from fabric.ui.uploads import file_box
from fabric.ui.widgets.boxes import text_box
from fabric.ui.widgets.mirror import mirror
from fabric.views.training.wording import key_text, large_count

_AUTO = "auto"
_WORDS = {"bf16": "BF16", "fp8": "FP8", "pytorch": "PyTorch"}


def change_job(message: str = "", /, **changes: object) -> None:
    workspace = state.workspace()
    state.update(replace(workspace, training=workspace.training.changed(**changes)), message)


def _set(key: str, value: object) -> None:
    change_job(**{key: value})


def _title(key: str) -> str:
    return str(JOB_KEYS[key].title)


def model_changes(model: object) -> dict[str, object]:
    """List the changes to a job that takes another model. A layout or a measured step belonged to the last one."""
    return {"model": model, "measured_step_seconds": None, **dict.fromkeys(LAYOUT_KEYS)}


def model_label(job: TrainingJob) -> str:
    return job.transformer.name if isinstance(job.model, str) else f"Yours: {job.transformer.name}"


def _choose_model(model: object, message: str = "") -> None:
    change_job(message, **model_changes(model))


def model_picker(width: int | None = None) -> None:
    job = state.workspace().training
    models = {model.name: name for name, model in model_catalogue().items()}
    shown = model_label(job)
    choices = {shown: job.model} | models if shown not in models else models
    mirrored = mirror("model", shown, lambda label: _choose_model(choices[label]), tuple(choices))
    st.selectbox("Model", list(choices), width=width or "stretch", **mirrored)


def model_upload() -> None:
    def use(config: dict[str, object], file_name: str) -> None:
        model = model_from(config, file_name)
        size = large_count(model.parameter_count)
        _choose_model(model, f"Loaded {quote(model.name)} from {quote(file_name)}: {size} parameters.")

    file_box("Or your own model's Hugging Face config.json", "model", read_config, use, MAX_JOB_MBYTE)


def key_box(key: str, placeholder: str = _AUTO, width: int | None = None) -> None:
    value, words = key_text(state.workspace().training, key), JOB_KEYS[key].description
    label = _title(key) + " (s)" * key.endswith("_seconds")
    text_box(
        label, f"job {key}", value, partial(_set, key), placeholder=placeholder, help=words, width=width or "stretch"
    )


def _word(word: str) -> str:
    return _WORDS.get(word, word.capitalize())


def key_switch(key: str) -> None:
    mirrored = mirror(f"job {key}", getattr(state.workspace().training, key), partial(_set, key))
    words = JOB_KEYS[key].description
    st.segmented_control(_title(key), key_choices(key), format_func=_word, required=True, help=words, **mirrored)


def placement_switch() -> None:
    shown = "Scattered" if state.workspace().training.scattered else "Packed"
    mirrored = mirror("job scattered", shown, lambda word: _set("scattered", word == "Scattered"))
    words = "Packed: on neighbouring nodes, in order. Scattered: spread over a busy cluster, with neighbours far apart."
    st.segmented_control("Placement", ["Packed", "Scattered"], required=True, help=words, **mirrored)


def job_row() -> None:
    """The keys that most decide a verdict, in one line."""
    model_picker(230)
    key_box("tokens", "15T", 100)
    key_switch("precision")
    placement_switch()


def job_sidebar(gpu_model: str | None) -> None:
    job = state.workspace().training
    model_picker()
    key_box("tokens", "15T")
    key_switch("precision")
    placement_switch()
    if len(gpus := variants_of(gpu_model)) > 1 or job.gpu:
        options = list(dict.fromkeys([_AUTO, *gpus[gpu_model in gpus :], job.gpu or _AUTO]))
        titles = {name: gpu.title for name, gpu in gpu_catalogue().items()}
        titles[_AUTO] = titles.get(gpu_model or "", "Choose one")
        mirrored = mirror("job gpu", job.gpu or _AUTO, partial(_set, "gpu"), (gpu_model, *options))
        st.selectbox("GPU", options, format_func=titles.__getitem__, **mirrored)
    with st.expander("Size of the job"):
        for key in ("gpus", "sequence", "global_batch"):
            key_box(key)
    with st.expander("Fix the layout"):
        _layout_controls()
    with st.expander("Software"):
        _software_controls()
    model_upload()


def _layout_controls() -> None:
    job, grid = state.workspace().training, st.grid(2, min_column_width=100)
    for key in LAYOUT_KEYS:
        if choices := key_choices(key):
            mirrored = mirror(f"job {key}", getattr(job, key) or _AUTO, partial(_set, key))
            st.selectbox(_title(key), [_AUTO, *choices], help=JOB_KEYS[key].description, **mirrored)
        else:
            with grid.container():
                key_box(key)


def _software_controls() -> None:
    job = state.workspace().training
    key_box("measured_step_seconds", "none")
    key_switch("software")
    mirrored = mirror("job overlap", list(job.overlap), partial(_set, "overlap"))
    st.pills("Overlap", OVERLAPS, selection_mode="multi", help=JOB_KEYS["overlap"].description, **mirrored)
    for key in ("flash_attention", "sequence_parallel", "dispatch_once_per_node"):
        mirrored = mirror(f"job {key}", getattr(job, key), partial(_set, key))
        st.toggle(_title(key), help=JOB_KEYS[key].description, **mirrored)
    key_box("gradient_bytes", "2")
    key_box("shard_gpus")
