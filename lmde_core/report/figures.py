"""Plotly figures as plain JSON."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import count
from typing import Any, NamedTuple

Figure = dict[str, Any]

# Okabe and Ito's colours. Dashes and symbols repeat the distinction for greyscale print.
PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#111827"]
_DASHES = ["solid", "dash", "dashdot", "dot", "longdash", "longdashdot"]
_SYMBOLS = ["hexagon", "circle", "square", "diamond", "triangle-up", "triangle-down", "pentagon"]
_STYLES = {
    "lmde": ("#111827", "solid", "star"),
    "lmde-live": ("#111827", "dot", "star-open"),
    "logistic": (PALETTE[5], "dash", "hexagon"),
    "boosted": (PALETTE[5], "dot", "pentagon"),
    "prosody": (PALETTE[0], "solid", "circle"),
    "visual": (PALETTE[1], "dash", "square"),
    "lexical": (PALETTE[2], "dashdot", "diamond"),
    "pos": (PALETTE[3], "longdash", "triangle-up"),
    "syntax": (PALETTE[4], "solid", "triangle-down"),
    "pause-random": ("#6b7280", "dash", "x"),
    "ward-random": ("#6b7280", "longdash", "x"),
    "chance": ("#9ca3af", "dot", "cross"),
}


def as_text(text: str) -> str:
    """Plotly reads tags in labels; this keeps users' words as they wrote them."""
    return escape(text, quote=False)


def layout(x: dict[str, Any], y: dict[str, Any], **extra: Any) -> dict[str, Any]:
    axis = {"gridcolor": "#e8eaee", "zerolinecolor": "#c3c8d1", "automargin": True}
    return {
        "xaxis": axis | x | {"title": {"text": x["title"], "standoff": 8}},
        "yaxis": axis | y | {"title": {"text": y["title"], "standoff": 10}},
        "font": {"family": "Inter, system-ui, sans-serif", "size": 13, "color": "#1f2937"},
        "margin": {"l": 10, "r": 10, "t": 28, "b": 10},
        "hovermode": "closest",
        "hoverlabel": {"namelength": -1},
        **extra,
    }


class Style(NamedTuple):
    colour: str
    dash: str
    symbol: str


def nth_style(number: int) -> Style:
    """No two numbers have both the same colour and the same dash."""
    turn, colour = divmod(number, len(PALETTE))
    kind = colour % 3 + turn
    dash = _DASHES[kind] if kind < len(_DASHES) else f"{3 * kind}px,3px,2px,3px,2px,3px"
    return Style(PALETTE[colour], dash, _SYMBOLS[(colour + turn) % len(_SYMBOLS)])


def style(name: str, place: int) -> Style:
    """A model's usual style. `place` tells apart those that have none."""
    return Style(*_STYLES[name]) if name in _STYLES else nth_style(place)


def model_styles(names: Sequence[str]) -> list[Style]:
    """The first model is the main one. The others keep their usual style if it is free."""
    wanted = ["lmde", *(name.removesuffix("-sparse") for name in names[1:])]
    usual = {wanted.index(name): style(name, 0) for name in wanted if name in _STYLES}
    taken = {(each.colour, each.dash) for each in usual.values()}
    spare = (each for each in map(nth_style, count()) if (each.colour, each.dash) not in taken)
    return [usual.get(place) or next(spare) for place in range(len(names))]


def lines(series: Mapping[str, tuple[Sequence[Any], Sequence[Any]]], x: str, y: str) -> Figure:
    """Named (x, y) series. An x that is text makes a category."""
    traces = [
        {
            "name": as_text(name),
            "x": [as_text(value) if isinstance(value, str) else value for value in xs],
            "y": ys,
            "mode": "lines+markers",
            "line": {"color": nth_style(n).colour, "dash": nth_style(n).dash},
            "marker": {"symbol": nth_style(n).symbol, "size": 9},
        }
        for n, (name, (xs, ys)) in enumerate(series.items())
    ]
    legend = {"orientation": "h", "y": -0.2, "yanchor": "top"}
    axes = ({"title": as_text(x)}, {"title": y, "rangemode": "tozero"})
    return {"data": traces, "layout": layout(*axes, legend=legend, showlegend=len(traces) > 1)}


def heat_map(
    values: Sequence[Sequence[float]], rows: Sequence[str], columns: Sequence[str], x: str, y: str
) -> Figure:
    trace = {
        "type": "heatmap",
        "z": values,
        "x": [*map(as_text, columns)],
        "y": [*map(as_text, rows)],
        "zmid": 0,
        "colorscale": [[0, PALETTE[0]], [0.5, "#ffffff"], [1, PALETTE[1]]],
        "texttemplate": "%{z:.2f}",
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hovertemplate": "%{y}, %{x}: %{z:.3f}<extra></extra>",
    }
    axes = (
        {"title": x, "type": "category"},
        {"title": y, "type": "category", "autorange": "reversed"},
    )
    return {"data": [trace], "layout": layout(*axes)}
