"""What the faults cost in bandwidth: the traffic engine on the design's wiring, and on the built one."""

from typing import NamedTuple

from fabric.model.errors import FabricError
from fabric.model.sizing import Sizing
from fabric.model.wiring import Wiring
from fabric.planning.resilience import traffic_study
from fabric.traffic.scenario import Scenario
from fabric.traffic.study import TrafficStudy


class Capacity(NamedTuple):
    """The rate is per connected endpoint, for uniform all-to-all with ECMP; None where it cannot be run."""

    endpoint_count: int
    rate_gbyte_s: float | None
    min_cut_lower_gbyte_s: float
    min_cut_upper_gbyte_s: float


class BandwidthCost(NamedTuple):
    designed: Capacity
    built: Capacity


def bandwidth_cost(sizing: Sizing, planes_seen: int, built: Wiring) -> BandwidthCost:
    """Planes are alike, so the design's totals are scaled to those that the file shows."""
    designed = _capacity(traffic_study(sizing), planes_seen / sizing.topology.planes)
    return BandwidthCost(designed, _capacity(TrafficStudy.of(built), 1))


def bandwidth_between(designed: Wiring, built: Wiring) -> BandwidthCost:
    """Rate the designed and the built wiring of a network that no sizing describes."""
    return BandwidthCost(*(_capacity(TrafficStudy.of(wiring), 1) for wiring in (designed, built)))


def _capacity(study: TrafficStudy, share: float) -> Capacity:
    try:
        rate = study.traffic(Scenario()).survivor_gbyte_s
    except FabricError:
        rate = None
    endpoints, cut = study.network.endpoint_count - study.network.unreachable_endpoints, study.cut
    return Capacity(round(endpoints * share), rate, cut.lower_gbyte_s * share, cut.upper_gbyte_s * share)
