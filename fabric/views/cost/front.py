"""The Pareto front of cost against bandwidth."""

from collections.abc import Sequence
from itertools import cycle

from fabric.model.units import RateUnit, bandwidth, change_percent, count, in_unit, money, percent
from fabric.planning.search.find import Found
from fabric.planning.search.proposals import NEAR_BANDWIDTH_SHARE, NEAR_COST_SHARE, Proposal
from fabric.planning.search.requirement import Requirement
from fabric.planning.study import Study
from fabric.topologies import FAMILIES
from fabric.views.cost.catches import catches_of, technology_title
from fabric.views.cost.wording import marked_cost, marked_power
from fabric.views.style import BLUE, FAINT, LEGEND, ORANGE, PINK, Chart, Spec, axis, chart, literal
from fabric.views.wording import MARKS, marked_share

_MOST_CATCHES = 2


def marked_bandwidth(study: Study, requirement: Requirement, unit: RateUnit) -> str:
    sizing = study.sizing
    certainty = sizing.bisection_is if requirement.measure == "bisection" else sizing.all_to_all.certainty
    return MARKS[certainty] + bandwidth(requirement.per_node_gbyte_s(sizing), unit)


def front_rows(
    studies: Sequence[Study], proposals: Sequence[Proposal], requirement: Requirement, unit: RateUnit
) -> list[dict[str, str]]:
    return [
        {
            "Design": study.design.name,
            "Fabric cost": marked_cost(study.bill, exact=True),
            f"{requirement.measure.capitalize()} per node": marked_bandwidth(study, requirement, unit),
            "Technology": technology_title(study),
            "Catch": "; ".join(catch.words for catch in catches_of(study, proposal)[:_MOST_CATCHES]),
            "Efficiency": marked_share(study.sizing.efficiency, MARKS[study.sizing.bisection_is]),
            "All-to-all": marked_share(study.sizing.all_to_all_share, MARKS[study.sizing.all_to_all.certainty]),
            "Fabric power": marked_power(study.bill),
            "Ports": f"{study.design.radix} × {study.design.link_gbit_s:g}G"
            + f" ÷ {study.design.split}" * (study.design.split > 1),
            "Tiers": str(study.sizing.tier_count),
            "Switches": f"{study.sizing.switch_count:,}",
        }
        for study, proposal in zip(studies, proposals, strict=True)
    ]


def beside_reference(study: Study, reference: Study, requirement: Requirement, unit: RateUnit) -> str:
    """The vendor's design in one sentence, with what it costs over the one shown."""
    cost, ours = reference.bill.cost, study.bill.cost
    change = f" ({change_percent(cost, ours)})" if cost and ours and abs(cost / ours - 1) >= 0.005 else ""
    return (
        f"{marked_cost(reference.bill)}{change} at {marked_bandwidth(reference, requirement, unit)} a node, "
        f"on {count(reference.sizing.switch_count, technology_title(reference) + ' switch')}."
    )


def folding_sentence(folded_count: int) -> str:
    return (
        f"Folded: {count(folded_count, 'design')} within {percent(NEAR_COST_SHARE)} of the cost and "
        f"{percent(NEAR_BANDWIDTH_SHARE)} of the bandwidth of one that is listed."
    )


_REFERENCE = "Vendor's reference"
_LOOKS = ((BLUE, "circle"), (ORANGE, "diamond"), (PINK, "square"))


def front_chart(
    studies: Sequence[Study], proposals: Sequence[Proposal], chosen: int, requirement: Requirement, unit: RateUnit
) -> Chart:
    """Chart cost against bandwidth. Each point carries its place in `studies` as custom data."""
    currency = studies[0].prices.currency
    x = [in_unit(requirement.per_node_gbyte_s(study.sizing), unit) for study in studies]
    costs = [study.bill.cost or 0 for study in studies]
    scale, word = next(
        (step for step in ((1e9, "billions"), (1e6, "millions")) if max(costs) >= 2 * step[0]), (1e3, "thousands")
    )
    y = [cost / scale for cost in costs]
    ring = {"size": 26, "symbol": "circle-open", "color": ORANGE, "line": {"width": 3}}
    plain = {"type": "scatter", "hoverinfo": "skip", "showlegend": False}
    front = [place for place, proposal in enumerate(proposals) if proposal.is_on_front]
    steps = {"x": [x[place] for place in front], "y": [y[place] for place in front]}
    traces: list[Spec] = [
        plain | steps | {"mode": "lines", "line": {"color": FAINT, "shape": "vh", "width": 3}},
        plain | {"x": [x[chosen]], "y": [y[chosen]], "mode": "markers", "marker": ring},
    ]
    titles = [_REFERENCE if each.reference else FAMILIES[each.design.family].title for each in proposals]
    looks = dict(zip((family.title for family in FAMILIES.values()), cycle(_LOOKS))) | {_REFERENCE: (ORANGE, "star")}
    for title, (colour, symbol) in looks.items():
        if places := [place for place, study in enumerate(studies) if titles[place] == title and study.bill.cost]:
            hover = [
                f"{literal(studies[place].design.name, 60)}<br>{literal(money(costs[place], currency))}, "
                f"{marked_bandwidth(studies[place], requirement, unit)}"
                for place in places
            ]
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": title,
                    "x": [x[place] for place in places],
                    "y": [y[place] for place in places],
                    "customdata": [[place] for place in places],
                    "marker": {"size": 18 if title == _REFERENCE else 12, "color": colour, "symbol": symbol},
                    "unselected": {"marker": {"opacity": 1}},
                    "hovertext": hover,
                    "hoverinfo": "text",
                }
            )
    return chart(
        traces,
        showlegend=True,
        legend=LEGEND,
        xaxis=axis(f"{requirement.measure.capitalize()} bandwidth per node ({unit})", tickformat=","),
        yaxis=axis(f"Cost ({word} of {currency})", tickformat=",", range=[0, 1.1 * max(y)]),
    )


def search_method(found: Found) -> str:
    """Say how many candidates were priced, and what ruled out the others."""
    text = (
        f"Of {count(found.candidate_count, 'candidate')}, {found.priced_count:,} were priced in full; "
        "closed-form bounds ruled out the rest"
    )
    if found.doubt > 0.999:
        return f"{text}, or the search reached its limit first, so designs may be missing. Allow fewer switches."
    return text + (f", or showed them to save at most {percent(found.doubt)}." if found.doubt else ".")
