"""One look for every chart. Colours read on light and dark; text takes the theme's colour."""

import html
import textwrap
from typing import Any, TypeAlias

import plotly.graph_objects as go

Chart: TypeAlias = go.Figure
Spec = dict[str, Any]

BLUE = "#1f8fb0"
ORANGE = "#e07b12"
PINK = "#d6457f"
GREY = "#7d8896"
FAINT = "rgba(125,136,150,0.30)"
_CLEAR = "rgba(0,0,0,0)"
# After Okabe and Ito's set for colour-blind readers; neighbours differ in lightness too.
RAIL_COLOURS = ("#0072b2", "#e6b800", "#009e73", "#cc79a7", "#56b4e9", "#b84a00", "#9acd32", "#7b52c4")

TEXT_PX = 15
HEIGHT_PX = 330
# A click would hide a trace, and leave its labels and totals behind.
LEGEND = {
    "font": {"size": TEXT_PX},
    "orientation": "h",
    "x": 0,
    "y": 1,
    "yanchor": "bottom",
    "bgcolor": _CLEAR,
    "traceorder": "normal",
    "itemclick": False,
    "itemdoubleclick": False,
}
_HATCHES = ("", "/", ".", "x", "-", "\\", "|")


def chart(traces: list[Spec], **layout: Any) -> Chart:
    base = {
        "height": HEIGHT_PX,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "font": {"size": TEXT_PX},
        # A chart can keep the old theme's background when the theme changes, under text in the new one's colour.
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "showlegend": False,
        "dragmode": False,
        "hovermode": "closest",
        "hoverlabel": {"font": {"size": TEXT_PX}, "namelength": -1},
        # The default template is large, and would be copied, sent and parsed on every slider move.
        "template": {"layout": {"separators": ".,"}},
    }
    return go.Figure(traces, base | layout)


def labelled_bars(values: list[float], texts: list[str], colours: list[str]) -> Spec:
    """Make horizontal bars, each with a text past its end, for the rows of a `rows_axis`."""
    return {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": list(range(len(values))),
        "text": texts,
        "textposition": "outside",
        "textfont": {"size": TEXT_PX + 1},
        "constraintext": "none",
        "cliponaxis": False,
        "marker": {"color": colours},
        "hoverinfo": "skip",
    }


def rows_axis(names: list[str]) -> Spec:
    """Name rows from the top down. They stand at numbered places, so a name such as 2024 is not taken for a value."""
    texts = [f"{name} " for name in names]
    return axis("", tickvals=list(range(len(names))), ticktext=texts, autorange="reversed", showline=False)


def axis(title: str, *, showline: bool = True, **settings: Any) -> Spec:
    font = {"size": TEXT_PX}
    base = {"title": {"text": title, "font": font, "standoff": 20}, "tickfont": font, "showgrid": False}
    line = {"zeroline": False, "showline": showline} | ({"linecolor": GREY} if showline else {})
    return base | line | {"fixedrange": True, "automargin": True} | settings


def hidden_axis(low: float, high: float) -> Spec:
    return {"visible": False, "range": [low, high], "fixedrange": True}


def label(x: float, y: float | str, text: str, **settings: Any) -> Spec:
    return {"x": x, "y": y, "text": text, "showarrow": False, "font": {"size": TEXT_PX}} | settings


def dashed_vertical(x: float) -> Spec:
    line = {"color": GREY, "dash": "dash", "width": 2}
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": line}


def hatched(colour: str, place: int) -> Spec:
    """The marker of one of several stacked bars. Its pattern tells it from the others where colour does not."""
    if not place:
        return {"color": colour}
    pattern = {"shape": _HATCHES[place], "fillmode": "overlay", "fgcolor": "white", "fgopacity": 0.9}
    return {"color": colour, "pattern": pattern | {"size": 7, "solidity": 0.25}}


def literal(text: str, width_characters: int = 24) -> str:
    """A user's text, wrapped, that Plotly shows as typed and not as markup."""
    lines = textwrap.wrap(text, width_characters, max_lines=2, placeholder="…")
    return "<br>".join(html.escape(line, quote=False).replace("$", "&#36;") for line in lines)
