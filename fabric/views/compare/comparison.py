"""Designs side by side against a baseline: their figures and their inputs as the lines of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isclose
from typing import Literal

from fabric.model.certainty import Certainty, certainty_against
from fabric.model.errors import quote
from fabric.model.switches import switch_of
from fabric.model.topology import FIELDS, field_title
from fabric.model.units import (
    RateUnit,
    bandwidth,
    change_percent,
    in_unit,
    money,
    number,
    percent,
    power,
    ratio,
)
from fabric.planning.figures import Figure, Place, figures_in
from fabric.planning.like_for_like import have_one_scope
from fabric.planning.study import Study
from fabric.topologies import FAMILIES
from fabric.views.wording import MARKS, bisection_against, marked_share

Trend = Literal["same", "differs", "better", "worse"]

_ALWAYS_SHOWN_INPUTS = ("radix", "link_gbit_s", "down", "up", "leaves", "groups", "group_size", "global_ports")
_OF_THE_BISECTION = ("bisection_gbyte_s", "per_node_gbyte_s", "per_gpu_gbyte_s", "efficiency")
_PER_PLANE = ("leaves", "spines", "cores", "groups", "ports_per_node")


@dataclass(frozen=True)
class Cell:
    text: str
    change: str = ""
    trend: Trend = "same"


@dataclass(frozen=True)
class Line:
    label: str
    cells: list[Cell]
    help: str = ""


def figure_label(figure: Figure, studies: Sequence[Study], unit: RateUnit) -> str:
    """A figure's label, which names the compute network where a design has others that the figure leaves out."""
    is_part = figure.is_of_compute_only and any(study.cluster for study in studies)
    return figure.label.format(unit=unit, years=number(studies[0].site.years)) + ", compute network" * is_part


def figure_text(figure: Figure, study: Study, unit: RateUnit, beside: Sequence[Study] = ()) -> str:
    """A figure with its mark and unit. Bandwidths `beside` each other share one prefix."""
    value, certainty = study.value(figure)
    if value is None:
        return "unknown" if figure.is_of_bill else "–"
    if figure.unit == "yes or no":
        # A lower bound below the threshold proves nothing.
        return "yes" if value else "not shown" if certainty == "at least" else "no"
    if figure.unit == "share":
        return marked_share(value, MARKS[certainty])
    if figure.unit == "GB/s":
        largest = max((other.value(figure).number or 0 for other in beside), default=0)
        return MARKS[certainty] + bandwidth(figure.rounded(value), unit, largest)
    return MARKS[certainty] + _amount_text(figure, value, study.prices.currency, unit)


def _amount_text(figure: Figure, value: float, currency: str, unit: RateUnit) -> str:
    if figure.unit in ("money", "money per GB/s"):
        return money(value if figure.unit == "money" else value / in_unit(1, unit), currency)
    return {"kW": power, "ratio": ratio}.get(figure.unit, number)(value)


def shown_figures(studies: Sequence[Study], place: Place) -> list[Figure]:
    """The figures of a table, without those that apply to none of the designs."""
    return [
        figure
        for figure in figures_in(place)
        if figure.is_shown_for(studies)
        and (figure.is_of_bill or any(study.value(figure).number is not None for study in studies))
    ]


def comparison_parts(studies: Sequence[Study], baseline: Study, unit: RateUnit) -> dict[str, list[Line]]:
    """The table that Compare, the report and the terminal show, by the title of each part."""
    inputs = "Inputs" + ", marked where they differ from the baseline" * (len(studies) > 1)
    return {
        "": figure_lines(studies, baseline, unit),
        "Cost and power": cost_lines(studies, baseline, unit),
        inputs: input_lines(studies, baseline),
    }


def column_heading(study: Study, baseline: Study | None) -> str:
    phase = f", after phase {study.phase}" * bool(study.sizing.whole)
    return study.design.name + phase + " (baseline)" * (study is baseline)


def money_first(parts: dict[str, list[Line]], notes: dict[str, list[Line]]) -> dict[str, list[Line]]:
    """The parts in the order that a meeting reads them: money, the notes, the network's figures, the inputs."""
    (_, figures), costs, inputs = parts.items()
    return dict([costs, *notes.items(), ("Size and bandwidth", figures), inputs])


def figure_lines(studies: Sequence[Study], baseline: Study, unit: RateUnit) -> list[Line]:
    """A line for each figure of size and bandwidth, but for counts that are 0 everywhere."""
    return [
        _line(figure, studies, baseline, unit)
        for figure in shown_figures(studies, "compare")
        if not figure.is_of_bill and (figure.unit != "count" or any(study.value(figure).number for study in studies))
    ]


def cost_lines(studies: Sequence[Study], baseline: Study, unit: RateUnit) -> list[Line]:
    """A line for each figure of cost and power, and one for the switch that they rest on."""
    models = [switch_of(s.design.switch).title if s.design.switch else "generic" for s in (baseline, *studies)]
    figures = (figure for figure in shown_figures(studies, "compare") if figure.is_of_bill)
    return [*(_line(figure, studies, baseline, unit) for figure in figures), _input_line("Switch model", *models)]


