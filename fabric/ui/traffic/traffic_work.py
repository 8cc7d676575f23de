"""The Traffic page's long work. It runs in a worker, and only what the page shows comes back, in every unit."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache

from fabric import topologies
from fabric.formats.wirings.links_csv import write_loads_csv
from fabric.model.errors import DesignError, FabricError
from fabric.model.findings import Finding
from fabric.model.site import Site
from fabric.model.topology import Topology
from fabric.model.units import RATE_UNITS, RateUnit, percent
from fabric.model.wiring import Role, Wiring
from fabric.planning.design import Design
from fabric.planning.resilience import network_traffic, traffic_study
from fabric.planning.study import Study
from fabric.topologies.naming import Naming
from fabric.traffic.failures import TrialSummary, busiest_switch
from fabric.traffic.loads import Traffic
from fabric.traffic.patterns import choose_nodes
from fabric.traffic.scenario import Scenario
from fabric.traffic.study import Run, TrafficStudy
from fabric.traffic.survey import WeakSpot, inferred_blocks_note
from fabric.traffic.worst import Worst, estimated_run_s
from fabric.ui.work import report, steps
from fabric.views.style import Chart
from fabric.views.traffic import tables, wording
from fabric.views.traffic.charts import tier_bars
from fabric.views.traffic.drawing import traffic_drawing

_CURVE_SHARES = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2)
_CURVE_BUDGET_S = 6.0
_FEWEST_TRIALS, _MOST_TRIALS = 3, 40


@dataclass(frozen=True)
class Uploaded:
    """An uploaded wiring, which its `token` identifies in any process."""

    token: str
    wiring: Wiring = field(compare=False)


@dataclass(frozen=True)
class OfCluster:
    """One network of a whole cluster. The site decides the racks, and so the out-of-band ports."""

    design: Design
    site: Site
    network: str


@dataclass(frozen=True)
class Question:
    fabric: Topology | OfCluster | Uploaded
    scenario: Scenario
    failed: tuple[str, ...]
    naming: Naming


@dataclass(frozen=True)
class Routed:
    """What the page shows of a run. `next_failures` has the busiest part of each kind, by its button's label."""

    question: Question
    headline: dict[RateUnit, str]
    method: dict[RateUnit, str]
    survey: str
    survivor_gbyte_s: float
    link_count: int
    has_working_links: bool
    next_failures: dict[str, str | None]
    drawing: tuple[str, str]
    tier_bars: Chart
    hottest: list[tuple[str, str, str]]
    weak_spots: list[WeakSpot]
    inferred: list[Finding]


@lru_cache(maxsize=1)
def _uploaded_study(uploaded: Uploaded) -> TrafficStudy:
    return TrafficStudy.of(uploaded.wiring)


@lru_cache(maxsize=2)
def _cluster_study(fabric: OfCluster, naming: Naming) -> TrafficStudy:
    return network_traffic(Study(fabric.design, site=fabric.site).only(fabric.network), naming)


class BadNames(DesignError):
    """The names typed into one box do not fit the fabric. `field` is the box's key."""


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except FabricError as error:
        raise BadNames(str(error), key) from None


def _run(question: Question) -> Run:
    fabric = question.fabric
    report(0.05, "Wiring the fabric")
    if isinstance(fabric, Uploaded):
        whole = _uploaded_study(fabric)
    elif isinstance(fabric, OfCluster):
        whole = _cluster_study(fabric, question.naming)
    else:
        whole = traffic_study(topologies.size(fabric), question.naming)
    with _blaming("fail"):
        whole.failing(question.failed)
    with _blaming("subset"):
        choose_nodes(whole.network.layout, question.scenario)
    report(0.3, "Loading the links")
    return whole.run(question.scenario, question.failed)


def route(question: Question) -> Routed:
    run = _run(question)
    traffic = run.traffic
    report(0.85, "Drawing the loads")
    hottest = traffic.describe(traffic.hottest(tables.HOTTEST_SHOWN))
    return Routed(
        question,
        headline={unit: wording.headline(traffic, unit) for unit in RATE_UNITS},
        method={unit: tables.method_text(run, unit) for unit in RATE_UNITS},
        survey=wording.survey_text(run.whole.survey),
        survivor_gbyte_s=traffic.survivor_gbyte_s,
        link_count=len(traffic.network.layout.wiring.a_device),
        has_working_links=any(len(plane.links) for plane in traffic.network.planes),
        next_failures=_next_failures(traffic),
        drawing=traffic_drawing(traffic),
        tier_bars=tier_bars(traffic, run.intact),
        hottest=[(use.source, use.target, percent(use.utilisation)) for use in hottest],
        weak_spots=list(run.whole.survey.weak_spots),
        inferred=list(inferred_blocks_note(run.whole.network.layout, question.scenario))
        if isinstance(question.fabric, Uploaded)
        else [],
    )


def _next_failures(traffic: Traffic) -> dict[str, str | None]:
    layout = traffic.network.layout
    noun, role = ("spine", Role.SPINE) if (layout.wiring.roles == Role.SPINE).any() else ("switch", Role.LEAF)
    links = (layout.end_name(link, 0) for link in traffic.hottest(1).tolist())
    return {f"Fail a {noun}": busiest_switch(traffic, role), "Fail a link": next(links, None)}


def metrics(question: Question) -> dict[RateUnit, list[tuple[str, str, str]]]:
    run = _run(question)
    return {unit: tables.metrics(run, unit) for unit in RATE_UNITS}


def random_failures(question: Question) -> list[TrialSummary]:
    run = _run(question)
    # Random failures spoil the symmetry that makes an intact fabric quick.
    run_s = estimated_run_s(run.traffic.network, question.scenario, damaged=True)
    trials = max(_FEWEST_TRIALS, min(_MOST_TRIALS, int(_CURVE_BUDGET_S / run_s / len(_CURVE_SHARES))))
    return run.study.trials(question.scenario, _CURVE_SHARES, trials, steps("{:,} of {:,} trials are done"))


def worst_failures(question: Question) -> dict[str, Worst]:
    return _run(question).study.worst(question.scenario, steps("{:,} of {:,} are done"))


def loads_csv(question: Question) -> bytes:
    run = _run(question)
    return write_loads_csv(run.traffic, run.study.cut)
