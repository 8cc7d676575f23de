"""A placed job on the switch tree or the blocks that Slurm sees, and its nodes as a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby

from fabric.jobs.slurm import Cluster, Layout, Placement, Share, compress
from fabric.model.numbers import ceil_div
from fabric.model.units import count, plural
from fabric.views.blocks import row_of
from fabric.views.drawing import Drawing
from fabric.views.style import BLUE, FAINT, GREY, ORANGE
from fabric.views.tables import heading_row, sheet, text_row

_MOST_LEAVES = 18
_MOST_STRIPS = 32
_MOST_ROWS = 200
# Three strengths, which tell the uses apart without colour.
_OTHERS, _FREE = "rgba(125,136,150,0.50)", "rgba(31,143,176,0.18)"
_TOP_Y, _MIDDLE_Y, _LEAF_Y, _NODES_Y = 0.95, 0.84, 0.7, (0.11, 0.64)


def placement_drawing(cluster: Cluster, placement: Placement, held: Iterable[Share]) -> tuple[str, str]:
    """Draw the job among the others, and return the SVG with a caption that says how to read it."""
    layout = placement.layout
    own = Counter({share.node: share.gpus for share in placement.nodes.values()})
    others: Counter[int] = Counter()
    for share in held:
        others[share.node] += share.gpus
    spanned = sorted({int(layout.tree.leaf_of[node]) for node in own})
    leaves = _leaves_shown(layout.tree.leaves, spanned)
    drawing = Drawing((-0.115, 1), (-0.11, 1.01), 1000, 300)
    xs = {leaf: block.x for leaf, block in zip(leaves, row_of(len(leaves), len(leaves)), strict=True)}
    width = min(0.12, 0.8 / len(leaves))
    _draw_switches(drawing, layout, xs, spanned)
    for leaf, x in xs.items():
        nodes = layout.tree.nodes[leaf].tolist()
        drawing.box((x, _LEAF_Y), width, 0.075, ORANGE if leaf in spanned else BLUE, hollow=leaf not in spanned)
        drawing.label((x, _LEAF_Y), bold=_short(layout.switches[leaf].name, len(leaves)))
        _draw_nodes(drawing, cluster, nodes, (own, others), x, width)
        if gpus := sum(own[node] for node in nodes):
            drawing.label((x, 0.055), bold=f"{gpus:,}")
    holders = plural(layout.noun).capitalize() if layout.noun else "Network"
    for y, words in ((_LEAF_Y, holders), (sum(_NODES_Y) / 2, "Nodes"), (0.055, "Job's GPUs")):
        drawing.label((-0.113, y), words, anchor="start")
    for x, colour, words in ((0.02, ORANGE, "This job"), (0.16, _OTHERS, "Other jobs"), (0.31, _FREE, "Free GPUs")):
        drawing.box((x, -0.06), 0.025, 0.05, colour)
        drawing.label((x + 0.02, -0.06), words, anchor="start")
    return drawing.svg("The job on the fabric"), _caption(layout, leaves, spanned)


def _leaves_shown(leaves: list[int], spanned: list[int]) -> list[int]:
    """The job's leaves, and as many neighbours of its first as fit the drawing."""
    first, own = spanned[0] if spanned else 0, set(spanned)
    return sorted(sorted(leaves, key=lambda leaf: (leaf not in own, abs(leaf - first)))[:_MOST_LEAVES])


def _short(name: str, leaves: int) -> str:
    letters = 12 if leaves <= 6 else 5 if leaves <= 12 else 4
    digits = re.search(r"[0-9]+$", name)
    return name if len(name) <= letters else (digits[0] if digits else name)[-letters:]


