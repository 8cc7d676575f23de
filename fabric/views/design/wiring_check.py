"""A design's closed-form figures beside what the engine finds on its wiring."""

from collections.abc import Iterator, Sequence

from fabric.model.sizing import Rate, Sizing
from fabric.model.units import RateUnit, number, percent
from fabric.planning.resilience import traffic_study
from fabric.traffic.scenario import Scenario
from fabric.views.traffic import wording
from fabric.views.wording import MARKS, capitalised, marked_bisection, marked_rate

_CLOSE = 1e-6


def check_rows(sizing: Sizing, unit: RateUnit) -> list[Sequence[str]]:
    """Set formulas beside the wiring, under a row of headings. Raises FabricError for a design too large for that."""
    study = traffic_study(sizing)
    network, cut = study.network, study.cut
    # The formula halves an odd number of endpoints exactly; a cut cannot.
    odd_gbyte_s = sizing.endpoints % 2 * sizing.topology.planes * sizing.per_endpoint_gbyte_s / 2
    rows: list[Sequence[str]] = [
        ("Figure", "By formula", "On the wiring", "Verdict"),
        (
            "Bisection",
            marked_bisection(sizing, unit),
            wording.cut_text(cut, unit),
            _verdict(sizing.bisection_gbyte_s, cut.lower_gbyte_s, cut.upper_gbyte_s + odd_gbyte_s, cut.is_exact),
        ),
    ]
    for scenario, rate, assumed in _rates(sizing):
        traffic, label = study.traffic(scenario), wording.scenario_text(scenario)
        least, most, is_exact = traffic.survivor_gbyte_s, traffic.ceiling_gbyte_s, traffic.rate_is == "exact"
        verdict = _verdict(rate.gbyte_s, least, most, is_exact, "this routing gets")
        found = wording.rate_text(traffic, unit)
        rows.append((capitalised(label), marked_rate(rate, unit) + assumed, found, verdict))
    # The rates above were routed among all endpoints, so the hops can be counted too.
    most_hops, mean_hops = study.hops or (0, 0)
    counts = (
        ("Most hops", MARKS[sizing.hops_are], sizing.max_hops, most_hops),
        ("Mean hops", MARKS[sizing.hops_are], sizing.mean_hops, mean_hops),
        ("Endpoints", "", sizing.endpoint_count, network.endpoint_count),
        ("Switches", "", sizing.switch_count, network.switch_count),
        ("Links between switches", "", sizing.switch_link_count, len(network.layout.switch_links)),
    )
    for label, mark, said, counted in counts:
        rows.append((label, mark + number(said), number(counted), _verdict(said, counted, counted, True)))
    return rows


def _rates(sizing: Sizing) -> Iterator[tuple[Scenario, Rate, str]]:
    """Each closed-form rate per endpoint, the scenario that tests it, and its own routing where that differs."""
    if sizing.endpoints > 1:
        yield Scenario(routing="optimal"), sizing.all_to_all, ""
        yield Scenario(), sizing.all_to_all, " with the best routing"
    if sizing.leaves_in_use > 1:
        across_blocks = "next-pod" if sizing.cores else "next-group"
        pattern = across_blocks if sizing.leaves_in_use > sizing.leaves_per_block else "next-leaf"
        yield Scenario(pattern), sizing.worst_case, " with adaptive minimal routing"
        if sizing.valiant and pattern == across_blocks:
            yield Scenario(pattern, "valiant"), sizing.valiant, " with adaptive Valiant routing"


def _verdict(formula: float, least: float, most: float, is_exact: bool, subject: str = "the wiring has") -> str:
    if formula < least * (1 - _CLOSE):
        return f"{subject} {percent(least / formula - 1)} more" if formula else f"{subject} more"
    if formula > most * (1 + _CLOSE):
        return f"{subject} {percent(1 - most / formula)} less"
    return "the same" if is_exact else "within the bounds"
