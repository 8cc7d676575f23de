"""The bandwidth that the jobs of a mix get: a bar to the median, and a whisker back to the slowest tenth."""

from collections.abc import Sequence

from fabric.jobs.mix_report import Spread
from fabric.model.units import RateUnit, in_unit
from fabric.views.jobs.mix_text import kept_text
from fabric.views.style import BLUE, ORANGE, Chart, axis, chart, label, literal, rows_axis

_ROW_PX = 42


def spread_bars(rows: Sequence[tuple[str, Spread]], unit: RateUnit) -> Chart:
    places, spreads = list(range(len(rows))), [spread for _, spread in rows]
    low = [in_unit(spread.low_gbyte_s, unit) for spread in spreads]
    median = [in_unit(spread.median_gbyte_s, unit) for spread in spreads]
    whiskers = {
        "array": [0] * len(rows),
        "arrayminus": [middle - bottom for middle, bottom in zip(median, low, strict=True)],
        "color": ORANGE,
        "thickness": 3,
        "width": 8,
    }
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": median,
        "y": places,
        "error_x": whiskers,
        # Pale, so that the whiskers show on it without colour.
        "marker": {"color": BLUE, "opacity": 0.45},
        "customdata": low,
        "hovertemplate": f"%{{x:.3r}} {unit}; slowest tenth %{{customdata:.3r}} {unit}<extra></extra>",
    }
    return chart(
        [bars],
        height=_ROW_PX * len(rows) + 80,
        margin={"l": 8, "r": 110, "t": 8, "b": 8},
        xaxis=axis(f"Bus bandwidth ({unit})", range=[0, max(median) * 1.04]),
        yaxis=rows_axis([literal(name) for name, _ in rows]),
        annotations=[
            label(1, place, f" keeps {kept_text(spread.mean_kept)}", xref="paper", xanchor="left")
            for place, spread in enumerate(spreads)
        ],
    )
