"""The results of one design, computed once and only when asked for. It holds no maths."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from fabric import topologies
from fabric.model.certainty import Value
from fabric.model.cluster import COMPUTE
from fabric.model.errors import FabricError, quote
from fabric.model.findings import Finding
from fabric.model.phasing import SPINES_FIRST, phase_counts
from fabric.model.prices import PLANNING_PRICES, Prices
from fabric.model.site import USUAL_SITE, Site
from fabric.model.sizing import DEFAULT_THRESHOLD, Sizing
from fabric.model.wiring import Role, Wiring
from fabric.planning.design import Design
from fabric.planning.review import design_findings
from fabric.planning.surplus import surplus_warning
from fabric.topologies.early_phases import phase_sizings
from fabric.topologies.naming import Naming, renamed

# These load with the first result that needs them, so that a command without a bill does not wait for them.
if TYPE_CHECKING:
    from fabric.physical.bill import Bill
    from fabric.physical.cluster import Cluster
    from fabric.physical.cluster_plan import ClusterPlan
    from fabric.physical.halls import Halls
    from fabric.physical.installation import Installation
    from fabric.physical.phases import Rollout
    from fabric.planning.cluster import NetworkFigures, PoolFigures
    from fabric.planning.figures import Figure
    from fabric.planning.result import Result

# The results that are the same whichever network is picked, so that `only` may keep them.
_OF_ALL_NETWORKS = (
    "findings", "surplus_warning", "cluster", "networks", "pools", "all_networks_installation", "compute_bill",
)  # fmt: skip


class Study:
    """A design with its prices and site. Making one raises DesignError if the design cannot be wired.

    `sizings` has the fabric after each phase. All else is of the cluster as it stands after `phase`. `sizing` is the
    main pool's on the compute network. The bill and the installation cover all networks, unless `only` picks one.
    """

    def __init__(
        self,
        design: Design,
        threshold: float = DEFAULT_THRESHOLD,
        prices: Prices = PLANNING_PRICES,
        site: Site = USUAL_SITE,
    ) -> None:
        self.design = design
        self.threshold: float = threshold
        self.prices: Prices = prices
        self.site: Site = site
        whole = topologies.size(design.topology)
        self.network: str | None = None
        self._plan: ClusterPlan | None = None
        if design.cluster_blueprint or design.cluster_spec:
            from fabric.physical.cluster_inputs import fitted_sizing, plan_cluster

            inputs = design.switch, design.cluster_blueprint, design.cluster_spec
            whole = fitted_sizing(plan_cluster(whole, *inputs))
            self._plan = plan_cluster(whole, *inputs)
        self.sizings: tuple[Sizing, ...] = phase_sizings(whole, phase_counts(design.phase_nodes), design.phase_policy)
        self.phase: int = min(design.phase_shown or len(self.sizings), len(self.sizings))
        self.sizing: Sizing = self.sizings[self.phase - 1]
        self._values: dict[Figure, Value] = {}

    def varied(self, **changes: object) -> Study:
        """A study of the design with some fields changed, at the same threshold, prices and site."""
        return Study(self.design.replace(**changes), self.threshold, self.prices, self.site)

    @cached_property
    def findings(self) -> list[Finding]:
        return design_findings(self)

    @cached_property
    def surplus_warning(self) -> Finding | None:
        return surplus_warning(self)

    @property
    def node_findings(self) -> list[Finding]:
        """The findings that the node type causes, such as NICs that are only assumed."""
        return [finding for finding in topologies.review(self.sizing) if finding.where == "node"]

    @cached_property
    def cluster(self) -> Cluster | None:
        """All pools and networks on one floor, or None for a design that has only its compute network."""
        if not self._plan:
            return None
        from fabric.physical.cluster import cluster_for

        return cluster_for(self._plan, self.rollout)

    @property
    def shares_compute(self) -> bool:
        """Whether the compute network differs from `sizing`, by other pools or by having no spine."""
        return bool(self.cluster and COMPUTE in self.cluster.sized)

    @cached_property
    def networks(self) -> list[NetworkFigures]:
        from fabric.planning.cluster import network_figures

        return network_figures(self)

    @cached_property
    def pools(self) -> list[PoolFigures]:
        from fabric.planning.cluster import pool_figures

        return pool_figures(self)

    def only(self, network: str | None) -> Self:
        """A study whose bill, installation and wiring are those of one network, given by its name or a role."""
        if not network:
            return self
        by_role = {role: each.name for each in self.networks for role in each.roles}
        names = {each.name.lower(): each.name for each in self.networks}
        if not (name := (by_role | names).get(network.strip().lower())):
            raise FabricError(f"No network is called {quote(network)}. Choose from: {', '.join(names.values())}.")
        study = copy(self)
        study.network, study._values = name, {}
        for cached, declared in vars(Study).items():
            if isinstance(declared, cached_property) and cached not in _OF_ALL_NETWORKS:
                vars(study).pop(cached, None)
        return study

    @cached_property
    def wiring(self) -> Wiring:
        """The wiring of one network: the compute network, unless `only` has picked another."""
        return topologies.wire(self.sizing) if self.is_as_sized else self.named_wiring(Naming())

    @property
    def is_as_sized(self) -> bool:
        """Whether `sizing` describes all of `wiring`."""
        return self.network in (None, COMPUTE) and not self.shares_compute

    def named_wiring(self, naming: Naming) -> Wiring:
        """`wiring` with the names that the patterns give. A switch of another network counts as a node in it."""
        if self.is_as_sized:
            return renamed(self.wiring, self.sizing, naming)
        part = self.only(self.network or COMPUTE).named_installation(naming)
        return replace(part.wiring, roles=np.where(part.devices.item < 0, Role.NODE, part.devices.role).astype(np.int8))

    @property
    def most_split(self) -> int:
        """The most links on one port of a leaf, in the network of `wiring`."""
        if self.is_as_sized or not self.cluster:
            return self.sizing.topology.split
        mixed = self.cluster.sized[self.network or COMPUTE]
        return max(group.ways for group in mixed.groups) // mixed.shape.per_cage

    @property
    def leaves_per_block(self) -> int | None:
        """The leaves in a pod or group, in the network of `wiring`."""
        if self.is_as_sized or not self.cluster:
            return self.sizing.leaves_per_block
        mixed = self.cluster.sized[self.network or COMPUTE]
        return mixed.backbone.leaves_per_block if mixed.backbone else mixed.leaves

    @property
    def rollout(self) -> Rollout:
        from fabric.physical.phases import rollout_for

        return rollout_for(self.sizings, self.design.phase_policy, self.design.switch, self.prices, self.site)

    @property
    def refusal(self) -> str:
        """Why there is no installation."""
        return self.rollout.refusal or self.bill.refusal

    @property
    def halls(self) -> Halls:
        """The halls of the whole floor, if there is no `refusal`. A design of one network is not wired to find them."""
        floor = self.rollout.whole_bill.floor
        return floor.halls.cut_to(floor.rack_count) if floor and not self.cluster else self.installation.halls

    @cached_property
    def all_networks_installation(self) -> Installation:
        return (
            self.cluster.installation(self.phase, Naming()) if self.cluster else self.rollout.installation(self.phase)
        )

    @cached_property
    def installation(self) -> Installation:
        """Raises FabricError if there is none, for the reason in `refusal`."""
        return self.named_installation(Naming())

    def named_installation(self, naming: Naming) -> Installation:
        if naming == Naming():
            whole = self.all_networks_installation
        elif self.cluster:
            whole = self.cluster.installation(self.phase, naming)
        else:
            whole = self.all_networks_installation.renamed(self.named_wiring(naming).names)
        return whole.of_network(self.network) if self.network and self.cluster else whole

    @cached_property
    def bill(self) -> Bill:
        return self.cluster.bill(self.phase, self.network) if self.cluster else self.compute_bill

    @property
    def all_networks_bill(self) -> Bill:
        return self.cluster.bill(self.phase) if self.cluster else self.compute_bill

    @cached_property
    def compute_bill(self) -> Bill:
        """A fabric of one phase is counted without wiring it."""
        if self.cluster and self.shares_compute:
            return self.cluster.bill(self.phase, COMPUTE)
        if len(self.sizings) > 1:
            return self.rollout.bill(self.phase)
        return self._counted_bill()

    def _counted_bill(self) -> Bill:
        from fabric.physical.bill import bill_for

        return bill_for(self.sizing, self.design.switch, self.prices, self.site)

    @property
    def totals(self) -> Bill:
        """The compute network's cost and power, for sliders. Phases bought spines first add up to the quick count."""
        is_whole = self.design.phase_policy == SPINES_FIRST and not self.sizing.whole and self.sizing.is_wirable
        if is_whole and not self.shares_compute:
            return self._counted_bill()
        return self.compute_bill

    @property
    def remarks(self) -> list[Finding]:
        """Every warning and note, of the design and of its bill."""
        return self.findings + self.bill.gaps + self.bill.notes

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(str(finding) for finding in self.findings + self.bill.gaps if finding.level == "warning")

    def value(self, figure: Figure) -> Value:
        if figure not in self._values:
            self._values[figure] = figure.compute(self)
        return self._values[figure]

    @cached_property
    def result(self) -> Result:
        from fabric.planning.result import result_of

        return result_of(self)
