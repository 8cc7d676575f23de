"""Charts of the fat trees around a design."""

from math import log10

from fabric import sweeps
from fabric.charts.style import BLUE, ORANGE, SCALE, TEXT_PX, Chart, Spec, axis, chart, dashed_vertical, label
from fabric.model.sizing import Sizing
from fabric.model.units import Unit, bandwidth, in_unit, percent
from fabric.topologies.fat_tree.tree import FatTree
from fabric.wording import headline


def _split(sizing: Sizing) -> str:
    return f"{sizing.down_ports}:{sizing.up_ports}"


def _describe(sizing: Sizing, unit: Unit) -> str:
    return f"{_split(sizing)}: " + headline(sizing, unit).replace(", on ", "<br>on ")


def _this_design(x: float, y: float, hover: str) -> Spec:
    marker = {"color": ORANGE, "size": 17, "symbol": "diamond"}
    return {"x": [x], "y": [y], "mode": "markers", "marker": marker, "text": [hover], "hoverinfo": "text"}


def splits_chart(tree: FatTree, threshold: float, unit: Unit) -> Chart:
    """Nodes against per-node bandwidth. The threshold is on the all-to-all rate, so it parts the splits."""
    splits = sweeps.every_split(tree)
    fit = [sizing.fits_all_to_all(threshold) for sizing in splits]
    x, y = tree.node_count, in_unit(tree.per_node_gbyte_s, unit)
    nodes = [sizing.node_count for sizing in splits]
    rates = [in_unit(sizing.per_node_gbyte_s, unit) for sizing in splits]
    right, top = max([x, *nodes]) * 1.04, max([y, *rates]) * 1.32
    curve = {
        "x": nodes,
        "y": rates,
        "mode": "lines+markers",
        "line": {"color": BLUE, "width": 1},
        "marker": {"color": BLUE, "size": 8, "symbol": ["circle" if ok else "circle-open" for ok in fit]},
        "text": [_describe(sizing, unit) for sizing in splits],
        "hoverinfo": "text",
    }
    on_left = x < 0.75 * right
    notes = [
        label(x, y, f"<b>{_split(tree)}, this design</b>", yshift=20, xanchor="left" if on_left else "center")
        | ({} if x < 0.86 * right else {"xanchor": "right", "yshift": 30, "xshift": 16})
    ]
    shapes = []
    verdict = f"{'Fit' if any(fit) else 'No split is fit'} for all-to-all (≥ {percent(threshold)})"
    if any(fit) and not all(fit):
        last = max(place for place, ok in enumerate(fit) if ok)
        edge = (nodes[last] + nodes[min(last + 1, len(nodes) - 1)]) / 2
        shapes.append(dashed_vertical(edge) | {"y1": rates[last] / top})
        verdict += f" up to {_split(splits[last])}, the dashed line"
    elif any(fit):
        verdict += " at every split"
    notes.append(label(0.01, 1, verdict, xref="paper", yref="paper", xanchor="left", yanchor="top"))
    return chart(
        [curve, _this_design(x, y, _describe(tree, unit))],
        xaxis=axis("Nodes", range=[0, right], tickformat=",d", nticks=5),
        yaxis=axis(f"Per node ({unit})", range=[0, top]),
        annotations=notes,
        shapes=shapes,
    )


def leaf_count_chart(tree: FatTree, unit: Unit) -> Chart:
    """The switches above the leaves, which rise in steps."""
    sizings = sweeps.over_leaf_count(tree)
    leaves, above = (
        [sizing.leaves for sizing in sizings],
        [sizing.spines + sizing.cores for sizing in sizings],
    )
    x, y = tree.leaves, tree.spines + tree.cores
    right, top = max([x, *leaves]) * 1.04, max([1, y, *above]) * 1.25
    curve = {
        "x": leaves,
        "y": above,
        "mode": "lines+markers",
        "line": {"color": BLUE, "width": 3, "shape": "hv"},
        "marker": {"size": 4},
        "text": [_describe(sizing, unit) for sizing in sizings],
        "hoverinfo": "text",
    }
    notes = [label(x, y, "<b>this design</b>", yshift=22, xanchor="right" if x > 0.2 * right else "left")]
    shapes = []
    if first := next((sizing.leaves for sizing in sizings if sizing.tier_count == 3), 0):
        shapes.append(dashed_vertical(first))
        side = "left" if first < 0.5 * right else "right"
        notes.append(label(first, top, f" third tier from {first:,} leaves ", xanchor=side, yanchor="top"))
    return chart(
        [curve, _this_design(x, y, _describe(tree, unit))],
        xaxis=axis("Leaves per plane", range=[0, right], tickformat=",d", nticks=6),
        yaxis=axis("Spines and cores per plane", range=[0, top], tickformat=",d", **({"dtick": 1} if top < 6 else {})),
        annotations=notes,
        shapes=shapes,
    )


def _short(value: float) -> str:
    """Three digits at most, to fit a cell: 450, 3.6k, 1.64M."""
    for suffix in ("", "k", "M", "G", "T"):
        if value < 999.5 or suffix == "T":
            break
        value /= 1000
    return f"{value:.3g}{suffix}"


def radix_heat_map(tree: FatTree, unit: Unit) -> Chart:
    radixes, leaf_counts, rows = sweeps.radix_by_leaves(tree)
    heat = {
        "type": "heatmap",
        "z": [[cell and log10(cell.bisection_gbyte_s) for cell in row] for row in rows],
        "text": [[_short(in_unit(cell.bisection_gbyte_s, unit)) if cell else "" for cell in row] for row in rows],
        "hovertext": [
            [
                f"{_describe(cell, unit)}<br>bisection {bandwidth(cell.bisection_gbyte_s, unit)}" if cell else ""
                for cell in row
            ]
            for row in rows
        ],
        "texttemplate": "%{text}",
        "textfont": {"size": TEXT_PX - 1, "color": "white"},
        "hoverinfo": "text",
        "hoverongaps": False,
        "colorscale": SCALE,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    x, y = leaf_counts.index(tree.leaves), radixes.index(tree.topology.radix)
    outline = {"type": "rect", "x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
    return chart(
        [heat],
        xaxis=axis("Leaves per plane", **_ticks(leaf_counts)),
        yaxis=axis("Radix", **_ticks(radixes)),
        shapes=[outline | {"line": {"color": ORANGE, "width": 4}}],
    )


def _ticks(values: list[int]) -> Spec:
    return {
        "tickvals": list(range(len(values))),
        "ticktext": [f"{value:,}" for value in values],
        "showline": False,
    }
