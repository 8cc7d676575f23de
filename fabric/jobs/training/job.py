"""A training job: what the user chose. Each key is declared once, with its range, default and help."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from fabric.jobs.limits import MAX_JOB_GPUS
from fabric.jobs.training.gpus import gpu_catalogue
from fabric.jobs.training.transformer import Transformer, model_catalogue
from fabric.model.errors import FabricError, first_fault, quote
from fabric.model.quantities import read_number

Sharding = Literal["none", "optimizer", "full"]
Recompute = Literal["none", "selective", "full"]
Overlapped = Literal["data", "tensor", "pipeline", "expert"]
SHARDINGS: tuple[Sharding, ...] = get_args(Sharding)
RECOMPUTES: tuple[Recompute, ...] = get_args(Recompute)
OVERLAPS: tuple[Overlapped, ...] = get_args(Overlapped)

LAYOUT_KEYS = (
    "tensor", "pipeline", "context", "expert", "expert_tensor", "virtual_stages", "micro_batch",
    "sharding", "recompute",
)  # fmt: skip
"""The keys that are searched where the job leaves them out."""

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def _key(title: str, description: str, least: float | None = None, most: float | None = None) -> Any:
    return Field(title=title, description=description, ge=least, le=most)


def _degree(title: str, description: str) -> Any:
    return _key(title, description, 1, MAX_JOB_GPUS)


class TrainingJob(BaseModel):
    """None means auto, or for a key of the layout that it is searched. `job_from` reads keys as people type them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    model: Annotated[str | Transformer, _key("Model", "An id, or the model's dimensions.")] = "llama-3.1-70b"
    tokens: Annotated[float, _key("Tokens", "The tokens to train on, as in 15T or 300B.", 1, 1e18)] = 15e12
    gpus: Annotated[int | None, _degree("GPUs", "The GPUs of the job. Auto: all of the design's.")] = None
    gpu: Annotated[str | None, _key("GPU", "The GPU model, where a node type has several, such as h200.")] = None
    scattered: Annotated[bool, _key("Scattered", "Spread the job over a busy cluster, instead of packing it.")] = False
    sequence: Annotated[int | None, _key("Sequence", "Tokens in a sequence. Auto: the model's usual.", 1, 2**24)] = None
    global_batch: Annotated[
        int | None,
        _key("Global batch", "Sequences in a step. Auto: near the model's usual, to suit the GPUs.", 1, 2**24),
    ] = None

    tensor: Annotated[int | None, _degree("Tensor", "GPUs that share each layer's matrices.")] = None
    pipeline: Annotated[int | None, _degree("Pipeline", "Stages that the layers are cut into.")] = None
    context: Annotated[int | None, _degree("Context", "GPUs that share each sequence.")] = None
    expert: Annotated[int | None, _degree("Expert", "GPUs that a layer's experts are dealt over.")] = None
    expert_tensor: Annotated[int | None, _degree("Expert tensor", "GPUs that share each expert's matrices.")] = None
    virtual_stages: Annotated[int | None, _degree("Virtual stages", "Interleaved chunks of a pipeline stage.")] = None
    micro_batch: Annotated[int | None, _degree("Micro-batch", "Sequences that a GPU works on at once.")] = None
    sharding: Annotated[
        Sharding | None, _key("Sharding", "What is split over data ranks: nothing, the optimizer, or all (FSDP).")
    ] = None
    recompute: Annotated[
        Recompute | None, _key("Recompute", "What is computed again to save memory: nothing, attention, or all.")
    ] = None

    precision: Annotated[Literal["bf16", "fp8"], _key("Precision", "The number format of the layers' matmuls.")] = (
        "bf16"
    )
    software: Annotated[
        Literal["megatron", "pytorch"], _key("Software", "Fused kernels as in Megatron, or plain PyTorch.")
    ] = "megatron"
    overlap: Annotated[tuple[Overlapped, ...], _key("Overlap", "The traffic that runs beside compute.")] = OVERLAPS
    flash_attention: Annotated[bool, _key("Flash attention", "Attention scores stay out of memory.")] = True
    sequence_parallel: Annotated[bool, _key("Sequence parallel", "Tensor ranks also share the norms.")] = True
    dispatch_once_per_node: Annotated[
        bool, _key("Dispatch once per node", "A token crosses the fabric once for all its experts on a node (DeepEP).")
    ] = True
    gradient_bytes: Annotated[int, _key("Gradient bytes", "The size of a gradient on the wire.", 1, 4)] = 2
    shard_gpus: Annotated[int | None, _degree("Shard GPUs", "Data ranks that share one copy. Auto: all.")] = None
    measured_step_seconds: Annotated[
        float | None,
        _key("Measured step", "Seconds that you measured on the baseline; compute is scaled to it.", 1e-3, 1e6),
    ] = None

    @field_validator("model", "gpu")
    @classmethod
    def _check_id(cls, value: object, info: ValidationInfo) -> object:
        return _parsed(str(info.field_name), value)

    @property
    def transformer(self) -> Transformer:
        return model_catalogue()[self.model] if isinstance(self.model, str) else self.model

    def changed(self, **changes: object) -> Self:
        """A copy with some keys changed, which may be text as typed. None or `auto` restores a default."""
        values = {key: getattr(self, key) for key in JOB_KEYS}
        for key, raw in changes.items():
            values[key] = _parsed(key, raw)
        return type(self)(**values)


