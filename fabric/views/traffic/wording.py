"""The engine's results in words, the same on a page and in a terminal."""

from fabric.model.units import RateUnit, bandwidth, count, listed, percent, ratio
from fabric.traffic.cuts import MinCut
from fabric.traffic.failures import Outcome
from fabric.traffic.loads import Hashing, Traffic
from fabric.traffic.scenario import Scenario
from fabric.traffic.study import Run
from fabric.traffic.survey import Survey
from fabric.views.wording import MARKS, range_text

PATTERN_NAMES = {
    "uniform": "uniform all-to-all",
    "next-leaf": "each leaf to the next",
    "next-pod": "each pod to the next",
    "next-group": "each group to the next",
    "permutation": "a random permutation",
    "rings": "rings along rails",
    "pool-to-pool": "one pool to another",
}
ROUTING_NAMES = {
    "ecmp": "ECMP",
    "valiant": "Valiant over ECMP",
    "hashed": "hashed flows",
    "optimal": "the best routing",
}


def scenario_text(scenario: Scenario) -> str:
    return f"{PATTERN_NAMES[scenario.pattern]} with {ROUTING_NAMES[scenario.routing]}"


def survey_text(survey: Survey) -> str:
    nameless = survey.nameless_adapter_count
    nodes = [count(survey.node_count - nameless, "node")] * (nameless < survey.node_count)
    nodes += [f"{count(nameless, 'adapter')} without a host name"] * bool(nameless)
    text = f"{listed(nodes)} on {listed([count(n, role) for role, n in survey.switches.items()])}"
    # Switches of a single tier also relay for each other, so their ratio would promise capacity that is not there.
    if len(survey.switches) < 2 or survey.median_oversubscription is None or survey.max_oversubscription is None:
        return text
    usual, worst = ratio(survey.median_oversubscription), ratio(survey.max_oversubscription)
    return f"{text}, at {usual} by cabled speed" + ("" if usual == worst else f" ({worst} on the worst leaf)")


def headline(traffic: Traffic, unit: RateUnit) -> str:
    """Lead with the endpoints that are cut off, if any are: the others' rate may well have risen."""
    network, rate = traffic.network, rate_text(traffic, unit)
    if not (lost := network.unreachable_endpoints):
        return f"{rate} per endpoint: {scenario_text(traffic.scenario)}"
    cut_off = f"{lost:,} of {count(network.endpoint_count, 'endpoint')} cut off"
    return f"{cut_off}; the rest get {rate} each" if traffic.sender_count else cut_off


def rate_text(outcome: Outcome | Traffic, unit: RateUnit) -> str:
    return MARKS[outcome.rate_is] + bandwidth(outcome.survivor_gbyte_s, unit)


def has_risen(run: Run) -> bool:
    """Whether the survivors of the failures get more than they did before."""
    return run.intact is not None and run.traffic.survivor_gbyte_s > run.intact.survivor_gbyte_s * (1 + 1e-6)


def rise_text(run: Run, unit: RateUnit) -> str:
    """Say why a failure raised the rate, or nothing if it did not."""
    if run.intact is None or not has_risen(run):
        return ""
    if run.traffic.network.unreachable_endpoints:
        why = "the survivors no longer exchange anything with those cut off"
    else:
        why = "the traffic takes other paths, which the intact fabric has too"
    return f"The rate was {rate_text(run.intact, unit)} before the failures. Its rise is no gain: {why}."


def line_share_text(traffic: Traffic) -> str:
    if not traffic.sender_count:
        return "nobody is left to send"
    return f"{percent(traffic.survivor_gbyte_s / traffic.line_gbyte_s)} of line rate"


def cut_text(cut: MinCut, unit: RateUnit) -> str:
    lower, upper = bandwidth(cut.lower_gbyte_s, unit), bandwidth(cut.upper_gbyte_s, unit)
    return upper if cut.is_exact else range_text(lower, upper)


def bottleneck_text(traffic: Traffic) -> str:
    return "none" if traffic.bottleneck_tier is None else f"{traffic.bottleneck_tier} links"


def method_text(traffic: Traffic, unit: RateUnit) -> str:
    """How the rate was obtained."""
    routing = traffic.scenario.routing
    if traffic.hashing:
        return _hashing_text(traffic.hashing, unit)
    if traffic.rate_is == "at least":
        return (
            "Bounds, as the fabric is too large for the linear programme: the best of the routings tried reaches "
            f"this rate, and cuts allow no routing more than {bandwidth(traffic.ceiling_gbyte_s, unit)}."
        )
    how = {
        "valiant": "Traffic goes by ECMP to a random endpoint's leaf, then to its own. Adaptive routing can get more.",
        "optimal": "No routing does better, however it splits traffic.",
    }.get(routing, "Each switch splits equally over the links that lead one hop closer.")
    return f"Exact. {how} All endpoints send at one rate, which the fullest link sets."


def _hashing_text(hashing: Hashing, unit: RateUnit) -> str:
    text = "One seeded draw: each flow takes one random shortest path, and the exchange ends with its slowest flow."
    if hashing.is_sample:
        text += (
            f" It is a sample of {hashing.drawn:,} of each endpoint's {hashing.flows:,} flows, "
            "whose unevenness is scaled to that of all."
        )
    if hashing.mean_gbyte_s is not None:
        text += f" Flows that wait for no other would average {bandwidth(hashing.mean_gbyte_s, unit)}."
    return text
