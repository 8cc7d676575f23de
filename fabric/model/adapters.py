"""The fabric NICs of a node: what they speak, how far they split, and the cages that they sit in."""

import json
from dataclasses import dataclass
from functools import cache, lru_cache

from fabric.model.cages import Cage
from fabric.model.node import NodeTopology
from fabric.model.node_text import node_catalogue
from fabric.model.paths import DATA_DIR


@dataclass(frozen=True)
class Adapter:
    """A node's fabric NICs. With no `technologies` they are unknown: each has a generic cage and speaks anything."""

    title: str = ""
    technologies: tuple[str, ...] = ()
    cage: Cage = Cage()  # noqa: RUF009
    nics_per_cage: int = 1
    most_split: int = 4
    reference_planes: int = 1
    source: str = ""
    recalled: tuple[str, ...] = ()

    def speaks(self, technology: str | None) -> bool:
        """Whether the NICs work with a switch of this technology. None stands for a generic switch."""
        return technology is None or not self.technologies or technology in self.technologies


@cache
def _adapters() -> dict[str, Adapter]:
    adapters: dict[str, Adapter] = {}
    for record in json.loads((DATA_DIR / "node_ports.json").read_bytes())["adapters"]:
        nodes, cage = record.pop("nodes"), Cage(*map(record.pop, ("cage_form", "lanes", "lane_gbit_s", "vendor")))
        lists = {key: tuple(record.get(key, ())) for key in ("technologies", "recalled")}
        adapters |= dict.fromkeys(nodes, Adapter(**record | lists, cage=cage))
    return adapters


@lru_cache(maxsize=256)
def adapter_of(node: NodeTopology | None) -> Adapter:
    """Look up a node's adapter. An edited catalogue node keeps it as long as it keeps its name and its NICs."""

    def identity(each: NodeTopology) -> tuple[str, int, float | None]:
        return each.name, len(each.fabric_nics), each.nic_gbit_s

    known = (name for name, listed in node_catalogue().items() if node and identity(listed) == identity(node))
    return _adapters().get(next(known, ""), Adapter())
