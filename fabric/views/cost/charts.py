"""A bill as charts: where the money and the power go, and the lengths of its links."""

from operator import attrgetter
from typing import Literal

from fabric.model.parts import Kind, cable_data
from fabric.model.units import money, number, power
from fabric.physical.bill import Bill, total
from fabric.views.style import (
    BLUE,
    GREY,
    LEGEND,
    ORANGE,
    PINK,
    TEXT_PX,
    Chart,
    Spec,
    axis,
    chart,
    hatched,
    hidden_axis,
    label,
    literal,
)
from fabric.views.wording import capitalised

_PURPLE, _GREEN, _BROWN, _YELLOW = "#7a5cc7", "#3f9b5b", "#a0662d", "#e6b800"
_KINDS: dict[Kind, tuple[str, str]] = {
    "switch": ("Switches", BLUE),
    "cable": ("Cables", ORANGE),
    "module": ("Modules", _PURPLE),
}


def breakdown_chart(bill: Bill, figure: Literal["cost", "power_kw"]) -> Chart:
    """A bar for each tier, or for each of several networks, divided by kind of part. A missing figure has no bar."""
    bar_of = attrgetter("network" if len({line.network for line in bill.lines}) > 1 else "tier")

    def words(value: float | None) -> str:
        return power(value) if figure == "power_kw" else literal(money(value, bill.prices.currency))

    def amount(tier: str, kinds: tuple[str, ...]) -> float | None:
        return total(getattr(line, figure) for line in bill.lines if bar_of(line) == tier and line.part.kind in kinds)

    sums = {tier: amount(tier, tuple(_KINDS)) for tier in dict.fromkeys(map(bar_of, bill.lines))}
    names, ends = [tier.capitalize() + " " for tier in sums], [value or 0 for value in sums.values()]
    traces: list[Spec] = []
    for place, (kind, (title, colour)) in enumerate(_KINDS.items()):
        if bill.installed(kind):
            values = [tier_sum and amount(tier, (kind,)) for tier, tier_sum in sums.items()]
            hover = {"hovertext": [f"{title}: {words(value)}" for value in values], "hoverinfo": "text"}
            name = f"{title} {words(total(getattr(line, figure) for line in bill.lines if line.part.kind == kind))}"
            traces.append(
                {
                    "type": "bar",
                    "orientation": "h",
                    "name": name,
                    "x": values,
                    "y": names,
                    "marker": hatched(colour, place),
                }
                | hover
            )
    labels = [
        label(end, name, words(value), xanchor="left", xshift=4, font={"size": TEXT_PX + 1})
        for name, end, value in zip(names, ends, sums.values(), strict=True)
    ]
    return chart(
        traces,
        barmode="stack",
        showlegend=True,
        legend=LEGEND | {"x": 1, "xanchor": "right"},
        annotations=labels,
        xaxis=hidden_axis(0, 1.45 * max(ends) or 1),
        yaxis=axis("", autorange="reversed", showline=False),
    )


def length_histogram(bill: Bill) -> Chart:
    media = bill.links_by_length()
    lengths = sorted({length for links in media.values() for length in links})
    names, colours = (
        [number(length) for length in lengths],
        (ORANGE, PINK, BLUE, _PURPLE, _GREEN, GREY, _BROWN, _YELLOW),
    )
    order = [record["title"] for record in cable_data()["media"].values()]
    traces: list[Spec] = [
        {
            "type": "bar",
            "name": capitalised(medium),
            "x": names,
            "y": [media[medium][length] for length in lengths],
            "marker": hatched(colour, place % 7),
            "hovertemplate": "%{y:,} links of %{x} m",
        }
        for place, (medium, colour) in enumerate(zip(order, colours, strict=True))
        if medium in media
    ]
    return chart(
        traces,
        barmode="stack",
        showlegend=True,
        legend=LEGEND,
        xaxis=axis("Stock length (m)", type="category"),
        yaxis=axis("Links", tickformat=","),
    )