def _line(figure: Figure, studies: Sequence[Study], baseline: Study, unit: RateUnit) -> Line:
    cells = [
        Cell(figure_text(figure, study, unit, studies), *_change(figure, study, baseline, unit)) for study in studies
    ]
    return Line(figure_label(figure, studies, unit), cells, figure.help)


def _change(figure: Figure, study: Study, baseline: Study, unit: RateUnit) -> tuple[str, Trend]:
    """How a figure differs from the baseline's, and whether that is good."""
    value, base = study.value(figure).number, baseline.value(figure).number
    if value is None or base is None or (figure.is_of_bill and not base):
        return "", "same"
    if figure.unit == "count" or figure.is_of_bill:
        looks_alike = len({_amount_text(figure, each, study.prices.currency, unit) for each in (value, base)}) == 1
    else:
        looks_alike = isclose(value, base, rel_tol=0.005)
    if looks_alike:
        return "", "same"
    if figure.is_of_bill and not have_one_scope([study, baseline]):
        return "", "differs"
    is_better, sign = (value > base) == (figure.better == "more"), "+" if value > base else "−"
    trend: Trend = "differs" if not figure.better else "better" if is_better else "worse"
    if figure.unit == "yes or no":
        return "", "differs" if (baseline if value else study).value(figure).certainty == "at least" else trend
    if figure.unit == "ratio" and min(value, base) < 1:
        # Uplinks beyond 1:1 carry nothing more.
        return "", "differs" if max(value, base) <= 1 else trend
    mark = MARKS[_change_is(figure, study, baseline)]
    if figure.unit == "count":
        return mark + sign + number(round(abs(value - base), 2) or 0.01), trend
    if figure.unit == "share":
        return f"{mark}{sign}{percent(abs(value - base)).removesuffix('%')} points", trend
    return mark + change_percent(value, base) if base else "", trend


def _change_is(figure: Figure, study: Study, baseline: Study) -> Certainty:
    if figure.key in _OF_THE_BISECTION:
        return bisection_against(study.sizing, baseline.sizing)
    return certainty_against(study.value(figure).certainty, baseline.value(figure).certainty)


def _input_line(label: str, base: str, *texts: str) -> Line:
    return Line(label, [Cell(text, trend="same" if text == base else "differs") for text in texts])


def input_lines(studies: Sequence[Study], baseline: Study) -> list[Line]:
    """The main inputs, and any that some design sets. Auto shows as the value it took."""
    lines, has_planes = [], any(study.design.planes > 1 for study in studies)
    for field in dict.fromkeys(("family", *_ALWAYS_SHOWN_INPUTS, *FIELDS)):
        is_set = any(getattr(study.design, field) != FIELDS[field].default for study in studies)
        texts = [_input_text(study, field) for study in studies]
        if (is_set or field in _ALWAYS_SHOWN_INPUTS) and set(texts) != {"–"}:
            label = field_title(field) + " per plane" * (has_planes and field in _PER_PLANE)
            lines.append(_input_line(label, _input_text(baseline, field), *texts))
    if any(len(study.sizings) > 1 for study in studies):
        lines.append(_input_line("Nodes by phase", *map(_phases_text, (baseline, *studies))))
    return lines


def _phases_text(study: Study) -> str:
    if len(study.sizings) == 1:
        return "one phase"
    shown = f"; shown after phase {study.phase}" * (study.phase < len(study.sizings))
    sizes = " → ".join(f"{sizing.node_count:,}" for sizing in study.sizings)
    return f"{sizes}, {study.design.phase_policy.replace('-', ' ')}{shown}"


def _input_text(study: Study, field: str) -> str:
    value = study.sizing.inputs.get(field, "–")
    if isinstance(value, str):
        return FAMILIES[value].title if field == "family" else value
    return f"{value:,g} Gbit/s" if field == "link_gbit_s" else f"{value:,}"


def leaders_sentence(studies: Sequence[Study], unit: RateUnit) -> str:
    """Which design costs least for each node, and which gives each the most bandwidth. Names are quoted."""
    fastest = max(studies, key=lambda study: (round(study.sizing.per_node_gbyte_s, 6), -(study.bill.cost or 0)))
    rate = MARKS[fastest.sizing.bisection_is] + bandwidth(fastest.sizing.per_node_gbyte_s, unit)
    name = quote(fastest.design.name)
    costs = {study: study.bill.cost / study.sizing.node_count for study in studies if study.bill.cost is not None}
    if len(costs) < len(studies):
        return f"{name} gives a node the most, {rate}"
    cheapest = min(costs, key=lambda study: (costs[study], study is not fastest))
    cost = MARKS[cheapest.bill.cost_is] + money(costs[cheapest], cheapest.prices.currency)
    if len(studies) == 1:
        return f"{name} costs {cost} a node, for {rate}. Pin another to compare"
    if cheapest is fastest:
        return f"{name} costs least, {cost} a node, and none gives a node more than its {rate}"
    return f"{quote(cheapest.design.name)} costs least, {cost} a node; {name} gives a node the most, {rate}"
