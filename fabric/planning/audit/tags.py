"""What an installer reads in the room: racks, the labels on the cables, and the names of interfaces."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fabric.model.wiring import Ints, Wiring
from fabric.physical.installation import Installation
from fabric.planning.study import Study


class Tags(NamedTuple):
    """`labels` are by link of the design, and the others by side and link. What is not known is ""."""

    labels: NDArray[Any]
    racks: NDArray[Any]
    interfaces: NDArray[Any]


def tags_of(study: Study | None, wiring: Wiring) -> Tags:
    """`wiring` is the study's, under any names."""
    if study is None or study.rollout.refusal or (study.cluster and study.refusal):
        blank = np.full((2, len(wiring.plane)), "", dtype=object)
        return Tags(blank[0], blank, blank)
    return tags_in(study.installation.renamed(wiring.names), np.arange(len(wiring.plane)))


def tags_in(installation: Installation, rows: Ints) -> Tags:
    """Look up the labels, racks and interfaces of some of an installation's links."""
    ends = (installation.links.a.take(rows), installation.links.b.take(rows))
    racks = installation.halls.rack_names[installation.devices.rack[np.stack([end.device for end in ends])]]
    return Tags(installation.link_labels[rows], racks, np.stack([end.interface for end in ends]))
