"""Axes and tips for the charts that follow a slider, which are drawn as SVG."""

from collections.abc import Mapping, Sequence
from math import floor, log10

from fabric.model.sizing import Sizing
from fabric.model.units import RateUnit, number
from fabric.views.drawing import Drawing, Point
from fabric.views.style import GREY
from fabric.views.wording import headline

_MOST_TIPS = 64
LEFT, HEADING = -0.16, 1.3
"""Where a chart's heading starts, as shares of the lengths of its axes."""


def round_ticks(most: float, at_most: int) -> dict[float, str]:
    """Label an axis from zero in round steps, and return the labels by their place."""
    decade = 10.0 ** floor(log10(most / at_most))
    step = next(decade * times for times in (1, 2, 5, 10, 20) if most / (decade * times) <= at_most)
    return {step * place: number(step * place) for place in range(int(most / step) + 1)}


def sheet(
    right: float,
    top: float,
    x_title: str,
    y_title: str,
    x_ticks: Mapping[float, str] | None = None,
    width_px: int = 480,
) -> Drawing:
    """Two axes from zero, with room for a heading above them."""
    drawing = Drawing((LEFT * right, 1.07 * right), (-0.23 * top, 1.36 * top), width_px, height_px=310)
    drawing.line((0, 1.1 * top), (0, 0), (1.03 * right, 0), colour=GREY)
    for x, text in (x_ticks or round_ticks(max(3, right), 3)).items():
        drawing.label((x, -0.07 * top), text)
    for y, text in round_ticks(top, 5).items():
        drawing.label((-0.015 * right, y), text, anchor="end")
    drawing.label((right / 2, -0.17 * top), x_title)
    drawing.label((LEFT * right, 1.17 * top), y_title, anchor="start")
    return drawing


def tip_designs(drawing: Drawing, sizings: Sequence[Sizing], points: Sequence[Point], unit: RateUnit) -> None:
    """Show a design's headline where the pointer rests on its point. Of many points, only some get one."""
    for sizing, point in list(zip(sizings, points, strict=True))[:: len(points) // _MOST_TIPS + 1]:
        drawing.tip(point, tip_text(sizing, unit))


def tip_text(sizing: Sizing, unit: RateUnit) -> str:
    return f"{sizing.down_up}: {headline(sizing, unit)}"
