"""A training job as JSON, and a model as Hugging Face's `config.json`. Nothing is downloaded."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from fabric.formats.text import decode, read_path
from fabric.jobs.training.job import TrainingJob, job_from
from fabric.jobs.training.transformer import Transformer
from fabric.model.errors import FabricError, FileError, quote
from fabric.model.units import listed

MAX_JOB_MBYTE = 5

# For each of our dimensions, the keys that hold it; the first is the one that a message asks for.
_SPELLINGS = {
    "layers": ("num_hidden_layers", "n_layer", "n_layers", "num_layers"),
    "hidden": ("hidden_size", "n_embd", "d_model", "n_embed"),
    "heads": ("num_attention_heads", "n_head", "n_heads", "num_heads"),
    "vocab": ("vocab_size", "padded_vocab_size"),
    "ffn": ("intermediate_size_mlp", "intermediate_size", "n_inner", "ffn_hidden_size", "ffn_dim"),
    "kv_heads": ("num_key_value_heads", "num_kv_heads", "n_head_kv", "multi_query_group_num"),
    "head_dim": ("head_dim", "kv_channels"),
    "experts": ("num_local_experts", "num_experts", "n_routed_experts", "moe_num_experts"),
    "experts_active": ("num_experts_per_tok", "experts_per_token", "moe_top_k", "moe_topk", "moe_k"),
    "expert_ffn": ("moe_intermediate_size", "intermediate_size", "ffn_hidden_size"),
    "shared_experts": ("n_shared_experts", "num_shared_experts", "moe_num_shared_experts"),
    "max_nodes_per_token": ("topk_group",),
    "q_lora_rank": ("q_lora_rank",),
    "kv_lora_rank": ("kv_lora_rank",),
    "rope_dim": ("qk_rope_head_dim",),
    "v_head_dim": ("v_head_dim",),
}
_EXPERT_KEYS = ("experts", "experts_active", "expert_ffn", "shared_experts", "max_nodes_per_token")
# What a kind of model leaves unsaid. The first have a plain feed-forward block, four times as wide by default.
_UNGATED = {"gpt2", "gpt_bigcode", "gpt_neox", "gptj", "opt", "bloom", "mpt", "falcon", "phi", "starcoder2", "nemotron"}
_TIED = {"gpt2", "gpt_bigcode", "opt", "bloom", "mpt", "falcon", "starcoder2", "cohere", "cohere2"}
_OTHER_LAYERS = ("mamba", "ssm_", "state_size", "linear_num_", "hybrid_override", "is_encoder_decoder")


def _json_object(data: bytes, what: str) -> dict[str, Any]:
    text = decode(data, MAX_JOB_MBYTE, what)
    try:
        content = json.loads(text)
    except (RecursionError, ValueError) as error:
        place = f" at line {error.lineno}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        raise FileError(f"This is not valid JSON{place}. Give {what}.") from None
    if not isinstance(content, dict):
        raise FileError(f"This JSON is no object in braces. Give {what}.")
    return content


def read_config(data: bytes) -> dict[str, Any]:
    return _json_object(data, "a Hugging Face config.json")


def read_model(data: bytes, name: str = "") -> Transformer:
    """Read a `config.json`, or an object of our own dimensions. `name` is the file's."""
    return model_from(read_config(data), name)


def read_job(data: bytes, folder: Path | None = None) -> TrainingJob:
    """Read a training job's JSON. With a `folder`, `model` may be a path, which counts from there."""
    keys = _json_object(data, "a job's keys, such as model and tokens")
    if "model_type" in keys or "architectures" in keys:
        raise FileError("This is a model's config.json, not a job. Give it as the model.")
    if isinstance(model := keys.get("model"), dict):
        keys["model"] = model_from(model, "")
    elif isinstance(model, str) and folder:
        keys["model"] = model_named(model, folder)
    return job_from(keys)


def model_named(text: str, folder: Path = Path()) -> str | Transformer:
    """An id, an object of dimensions, or the path of a `config.json` or of its folder."""
    if text.lstrip().startswith("{"):
        return read_model(text.encode(errors="replace"))
    with suppress(FabricError):
        return job_from({"model": text}).model
    if not (text.lower().endswith(".json") or Path(text).name != text or (folder / text[:200]).is_dir()):
        return text
    path = folder / text
    path = path / "config.json" if path.suffix.lower() != ".json" and path.is_dir() else path
    data = read_path(path, MAX_JOB_MBYTE)
    try:
        return read_model(data, path.resolve().parent.name if path.name == "config.json" else path.name)
    except FabricError as error:
        raise FileError(f"{path}: {error}") from None


