"""A whole cluster on one floor: every pool and network, as it stands after each phase, and its bill."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from fabric.model.cluster import COMPUTE
from fabric.model.errors import FabricError, quote
from fabric.model.phasing import SPINES_FIRST
from fabric.physical.bill import Bill, bill_of
from fabric.physical.cluster_floor import Racked, rack_cluster, with_counts
from fabric.physical.cluster_links import cable_cluster, with_compute_of
from fabric.physical.cluster_plan import ClusterPlan
from fabric.physical.installation import Installation
from fabric.physical.phases import Rollout
from fabric.topologies.mixed import Mixed
from fabric.topologies.naming import Naming, device_names


@dataclass(frozen=True, eq=False)
class Cluster:
    """The last phase is laid out once. Other pools stand from the first, and a switch from when it is first needed."""

    given: ClusterPlan
    rollout: Rollout

    @cached_property
    def _built(self) -> tuple[Racked, Installation] | str:
        try:
            racked = rack_cluster(self.given, self.rollout)
            _check_names(racked.installation)
            return racked, cable_cluster(racked, self.rollout.whole_bill.prices)
        except FabricError as error:
            return str(error)

    @property
    def refusal(self) -> str:
        """Why there is no installation."""
        return self._built if isinstance(self._built, str) else ""

    @property
    def plan(self) -> ClusterPlan:
        return self.given.settled(0) if isinstance(self._built, str) else self._built[0].plan

    @cached_property
    def sized(self) -> dict[str, Mixed]:
        """Each network's size, but for an unchanged compute network. With no floor, out-of-band ports are left out."""
        if not isinstance(self._built, str):
            return {placed.network.name: placed.mixed for placed in self._built[0].placed}
        plan = self.plan
        return {each.name: mixed for each in plan.networks if (mixed := plan.sized(each, plan.groups(each)))}

    def installation(self, phase: int, naming: Naming) -> Installation:
        """The patterns name the main pool and the compute switches."""
        if isinstance(self._built, str):
            raise FabricError(self._built)
        whole, rollout, shared = self._built[1], self.rollout, self.sized.get(COMPUTE)
        if naming != Naming():
            whole = whole.renamed(
                device_names(with_counts(self.plan.main, shared) if shared else self.plan.main, naming)
            )
            _check_names(whole)
        if shared or rollout.policy == SPINES_FIRST or phase == len(rollout.sizings):
            return whole.until(phase)
        return with_compute_of(whole.until(phase), rollout.installation(phase))

    def bill(self, phase: int, network: str | None = None) -> Bill:
        """All that is bought up to and in a phase, for all networks or for one."""
        if (phase, network) not in self._bills:
            self._bills[phase, network] = self._bill(phase, network)
        return self._bills[phase, network]

    @cached_property
    def _bills(self) -> dict[tuple[int, str | None], Bill]:
        return {}

    def _bill(self, phase: int, network: str | None) -> Bill:
        compute, sizing = self.rollout.whole_bill, self.rollout.sizings[phase - 1]
        if network:
            whole = self.bill(phase)
            lines = tuple(line for line in whole.lines if line.network == network)
            return replace(whole, lines=lines, links=tuple(each for each in whole.links if each.network == network))
        try:
            return bill_of(self.installation(phase, Naming()), compute, sizing)
        except FabricError as error:
            return Bill(sizing, compute.switch, compute.prices, compute.site, refusal=str(error))


def _check_names(installation: Installation) -> None:
    name, times = Counter(map(str.lower, installation.devices.name.tolist())).most_common(1)[0]
    if times > 1:
        raise FabricError(
            f"Two devices would be named {quote(name)}. Rename a pool or a network, or change the pattern."
        )


cluster_for = lru_cache(maxsize=8)(Cluster)