def _draw_switches(drawing: Drawing, layout: Layout, xs: dict[int, float], spanned: list[int]) -> None:
    """Each leaf's parent and root; tiers between them are left out. The job's links come last, so on top."""
    tree = layout.tree
    ways = {
        leaf: list(dict.fromkeys((int(tree.parent[leaf]), list(tree.above[leaf])[-1])))
        for leaf in xs
        if tree.parent[leaf] >= 0
    }
    below = defaultdict(list)
    for leaf, way in ways.items():
        for switch in way:
            below[switch].append(xs[leaf])
    points = {
        switch: (sum(own) / len(own), _TOP_Y if switch in tree.roots else _MIDDLE_Y) for switch, own in below.items()
    }
    spans_parents = len({tree.parent[leaf] for leaf in spanned}) > 1
    for leaf, way in ways.items():
        drawing.line((xs[leaf], _LEAF_Y + 0.04), *(points[switch] for switch in way), colour=FAINT, width_px=1.5)
    for leaf in spanned if len(spanned) > 1 else ():
        if used := ways.get(leaf, [])[: 1 + spans_parents]:
            drawing.line((xs[leaf], _LEAF_Y + 0.04), *(points[switch] for switch in used), colour=ORANGE, width_px=3)
    for point in points.values():
        drawing.dot(point, 9, GREY)
    top = "Fabric" if layout.plugin == "block" else "Root"
    for y in {y for _, y in points.values()}:
        drawing.label((-0.113, y), top if y == _TOP_Y else "Pods, groups", anchor="start")


def _draw_nodes(
    drawing: Drawing,
    cluster: Cluster,
    nodes: list[int],
    uses: tuple[Counter[int], Counter[int]],
    x: float,
    width: float,
) -> None:
    """A strip for each node, or for a few, divided among the job, other jobs and free GPUs."""
    low, high = _NODES_Y
    for block in row_of(len(nodes), _MOST_STRIPS):
        part = nodes[block.first : block.end]
        total = sum(cluster.node_kinds[node].gpus for node in part) or 1
        own, others = (sum(use[node] for node in part) / total for use in uses)
        left, y, height = x - width / 2, high - block.x * (high - low), block.width * (high - low) * 0.8
        for share, colour in ((own, ORANGE), (others, _OTHERS), (1 - own - others, _FREE)):
            if share > 1e-9:
                drawing.box((left + share * width / 2, y), share * width, height, colour)
                left += share * width


def _caption(layout: Layout, leaves: list[int], spanned: list[int]) -> str:
    per_strip = ceil_div(max(len(layout.tree.nodes[leaf]) for leaf in leaves), _MOST_STRIPS)
    caption = "A strip is one node." if per_strip == 1 else f"A strip is up to {per_strip:,} nodes."
    caption += " A dot stands for all the switches that join the same leaves." * (layout.plugin == "tree")
    holders = plural(layout.noun)
    if len(spanned) > len(leaves):
        return f"{caption} The first {len(leaves)} of the job's {len(spanned):,} {holders} are drawn."
    total = len(layout.tree.leaves)
    return caption + f" {len(leaves)} of {total:,} {holders} are drawn." * (len(leaves) < total)


def placement_table(placement: Placement) -> str:
    """List the job's nodes as HTML. Neighbours on one leaf that give the same GPUs and CPUs share a row."""

    def alike(name: str) -> tuple[str, ...]:
        share = placement.nodes[name]
        gpu_ids = ", ".join(map(str, share.gpu_ids))
        return *placement.layout.spanned([share.node]), str(share.gpus), f"{share.cpus:,}", gpu_ids

    rows = [(compress(names), *cells) for cells, names in groupby(placement.nodes, key=alike)]
    titles = ("Nodes", placement.layout.noun.capitalize(), "GPUs each", "CPUs each", "GPUs taken")
    body = list(map(text_row, rows[:_MOST_ROWS]))
    if (rest := len(rows) - _MOST_ROWS) > 0:
        body.append(f'<tr><td colspan="5">and {count(rest, "more row")}, which fabric-planner place lists</td></tr>')
    return sheet(heading_row(filter(None, titles)), body)
