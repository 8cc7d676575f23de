"""Charts of a Megafly or a dragonfly: who joins whom, and switches against the other families."""

from math import log10

import numpy as np

from fabric.charts.style import BLUE, GREY, ORANGE, SCALE, TEXT_PX, Chart, Spec, axis, chart, dashed_vertical
from fabric.model.sizing import Sizing
from fabric.model.units import count
from fabric.topologies import FAMILIES
from fabric.topologies.groups.arrangement import gateway_matrix
from fabric.topologies.groups.grouped import Grouped

MOST_MATRIX_GROUPS = 400
_LINES = {"fat-tree": (GREY, "solid"), "megafly": (BLUE, "dash"), "dragonfly": (ORANGE, "dot")}


def group_matrix(fabric: Grouped) -> Chart:
    """All pairs have as many links, so the colour shows where each pair's first one leaves."""
    gateway = "spine" if fabric.spines else "switch"
    most = fabric.gateways_per_group
    heat = {
        "type": "heatmap",
        "z": (gateway_matrix(fabric, MOST_MATRIX_GROUPS) + 1).astype(np.uint8 if most < 256 else np.uint16),
        "x0": 1,
        "y0": 1,
        "zmin": 0,
        "zmax": most,
        # The diagonal is 0, and stays blank.
        "colorscale": [[0, "rgba(0,0,0,0)"], [0.5 / most, "#9fd3e3"], [0.75, SCALE[1][1]], SCALE[2]],
        "colorbar": {"title": {"text": gateway.capitalize()}, "tickvals": sorted({1, (most + 1) // 2, most})},
        "hovertemplate": f"Group %{{y}} to %{{x}}: {count(fabric.links_per_pair, 'link')}, "
        f"the first from its {gateway} %{{z}}<extra></extra>",
    }
    ticks: Spec = {"showline": False, **({"dtick": 1} if fabric.groups < 12 else {})}
    return chart([heat], xaxis=axis("To group", **ticks), yaxis=axis("From group", autorange="reversed", **ticks))


def switches_over_size(curves: dict[str, list[Sizing]], node_count: int) -> Chart:
    traces = [
        {
            "name": FAMILIES[family].title,
            "x": [sizing.node_count for sizing in sizings],
            "y": [1000 * sizing.switch_count / sizing.node_count for sizing in sizings],
            "customdata": [sizing.switch_count for sizing in sizings],
            "mode": "lines" if len(sizings) > 1 else "markers",
            "line": {"color": _LINES[family][0], "dash": _LINES[family][1], "width": 3},
            "hovertemplate": "%{x:,} nodes: %{customdata:,} switches",
        }
        for family, sizings in curves.items()
        if sizings
    ]
    sizes = [sizing.node_count for sizings in curves.values() for sizing in sizings]
    decades = [10**power for power in range(int(log10(min(sizes))), int(log10(max(sizes))) + 2)]
    ticks = decades if len(decades) > 3 else [step * decade for decade in decades for step in (1, 2, 5)]
    return chart(
        traces,
        xaxis=axis("Nodes (dashed: this size)", type="log", tickvals=ticks, tickformat=",d"),
        yaxis=axis("Switches per 1,000 nodes", rangemode="tozero"),
        shapes=[dashed_vertical(node_count)],
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": TEXT_PX}},
    )
