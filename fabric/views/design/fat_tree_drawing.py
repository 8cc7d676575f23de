"""The fat tree, with its bisection cut. Large ones are drawn by pod."""

from fabric.model.units import RateUnit, count
from fabric.topologies.fat_tree.tree import FatTree
from fabric.views import blocks
from fabric.views.drawing import Drawing
from fabric.views.style import BLUE, GREY, PINK
from fabric.views.wording import marked_bisection

_POD_BLOCKS = 8


def fat_tree_drawing(tree: FatTree, unit: RateUnit) -> tuple[str, str]:
    """One plane as SVG, and a caption that says how to read it."""
    drawing = Drawing((-0.01, 1.01), (-0.22, 1.35))
    if tree.tier_count < 3:
        caption = _draw_two_tiers(drawing, tree)
    elif tree.switch_links <= blocks.MOST_LINES and max(tree.leaves, tree.spines, tree.cores) <= blocks.MOST_BOXES:
        caption = _draw_three_tiers(drawing, tree)
    else:
        caption = _draw_pods(drawing, tree)
    _draw_cut(drawing, tree, unit)
    caption += blocks.rails_caption(tree.topology.rails)
    if tree.topology.planes > 1:
        caption += f" One of {tree.topology.planes} planes; the bisection counts all."
    return drawing.svg("The fabric and its bisection cut"), caption


def _label_ends(drawing: Drawing, tree: FatTree) -> None:
    if tree.cores:
        drawing.label((0, 1.13), f" over {count(tree.spines, 'spine')}", bold=count(tree.cores, "core"), anchor="start")
    else:
        drawing.label(
            (0, 1.13), f" · {tree.spine_radix:,} ports each", bold=count(tree.spines, "spine"), anchor="start"
        )
    ports = f" · {tree.down_ports} down, {tree.up_ports} up"
    drawing.label((0, -0.15), ports, bold=count(tree.leaves, "leaf"), anchor="start")


def _draw_two_tiers(drawing: Drawing, tree: FatTree) -> str:
    if tree.tier_count == 1:
        drawing.box((0.5, 0.6), 0.4, 2 * blocks.BOX_HEIGHT, BLUE)
        for block in blocks.row_of(tree.endpoints, blocks.MOST_BOXES):
            drawing.line((block.x, 0), (0.31 + 0.38 * block.x, 0.6 - blocks.BOX_HEIGHT), colour=GREY)
        drawing.label((0, -0.15), " on one switch", bold=count(tree.endpoints, "endpoint"), anchor="start")
        return "A single switch. The dashed cut halves its endpoints."
    leaves, spines, remark = blocks.bipartite_rows(tree.leaves, tree.spines)
    blocks.draw_links(drawing, [(leaf, spine) for leaf in leaves for spine in spines], 0, 1)
    blocks.draw_row(drawing, spines, 1, GREY)
    blocks.draw_leaf_row(drawing, leaves, 0, tree.topology.rails, tree.leaves_in_use)
    _label_ends(drawing, tree)
    bundle = tree.up_ports // tree.spines
    links = count(bundle, "link") if tree.is_even else f"{bundle} or {bundle + 1} links"
    return f"Each leaf has {links} to each spine; the first leaf's are bold.{remark}"


def _draw_three_tiers(drawing: Drawing, tree: FatTree) -> str:
    leaves = blocks.row_of(tree.pods * tree.leaves_per_pod, tree.pods * tree.leaves_per_pod)[: tree.leaves]
    spines, cores = blocks.row_of(tree.spines, tree.spines), blocks.row_of(tree.cores, tree.cores)
    up, per_group = tree.up_ports, tree.cores_per_group
    pod_links = [(leaf, spines[leaf.first // tree.leaves_per_pod * up + j]) for leaf in leaves for j in range(up)]
    core_links = [(spine, cores[spine.first % up * per_group + k]) for spine in spines for k in range(per_group)]
    blocks.draw_links(drawing, pod_links, 0, 0.45)
    blocks.draw_links(drawing, core_links, 0.45, 1)
    blocks.draw_row(drawing, cores, 1, GREY)
    blocks.draw_row(drawing, spines, 0.45, GREY)
    blocks.draw_leaf_row(drawing, leaves, 0, tree.topology.rails, tree.leaves_in_use)
    _label_ends(drawing, tree)
    return f"{_pod_summary(tree)} The first leaf's and spine's uplinks are bold."


def _draw_pods(drawing: Drawing, tree: FatTree) -> str:
    pods, cores = blocks.row_of(tree.pods, _POD_BLOCKS), blocks.row_of(tree.cores, _POD_BLOCKS)
    blocks.draw_links(drawing, [(pod, core) for pod in pods for core in cores], 0.45, 1)
    blocks.draw_row(drawing, cores, 1, GREY)
    for pod in pods:
        first_leaf, pod_count = pod.first * tree.leaves_per_pod, pod.end - pod.first
        drawing.box((pod.x, 0.195), pod.width - 0.016, 0.51, GREY, hollow=True)
        drawing.box((pod.x, 0.37), pod.width - 0.04, blocks.BOX_HEIGHT, GREY)
        leaves, is_empty = range(tree.leaves_per_pod), first_leaf >= tree.leaves_in_use
        blocks.draw_leaves(drawing, leaves, tree.topology.rails, (pod.x, 0.02), pod.width - 0.04, hollow=is_empty)
        lines = (f"{pod_count:,}", "pods") if pod_count > 1 else ("pod", f"{pod.end:,}")
        for y, line in zip((0.24, 0.15), lines, strict=True):
            drawing.label((pod.x, y), line)
    _label_ends(drawing, tree)
    return f"{_pod_summary(tree)} Switches are drawn in blocks."


def _pod_summary(tree: FatTree) -> str:
    last = tree.leaves % tree.leaves_per_pod
    rest = f"; the last has {count(last, 'leaf')}" if last else ""
    pod = f"{count(tree.leaves_per_pod, 'leaf')} and {count(tree.up_ports, 'spine')}"
    return f"{count(tree.pods, 'pod')} of {pod}{rest}."


def _draw_cut(drawing: Drawing, tree: FatTree, unit: RateUnit) -> None:
    """Draw the cut where it halves the nodes, which fill the leaves from the left."""
    places = tree.pods * tree.leaves_per_pod or tree.leaves
    x = 0.5 if tree.tier_count == 1 else tree.node_count / tree.attachment.nodes_on(places) / 2
    drawing.line((x, -0.08), (x, 1.06), colour=PINK, width_px=3, dashed=True)
    size = marked_bisection(tree, unit)
    drawing.label((0.1, 1.29), bold=f"Bisection cut: {size}", anchor="start")
    drawing.line((0, 1.29), (0.08, 1.29), colour=PINK, width_px=3, dashed=True)
