"""A design's closed-form figures beside what the engine finds on its wiring."""

from collections.abc import Sequence

from fabric.comparison import certainty_mark
from fabric.model.sizing import Sizing
from fabric.model.units import Unit, bandwidth
from fabric.network import wording
from fabric.network.failures import Outcome
from fabric.network.scenario import ROUTINGS, Scenario
from fabric.resilience import design_bench

_CLOSE = 1e-6


def check_rows(sizing: Sizing, unit: Unit) -> list[Sequence[str]]:
    """A table, headings first. Raises FabricError for a design too large to wire or route."""
    bench = design_bench(sizing)
    network, cut = bench.network, bench.cut
    # The formula halves an odd number of endpoints exactly; a cut cannot.
    odd_gbyte_s = sizing.endpoints % 2 * sizing.topology.planes * sizing.per_endpoint_gbyte_s / 2
    rows: list[Sequence[str]] = [
        ("Figure", "By formula", "On the wiring", "Verdict"),
        (
            "Bisection",
            certainty_mark(sizing) + bandwidth(sizing.bisection_gbyte_s, unit),
            wording.cut_text(cut, unit),
            _verdict(sizing.bisection_gbyte_s, cut.lower_gbyte_s, cut.upper_gbyte_s + odd_gbyte_s, cut.is_exact),
        ),
    ]
    for routing in ("optimal", "ecmp") if sizing.endpoints > 1 else ():
        traffic = bench.traffic(Scenario(routing=routing))
        rate, ceiling = traffic.survivor_gbyte_s, traffic.ceiling_gbyte_s
        rows.append(
            (
                f"All-to-all per endpoint with {ROUTINGS[routing]}",
                bandwidth(sizing.all_to_all_gbyte_s, unit),
                wording.rate_text(Outcome.of(traffic), unit),
                _verdict(sizing.all_to_all_gbyte_s, rate, ceiling, traffic.rate_is == "exact"),
            )
        )
    counts = (
        ("Most hops", sizing.max_hops, bench.hops[0]),
        ("Endpoints", sizing.endpoint_count, network.endpoint_count),
        ("Switches", sizing.switch_count, network.switch_count),
        ("Links between switches", sizing.switch_link_count, len(network.layout.switch_links)),
    )
    return rows + [
        (label, f"{said:,}", f"{found:,}", _verdict(said, found, found, True)) for label, said, found in counts
    ]


def _verdict(formula: float, least: float, most: float, is_exact: bool) -> str:
    if formula < least * (1 - _CLOSE):
        return "the wiring has more"
    if formula > most * (1 + _CLOSE):
        return "the wiring has less"
    return "the same" if is_exact else "within the bounds"
