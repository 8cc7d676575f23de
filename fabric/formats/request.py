"""What an export is asked for: the workspace, and the choices that no design holds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fabric.model.wiring import Wiring, link_columns
from fabric.physical.installation import DETAIL_COLUMNS, Installation
from fabric.planning.design import Design
from fabric.planning.study import Study
from fabric.planning.workspace import Workspace

SLURM_TOPOLOGIES = ("auto", "tree", "block")


@dataclass(frozen=True)
class ExportOptions:
    """`design` is the one that formats of one design cover, else the first. `previous` is its earlier revision.

    `network` limits a format to one network of a whole cluster.
    """

    design: Design | None = None
    previous: Design | None = None
    plane: int = 1
    slurm_topology: str = SLURM_TOPOLOGIES[0]
    slurm_yaml: bool = False
    network: str | None = None


@dataclass(frozen=True)
class ExportRequest:
    """A slow format tells `progress` what share of its work is done."""

    workspace: Workspace
    choices: ExportOptions
    progress: Callable[[float], object] = lambda _: None

    @cached_property
    def study(self) -> Study:
        return self.workspace.study(self.choices.design or self.workspace.designs[0]).only(self.choices.network)

    @property
    def link_count(self) -> int:
        networks = (each for each in self.study.networks if self.study.network in (None, each.name))
        return sum(each.endpoint_link_count + each.switch_link_count for each in networks)

    @cached_property
    def wiring(self) -> Wiring:
        """The links of `installation`, with the names that the patterns give."""
        return self.installation.wiring if self.study.cluster else self.study.named_wiring(self.workspace.naming)

    @cached_property
    def installation(self) -> Installation:
        """The study's installation, with the names that the patterns give."""
        return self.study.named_installation(self.workspace.naming)

    @cached_property
    def cables(self) -> dict[str, NDArray[Any]]:
        """The columns of the links CSV. Where nothing fits a rack or reaches, those of the installation are empty."""
        if self.study.cluster or not self.study.rollout.refusal:
            return self.installation.link_table()
        return link_columns(self.wiring) | dict.fromkeys(DETAIL_COLUMNS, np.full(self.link_count, "", dtype=object))
