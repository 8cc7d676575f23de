"""Charts of the designs around the current one. They follow a slider, so they are SVG."""

from itertools import cycle, pairwise
from math import log10

from fabric.model.sizing import Sizing
from fabric.model.units import RateUnit, bandwidth, count, in_unit
from fabric.planning import sweeps
from fabric.topologies import FAMILIES
from fabric.topologies.fat_tree.tree import FatTree
from fabric.views.design.axes import HEADING, LEFT, sheet, tip_designs, tip_text
from fabric.views.drawing import Drawing
from fabric.views.style import BLUE, GREY, ORANGE

# Tints of one colour, on which the page's own text colour reads in either theme.
_FAINTEST, _STRONGEST, _SHADES = 0.08, 0.62, 12
_LINES = dict(zip(FAMILIES, cycle([(GREY, False, False), (BLUE, True, False), (ORANGE, False, True)])))


def leaf_count_drawing(tree: FatTree, unit: RateUnit) -> str:
    """Chart the count of spines and cores against that of leaves."""
    sizings = sweeps.over_leaf_count(tree)
    *points, here = ((sizing.leaves, sizing.spines + sizing.cores) for sizing in (*sizings, tree))
    right, top = map(max, zip(*points, here, (3, 5), strict=True))
    drawing = sheet(right, top, "Leaves per plane", "Spines and cores per plane")
    if first := next((sizing.leaves for sizing in sizings if sizing.tier_count == 3), 0):
        drawing.line((first, 0), (first, 1.08 * top), colour=GREY, width_px=2, dashed=True)
        is_left = first < 0.45 * right
        beside = first + (0.02 if is_left else -0.02) * right, 1.04 * top
        drawing.label(beside, f"third tier from {first:,}", anchor="start" if is_left else "end")
    for before, after in pairwise(points):
        drawing.line(before, (after[0], before[1]), after, colour=BLUE, width_px=3)
    drawing.dot(here, 8, ORANGE)
    tip_designs(drawing, sizings, points, unit)
    drawing.dot(((LEFT + 0.025) * right, HEADING * top), 8, ORANGE)
    words = f": {here[1]:,} above {count(tree.leaves, 'leaf')}"
    drawing.label(((LEFT + 0.065) * right, HEADING * top), words, bold="This design", anchor="start")
    return drawing.svg("Spines and cores against the leaf count")


def _short(value: float) -> str:
    """Three digits at most, to fit a cell: 450, 3.6k, 1.64M."""
    for suffix in ("", "k", "M", "G", "T"):
        if value < 999.5 or suffix == "T":
            break
        value /= 1000
    return f"{value:.3g}{suffix}"


def radix_drawing(tree: FatTree, unit: RateUnit) -> str:
    """The bisection for each radix and leaf count, as a heat map."""
    radixes, leaf_counts, rows = sweeps.radix_by_leaves(tree)
    wide, high = len(leaf_counts), len(radixes)
    drawing = Drawing((-0.11 * wide, 1.01 * wide), (-0.2 * high, 1.1 * high), height_px=310)
    cells = {(x + 0.5, y + 0.5): cell for y, row in enumerate(rows) for x, cell in enumerate(row) if cell}
    levels = {centre: log10(max(cell.bisection_gbyte_s, 1e-3)) for centre, cell in cells.items()}
    least, most = min(levels.values(), default=0), max(levels.values(), default=0)
    for centre, cell in cells.items():
        share = round(_SHADES * (levels[centre] - least) / (most - least or 1)) / _SHADES
        drawing.box(centre, 0.96, 0.93, f"{BLUE}{round(255 * (_FAINTEST + share * (_STRONGEST - _FAINTEST))):02x}")
        drawing.label(centre, _short(in_unit(cell.bisection_gbyte_s, unit)))
        drawing.tip(centre, f"{tip_text(cell, unit)}; bisection {bandwidth(cell.bisection_gbyte_s, unit)}", 18)
    x, y = leaf_counts.index(tree.leaves), radixes.index(tree.topology.radix)
    drawing.line((x + 0.5, y), (x + 1, y), (x + 1, y + 1), (x, y + 1), (x, y), (x + 0.5, y), colour=ORANGE, width_px=4)
    for x, leaves in enumerate(leaf_counts):
        drawing.label((x + 0.5, -0.05 * high), f"{leaves:,}")
    for y, radix in enumerate(radixes):
        drawing.label((-0.02 * wide, y + 0.5), f"{radix:,}", anchor="end")
    drawing.label((wide / 2, -0.15 * high), "Leaves per plane")
    drawing.label((-0.11 * wide, 1.05 * high), "Radix", anchor="start")
    return drawing.svg("Bisection for each radix and leaf count")


def switches_over_size(curves: dict[str, list[Sizing]], node_count: int) -> str:
    """Each family's switches for a thousand nodes. The sizes are on a logarithmic axis."""
    curves = {family: sizings for family, sizings in curves.items() if sizings}
    sizes = [node_count, *(sizing.node_count for sizings in curves.values() for sizing in sizings)]
    start = log10(min(sizes))
    right = max(log10(max(sizes)) - start, 0.5)
    lines = {
        family: [(log10(each.node_count) - start, 1000 * each.switch_count / each.node_count) for each in sizings]
        for family, sizings in curves.items()
    }
    top = max((y for points in lines.values() for _, y in points), default=1)
    steps = (1,) if right > 1.6 else (1, 2, 5)
    round_sizes = [step * 10**power for power in range(int(start), int(start + right) + 1) for step in steps]
    ticks = {log10(size) - start: _short(size) for size in round_sizes if 0 <= log10(size) - start <= right}
    drawing = sheet(right, top, f"Nodes (upright line: {node_count:,})", "Switches per 1,000 nodes", ticks, 380)
    here = log10(node_count) - start
    drawing.line((here, 0), (here, 1.08 * top), colour=GREY)
    for place, (family, points) in enumerate(lines.items()):
        colour, dashed, dotted = _LINES[family]
        x, y = (LEFT + 0.4 * place) * right, HEADING * top
        for line in (points, [(x, y), (x + 0.09 * right, y)]):
            drawing.line(*line, colour=colour, width_px=3, dashed=dashed, dotted=dotted)
        drawing.dot(points[-1], 4, colour)
        drawing.label((x + 0.11 * right, y), FAMILIES[family].title, anchor="start")
        for sizing, point in zip(curves[family], points, strict=True):
            drawing.tip(
                point, f"{FAMILIES[family].title}, {sizing.node_count:,} nodes: {sizing.switch_count:,} switches"
            )
    return drawing.svg("Switches against cluster size")
