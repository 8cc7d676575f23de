"""A script written for some site, read on a cluster that does not have that site's names."""

from dataclasses import replace
from typing import Any

from fabric.jobs.slurm.cluster import Cluster
from fabric.jobs.slurm.demand import Refused
from fabric.jobs.slurm.hostlist import compress
from fabric.jobs.slurm.request import Request
from fabric.model.errors import quote
from fabric.model.units import listed

_GPU_FIELDS = ("gpus", "gpus_per_node", "gpus_per_socket", "gpus_per_task")


def with_known_names(cluster: Cluster, request: Request) -> Request:
    """Drop the GPU types and node names that a design lacks, with a warning. On a site they raise Refused."""
    return _with_known_nodes(cluster, _with_known_types(cluster, request))


def _warned(request: Request, warning: str, **changes: Any) -> Request:
    return replace(request, warnings=(*request.warnings, warning), **changes)


def _with_known_types(cluster: Cluster, request: Request) -> Request:
    known = [name for name in cluster.gpus_by_type if name]
    unknown = [name for field in _GPU_FIELDS for name, _ in getattr(request, field) if name and name not in known]
    if not unknown:
        return request
    types = listed([quote(name) for name in known])
    if not (cluster.is_planned or cluster.has_assumed_nodes):
        has = f"The types are {types}" if known else "No GPU has a type"
        raise Refused(f"No node has a GPU of type {quote(unknown[0])}. {has}.")
    totals = {field: sum(amount for _, amount in getattr(request, field)) for field in _GPU_FIELDS}
    used = f"its {types} GPUs are" if known else "any GPU is"
    warning = f"The cluster has no GPU type named {quote(unknown[0])}, so {used} used."
    return _warned(request, warning, **{field: (("", total),) for field, total in totals.items() if total})


def _with_known_nodes(cluster: Cluster, request: Request) -> Request:
    for option, field in (("--exclude", "exclude"), ("-w", "nodelist")):
        names = getattr(request, field)
        unknown = [name for name in names if name not in cluster.node_numbers and name not in cluster.unusable_nodes]
        if not unknown:
            continue
        fault = f"{option} names {quote(compress(unknown))}, but the nodes are {quote(compress(cluster.node_names))}."
        # A name of the design's own pattern is no other site's, so the job really wants a node that is not there.
        is_foreign = _stem(cluster.node_names[0]) not in map(_stem, names)
        if not cluster.is_planned or (field == "nodelist" and not is_foreign):
            raise Refused(fault)
        kept: dict[str, Any] = {field: tuple(name for name in names if name in cluster.node_numbers)}
        if field == "nodelist":
            kept["nodes"] = request.nodes or len(names)
        request = _warned(request, f"{fault} A design has no site's names yet, so those are ignored.", **kept)
    return request


def _stem(name: str) -> str:
    return "".join(letter for letter in name if not letter.isdigit())
