"""Utilisation by tier, and bandwidth against failed links."""

from collections.abc import Sequence

from fabric.model.units import RateUnit, bandwidth, in_unit, percent
from fabric.traffic.failures import TrialSummary
from fabric.traffic.loads import TierUse, Traffic
from fabric.views.style import (
    BLUE,
    FAINT,
    GREY,
    ORANGE,
    Chart,
    Spec,
    axis,
    chart,
    hidden_axis,
    label,
    labelled_bars,
    rows_axis,
)
from fabric.views.wording import MARKS

_BAR_PX = 32


def tier_bars(traffic: Traffic, intact: Traffic | None) -> Chart:
    """The busiest link of each tier, with the same before the failures in grey."""
    before = {use.tier: use for use in intact.tiers} if intact else {}
    rows: list[tuple[str, TierUse, str]] = []
    for use in reversed(traffic.tiers):
        rows += [(f"{use.tier}, before", before[use.tier], GREY)] if before else []
        colour = ORANGE if use.tier == traffic.bottleneck_tier else BLUE
        rows.append((f"{use.tier}, after" if before else use.tier, use, colour))
    bars = labelled_bars(
        # Rounding can put a full link just past the axis, where Plotly drops its label.
        [min(1.0, use.max_utilisation) for _, use, _ in rows],
        [f"<b>{percent(use.max_utilisation)}</b>, mean {percent(use.mean_utilisation)}" for _, use, _ in rows],
        [colour for *_, colour in rows],
    )
    return chart(
        [bars],
        height=(_BAR_PX - 6 * bool(before)) * len(rows) + 16,
        margin={"l": 8, "r": 175, "t": 4, "b": 4},
        xaxis=hidden_axis(0, 1),
        yaxis=rows_axis([name for name, *_ in rows]),
    )


def failure_curve(start_gbyte_s: float, summaries: Sequence[TrialSummary], unit: RateUnit) -> Chart:
    """The median rate less its loss, in a band from the 5th to the 95th percentile.

    The survivors' own rate would rise as endpoints are cut off.
    """
    x = [0, *(summary.share * 100 for summary in summaries)]
    high, median, low = (
        [start_gbyte_s * (1 - loss) for loss in (0, *losses)]
        for losses in zip(*(summary.loss for summary in summaries), strict=True)
    )
    mark = MARKS[summaries[-1].rate_is]

    def line(rates: list[float], **settings: object) -> Spec:
        return {"x": x, "y": [in_unit(rate, unit) for rate in rates], "mode": "lines", "hoverinfo": "skip"} | settings

    hover = [f"{share:g}% down: {mark}{bandwidth(rate, unit)}" for share, rate in zip(x, median, strict=True)]
    traces = [
        line(low, line={"width": 0}),
        line(high, line={"width": 0}, fill="tonexty", fillcolor=FAINT),
        line(median, mode="lines+markers", line={"color": BLUE, "width": 3}, text=hover, hoverinfo="text"),
    ]
    last = label(
        x[-1], in_unit(high[-1], unit), f"<b>median {mark}{bandwidth(median[-1], unit)}</b>", xanchor="right", yshift=14
    )
    return chart(
        traces,
        height=300,
        xaxis=axis("Links between switches that are down", ticksuffix="%", range=[-0.3, x[-1] + 0.3]),
        yaxis=axis(f"Kept per endpoint ({unit})", range=[0, in_unit(max(high), unit) * 1.15 or 1]),
        annotations=[last],
    )
