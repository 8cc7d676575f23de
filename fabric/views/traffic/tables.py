"""Traffic results as rows of text for a page or a terminal. Tables with headings have them first."""

from collections.abc import Mapping, Sequence

from fabric.model.units import RateUnit, bandwidth, count, number, percent
from fabric.traffic.failures import Outcome, TrialSummary
from fabric.traffic.loads import Traffic
from fabric.traffic.paths import PathCensus
from fabric.traffic.study import Run
from fabric.traffic.worst import Worst
from fabric.views.traffic import wording
from fabric.views.traffic.loss import lost_share_text
from fabric.views.traffic.wording import ROUTING_NAMES, cut_text, rate_text

Rows = list[Sequence[str]]

HOTTEST_SHOWN = 5
_TOO_LARGE = "too many paths to count"
_SEARCHES = {
    "every one": "all, in {runs}",
    "one of each kind": "one of each kind, in {runs}",
    "a sample": "a sample of {runs}; another may be worse",
}


def metrics(run: Run, unit: RateUnit) -> list[tuple[str, str, str]]:
    """The page's figures: a label, a value and a remark each."""
    traffic, network, cut, hops = run.traffic, run.study.network, run.study.cut, run.study.hops
    lost = network.unreachable_endpoints
    rate_remark, cut_remark = wording.line_share_text(traffic), "exact, one way" if cut.is_exact else "proven bounds"
    if run.intact:
        rate_remark, cut_remark = f"was {rate_text(run.intact, unit)}", f"was {cut_text(run.whole.cut, unit)}"
    if wording.has_risen(run):
        rate_remark = f"only {network.endpoint_count - lost:,} are left" if lost else "no gain: see below"
    rate_label = "Rate per survivor" if lost else f"Rate with {ROUTING_NAMES[traffic.scenario.routing]}"
    rate = (rate_label, rate_text(traffic, unit), rate_remark)
    cut_off = ("Cut off", f"{lost:,}", f"of {count(network.endpoint_count, 'endpoint')}")
    return [
        *((cut_off, rate) if lost else (rate, cut_off)),
        ("Minimum cut", cut_text(cut, unit), cut_remark),
        ("Bottleneck", wording.bottleneck_text(traffic), f"{len(traffic.bottlenecks):,} full"),
        ("Mean hops", number(hops[1]), f"{hops[0]} at most") if hops else ("Mean hops", "unknown", _TOO_LARGE),
    ]


def method_text(run: Run, unit: RateUnit) -> str:
    """Say how the rate was obtained, and why a failure raised it if one did."""
    return f"{wording.rise_text(run, unit)} {wording.method_text(run.traffic, unit)}".strip()


def figure_rows(run: Run, unit: RateUnit) -> Rows:
    """The terminal's figures: a label and a value each."""
    traffic, network, cut, hops = run.traffic, run.study.network, run.study.cut, run.study.hops
    lost, routing = network.unreachable_endpoints, ROUTING_NAMES[traffic.scenario.routing]
    rate = f"{rate_text(traffic, unit)} with {routing}, {wording.line_share_text(traffic)}"
    rows: Rows = [
        ("Fabric", wording.survey_text(run.whole.survey)),
        ("Endpoints", f"{network.endpoint_count:,}"),
        ("Switches", f"{network.switch_count:,}, joined by {count(len(network.layout.switch_links), 'link')}"),
        ("Traffic", f"{wording.scenario_text(traffic.scenario)}, from {count(traffic.sender_count, 'endpoint')}"),
    ]
    if run.intact:
        rows += [("Failed", ", ".join(run.failed)), ("Rate before", f"{rate_text(run.intact, unit)} with {routing}")]
    return [
        *rows,
        ("Endpoints cut off", f"{lost:,}"),
        ("Rate per survivor" if lost else "Rate per endpoint", rate),
        ("Bottleneck", wording.bottleneck_text(traffic)),
        ("Minimum cut", f"{cut_text(cut, unit)}, {'exact' if cut.is_exact else 'proven bounds'}"),
        ("Hops", f"{number(hops[1])} on average, {hops[0]} at most" if hops else _TOO_LARGE),
    ]


def tier_rows(traffic: Traffic) -> Rows:
    rows = [
        (t.tier, f"{t.link_count:,}", percent(t.mean_utilisation), percent(t.max_utilisation)) for t in traffic.tiers
    ]
    return [("Tier", "Links", "Mean utilisation", "Highest"), *rows]


def hottest_rows(traffic: Traffic, unit: RateUnit) -> Rows:
    uses = traffic.describe(traffic.hottest(HOTTEST_SHOWN))
    rows = [(use.source, use.target, bandwidth(use.load_gbyte_s, unit), percent(use.utilisation)) for use in uses]
    return [("Hottest links, from", "To", "Load", "Utilisation"), *rows]


def path_rows(census: PathCensus) -> Rows:
    rows = [(f"{hops}", f"{paths:,}", f"{pairs:,}") for (hops, paths), pairs in census.leaf_pairs.items()]
    return [("Hops", "Shortest paths", "Ordered pairs of leaves"), *rows]


def worst_rows(worst: Mapping[str, Worst], unit: RateUnit) -> Rows:
    return [
        ("Worst single", "Name", "Endpoints cut off", "Bandwidth lost", "Rate per survivor", "Search"),
        *(
            (
                part,
                found.suspect.name,
                f"{found.outcome.unreachable_endpoints:,}",
                lost_share_text(found.loss, found.loss_is),
                rate_text(found.outcome, unit),
                _SEARCHES[found.suspect.search].format(runs=count(found.tried, "run")),
            )
            for part, found in worst.items()
        ),
    ]


def trial_rows(summaries: Sequence[TrialSummary], unit: RateUnit) -> Rows:
    return [
        (
            *("Links down", "Trials", "Bandwidth lost, median", "Cut off, median", "95th"),
            *("Rate per survivor, 5th percentile", "Median", "95th"),
        ),
        *(
            (
                f"{number(summary.share * 100)}% ({summary.failed_links:,})",
                f"{summary.trials:,}",
                lost_share_text(summary.loss[1], "exact" if summary.rate_is == "exact" else "estimate"),
                *(f"{lost:,}" for lost in summary.unreachable_endpoints[1:]),
                *(rate_text(Outcome(0, rate, summary.rate_is), unit) for rate in summary.survivor_gbyte_s),
            )
            for summary in summaries
        ),
    ]
