"""A cluster as Slurm sees it: nodes, partitions and topologies."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fabric.jobs.slurm.gres import CoreRule, lowest
from fabric.jobs.slurm.layout import Layout
from fabric.jobs.slurm.switch_tree import Counts
from fabric.model.findings import Finding
from fabric.model.units import count
from fabric.nodes.graphs import mask_of

SLURM_VERSIONS = {"tree": "25.11", "block": "26.05", "flat": "26.05"}
"""The version of Slurm that each topology's rules were checked against."""

Picker = Callable[[int, int], int]
"""Given a node's free GPUs as bits and a count that they cover, the GPUs to take."""


@dataclass(frozen=True, kw_only=True, eq=False)
class NodeKind:
    """The hardware that some nodes share. Cores are numbered socket by socket, and a CPU is one thread."""

    sockets: int
    cores_per_socket: int
    threads_per_core: int = 1
    gpu_types: tuple[str, ...] = ()
    """One entry per GPU, in lower case; empty where it has no type."""
    gpu_sockets: tuple[int, ...] = ()
    """The socket of each GPU. Left empty, the GPUs are dealt evenly."""
    restricted_cores_per_gpu: int = 0
    whole_sockets: bool = False
    pick: Picker = lowest

    @property
    def cores(self) -> int:
        return self.sockets * self.cores_per_socket

    @property
    def cpus(self) -> int:
        return self.cores * self.threads_per_core

    @property
    def gpus(self) -> int:
        return len(self.gpu_types)

    @property
    def summary(self) -> str:
        return f"{count(self.gpus, 'GPU')} and {count(self.cores, 'core')}"

    def cpus_for(self, gpus: int) -> int:
        """The most CPUs that a job with so many of the node's GPUs may have."""
        return self.core_rule.allowed((1 << self.cores) - 1, gpus).bit_count() * self.threads_per_core

    @cached_property
    def gpus_by_type(self) -> dict[str, int]:
        """The bits of each type's GPUs; the empty type has them all."""
        typed = {name: mask_of(g for g, own in enumerate(self.gpu_types) if own == name) for name in self.gpu_types}
        return typed | {"": (1 << self.gpus) - 1}

    @cached_property
    def by_socket(self) -> tuple[tuple[int, int], ...]:
        """The bits of each socket's GPUs and cores."""
        homes = self.gpu_sockets or [gpu * self.sockets // self.gpus for gpu in range(self.gpus)]
        first_cores = (1 << self.cores_per_socket) - 1
        return tuple(
            (
                mask_of(g for g, home in enumerate(homes) if home == socket),
                first_cores << socket * self.cores_per_socket,
            )
            for socket in range(self.sockets)
        )

    @cached_property
    def core_rule(self) -> CoreRule:
        """The cores that are kept for GPU jobs. Each GPU reserves the first cores of its socket."""
        per_gpu = self.restricted_cores_per_gpu
        return CoreRule(
            reserved=sum(lowest(cores, gpus.bit_count() * per_gpu) for gpus, cores in self.by_socket),
            reserved_per_gpu=per_gpu,
            threads=self.threads_per_core,
            whole_sockets=self.whole_sockets,
        )


ASSUMED_NODE = NodeKind(sockets=2, cores_per_socket=56, gpu_types=("",) * 8)
"""Stands in where nothing says what the nodes are."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Cluster:
    """Nodes are numbered in Slurm's order. `layout` is the topology of every partition without one of its own."""

    node_names: tuple[str, ...]
    node_kinds: tuple[NodeKind, ...]
    layout: Layout
    cabling: Layout | None = None
    """The leaves of a design, whichever topology Slurm is given. None for a site."""
    partitions: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    partition_layouts: Mapping[str, Layout] = field(default_factory=dict)
    default_partition: str = ""
    unusable_nodes: frozenset[str] = frozenset()
    """Nodes that Slurm knows by name, but that are out of service or in no topology."""
    has_assumed_nodes: bool = False
    may_have_threads: bool = False
    """True where the cores are known, but not whether the site will run two threads on each."""
    findings: tuple[Finding, ...] = ()
    """What was assumed, and what the site sets that is not modelled."""

    @property
    def node_count(self) -> int:
        return len(self.node_names)

    @cached_property
    def gpu_count(self) -> int:
        return int(self.gpus_by_type[""].sum())

    @property
    def is_planned(self) -> bool:
        return self.cabling is not None

    @property
    def slurm_version(self) -> str:
        return SLURM_VERSIONS[self.layout.plugin]

    @cached_property
    def with_threads(self) -> "Cluster":
        kinds = {kind: replace(kind, threads_per_core=2) for kind in set(self.node_kinds)}
        return replace(self, node_kinds=tuple(map(kinds.__getitem__, self.node_kinds)), may_have_threads=False)

    def leaves_of(self, nodes: Iterable[int]) -> tuple[str, ...]:
        return (self.cabling or self.layout).spanned(nodes)

    @cached_property
    def node_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.node_names)}

    @cached_property
    def gpus_by_type(self) -> dict[str, Counts]:
        """GPUs of each type on each node; the empty type counts them all."""
        types = sorted({name for kind in set(self.node_kinds) for name in kind.gpus_by_type})
        return {
            name: np.array([kind.gpus_by_type.get(name, 0).bit_count() for kind in self.node_kinds], dtype=np.int64)
            for name in types
        }

    @cached_property
    def cpus(self) -> Counts:
        return np.array([kind.cpus for kind in self.node_kinds], dtype=np.int64)

    @cached_property
    def restricted_nodes(self) -> Counts:
        return np.flatnonzero([kind.restricted_cores_per_gpu for kind in self.node_kinds])
