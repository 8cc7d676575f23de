"""How nodes attach to leaves."""

from dataclasses import dataclass

from fabric.model.node import NodeTopology
from fabric.model.numbers import ceil_div


@dataclass(frozen=True)
class Attachment:
    """How nodes attach to the leaves of one plane. A unit is `rails` leaves that share their nodes."""

    down: int
    split: int
    ports_per_node: int
    rails: int
    endpoint_gbit_s: float
    node: NodeTopology | None = None

    @property
    def ports_per_leaf(self) -> int:
        """Ports that one node has on each leaf of its unit."""
        return self.ports_per_node // self.rails

    @property
    def room_per_rail_group(self) -> int:
        """Nodes that a unit has ports for."""
        return self.down * self.split // self.ports_per_leaf

    @property
    def nodes_per_domain(self) -> int:
        return self.node.nodes_per_domain if self.node else 1

    @property
    def nodes_per_rail_group(self) -> int:
        """The nodes that a unit holds: whole NVLink domains, where at least one fits."""
        room = self.room_per_rail_group
        return room - room % self.nodes_per_domain or room

    def nodes_on(self, leaves: int) -> int:
        return leaves // self.rails * self.nodes_per_rail_group

    def leaves_for(self, nodes: int) -> int:
        return ceil_div(nodes, self.nodes_per_rail_group) * self.rails
