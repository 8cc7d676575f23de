"""What a search is asked for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from fabric.model.errors import FabricError, quote
from fabric.model.fields import nodes_in_racks, parse_field
from fabric.model.limits import MAX_SEARCHED_NODES
from fabric.model.node import NodeTopology
from fabric.model.node_text import node_from_text
from fabric.model.numbers import ceil_div
from fabric.model.quantities import read_number
from fabric.model.sizing import Sizing
from fabric.model.switches import TECHNOLOGY_TITLES, parse_switch, technology_of
from fabric.model.topology import FIELDS, field_title
from fabric.physical.bill import Bill
from fabric.topologies import size_if_possible

Measure = Literal["bisection", "all-to-all"]
TOLERANCE = 1e-9
_OTHER_NAMES = {"ib": "infiniband", "eth": "ethernet", "roce": "ethernet", "opa": "omni-path"}


@dataclass(frozen=True)
class Requirement:
    """`fixed` holds the design fields that are not searched, `nodes` among them.

    No `switches`, `technologies` or `families` means all.
    The least figures are shares of line rate, and hold at `grow_to` too.
    With `unusual`, designs that no vendor builds are searched as well.
    """

    fixed: tuple[tuple[str, Any], ...]
    switches: tuple[str, ...] = ()
    families: tuple[str, ...] = ()
    measure: Measure = "bisection"
    min_efficiency: float = 0
    min_all_to_all: float = 0
    budget: float | None = None
    max_power_kw: float | None = None
    grow_to: int | None = None
    technologies: tuple[str, ...] = ()
    unusual: bool = False

    @property
    def node(self) -> NodeTopology | None:
        text = dict(self.fixed).get("node")
        return node_from_text(text) if text else None

    @property
    def nodes(self) -> int:
        return int(dict(self.fixed)["nodes"])

    def allows(self, switch: str | None) -> bool:
        is_spoken = not self.technologies or technology_of(switch) in self.technologies
        return is_spoken and (not self.switches or switch in self.switches)

    def broken_by(self, bill: Bill) -> tuple[str, ...]:
        """The limits that a priced design does not keep, in words."""
        sizing, inputs = bill.sizing, bill.sizing.inputs
        grown = size_if_possible(sizing.topology.varied(nodes=self.grow_to)) if self.grow_to else sizing
        broken = {
            "choice of switches": not self.allows(bill.switch),
            "choice of families": self.families and sizing.topology.family not in self.families,
            **{
                f"choice of {field_title(name).lower()}": value
                not in (getattr(sizing.topology, name), inputs.get(name))
                for name, value in self.fixed
            },
            "least bandwidth": not self.is_fast_enough(sizing),
            "room to grow": self.grow_to and not (grown and self.is_fast_enough(grown)),
            "budget": bill.cost is None or (self.budget and bill.cost > self.budget),
            "limit on power": self.max_power_kw and (bill.power_kw is None or bill.power_kw > self.max_power_kw),
        }
        return tuple(words for words, is_broken in broken.items() if is_broken)

    def is_fast_enough(self, sizing: Sizing) -> bool:
        return sizing.efficiency >= self.min_efficiency - TOLERANCE and (
            not self.min_all_to_all or sizing.all_to_all_share >= self.min_all_to_all - TOLERANCE
        )

    def per_node_gbyte_s(self, sizing: Sizing) -> float:
        """The bandwidth that the front sets against cost."""
        if self.measure == "bisection":
            return sizing.per_node_gbyte_s
        return sizing.all_to_all_gbyte_s * sizing.endpoint_count / sizing.node_count


def parse_requirement(asked: Mapping[str, Any], currency: str = "USD") -> Requirement:
    """Read flags or URL parameters, as typed. Lists are separated by commas, and empty text counts as not given."""
    asked = {name: raw for name, raw in asked.items() if raw is not None and str(raw).strip()}
    families = (parse_field("family", word) for word in str(asked.pop("family", "")).split(","))
    # A switch of the user's own is a line of JSON, with commas of its own.
    switches = map(parse_switch, re.findall(r"\s*\{[^}]*}|[^,]+", str(asked.get("switch", ""))))
    given = {name: asked.get(name) for name in FIELDS}
    given["nodes"] = nodes_in_racks(given["nodes"], given["node"]) or given["nodes"]
    fixed = {name: value for name, raw in given.items() if (value := parse_field(name, raw)) is not None}
    gpus_each = node_from_text(str(fixed["node"])).gpu_count if "node" in fixed else 0
    if ("nodes" in fixed) == ("gpus" in asked):
        raise FabricError("Give the size as nodes or as gpus, one of the two.")
    if "gpus" in asked and not gpus_each:
        raise FabricError("GPUs can be counted only with a node type. Give one, such as dgx-b200, or give nodes.")
    per_node = gpus_each if "gpus" in asked else 1
    fixed["nodes"] = nodes = _nodes("gpus" if "gpus" in asked else "nodes", asked, per_node)
    grow_to = _nodes("grow_to", asked, per_node) if "grow_to" in asked else None
    if grow_to and grow_to < nodes:
        raise FabricError(
            f"grow_to is {grow_to * per_node:,}, less than the {nodes * per_node:,} to start with. Raise it."
        )
    return Requirement(
        tuple(fixed.items()),
        tuple(dict.fromkeys(filter(None, switches))),
        tuple(dict.fromkeys(str(family) for family in families if family)),
        "all-to-all" if "min_all_to_all" in asked and "min_efficiency" not in asked else "bisection",
        _share("min_efficiency", asked),
        _share("min_all_to_all", asked),
        read_number(asked["budget"], "budget", 0.001, 1e15, currency=currency) if "budget" in asked else None,
        read_number(asked["max_power_kw"], "max_power_kw", 0.001, unit="kW") if "max_power_kw" in asked else None,
        grow_to,
        tuple(dict.fromkeys(_technology(word) for word in str(asked.get("technology", "")).split(",") if word.strip())),
        bool(asked.get("unusual")),
    )


def _technology(text: str) -> str:
    word = re.sub(r"[\s_-]", "", text.lower())
    names = {name.replace("-", ""): name for name in TECHNOLOGY_TITLES} | _OTHER_NAMES
    if word not in names:
        raise FabricError(f"technology cannot be {quote(text)}. Choose from: {', '.join(TECHNOLOGY_TITLES)}.")
    return names[word]


def _nodes(name: str, asked: Mapping[str, Any], per_node: int) -> int:
    """Read a size in GPUs, nodes or racks, and round it up to whole nodes."""
    if in_racks := nodes_in_racks(asked[name], asked.get("node")):
        asked = {name: in_racks * per_node}
    unit = "GPU" if "gpus" in asked else "node"
    return ceil_div(
        int(read_number(asked[name], name, 1, MAX_SEARCHED_NODES * per_node, unit=unit, whole=True)), per_node
    )


def _share(name: str, asked: Mapping[str, Any]) -> float:
    text = str(asked.get(name, 0)).strip()
    try:
        scale = 100 if text.endswith("%") else 1
        return read_number(text, name, 0, scale, unit="%") / scale
    except FabricError:
        raise FabricError(f"{name} cannot be {quote(text)}. Give 0 to 1, or 0% to 100%.") from None