JOB_KEYS = dict(TrainingJob.model_fields)


def job_from(keys: Mapping[str, object]) -> TrainingJob:
    return TrainingJob().changed(**keys)


def key_choices(key: str) -> tuple[str, ...]:
    """The words that a key takes; none for a number, a flag or the model."""
    if key == "gpu":
        return tuple(gpu_catalogue())
    annotation = JOB_KEYS[key].annotation
    options = [word for part in (annotation, *get_args(annotation)) for word in get_args(part)]
    return tuple(word for word in options if isinstance(word, str))


def _parsed(key: str, raw: object) -> object:
    if key not in JOB_KEYS:
        near = get_close_matches(key[:100].lower(), JOB_KEYS, 1)
        hint = f"Did you mean {near[0]}?" if near else f"The keys are {', '.join(JOB_KEYS)}."
        raise FabricError(f"{quote(key)} is not a key of a training job. {hint}")
    declared, word = JOB_KEYS[key], str(raw).strip().lower()
    if raw is None or word == "auto" or (not word and key != "overlap"):
        return declared.default
    if key == "model":
        return _model(raw)
    if key == "overlap":
        return _overlap(raw)
    if choices := key_choices(key):
        if word not in choices:
            raise FabricError(f"{key} cannot be {quote(raw)}. Choose from: {', '.join(choices)}.")
        return word
    if declared.annotation is bool:
        if word not in _TRUTHS:
            raise FabricError(f"{key} cannot be {quote(raw)}. Give true or false.")
        return _TRUTHS[word]
    return _number(key, raw)


def _number(key: str, raw: object) -> float:
    least, most = (getattr(rule, bound) for rule, bound in zip(JOB_KEYS[key].metadata, ("ge", "le"), strict=True))
    if unit := {"tokens": "token", "measured_step_seconds": "s"}.get(key):
        return read_number(raw, key, least, most, unit=unit)
    return int(read_number(raw, key, least, most, whole=True))


def _overlap(raw: object) -> tuple[Overlapped, ...]:
    items = raw if isinstance(raw, list | tuple) else re.findall(r"[^\s,;]+", str(raw))
    words = {str(item).strip().lower() for item in items}
    if unknown := sorted(words - {*OVERLAPS, "all", "none"}):
        raise FabricError(
            f"overlap cannot hold {quote(unknown[0])}. List any of {', '.join(OVERLAPS)}; or all, or none."
        )
    return tuple(kind for kind in OVERLAPS if kind in words or "all" in words)


def _model(raw: object) -> str | Transformer:
    if isinstance(raw, Transformer):
        return raw
    if isinstance(raw, Mapping):
        try:
            return Transformer.model_validate({key: value for key, value in raw.items() if value is not None})
        except ValidationError as error:
            if missing := [str(fault["loc"][0]) for fault in error.errors() if fault["type"] == "missing"]:
                raise FabricError(f"The model lacks {', '.join(missing)}. Add them to its dimensions.") from None
            raise FabricError(f"The model's dimensions cannot be used. {first_fault(error)}.") from None
    ids = {re.sub(r"[\W_]", "", name): name for name in model_catalogue()}
    if name := ids.get(re.sub(r"[\W_]", "", str(raw)[:200].lower())):
        return name
    raise FabricError(
        f"No model is called {quote(raw)}. Choose from {', '.join(ids.values())}; or give a Hugging Face config.json."
    )
