"""A step as a stacked bar of its parts, and the time to train against down:up."""

from collections.abc import Sequence

from fabric.jobs.training.estimate import TrainingEstimate
from fabric.model.units import money, percent
from fabric.planning.training import Outcome, ranked
from fabric.views.collectives.wording import seconds_text
from fabric.views.style import (
    BLUE,
    FAINT,
    GREY,
    LEGEND,
    ORANGE,
    RAIL_COLOURS,
    Chart,
    Spec,
    axis,
    chart,
    hatched,
    label,
    literal,
)
from fabric.views.training.wording import PART_TITLES, duration_text, split_text, time_unit

_COLOURS = (BLUE, *RAIL_COLOURS[1:5], GREY, *RAIL_COLOURS[5::2])


def step_chart(estimate: TrainingEstimate) -> Chart:
    """Chart a step as one stacked bar. The legend has the figures, since most parts are too thin for a label."""
    traces: list[Spec] = []
    for (part, seconds), colour in zip(estimate.parts_seconds.items(), _COLOURS, strict=True):
        if seconds >= estimate.step_seconds * 5e-4:
            name = f"{PART_TITLES[part]} {seconds_text(seconds)}, {percent(round(seconds / estimate.step_seconds, 3))}"
            bar = {"type": "bar", "orientation": "h", "x": [seconds], "y": [0], "hoverinfo": "name", "width": 0.8}
            traces.append(bar | {"name": name, "marker": hatched(colour, len(traces) % 7)})
    return chart(
        traces,
        barmode="stack",
        showlegend=True,
        legend=LEGEND,
        xaxis=axis("Time in a step (s)", range=[0, estimate.step_seconds * 1.02]),
        yaxis={"visible": False, "fixedrange": True, "range": [-0.5, 0.5]},
    )


def split_chart(outcomes: Sequence[Outcome], own: Outcome) -> Chart:
    """Chart the time to train against down:up, from full overlap to none. Every outcome must have an estimate."""
    estimates = [outcome.estimate for outcome in outcomes if outcome.estimate]
    unit, per_day = time_unit(estimates[0].days())
    x = list(range(len(estimates)))
    y, low, high = ([each.days(case) * per_day for each in estimates] for case in ("as the job", "full", "none"))
    hover = [
        f"{split_text(each)}: {duration_text(estimate)}, "
        f"{literal(money(each.run_cost, each.study.prices.currency))} for the run"
        for each, estimate in zip(outcomes, estimates, strict=True)
    ]
    band = {"x": x + x[::-1], "y": low + high[::-1], "fill": "toself", "fillcolor": FAINT, "mode": "none"}
    traces: list[Spec] = [
        {"x": x, "y": y, "mode": "lines+markers", "line": {"color": BLUE, "width": 3}, "marker": {"size": 8},
         "name": "As the job overlaps", "hovertext": hover, "hoverinfo": "text"},
        band | {"name": "Full overlap to none", "hoverinfo": "skip"},
    ]  # fmt: skip
    notes = []
    if (cheapest := ranked(outcomes)[0]).cost:
        place = outcomes.index(cheapest)
        ring = {"size": 22, "symbol": "circle-open", "color": ORANGE, "line": {"width": 3}}
        traces.append(
            {"x": [place], "y": [y[place]], "mode": "markers", "marker": ring, "hoverinfo": "skip", "showlegend": False}
        )
        anchor = "left" if place == 0 else "right" if place == x[-1] else "center"
        notes.append(label(place, y[place], "<b>Cheapest per token</b>", yshift=-26, xanchor=anchor))
    ticks = [
        f"<b>{each.study.sizing.down_up}<br>yours</b>" if each is own else each.study.sizing.down_up
        for each in outcomes
    ]
    return chart(
        traces,
        showlegend=True,
        legend=LEGEND,
        annotations=notes,
        xaxis=axis("Down:up ports of a leaf", tickvals=x, ticktext=ticks, tickangle=0, range=[-0.4, len(x) - 0.6]),
        yaxis=axis(f"Time to train ({unit})", range=[0, 1.08 * max(high)], tickformat=","),
    )
