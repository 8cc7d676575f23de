"""An installation's floor: the plan of its halls, and the elevations of its racks."""

from collections import Counter, defaultdict
from math import ceil, sqrt

import numpy as np

from fabric.model.sizing import Sizing
from fabric.model.units import count, number
from fabric.model.wiring import Role
from fabric.physical.installation import Installation
from fabric.views.drawing import Drawing
from fabric.views.style import BLUE, FAINT, GREY, LEGEND, TEXT_PX, Chart, Spec, axis, chart, hidden_axis, label

MOST_DRAWN_RACKS = 40_000
_MOST_HOVERED_RACKS = 3000
_MOST_LETTERED_COLUMNS, _MOST_LETTERED_ROWS = 32, 12
_MOST_NAMED_HALLS = 36
# Each tier is darker than the one below.
_RACKS = {"Kept free": FAINT, "Nodes": "#e6b800", "Leaves": BLUE, "Spines": "#505864", "Cores": "#7d1241"}
# Seen through, so that the page's own text colour reads on them.
_DEVICES = ("rgba(230,184,0,0.40)", "rgba(31,143,176,0.45)", "rgba(125,136,150,0.50)", "rgba(214,69,127,0.45)")
_UNIT_PX, _RACK_PX, _LINE_PX = 9, 250, 19


def floor_plan(installation: Installation) -> Chart:
    """Each rack in the shade of the highest tier that it holds, and with its initial where there is room.

    Several halls are drawn side by side, not at their true distance.
    """
    halls, devices = installation.halls, installation.devices
    site, (rows, columns), is_one = halls.site, halls.positions, halls.hall_count == 1
    across, wide, deep = ceil(sqrt(halls.hall_count)), halls.columns + 2, halls.rows + ceil(halls.rows / 3)
    if not is_one:
        rows, columns = rows + halls.hall // across * deep + deep - halls.rows, columns + halls.hall % across * wide
    kinds = np.zeros(halls.rack_count, dtype=np.int8)
    np.maximum.at(kinds, devices.rack, devices.role + 1)
    grid = np.full((rows.max() + 1, columns.max() + 1), np.nan, dtype=np.float32)
    grid[rows, columns] = kinds
    row_count, column_count = grid.shape
    cells: Spec = {
        "type": "heatmap",
        "z": grid,
        "x": np.arange(column_count + 1) * site.rack_width_m,
        "y": np.arange(row_count + 1) * site.row_pitch_m,
        "zmin": -0.5,
        "zmax": len(_RACKS) - 0.5,
        "colorscale": [
            [(place + end) / len(_RACKS), colour] for place, colour in enumerate(_RACKS.values()) for end in (0, 1)
        ],
        "showscale": False,
        "xgap": 2 if column_count <= 40 else int(column_count <= 100),
        "ygap": 100 // row_count if row_count <= 40 else 0,
        "hoverinfo": "skip",
    }
    if column_count <= _MOST_LETTERED_COLUMNS and row_count <= _MOST_LETTERED_ROWS:
        letters = np.full(grid.shape, " ")
        letters[rows, columns] = np.array([" ", " ", "L", "S", "C"])[kinds]
        cells |= {"text": letters.tolist(), "texttemplate": "%{text}", "textfont": {"size": TEXT_PX, "color": "white"}}
    if halls.rack_count <= _MOST_HOVERED_RACKS:
        hover = np.full(grid.shape, "", dtype=object)
        hover[rows, columns] = _rack_texts(installation)
        cells |= {"hovertext": hover.tolist(), "hoverinfo": "text", "hoverongaps": False}
    keys = [
        {"type": "scatter", "mode": "markers", "x": [None], "y": [None], "name": name}
        | {"marker": {"color": colour, "size": 14, "symbol": "square"}}
        for place, (name, colour) in enumerate(_RACKS.items())
        if place in kinds
    ]
    width_m, depth_m = column_count * site.rack_width_m, max(row_count, 3) * site.row_pitch_m
    if is_one:
        axes = axis("Along the rows (m)", range=[0, width_m]), axis("Across the rows (m)", range=[depth_m, 0])
        return chart([cells, *keys], showlegend=True, legend=LEGEND, xaxis=axes[0], yaxis=axes[1])
    names = [
        label(columns[first] * site.rack_width_m, rows[first] * site.row_pitch_m, f"Hall {hall + 1}")
        | {"xanchor": "left", "yanchor": "bottom"}
        for hall, first in enumerate(halls.starts * (halls.hall_count <= _MOST_NAMED_HALLS))
    ]
    hidden = {"xaxis": hidden_axis(0, width_m), "yaxis": hidden_axis(depth_m, 0)}
    return chart([cells, *keys], showlegend=True, legend=LEGEND, annotations=names, **hidden)


