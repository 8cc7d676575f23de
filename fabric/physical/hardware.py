"""A network's switches and its nodes' NICs, as the cages and plugs that its links join."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from fabric.model.adapters import Adapter, adapter_of
from fabric.model.articles import Article, switch_article
from fabric.model.cages import Cage, Plug
from fabric.model.node import NodeTopology
from fabric.model.node_text import node_from_text
from fabric.model.numbers import ceil_div
from fabric.model.parts import catalogue_switch, generic_switch
from fabric.model.switches import Switch, switch_of
from fabric.model.topology import Topology
from fabric.physical.media import Span
from fabric.topologies.node_fit import ports_for_nics

# Ethernet ports count from eth1, since eth0 is left for management.
_NODE_INTERFACES = {"infiniband": ("mlx5_", 0), "omni-path": ("hfi1_", 0), "slingshot": ("hsn", 0)}


@dataclass(frozen=True, eq=False)
class Hardware:
    """`spine` serves as core too, and has the leaf's kind of cage. `model` is None for a generic switch.

    A cage holds one module or cable, for `ports_per_cage` ports. A node has `node_ports` on each plane.
    """

    model: Switch | None
    leaf: Article
    spine: Article
    leaf_cages: int
    spine_cages: int
    ports_per_cage: int
    link_gbit_s: float
    split: int
    node: NodeTopology | None
    adapter: Adapter
    node_ports: int
    planes: int
    rails: int

    @property
    def technology(self) -> str | None:
        return self.model.technology if self.model else None

    @property
    def cage(self) -> Cage:
        return self.model.cage if self.model else Cage()

    @property
    def node_interface(self) -> tuple[str, int]:
        """The stem of Linux's names for a node's ports on this network, and the number of the first."""
        return _NODE_INTERFACES.get(self.technology or "", ("eth", 1))

    @cached_property
    def ports_per_nic(self) -> int:
        """More than one where a node has more ports than NICs, so that each NIC is split."""
        nics = len(self.node.fabric_nics) if self.node else 0
        return ceil_div(self.node_ports * self.planes, nics) if nics else 1

    @cached_property
    def ports_per_node_cage(self) -> int:
        return min(self.ports_per_nic * self.adapter.nics_per_cage, self.node_ports * self.planes)

    @property
    def nic_cage_fits(self) -> bool:
        """A twisted pair goes into no NIC's cage."""
        return self.cage.form != "RJ45" or not self.adapter.cage.form

    @cached_property
    def to_nodes(self) -> Span:
        """Both ends run at the speed of the slower."""
        gbit_s, in_cage = self.link_gbit_s / self.split, self.ports_per_node_cage
        if self.node and self.node.nic_gbit_s:
            gbit_s = min(gbit_s, self.node.nic_gbit_s / self.ports_per_nic)
        head = Plug(self.cage, self.ports_per_cage * self.split, gbit_s)
        tail = Plug(self.adapter.cage if self.nic_cage_fits else Cage(), in_cage, gbit_s)
        to_one_cage = self.rails == self.ports_per_nic == 1 and self.node_ports % in_cage == head.links % in_cage == 0
        return Span(self.technology, head, tail, in_cage > 1 and not to_one_cage, self.split)

    def between_switches(self, parallel_links: int = 1) -> Span:
        """One cable can fill a cage only where its ports all lead to one other cage."""
        plug = Plug(self.cage, self.ports_per_cage, self.link_gbit_s)
        return Span(self.technology, plug, plug, parallel_links % self.ports_per_cage != 0)


_FIELDS = ("radix", "link_gbit_s", "split", "spine_radix", "node", "ports_per_node", "planes", "rails")


def hardware_of(topology: Topology, switch: str | None) -> Hardware:
    """Spines are the leaves' model unless they need more ports."""
    return _hardware(switch, *(getattr(topology, field) for field in _FIELDS))


@lru_cache(maxsize=1024)
def _hardware(switch: str | None, *values: object) -> Hardware:
    topology = Topology.model_validate(dict(zip(_FIELDS, values, strict=True)))
    radix, gbit_s, model = topology.radix, topology.link_gbit_s, switch_of(switch) if switch else None
    leaf = catalogue_switch(switch) if switch else generic_switch(radix, gbit_s)
    per_cage, spine_ports = radix // model.cages if model else 1, max(radix, topology.spine_radix or 0)
    spine = leaf if spine_ports == radix else generic_switch(spine_ports, gbit_s)
    node = node_from_text(topology.node) if topology.node else None
    return Hardware(
        model=model,
        leaf=switch_article(leaf, switch),
        spine=switch_article(spine, switch),
        leaf_cages=radix // per_cage,
        spine_cages=ceil_div(spine_ports, per_cage),
        ports_per_cage=per_cage,
        link_gbit_s=gbit_s,
        split=topology.split,
        node=node,
        adapter=adapter_of(node),
        node_ports=topology.ports_per_node or ports_for_nics(topology, node),
        planes=topology.planes,
        rails=topology.rails,
    )
