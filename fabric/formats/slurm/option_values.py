"""The values of sbatch options, as fields of a request."""

import re
from typing import Any

from fabric.jobs.limits import MAX_COUNT, MAX_GPU_TYPES
from fabric.jobs.slurm.hostlist import expand
from fabric.jobs.slurm.request import GpuCounts
from fabric.model.errors import FabricError, quote

HOSTLISTS = ("nodelist", "exclude")
_COUNT = re.compile(r"([0-9]{1,12})([kK]?)")
# A type may be a model's number, such as 4090. A shorter number is a count in the wrong place.
_GPU_TYPE = re.compile(r"(?![0-9]{1,2}$)\w[\w.+-]{0,63}")
LONE_GPU_TYPE = re.compile(r"[a-z].*|[0-9]+g\.[0-9]+gb.*|[0-9]+c\.[0-9]+g\..*|[0-9]{3,}[a-z_].+")
"""A type that stands without a count: h100, a MIG profile such as 1g.10gb, or 2080ti. A bare number is a count."""


def option_fields(name: str, value: str, remarks: list[str]) -> dict[str, Any]:
    try:
        return _fields(name, value, remarks)
    except FabricError as error:
        raise FabricError(f"--{name}: {error}") from None


def _fields(name: str, value: str, remarks: list[str]) -> dict[str, Any]:
    field = name.replace("-", "_")
    if name == "gres":
        return {"gres": _gres(value, remarks)}
    if name == "tres-per-task":
        return {field: _per_task(value, remarks)}
    if name.startswith("gpus"):
        return {field: _gpu_counts(value.split(","))}
    if name == "nodes":
        return _node_range(value)
    if name in HOSTLISTS:
        if "/" in value:
            raise FabricError(f"{quote(value)} names a file. List the nodes themselves, like gpu[01-04].")
        return {field: tuple(dict.fromkeys(expand(value)))}
    if name == "partition":
        return {field: value}
    if name == "exclusive":
        if value.lower() not in ("", "topo"):
            remarks.append(f"{quote('--exclusive=' + value)} affects placement and is not modelled.")
        return {field: not value, "exclusive_topo": value.lower() == "topo"}
    if name == "extra-node-info":
        sockets, *finer = value.split(":")
        if set(finer) - {"*"}:
            remarks.append("The cores and threads of --extra-node-info affect placement and are not modelled.")
        return {} if sockets == "*" else {"sockets_per_node": _count(sockets.partition("-")[0])}
    if name == "switches":
        return {field: _count(value.partition("@")[0], least=0)}
    return {"ntasks_per_node" if name == "tasks-per-node" else field: _count(value)}


def _count(text: str, least: int = 1) -> int:
    found = _COUNT.fullmatch(text)
    if not found or not least <= (count := int(found[1]) * (1024 if found[2] else 1)) <= MAX_COUNT:
        hint = " Put the number in place of the variable." if "$" in text else ""
        raise FabricError(f"{quote(text)} is not a whole number from {least} to {MAX_COUNT:,}.{hint}")
    return count


def _node_range(text: str) -> dict[str, int]:
    if "," in text or ":" in text:
        raise FabricError(f"A list of sizes, such as {quote(text)}, is not modelled. Give a count or a range like 2-4.")
    low, dash, high = text.partition("-")
    least, most = (_count(low), _count(high)) if dash and low else (_count(text),) * 2
    if most < least:
        raise FabricError(f"The range {quote(text)} runs backwards. Put the lower number first.")
    return {"nodes": least, "most_nodes": most if most > least else 0}


def _gres(text: str, remarks: list[str]) -> GpuCounts:
    gpus = []
    for item in text.split(","):
        name, _, rest = re.sub("^gres[:/]", "", item).replace("=", ":").partition(":")
        if name.lower() == "gpu":
            gpus.append(rest or "1")
        elif not name[:1].isalpha():
            raise FabricError(f"{quote(item)} is no resource. Write gpu:4, or gpu:h100:4 with a type.")
        elif name.lower() != "none":
            remarks.append(f"The resource {quote(item)} affects placement and is not modelled.")
    return _gpu_counts(gpus)


def _per_task(text: str, remarks: list[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    others = []
    for item in text.split(","):
        if item[:4].lower() in ("cpu=", "cpu:"):
            fields["cpus_per_task"] = _count(item[4:])
        else:
            others.append(item)
    if others and (gpus := _gres(",".join(others), remarks)):
        fields["gpus_per_task"] = gpus
    return fields


def _gpu_counts(items: list[str]) -> GpuCounts:
    """`4`, `h100:4`, `gpu:h100:4`, or `h100` for one. Of a type named twice, the last counts."""
    counts: dict[str, int] = {}
    for item in items:
        gpu_type, _, count = item.lower().removeprefix("gpu:").rpartition(":")
        if not gpu_type and LONE_GPU_TYPE.fullmatch(count):
            gpu_type, count = count, "1"
        if gpu_type and not _GPU_TYPE.fullmatch(gpu_type):
            raise FabricError(f"{quote(item)} is no count of GPUs. Write 4, or h100:4 with a type.")
        counts[gpu_type] = _count(count, least=0)
    if len(counts) > MAX_GPU_TYPES:
        raise FabricError(f"More than {MAX_GPU_TYPES} GPU types are named. Name fewer.")
    return tuple((gpu_type, count) for gpu_type, count in counts.items() if count)
