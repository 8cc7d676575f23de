"""Boxes, lines and labels as inline SVG.

A Plotly figure costs the browser about 100 ms on every slider move and a drawing needs none of
its axes. SVG also scales with the screen and takes the page's text colour.
"""

from collections import defaultdict
from html import escape
from typing import Literal

Point = tuple[float, float]

_TEXT_PX = 16


class Drawing:
    """An SVG in the making. Points are in the given ranges, y upwards; pixels are those of the unscaled sheet."""

    def __init__(self, x_range: Point, y_range: Point, width_px: int = 480, height_px: int = 340) -> None:
        self._left, self._top = x_range[0], y_range[1]
        self._x_scale, self._y_scale = width_px / (x_range[1] - x_range[0]), height_px / (y_range[1] - y_range[0])
        self._view_box = f"0 0 {width_px} {height_px}"
        # All shapes of one style share one path, which keeps the page's element count small.
        self._paths: dict[str, list[str]] = defaultdict(list)
        self._labels: list[str] = []

    def _pixels(self, point: Point) -> Point:
        return (point[0] - self._left) * self._x_scale, (self._top - point[1]) * self._y_scale

    def _pair(self, point: Point) -> str:
        return "{:.1f} {:.1f}".format(*self._pixels(point))

    def line(
        self, *points: Point, colour: str, width_px: float = 1, dashed: bool = False, dotted: bool = False
    ) -> None:
        self._paths[_stroke(colour, width_px, "8 6" if dashed else "2 3" * dotted)].append(
            "M" + "L".join(map(self._pair, points))
        )

    def box(self, centre: Point, width: float, height: float, colour: str, *, hollow: bool = False) -> None:
        corner = self._pair((centre[0] - width / 2, centre[1] + height / 2))
        width_px, height_px = width * self._x_scale, height * self._y_scale
        style = _stroke(colour, 1.5) if hollow else f'fill="{colour}"'
        self._paths[style].append(f"M{corner}h{width_px:.1f}v{height_px:.1f}h{-width_px:.1f}z")

    def dot(self, centre: Point, radius_px: float, colour: str, *, hollow: bool = False) -> None:
        x, y = self._pixels(centre)
        half_turn = f"a{radius_px:.1f} {radius_px:.1f} 0 1 0 "
        self._paths[_stroke(colour, 1.5) if hollow else f'fill="{colour}"'].append(
            f"M{x - radius_px:.1f} {y:.1f}{half_turn}{2 * radius_px:.1f} 0{half_turn}{-2 * radius_px:.1f} 0"
        )

    def arc(self, start: Point, end: Point, rise: float, *, colour: str) -> None:
        """A curve whose middle lies `rise` above the straight line's."""
        pull = ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2 + 2 * rise)
        self._paths[_stroke(colour, 1)].append(f"M{self._pair(start)}Q{self._pair(pull)} {self._pair(end)}")

    def tip(self, point: Point, text: str, radius_px: int = 6) -> None:
        """Add a text that shows while the pointer rests on the point."""
        x, y = self._pixels(point)
        self._labels.append(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius_px}" opacity="0"><title>{escape(text)}</title></circle>'
        )

    def image(self, top_left: Point, bottom_right: Point, png_base64: str) -> None:
        (x, y), (right, bottom) = self._pixels(top_left), self._pixels(bottom_right)
        self._labels.append(
            f'<image x="{x:.1f}" y="{y:.1f}" width="{right - x:.1f}" height="{bottom - y:.1f}" '
            f'preserveAspectRatio="none" href="data:image/png;base64,{png_base64}"/>'
        )

    def label(
        self, point: Point, text: str = "", *, bold: str = "", anchor: Literal["start", "middle", "end"] = "middle"
    ) -> None:
        """Write `bold` and then `text` at the point."""
        x, y = self._pixels(point)
        start = f'<tspan font-weight="700">{escape(bold)}</tspan>' if bold else ""
        self._labels.append(
            f'<text x="{x:.1f}" y="{y:.1f}" dy=".35em" text-anchor="{anchor}">{start}{escape(text)}</text>'
        )

    def svg(self, description: str) -> str:
        """Return the finished SVG. Styles are painted in the order of their first use, and labels last."""
        paths = "".join(f'<path {style} d="{"".join(parts)}"/>' for style, parts in self._paths.items())
        return (
            f'<svg class="drawing" xmlns="http://www.w3.org/2000/svg" viewBox="{self._view_box}" role="img" '
            f'aria-label="{escape(description)}" font-size="{_TEXT_PX}" fill="currentColor">'
            f"{paths}{''.join(self._labels)}</svg>"
        )


def _stroke(colour: str, width_px: float, pattern: str = "") -> str:
    dashes = f' stroke-dasharray="{pattern}"' if pattern else ""
    return f'fill="none" stroke="{colour}" stroke-width="{width_px}"{dashes}'
