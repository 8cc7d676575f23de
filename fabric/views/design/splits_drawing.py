"""Nodes against per-node bandwidth for every down:up. It is the first chart a slider moves, so it is SVG."""

from fabric.model.units import RateUnit, in_unit, percent
from fabric.planning import sweeps
from fabric.topologies.fat_tree.tree import FatTree
from fabric.views.design.axes import HEADING, LEFT, sheet, tip_designs
from fabric.views.style import BLUE, GREY, ORANGE


def splits_drawing(tree: FatTree, threshold: float, unit: RateUnit) -> str:
    """Chart every down:up of the tree's leaves, with a line where they stop being fit for all-to-all."""
    splits = sweeps.every_split(tree)
    *points, here = ((sizing.node_count, in_unit(sizing.per_node_gbyte_s, unit)) for sizing in (*splits, tree))
    right, top = map(max, zip(*points, here, (3, 0), strict=True))
    drawing, fit = (
        sheet(right, top, "Nodes", f"{unit} per node"),
        [sizing.fits_all_to_all(threshold) for sizing in splits],
    )
    if points:
        drawing.line(*points, colour=BLUE)
    for point, is_fit in zip(points, fit, strict=True):
        drawing.dot(point, 3.5, BLUE, hollow=not is_fit)
    drawing.dot(here, 8, ORANGE)
    tip_designs(drawing, splits, points, unit)

    verdict = f"{'Fit' if any(fit) else 'No split is fit'} for all-to-all (≥ {percent(threshold)})"
    if any(fit) and not all(fit):
        last = max(place for place, is_fit in enumerate(fit) if is_fit)
        # Level, as a design with leaves to spare lies to the left of the curve.
        edge = (points[last][1] + points[min(last + 1, len(points) - 1)][1]) / 2
        drawing.line((0, edge), (right, edge), colour=GREY, width_px=2, dashed=True)
        verdict += f" up to {splits[last].down_up}, the dashed line"
    elif any(fit):
        verdict += " at every split"
    drawing.label((LEFT * right, HEADING * top), verdict, anchor="start")
    # The curve falls to the right, so there is room above and to the right of it, and to the left of a dot beneath it.
    is_beneath = any(nodes > here[0] + 0.02 * right and rate > here[1] + 0.04 * top for nodes, rate in points)
    if is_beneath and here[0] > 0.2 * right:
        drawing.label((here[0] - 0.03 * right, here[1]), bold=tree.down_up, anchor="end")
    else:
        beside = min(here[0] + 0.025 * right, 0.94 * right), here[1] + 0.08 * top
        drawing.label(beside, bold=tree.down_up, anchor="start")
    return drawing.svg("Nodes against per-node bandwidth for every split")
