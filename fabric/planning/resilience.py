"""A design on its wiring. Results are kept by sizing, and the routing engine loads with the first of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from fabric import topologies
from fabric.model.certainty import Certainty
from fabric.model.cluster import COMPUTE, OUT_OF_BAND
from fabric.model.sizing import Sizing
from fabric.model.wiring import Role, Wiring
from fabric.planning.study import Study
from fabric.topologies.naming import Naming, renamed
from fabric.traffic.scenario import Scenario

if TYPE_CHECKING:
    from fabric.traffic.study import TrafficStudy

SINGLE_PARTS = ("spine", "core", "link")

_SEARCH_BUDGET_S = 0.3
_MOST_S = 3.0


def traffic_study(sizing: Sizing, naming: Naming | None = None) -> "TrafficStudy":
    """The study of a design's wiring, under the site's names. Raises FabricError for a design too large to wire."""
    return _traffic_study(sizing, naming or Naming())


@lru_cache(maxsize=2)
def _traffic_study(sizing: Sizing, naming: Naming) -> "TrafficStudy":
    from fabric.traffic.study import TrafficStudy

    wiring = topologies.wire(sizing)
    named = renamed(wiring, sizing, naming)
    return TrafficStudy.of(named, sizing.leaves_per_block, () if named is wiring else wiring.names)


def network_traffic(study: Study, naming: Naming | None = None) -> "TrafficStudy":
    """The traffic study of one network with all its pools: the compute network, unless `only` has picked another."""
    from fabric.traffic.study import TrafficStudy

    if study.is_as_sized:
        return traffic_study(study.sizing, naming)
    plain, named = (_routed_wiring(study, each) for each in (Naming(), naming or Naming()))
    return TrafficStudy.of(named, study.leaves_per_block, () if named.names == plain.names else plain.names)


def _routed_wiring(study: Study, naming: Naming) -> Wiring:
    """Out-of-band switches reach each other through the network that their uplinks go to, so its switches count."""
    assert study.cluster
    plan, name = study.cluster.plan, study.network or COMPUTE
    if not (above := plan.hanging_from) or name != getattr(plan.carrier(OUT_OF_BAND), "name", ""):
        return study.named_wiring(naming)
    whole = study.cluster.installation(study.phase, naming)
    relays = np.isin(whole.devices.network, [name, above.name])
    part = whole.of_links(whole.link_networks == np.where(relays[whole.links.a.device], above.name, name))
    roles = np.where(np.isin(part.devices.network, [name, above.name]), part.devices.role, Role.NODE)
    return replace(part.wiring, roles=roles.astype(np.int8))


@dataclass(frozen=True)
class Loss:
    """The share of the all-to-all rate under ECMP that one failure costs: all, if it cuts endpoints off."""

    share: float
    unreachable_endpoints: int
    certainty: Certainty


@dataclass(frozen=True)
class SingleLosses:
    """The loss by part, or else the `reason` why none was worked out."""

    by_part: Mapping[str, Loss] = field(default_factory=dict)
    reason: str = ""

    def get(self, part: str) -> Loss | None:
        """The part's loss, if the design has such a part and it was tried."""
        return self.by_part.get(part)


@lru_cache(maxsize=256)
def single_losses(sizing: Sizing) -> SingleLosses:
    """The loss from the worst single spine, core and link between switches."""
    if refusal := topologies.wiring_refusal(sizing):
        return SingleLosses(reason=refusal)
    if sizing.endpoints < 2 or not sizing.switch_links:
        return SingleLosses()
    from fabric.traffic.graph import compile_network
    from fabric.traffic.loads import run_traffic
    from fabric.traffic.worst import FEWEST_TRIED, estimated_run_s, suspects, try_one, worst_of

    too_slow = SingleLosses(reason="Its failures take too long to try here. The Traffic page finds the worst.")
    network, scenario = compile_network(topologies.wire(sizing), sizing.leaves_per_block).first_plane(), Scenario()
    run_s = estimated_run_s(network, scenario)
    if run_s * FEWEST_TRIED > _MOST_S:
        return too_slow
    before = run_traffic(network, scenario)
    chosen = suspects(before, _SEARCH_BUDGET_S, SINGLE_PARTS)
    if run_s * len(chosen) > _MOST_S:
        return too_slow
    losses = {}
    for part, worst in worst_of(before, chosen, [try_one(before, suspect) for suspect in chosen]).items():
        lost = worst.outcome.unreachable_endpoints
        losses[part] = Loss(1.0 if lost else worst.loss, lost, worst.loss_is)
    return SingleLosses(losses)
