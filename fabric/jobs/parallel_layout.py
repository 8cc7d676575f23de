"""Which network each dimension of a tensor, pipeline and data-parallel layout crosses."""

from dataclasses import dataclass

import numpy as np

from fabric.jobs.gpu_job import check_job_size, node_of
from fabric.jobs.ladder import Reach, Rung, bandwidth_ladder
from fabric.jobs.limits import MAX_JOB_GPUS
from fabric.model.findings import Finding
from fabric.model.node import NodeTopology, check_range
from fabric.model.sizing import Sizing
from fabric.model.units import count
from fabric.nodes.bandwidth import islands
from fabric.nodes.tensor_parallel import max_tensor_parallel


@dataclass(frozen=True)
class Dimension:
    """One kind of parallelism. `rung` is the farthest that any of its groups reaches; None at degree 1."""

    name: str
    degree: int
    rung: Rung | None


@dataclass(frozen=True)
class Layout:
    gpus: int
    dimensions: tuple[Dimension, ...]
    findings: tuple[Finding, ...]


def parallel_layout(sizing: Sizing, tensor: int, pipeline: int, data: int) -> Layout:
    """Lay out a packed job, island by island. Ranks count through tensor, data, then pipeline, as in Megatron."""
    degrees = {"pipeline": pipeline, "data": data, "tensor": tensor}
    for name, degree in degrees.items():
        check_range(f"The degree of {name} parallelism", degree, 1, MAX_JOB_GPUS)
    check_job_size(sizing, gpus := tensor * pipeline * data)
    node, attachment = node_of(sizing), sizing.attachment
    nodes, slots = np.divmod(np.arange(gpus).reshape(pipeline, data, tensor), node.gpu_count)
    sizes = sorted(map(len, islands(node)), reverse=True)
    domains = nodes // node.nodes_per_domain
    # Leaving one of these parts takes a group to the rung beside it.
    parts: dict[Reach, np.ndarray] = {
        "bisection": nodes // sizing.nodes_per_block,
        "block": nodes // attachment.nodes_per_rail_group,
        "leaf": domains,
        "node": np.repeat(np.arange(len(sizes)), sizes)[slots],
    }
    rungs = {rung.reach: rung for rung in bandwidth_ladder(sizing)}

    def dimension(name: str) -> Dimension:
        axis = list(degrees).index(name)
        if degrees[name] == 1:
            return Dimension(name, 1, None)
        on_fabric = np.ptp(domains, axis=axis) > 0
        for reach, part in parts.items():
            if ((np.ptp(part, axis=axis) > 0) & (on_fabric | (reach == "node"))).any():
                return Dimension(name, degrees[name], rungs[reach])
        return Dimension(name, degrees[name], rungs["neighbour" if degrees[name] == 2 else "island"])

    dimensions = tuple(map(dimension, ("tensor", "pipeline", "data")))
    return Layout(gpus, dimensions, tuple(_tensor_findings(node, dimensions[0])))


def _tensor_findings(node: NodeTopology, tensor: Dimension) -> list[Finding]:
    if tensor.rung is None or tensor.rung.reach in ("neighbour", "island"):
        return []
    if (most := max_tensor_parallel(node)) is None:
        what = "The node's GPU links are unknown, so tensor parallelism may leave its island."
        return [Finding(what, "tensor", "Give the node its links.")]
    crossed = tensor.rung.network if tensor.rung.is_inside else "the fabric"
    what = f"Tensor parallelism {tensor.degree} leaves its island of {count(most, 'GPU')} and crosses {crossed}."
    return [Finding(what, "tensor", "It talks at every layer: choose a degree that divides each island.")]
