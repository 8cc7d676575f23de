"""The bandwidth ladder, and a collective against the size of the job and of the message."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from math import ceil, floor, log10

from fabric.jobs.collectives import Estimate
from fabric.jobs.ladder import Rung, cliff
from fabric.model.node import LINK_LABELS
from fabric.model.numbers import ceil_div
from fabric.model.units import RateUnit, count, in_unit, number
from fabric.views.collectives.wording import achieved_text, bus_text, rung_rate, seconds_text, size_text, time_text
from fabric.views.drawing import Drawing
from fabric.views.nodes.drawing import LINK_COLOURS
from fabric.views.style import BLUE, LEGEND, ORANGE, Chart, Spec, axis, chart, dashed_vertical, label

_WIDTH_PX, _HEIGHT_PX, _BAR_PX = 520, 320, 390
# The curves often coincide, so the second's markers go around the first's.
_LOOKS = ((BLUE, "solid", {"size": 7}, 18), (ORANGE, "dot", {"size": 13, "symbol": "diamond-open"}, -18))
_NETWORK_COLOURS = {LINK_LABELS[kind]: colour for kind, colour in LINK_COLOURS.items()}


def ladder_drawing(ladder: list[Rung], unit: RateUnit) -> str:
    """Draw the ladder on a linear scale, which shows the cliff at its true size."""
    drawing = Drawing((0, _WIDTH_PX), (0, _HEIGHT_PX), _WIDTH_PX, _HEIGHT_PX)
    fastest, pitch, step = max(rung.gbyte_s or 0 for rung in ladder), min(66, _HEIGHT_PX / len(ladder)), cliff(ladder)
    for place, rung in enumerate(ladder):
        y, length = _HEIGHT_PX - place * pitch, max(2, _BAR_PX * (rung.gbyte_s or 0) / fastest)
        drawing.label((0, y - 12), f" · {rung.network}, {count(rung.gpus, 'GPU')}", bold=rung.label, anchor="start")
        drawing.box((length / 2, y - 37), length, 24, _NETWORK_COLOURS.get(rung.network, BLUE))
        drop = f"  ▼ {number(round(step[2], 1))}× less" if step and rung is step[1] and length < _BAR_PX * 0.7 else ""
        drawing.label((length + 8, y - 37), drop, bold=rung_rate(rung, unit), anchor="start")
    return drawing.svg("Bandwidth of one GPU, from near to far")


def job_size_chart(
    curves: Mapping[str, Sequence[Estimate]], unit: RateUnit, message_gbyte: float, *, as_time: bool
) -> Chart:
    """Chart a collective against job size, packed and scattered, naming the level that limits each stretch."""

    def height(estimate: Estimate) -> float:
        return 1e3 * (estimate.seconds(message_gbyte) or 0) if as_time else in_unit(estimate.bus_gbyte_s or 0, unit)

    traces: list[Spec] = []
    notes: list[Spec] = []
    named: set[tuple[int, str]] = set()
    for (name, curve), (colour, dash, marker, shift) in zip(curves.items(), _LOOKS, strict=True):
        known = [estimate for estimate in curve if estimate.bus_gbyte_s]
        hover = [
            f"{each.gpus:,} GPUs, {name}: {bus_text(each, unit)}, {time_text(each, message_gbyte)}, {each.limited_by}"
            for each in known
        ]
        points = {
            "x": [each.gpus for each in known],
            "y": list(map(height, known)),
            "hovertext": hover,
            "hoverinfo": "text",
        }
        line = {"color": colour, "width": 3, "dash": dash}
        traces.append(points | {"name": name.capitalize(), "mode": "lines+markers", "line": line, "marker": marker})
        for level, run in groupby(known, lambda each: each.limited_by):
            stretch = list(run)
            middle = stretch[len(stretch) // 2]
            if (middle.gpus, level) not in named:
                notes.append(label(log10(middle.gpus), height(middle), level, yshift=shift))
            named |= {(each.gpus, level) for each in stretch}
    sizes = [estimate.gpus for estimate in next(iter(curves.values()))]
    highest = max(height(estimate) for curve in curves.values() for estimate in curve) or 1
    ticks = sizes[:: ceil_div(len(sizes), 7)]
    return chart(
        traces,
        showlegend=True,
        legend=LEGEND,
        annotations=notes,
        xaxis=axis("GPUs in the job", type="log", tickvals=ticks, ticktext=[f"{size:,}" for size in ticks]),
        yaxis=axis(
            f"Time for {size_text(message_gbyte)} (ms)" if as_time else f"Bus bandwidth ({unit})",
            range=[0, 1.15 * highest],
        ),
    )


def message_size_chart(estimates: Mapping[str, Estimate], unit: RateUnit, message_gbyte: float) -> Chart:
    """Chart time against message size, packed and scattered, naming the algorithm of each stretch."""
    sizes = [10 ** (step / 3) for step in range(-18, 7)]
    traces: list[Spec] = []
    notes: list[Spec] = []
    for (name, estimate), (colour, dash, _, _) in zip(estimates.items(), _LOOKS, strict=True):
        points = [(size, timing) for size in sizes if (timing := estimate.timing(size))]
        hover = [
            f"{size_text(size)}, {name}: {time_text(estimate, size)}, {achieved_text(estimate, size, unit)}"
            for size, _ in points
        ]
        xy = {"x": [size for size, _ in points], "y": [timing.seconds for _, timing in points]}
        line = {"color": colour, "width": 3, "dash": dash}
        traces.append(
            xy | {"name": name.capitalize(), "mode": "lines", "line": line, "hovertext": hover, "hoverinfo": "text"}
        )
        for algorithm, run in groupby(points if len(traces) == 1 else [], lambda point: point[1].algorithm):
            stretch = list(run)
            size, timing = stretch[len(stretch) // 2]
            if len(stretch) > 2:
                notes.append(label(log10(size), log10(timing.seconds), algorithm, xshift=14, yshift=-18))
    times = [seconds for trace in traces for seconds in trace["y"]] or [1]
    low, high = floor(log10(min(times)) - 0.3), ceil(log10(max(times)))
    x_ticks, y_ticks = [1e-6, 1e-3, 1, 100], [10.0**power for power in range(low, high + 1)]
    return chart(
        traces,
        showlegend=True,
        legend=LEGEND,
        annotations=notes,
        shapes=[dashed_vertical(message_gbyte)] if sizes[0] <= message_gbyte <= sizes[-1] else [],
        xaxis=axis("Message, one GPU's buffer", type="log", tickvals=x_ticks, ticktext=list(map(size_text, x_ticks))),
        yaxis=axis("Time", type="log", range=[low, high], tickvals=y_ticks, ticktext=list(map(seconds_text, y_ticks))),
    )