def model_from(config: dict[str, Any], file_name: str) -> Transformer:
    is_ours = "layers" in config or "hidden" in config
    return job_from({"model": config if is_ours else _dimensions(config, file_name)}).transformer


def _dimensions(outer: dict[str, Any], file_name: str) -> dict[str, Any]:
    config = dict(outer)
    for section in ("text_config", "llm_config", "language_config", "ffn_config"):
        if isinstance(outer.get(section), dict):
            config |= outer[section]
    kind = str(config.get("model_type") or "")
    if other := next((key for key, value in config.items() if value and key.startswith(_OTHER_LAYERS)), None):
        raise FileError(
            f"{quote(other)} marks layers other than a decoder's attention, which the estimate does not cover."
        )
    found = {ours: value for ours, keys in _SPELLINGS.items() if (value := _first(config, keys))}
    if found.get("experts", 0) < 2:
        found = {ours: value for ours, value in found.items() if ours not in _EXPERT_KEYS}
    if kind in _UNGATED and "hidden" in found:
        found.setdefault("ffn", 4 * found["hidden"])
    needed = [
        "layers",
        "hidden",
        "heads",
        "vocab",
        *(["experts_active", "expert_ffn"] if "experts" in found else ["ffn"]),
    ]
    if lacking := [_SPELLINGS[ours][ours == "ffn"] for ours in needed if ours not in found]:
        subject = f"This model of type {quote(kind)}" if kind else "This file"
        raise FileError(
            f"{subject} lacks {listed(lacking)}. Add {'them' if lacking[1:] else 'it'}, or choose a listed model."
        )
    if "kv_lora_rank" in found:
        found["head_dim"] = _first(config, ("qk_nope_head_dim",)) + found.get("rope_dim", 0)
    if config.get("multi_query") and not config.get("new_decoder_architecture"):
        found["kv_heads"] = 1
    stem = Path(file_name).stem if file_name.lower().endswith(".json") else file_name
    name = str(config.get("_name_or_path") or "").rstrip("/").rpartition("/")[2] or (stem != "config" and stem) or kind
    return (
        found
        | (_experts(config, found, kind) if "experts" in found else {})
        | _windows(config, found["layers"])
        | {
            "name": "".join(filter(str.isprintable, name))[:60] or None,
            "gated": kind not in _UNGATED,
            "tied": config.get("tie_word_embeddings", kind in _TIED or kind.startswith("gemma")),
            "positions": _first(config, ("n_positions",)) if kind in ("gpt2", "gpt_bigcode") else 0,
        }
    )


def _first(config: Mapping[str, Any], keys: tuple[str, ...]) -> int:
    """The first of these keys that is set; 0 if none is."""
    for key in keys:
        if (value := config.get(key)) is None:
            continue
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 1e9 or value % 1:
            raise FileError(f"{key} must be one whole number, not {quote(value)}.")
        return int(value)
    return 0


def _experts(config: Mapping[str, Any], found: Mapping[str, int], kind: str) -> dict[str, float]:
    layers, first = found["layers"], _first(config, ("first_k_dense_replace", "moe_layer_start_index"))
    every = _first(config, ("interleave_moe_layer_step", "decoder_sparse_step", "moe_layer_freq")) or 1
    listed_dense = config["mlp_only_layers"] if isinstance(config.get("mlp_only_layers"), list) else []
    shared_width = _first(config, ("shared_expert_intermediate_size", "shared_intermediate_size"))
    return {
        "dense_layers": layers - max(0, layers - first) // every + len(listed_dense),
        # Llama 4 has a shared expert that no key mentions.
        "shared_experts": shared_width / found["expert_ffn"]
        or found.get("shared_experts", int(kind.startswith("llama4"))),
        "max_nodes_per_token": found.get("max_nodes_per_token", 0) * (_first(config, ("n_group",)) > 1),
    }


def _windows(config: Mapping[str, Any], layers: int) -> dict[str, int]:
    if config.get("use_sliding_window") is False or not (window := _first(config, ("sliding_window",))):
        return {}
    kinds, full_every = config.get("layer_types"), _first(config, ("sliding_window_pattern",))
    windowed = (
        kinds.count("sliding_attention") if isinstance(kinds, list) else layers - (full_every and layers // full_every)
    )
    return {"window": window, "window_layers": windowed}
