"""The share of line rate that large messages reach, from `data/link_efficiencies.json`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from types import MappingProxyType
from typing import Any

from fabric.model.node import NodeTopology
from fabric.model.paths import DATA_DIR


@dataclass(frozen=True)
class LinkEfficiency:
    share: float
    basis: str
    sources: list[str]


@cache
def _data() -> Any:
    return json.loads((DATA_DIR / "link_efficiencies.json").read_bytes())


@cache
def link_efficiencies() -> Mapping[str, LinkEfficiency]:
    """The efficiency of each kind of GPU link, and under `network` that of NICs and switches."""
    return MappingProxyType({kind: LinkEfficiency(**facts) for kind, facts in _data()["links"].items()})


def nvswitch_gain(node: NodeTopology) -> float:
    """What an all-reduce gains over a ring where NVSwitch reduces; 1 where it cannot."""
    facts = _data()["nvswitch_reduction"]
    return 1.0 if node.gpu_model in facts["not_on"] else float(facts["gain"])
