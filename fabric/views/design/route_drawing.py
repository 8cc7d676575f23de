"""The routes between two leaves, as a drawing of one of each class and as a list."""

from html import escape
from itertools import groupby, pairwise

from fabric.model.units import count
from fabric.topologies.groups.grouped import Grouped
from fabric.topologies.groups.routes import Route, RouteClass, group_of
from fabric.topologies.naming import Naming, switch_name
from fabric.views.drawing import Drawing
from fabric.views.style import BLUE, FAINT, GREY, ORANGE
from fabric.views.tables import definitions_table

_WIDTH_PX, _ROW_PX = 980, 104
_LEFT_PX, _RIGHT_PX = 320, 915


def route_drawing(fabric: Grouped, classes: tuple[RouteClass, ...], naming: Naming) -> str:
    height_px = _ROW_PX * len(classes)
    drawing = Drawing((0, _WIDTH_PX), (-height_px, 0), _WIDTH_PX, height_px)
    for place, kind in enumerate(classes):
        middle = -_ROW_PX * (place + 0.5)
        drawing.label((0, middle + 12), f" · {count(kind.count, 'route')}", bold=kind.name, anchor="start")
        drawing.label((0, middle - 12), kind.meaning, anchor="start")
        if kind.listed:
            _draw_route(drawing, fabric, kind.listed[0], middle, naming)
        else:
            drawing.label(((_LEFT_PX + _RIGHT_PX) / 2, middle), "The wiring has none between these groups.")
    return drawing.svg("A route of each class")


def _draw_route(drawing: Drawing, fabric: Grouped, route: Route, middle: float, naming: Naming) -> None:
    step = (_RIGHT_PX - _LEFT_PX) / (len(route.switches) - 1)
    points = {
        switch: (_LEFT_PX + place * step, middle + (-14 if switch < fabric.leaves else 14))
        for place, switch in enumerate(route.switches)
    }
    for group, members in groupby(route.switches, lambda switch: group_of(fabric, switch)):
        xs = [points[switch][0] for switch in members]
        left, right = xs[0] - 46, xs[-1] + 46
        drawing.box(((left + right) / 2, middle), right - left, _ROW_PX - 10, FAINT, hollow=True)
        is_top_free = not fabric.spines or len(xs) > 1
        at_right = fabric.spines and xs[-1] == _RIGHT_PX and xs[0] != _LEFT_PX
        x = (
            (left + right) / 2
            if not fabric.spines or _LEFT_PX < xs[0] <= xs[-1] < _RIGHT_PX
            else xs[-1 if at_right else 0]
        )
        drawing.label((x, middle + (33 if is_top_free else -33)), bold=f"group {group + 1}")
    for a, b in pairwise(route.switches):
        is_global = group_of(fabric, a) != group_of(fabric, b)
        drawing.line(points[a], points[b], colour=ORANGE if is_global else GREY, width_px=4 if is_global else 2)
    for switch, (x, y) in points.items():
        is_leaf = switch < fabric.leaves
        drawing.dot((x, y), 8, BLUE if is_leaf else GREY)
        drawing.label((x, y + (-19 if is_leaf else 19)), switch_name(fabric, naming, switch))


def routes_table(fabric: Grouped, classes: tuple[RouteClass, ...], naming: Naming) -> str:
    return definitions_table((kind.name, _routes_html(fabric, kind, naming)) for kind in classes)


def _routes_html(fabric: Grouped, kind: RouteClass, naming: Naming) -> str:
    lines = [
        " → ".join(switch_name(fabric, naming, switch) for switch in route.switches)
        + (f" (× {route.ways})" * (route.ways > 1))
        for route in kind.listed
    ]
    if rest := kind.count - sum(route.ways for route in kind.listed):
        lines.append(f"and {rest:,} more, which the command fabric-planner routes lists")
    return "<br>".join(map(escape, lines)) or "none"