def _rack_texts(installation: Installation) -> list[str]:
    held: dict[int, Counter[str]] = defaultdict(Counter)
    for rack, kind in zip(installation.devices.rack.tolist(), installation.devices.kind.tolist(), strict=True):
        held[rack][kind] += 1
    units, kw = installation.rack_loads()
    return [
        f"{name}: {', '.join(count(amount, kind) for kind, amount in held[rack].items()) or 'kept free'}"
        f"<br>{number(units[rack])}U, {number(kw[rack])} kW"
        for rack, name in enumerate(installation.halls.rack_names)
    ]


def typical_racks(installation: Installation) -> list[tuple[int, int]]:
    """The first rack of each way of filling one, and how many are filled so. Empty racks are left out."""
    devices, contents = installation.devices, defaultdict(list)
    columns = (devices.rack, devices.bottom_units, devices.kind, devices.model)
    for rack, *device in zip(*(column.tolist() for column in columns), strict=True):
        contents[rack].append(tuple(device))
    alike = defaultdict(list)
    for rack in sorted(contents):
        alike[tuple(sorted(contents[rack]))].append(rack)
    return sorted(((racks[0], len(racks)) for racks in alike.values()), key=lambda pair: -pair[1])


def racks_sentence(installation: Installation, typical: list[tuple[int, int]]) -> str:
    used, hottest = count(sum(amount for _, amount in typical), "rack"), installation.rack_loads()[1].max()
    return f"{used} in use, filled in {count(len(typical), 'way')}; the hottest draws {number(round(hottest, 1))} kW"


def typical_elevations(installation: Installation, typical: list[tuple[int, int]]) -> str:
    return "".join(elevation(installation, rack, f"{count(amount, 'rack')} like this") for rack, amount in typical)


def elevation(installation: Installation, rack: int, remark: str = "") -> str:
    """One rack from the front, as SVG. Devices too thin for a label each are labelled as a run."""
    devices, limit = installation.devices.take(np.flatnonzero(installation.devices.rack == rack)), installation.rack
    devices = devices.take(np.argsort(devices.bottom_units))
    unit_px = min(_UNIT_PX, 48 * _UNIT_PX / limit.units)
    line, name = _LINE_PX / unit_px, installation.halls.rack_names[rack]
    top = limit.units + 3.4 * line
    drawing = Drawing((-0.17, 1.02), (-0.5 * line, top), _RACK_PX, round((top + 0.5 * line) * unit_px))
    load = f"{number(round(devices.kw.sum(), 1))} of {number(limit.kw)} kW, {number(round(devices.units.sum(), 1))}U"
    drawing.label((0.5, limit.units + 2.7 * line), bold=name)
    drawing.label((0.5, limit.units + 1.7 * line), remark)
    drawing.label((0.5, limit.units + 0.7 * line), load)
    for height in sorted({1, *range(10, int(limit.units) - 2, 10 * ceil(limit.units / 60)), int(limit.units)}):
        drawing.label((-0.03, height - 0.5), str(height), anchor="end")
    runs: list[list[int]] = []
    for row, (bottom, units) in enumerate(zip(devices.bottom_units, devices.units, strict=True)):
        drawing.tip((0.5, bottom + units / 2), f"{devices.name[row]}, {devices.model[row]}, U{devices.height[row]}")
        if runs and units < line and devices.kind[runs[-1][0]] == devices.kind[row]:
            runs[-1].append(row)
        else:
            runs.append([row])
    for run in runs:
        bottom, units = devices.bottom_units[run[0]], devices.units[run].sum()
        drawing.box((0.5, bottom + units / 2), 0.98, units - min(0.2, units / 4), _DEVICES[Role(devices.role[run[0]])])
    for row in (row for run in runs for row in run[1:]):
        for edge in (0, 0.94):
            drawing.line((edge, devices.bottom_units[row]), (edge + 0.06, devices.bottom_units[row]), colour=GREY)
    drawing.box((0.5, limit.units / 2), 1, limit.units, GREY, hollow=True)
    labelled = -line
    for first, last in ((run[0], run[-1]) for run in runs):
        middle = (devices.bottom_units[first] + devices.bottom_units[last] + devices.units[last]) / 2
        middle = min(max(middle, line / 2), limit.units - line / 2)
        if middle - labelled >= 0.9 * line:
            lowest = min(devices.name[first], devices.name[last])
            drawing.label((0.5, middle), _short(lowest) + (f" and {last - first} more" if last > first else ""))
            labelled = middle
    return drawing.svg(f"Rack {name}: {count(len(devices), 'device')}, {load}")


def _short(name: str) -> str:
    return name if len(name) <= 14 else "…" + name[-13:]


def heights_caveat(sizing: Sizing) -> str:
    """Warn that the heights in an NVLink rack are not real, since its switch trays and power shelves are not placed."""
    is_built = sizing.attachment.nodes_per_domain > 1
    return "Tray heights give their order only: the real rack also holds NVLink trays and power shelves." * is_built
