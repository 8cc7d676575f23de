"""An installation's floor: the plan of its halls, and the elevations of its racks."""

from collections import Counter, defaultdict
from math import ceil, sqrt

import numpy as np

from fabric.model.cluster import PDU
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
_RACKS = {"Kept free": FAINT, "Nodes": "#e6b800", "Leaves": BLUE, "Spines": "#653db5", "Cores": "#7d1241"}
# Seen through, so that the page's own text colour reads on them.
_DEVICES = ("rgba(230,184,0,0.40)", "rgba(31,143,176,0.45)", "rgba(128,92,205,0.42)", "rgba(214,69,127,0.45)")
_UNIT_PX, _RACK_PX, _LINE_PX = 9, 250, 19
_MOST_LETTERS = 25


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
    """The first rack of each way of filling one, and how many are filled so. Empty racks are left out.

    The commonest come first, but those that show a new kind of device go before those that do not.
    """
    devices, contents = installation.devices, defaultdict(list)
    columns = (devices.rack, devices.bottom_units, devices.kind, devices.model, devices.network, devices.pool)
    for rack, *device in zip(*(column.tolist() for column in columns), strict=True):
        contents[rack].append(tuple(device))
    alike = defaultdict(list)
    for rack in sorted(contents):
        alike[tuple(sorted(contents[rack]))].append(rack)
    novel, familiar, seen = list[tuple[int, int]](), list[tuple[int, int]](), set[object]()
    for way, racks in sorted(alike.items(), key=lambda pair: -len(pair[1])):
        kinds = {device[1:] for device in way}
        (familiar if kinds <= seen else novel).append((racks[0], len(racks)))
        seen |= kinds
    return novel + familiar


def racks_sentence(installation: Installation, typical: list[tuple[int, int]]) -> str:
    used, hottest = count(sum(amount for _, amount in typical), "rack"), installation.rack_loads()[1].max()
    return f"{used} in use, filled in {count(len(typical), 'way')}; the hottest draws {number(round(hottest, 1))} kW"


def typical_elevations(installation: Installation, typical: list[tuple[int, int]]) -> str:
    """Draw these racks, and say how many others are like none of them."""
    drawn = "".join(elevation(installation, rack, f"{count(amount, 'rack')} like this") for rack, amount in typical)
    if not (others := int(installation.is_rack_used.sum()) - sum(amount for _, amount in typical)):
        return drawn
    note = f"Only {len(typical)} of the ways are drawn. For the other {count(others, 'rack')}, see the racks CSV."
    return f'{drawn}<p style="grid-column: 1 / -1">{note}</p>'


def elevation(installation: Installation, rack: int, remark: str = "") -> str:
    """One rack from the front, as SVG. Devices too thin for a label each are labelled as a run."""
    devices, limit = installation.devices.take(np.flatnonzero(installation.devices.rack == rack)), installation.rack
    # A PDU takes no height, so it is counted above the rack and not drawn in it.
    device_count, pdus = len(devices), int((devices.kind == PDU).sum())
    devices = devices.take(np.flatnonzero(devices.kind != PDU))
    devices = devices.take(np.argsort(devices.bottom_units))
    unit_px = min(_UNIT_PX, 48 * _UNIT_PX / limit.units)
    line, name = _LINE_PX / unit_px, installation.halls.rack_names[rack]
    top = limit.units + 3.4 * line
    drawing = Drawing((-0.17, 1.02), (-0.5 * line, top), _RACK_PX, round((top + 0.5 * line) * unit_px))
    load = f"{number(round(devices.kw.sum(), 1))} of {number(limit.kw)} kW, {number(round(devices.units.sum(), 1))}U"
    load += f", {count(pdus, 'PDU')}" * bool(pdus)
    drawing.label((0.5, limit.units + 2.7 * line), bold=name)
    drawing.label((0.5, limit.units + 1.7 * line), remark)
    drawing.label((0.5, limit.units + 0.7 * line), load)
    for height in sorted({1, *range(10, int(limit.units) - 2, 10 * ceil(limit.units / 60)), int(limit.units)}):
        drawing.label((-0.03, height - 0.5), str(height), anchor="end")
    runs: list[list[int]] = []
    sorts = list(zip(devices.kind, devices.network, devices.pool, strict=True))
    for row, (bottom, units) in enumerate(zip(devices.bottom_units, devices.units, strict=True)):
        drawing.tip((0.5, bottom + units / 2), f"{devices.name[row]}, {devices.model[row]}, U{devices.height[row]}")
        if runs and units < line and sorts[runs[-1][0]] == sorts[row]:
            runs[-1].append(row)
        else:
            runs.append([row])
    for run in runs:
        bottom, units = devices.bottom_units[run[0]], devices.units[run].sum()
        drawing.box((0.5, bottom + units / 2), 0.98, units - min(0.2, units / 4), _DEVICES[Role(devices.role[run[0]])])
    for row in (row for run in runs for row in run[1:]):
        for edge in (0, 0.97):
            drawing.line((edge, devices.bottom_units[row]), (edge + 0.03, devices.bottom_units[row]), colour=GREY)
    drawing.box((0.5, limit.units / 2), 1, limit.units, GREY, hollow=True)
    spans = [(devices.bottom_units[run[0]], devices.bottom_units[run[-1]] + devices.units[run[-1]]) for run in runs]
    wanted = [(low + high) / 2 for low, high in spans]
    for place, level in _label_levels(wanted, 0.9 * line, limit.units).items():
        run, (low, high) = runs[place], spans[place]
        drawing.label((0.5, level), _run_label(min(devices.name[run[0]], devices.name[run[-1]]), len(run) - 1))
        if not low <= level <= high:
            drawing.line((0.98, wanted[place]), (0.98, level), (0.93, level), colour=GREY)
    return drawing.svg(f"Rack {name}: {count(device_count, 'device')}, {load}")


def _label_levels(wanted: list[float], gap: float, height: float) -> dict[int, float]:
    """Move rising levels apart until each has `gap` to itself. Where the rack is too low for all, some are left out."""
    every = ceil(len(wanted) / max(1, height // gap)) or 1
    levels, below, above = {}, -gap / 2, height + gap / 2
    for place in range(0, len(wanted), every):
        levels[place] = below = max(wanted[place], below + gap)
    for place in reversed(levels):
        levels[place] = above = min(levels[place], above - gap)
    return levels


def _run_label(name: str, others: int) -> str:
    """A name too long for the rack loses its middle, as its start tells the network and its end the number."""
    if len(whole := name + f" and {others} more" * bool(others)) <= _MOST_LETTERS:
        return whole
    more = f" +{others}" * bool(others)
    room = _MOST_LETTERS - len(more)
    return (name if len(name) <= room else f"{name[: room - 9]}…{name[-8:]}") + more


def heights_caveat(sizing: Sizing) -> str:
    """Warn that the heights in an NVLink rack are not real, since its switch trays and power shelves are not placed."""
    is_built = sizing.attachment.nodes_per_domain > 1
    return "Tray heights give their order only: the real rack also holds NVLink trays and power shelves." * is_built
