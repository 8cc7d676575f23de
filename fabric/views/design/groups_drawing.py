"""A Megafly or a dragonfly: the groups on a ring, one group opened up, and its switches' ports."""

import base64
import io
from itertools import combinations
from math import cos, pi, sin

import numpy as np
from PIL import Image

from fabric.model.numbers import ceil_div
from fabric.model.units import RateUnit, count
from fabric.model.wiring import Ints
from fabric.topologies.groups.grouped import Grouped
from fabric.topologies.groups.wiring import gateway_matrix
from fabric.views import blocks
from fabric.views.drawing import Drawing, Point
from fabric.views.style import BLUE, FAINT, GREY, ORANGE, PINK
from fabric.views.wording import marked_bisection

_MOST_MESHED = 20
_MOST_DOTS = 110
_MOST_SPOKES = 40
_MOST_ARCS = 18


def _spread(total: int, most: int) -> list[int]:
    return [block.first for block in blocks.row_of(total, most)]


def ring_drawing(fabric: Grouped, unit: RateUnit) -> tuple[str, str]:
    """One plane as SVG, and a caption that says how to read it."""
    drawing, groups = Drawing((-1.9, 1.9), (-1.32, 1.37)), fabric.groups

    def at(group: int) -> Point:
        angle = 2 * pi * (group + 0.5) / groups
        return (sin(angle), cos(angle)) if groups > 1 else (0, 0)

    for a, b in combinations(_spread(groups, _MOST_MESHED), 2):
        drawing.line(at(a), at(b), colour=FAINT)
    for other in _spread(groups, _MOST_SPOKES)[1:]:
        drawing.line(at(0), at(other), colour=ORANGE, width_px=1.5)
    dots = _spread(groups, _MOST_DOTS)
    radius_px = min(12, 330 / len(dots))
    for group in dots:
        drawing.dot(at(group), radius_px, BLUE, hollow=group >= fabric.groups_in_use)
    drawing.dot(at(0), radius_px + 5, ORANGE)
    # The cut halves the nodes, which fill the groups clockwise.
    half = fabric.node_count / fabric.attachment.nodes_on(fabric.leaves) * pi
    drawing.line((0, 1.14), (0, 0), (1.14 * sin(half), 1.14 * cos(half)), colour=PINK, width_px=5, dashed=True)
    size = marked_bisection(fabric, unit)
    drawing.line((-1.88, 1.27), (-1.58, 1.27), colour=PINK, width_px=5, dashed=True)
    drawing.label((-1.5, 1.27), bold=f"Bisection cut: {size}", anchor="start")
    joined = f" · {count(fabric.links_per_pair, 'link')} between any two" if groups > 1 else ""
    drawing.label((-1.88, -1.23), joined, bold=count(groups, "group"), anchor="start")

    caption = (
        "Group 1 is the large dot, with its global links in bold." if groups > 1 else "One group has no global links."
    )
    if groups > _MOST_MESHED:
        caption += f" Only some {'groups and ' if groups > _MOST_DOTS else ''}links are drawn."
    if fabric.topology.planes > 1:
        caption += f" One of {fabric.topology.planes} planes; the bisection counts all."
    return drawing.svg("The groups and their global links"), caption


def group_drawing(fabric: Grouped) -> tuple[str, str]:
    """Group 1, over a bar for each kind of switch that shows how its ports are used, in the order named."""
    drawing = Drawing((-0.01, 1.01), (-0.62, 0.95))
    remark = _draw_megafly_group(drawing, fabric) if fabric.spines else _draw_dragonfly_group(drawing, fabric)
    drawing.label((0, 0.88), f" · {count(fabric.used_global_ports, 'global link')}", bold="Group 1", anchor="start")
    bars = port_budget(fabric)
    for place, (switch, uses) in enumerate(bars.items()):
        _draw_ports(drawing, switch, uses, -0.13 - 0.28 * place, fabric.topology.radix)
    caption = f"The bars show how the {fabric.topology.radix} ports of a switch are used, in the order named."
    return drawing.svg("One group, and its port budget"), caption + remark + blocks.rails_caption(fabric.topology.rails)


def _draw_stubs(drawing: Drawing, fabric: Grouped, gateways: list[blocks.Block], y: float) -> None:
    for block in gateways:
        if fabric.used_global_ports:
            drawing.line((block.x, y), (block.x, 0.79), colour=ORANGE, width_px=2)


def _draw_megafly_group(drawing: Drawing, fabric: Grouped) -> str:
    leaves, spines, remark = blocks.bipartite_rows(fabric.group_size, fabric.gateways_per_group)
    for leaf in leaves:
        for spine in spines:
            drawing.line((leaf.x, 0.05), (spine.x, 0.62), colour=FAINT)
    _draw_stubs(drawing, fabric, spines, 0.62)
    blocks.draw_row(drawing, spines, 0.62, GREY)
    blocks.draw_leaf_row(drawing, leaves, 0.05, fabric.topology.rails, fabric.leaves_in_use)
    return remark


