"""What a family declares, and the arrays in which it offers its candidates to a search.

The arrays hold upper bounds on bandwidth, which serve only to discard candidates. A candidate that is kept is then
sized and priced like any other design.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fabric.model.attachment import Attachment
from fabric.model.errors import Changes
from fabric.model.findings import Finding, Step
from fabric.model.numbers import ceil_div
from fabric.model.sizing import Sizing
from fabric.model.topology import Topology
from fabric.model.units import RateUnit
from fabric.topologies.assembly import PlaneLinks
from fabric.topologies.attachment import BrokenLimit, attach

Values = NDArray[Any]


class Shape(NamedTuple):
    """Arrays that broadcast to one grid of candidates. Counts are per plane, and ceilings are shares of line rate."""

    fields: dict[str, Any]
    is_possible: Values
    efficiency: Values
    all_to_all: Values
    block_leaves: Any
    leaves: Any
    upper_switches: Any = 0
    local_per_leaf: Any = 0
    long_links: Any = 0
    has_cores: bool = False


@dataclass(frozen=True)
class Leaves:
    """The leaves that a search tries: one for each count of down ports, along the first axis of a 3-D grid."""

    topology: Topology
    attachment: Attachment
    down: Values
    unit_nodes: Values
    nodes: int

    @property
    def in_use(self) -> Values:
        units: Values = ceil_div(self.nodes, self.unit_nodes)
        return units * self.topology.rails

    @property
    def endpoints(self) -> int:
        return self.nodes * self.attachment.ports_per_node

    @property
    def on_leaf(self) -> Values:
        return self.on_first(self.topology.rails) // self.topology.rails

    def on_first(self, leaves: Any) -> Values:
        nodes: Values = np.minimum(self.nodes, leaves // self.topology.rails * self.unit_nodes)
        return nodes * self.attachment.ports_per_node

    def ceiling(self, links: Any, flows: Any, applies: Any = True) -> Values:
        """The share of line rate at which `flows` fill `links`."""
        speed_up = self.topology.link_gbit_s / self.attachment.endpoint_gbit_s
        return np.where(applies, np.minimum(1, links * (speed_up / np.maximum(flows, 1e-9))), 1)

    def out_of(self, inside: Values, links: Any) -> tuple[Values, Values]:
        """Efficiency and all-to-all rate, as the links out of a leaf or pod limit them."""
        outside = self.endpoints - inside
        uniform = inside * outside / max(1, self.endpoints - 1)
        return self.ceiling(links, inside, outside > 0), self.ceiling(links, uniform, outside > 0)


def leaves_of(topology: Topology, most_nodes: int, ports_per_cage: int = 1) -> Leaves | None:
    """List the leaves that are worth trying, or None if the nodes fit no leaf of this switch.

    An idle down port only takes the place of an uplink. So for each number of nodes on a leaf, this keeps the fewest
    down ports that hold them, and that count rounded up to whole cages.
    """
    try:
        roomiest = attach(topology, topology.down or topology.radix)
    except BrokenLimit:
        return None
    down = np.array([topology.down]) if topology.down else np.arange(1, topology.radix + 1)
    room = down * topology.split // roomiest.ports_per_leaf
    nodes = np.where(room < roomiest.nodes_per_domain, room, room - room % roomiest.nodes_per_domain)
    counts, firsts = np.unique(np.minimum(nodes, most_nodes), return_index=True)
    kept = firsts[counts > 0]
    if not topology.down:
        kept = np.union1d(kept, np.minimum(topology.radix, ceil_div(down[kept], ports_per_cage) * ports_per_cage) - 1)
    return Leaves(topology, roomiest, down[kept, None, None], nodes[kept, None, None], topology.nodes or 1)


class Trim(NamedTuple):
    """Hardware that may not be needed, and ways to leave it out. `is_safe` may refuse one whose figures hide a loss."""

    reason: str
    options: Sequence[Changes]
    is_safe: Callable[[Sizing], bool] = lambda _: True


@dataclass(frozen=True)
class Family:
    """A family's functions. All but `size` take the family's own kind of Sizing.

    `fields` are those that not every family has. Families of one `layout` share a page.
    `shapes` gives the candidates for some leaves and bundle sizes. `fields_at_radix` suits a design to another switch.
    `trims` come in the order in which they are tried. `built_on` names the technologies on which vendors build and
    route it; none means all.
    """

    title: str
    layout: str
    fields: tuple[str, ...]
    size: Callable[[Topology], Sizing]
    wire: Callable[[Any], PlaneLinks]
    review: Callable[[Any], list[Finding]]
    explain: Callable[[Any, RateUnit], list[Step]]
    shapes: Callable[[Leaves, list[int]], Iterator[Shape]]
    trims: Callable[[Any], Iterator[Trim]]
    has_spines: bool = True
    fields_at_radix: Callable[[Topology, int], Changes] = lambda topology, radix: {}
    built_on: tuple[str, ...] = ()

    def is_built_on(self, technology: str | None) -> bool:
        """Whether vendors build the family on this technology. A generic switch, None, may be of any."""
        return technology is None or not self.built_on or technology in self.built_on