def _draw_dragonfly_group(drawing: Drawing, fabric: Grouped) -> str:
    switches = blocks.row_of(fabric.group_size, _MOST_ARCS)
    for left, right in combinations(switches, 2):
        drawing.arc((left.x, 0.58), (right.x, 0.58), -0.55 * (right.x - left.x) ** 0.7, colour=FAINT)
    _draw_stubs(drawing, fabric, switches, 0.62)
    blocks.draw_leaf_row(drawing, switches, 0.62, fabric.topology.rails, fabric.leaves_in_use)
    each = ceil_div(fabric.group_size, len(switches))
    return f" A box stands for up to {each} switches." if each > 1 else ""


def port_budget(fabric: Grouped) -> dict[str, list[tuple[int, str, str]]]:
    """List how many ports of each kind of switch go where, with the colour of each use."""
    nodes, local = (fabric.down_ports, "to nodes", BLUE), fabric.gateway_local_ports
    global_ports = (fabric.global_ports if fabric.groups > 1 else 0, "global", ORANGE)
    if not fabric.spines:
        return {count(fabric.group_size, "switch"): [nodes, (local, "local", GREY), global_ports]}
    return {
        count(fabric.gateways_per_group, "spine"): [(local, "to leaves", GREY), global_ports],
        count(fabric.group_size, "leaf"): [(fabric.up_ports, "to spines", GREY), nodes],
    }


def _draw_ports(drawing: Drawing, switch: str, uses: list[tuple[int, str, str]], y: float, radix: int) -> None:
    idle = radix - sum(ports for ports, _, _ in uses)
    parts = [(ports, words, colour) for ports, words, colour in (*uses, (idle, "idle", FAINT)) if ports]
    drawing.label(
        (0, y), ": " + ", ".join(f"{ports} {words}" for ports, words, _ in parts), bold=switch, anchor="start"
    )
    start = 0.0
    for ports, _, colour in parts:
        drawing.box((start + ports / radix / 2, y - 0.11), ports / radix - min(0.004, 0.2 / radix), 0.08, colour)
        start += ports / radix


_MOST_GROUPS = 400
_MOST_NUMBERED = 12
_LIGHT, _DARK = np.array([0x9F, 0xD3, 0xE3]), np.array([0x25, 0x40, 0x9A])
_SHADES = 255


def _png(gateways: Ints, total: int) -> str:
    """A pixel for each entry, from light to dark; −1 is clear."""
    shades = np.where(gateways < 0, _SHADES, gateways * (_SHADES - 1) // max(1, total - 1))
    image, out = Image.fromarray(shades.astype(np.uint8)), io.BytesIO()
    image.putpalette(np.linspace(_LIGHT, _DARK, _SHADES + 1).astype(np.uint8).tobytes())
    image.save(out, "PNG", transparency=_SHADES, compress_level=3)
    return base64.b64encode(out.getvalue()).decode()


def matrix_drawing(fabric: Grouped) -> tuple[str, str]:
    """Draw all pairs of groups. Each has as many links, so the shade shows which switch has the first."""
    if fabric.groups == 1:
        return "", "One group has no global links."
    matrix, total = gateway_matrix(fabric, _MOST_GROUPS), fabric.gateways_per_group
    shown, gateway = len(matrix), "spine" if fabric.spines else "switch"
    drawing = Drawing((-0.13, 1.16), (-1.2, 0.03), 980, 300)
    drawing.image((0, 0), (1, -1), _png(matrix, total))
    drawing.image((1.03, 0), (1.05, -1), _png(np.arange(total)[:, None], total))
    for y, number in ((-0.04, 1), (-0.96, total)):
        drawing.label((1.06, y), f"{gateway} {number}", anchor="start")
    for group in range(shown) if shown <= _MOST_NUMBERED else np.linspace(0, shown - 1, 5).round().astype(int):
        middle = (group + 0.5) / shown
        drawing.label((middle, -1.05), str(group + 1))
        drawing.label((-0.01, -middle), str(group + 1), anchor="end")
    drawing.label((0.5, -1.15), f" of {fabric.groups:,}", bold="To group")
    for y, word in ((-0.38, "From"), (-0.46, "group")):
        drawing.label((-0.13, y), bold=word, anchor="start")
    caption = (
        f"Any two groups have {count(fabric.links_per_pair, 'link')}. "
        f"The shade shows which {gateway} of the row's group has the first."
    )
    cut = f" The first {shown} groups are shown." * (fabric.groups > shown)
    return drawing.svg("Which switch joins which groups"), caption + cut
