"""Plotly figures as plain JSON."""

from html import escape
from typing import Any

from lmde_core.study.description import BIN_SECONDS, LAGS, Histogram
from lmde_core.study.results import ExpertRanking, Results, title_of

Figure = dict[str, Any]

# Okabe and Ito's colours. Dashes and symbols repeat the distinction for greyscale print.
PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#111827"]
_DASHES = ["solid", "dash", "dashdot"]
_STYLES = {
    "lmde": ("#111827", "solid", "star"),
    "prosody": (PALETTE[0], "solid", "circle"),
    "visual": (PALETTE[1], "dash", "square"),
    "lexical": (PALETTE[2], "dashdot", "diamond"),
    "pos": (PALETTE[3], "longdash", "triangle-up"),
    "syntax": (PALETTE[4], "solid", "triangle-down"),
    "pause-random": ("#6b7280", "dash", "x"),
    "chance": ("#9ca3af", "dot", "cross"),
}
PATHS_DRAWN = 7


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


def precision_recall(results: Results) -> Figure:
    traces = []
    for rank, (name, model) in enumerate(results.models.items()):
        colour, dash, symbol = _STYLES.get(name) or (
            PALETTE[-2 - rank % 6],
            "longdashdot",
            "hexagon",
        )
        main = name == "lmde"
        common = {"name": title_of(name), "legendgroup": name, "zorder": -rank}
        hover = "Recall %{x:.3f}<br>Precision %{y:.3f}"
        line = {"color": colour, "dash": dash, "width": 3 if main else 1.6}
        marker = {"color": colour, "symbol": symbol, "size": 17 if main else 11}
        traces += [
            common
            | {"x": model.recall, "y": model.precision, "mode": "lines", "line": line}
            | {"hovertemplate": hover},
            common
            | {"x": [model.scores.pooled_recall], "y": [model.scores.pooled_precision]}
            | {"mode": "markers", "marker": marker | {"line": {"color": "white", "width": 1}}}
            | {"showlegend": False, "hovertemplate": f"Operating point<br>{hover}"},
        ]
    return {
        "data": traces,
        "layout": layout(
            {"title": "Recall", "range": [0, 1.01]},
            {"title": "Precision", "rangemode": "tozero"},
        ),
    }


def regularisation_path(ranking: ExpertRanking) -> Figure:
    traces = [
        {
            "x": ranking.penalties,
            "y": feature.weights,
            "mode": "lines",
            "name": as_text(f"{feature.cue}, {feature.timing}"),
            "line": {"color": PALETTE[n], "dash": _DASHES[n % len(_DASHES)], "width": 2},
            "hovertemplate": "Penalty %{x:.3g}<br>Weight %{y:.3f}",
        }
        for n, feature in enumerate(ranking.top[:PATHS_DRAWN])
    ]
    return {
        "data": traces,
        "layout": layout(
            {"title": "L1 penalty", "type": "log", "autorange": "reversed", "dtick": 1},
            {"title": "Weight towards a backchannel"},
            legend={"orientation": "h", "y": -0.22, "yanchor": "top", "font": {"size": 11}},
            showlegend=True,
        ),
    }


def co_occurrence(histogram: Histogram) -> Figure:
    lags = (LAGS[:-1] + BIN_SECONDS / 2).tolist()
    traces = [
        {"type": "bar", "name": "starts", "y": histogram.starts, "marker": {"color": PALETTE[5]}},
        {
            "name": "ends",
            "y": histogram.ends,
            "mode": "lines",
            "line": {"color": PALETTE[1], "shape": "hvh"},
        },
        {
            "name": "by chance",
            "y": [histogram.chance] * len(lags),
            "mode": "lines",
            "line": {"color": "#6b7280", "dash": "dot", "width": 1.5},
        },
    ]
    return {
        "data": [trace | {"x": lags} for trace in traces],
        "layout": layout(
            {"title": "Seconds from the onset", "zerolinecolor": "#111827", "dtick": 1},
            {"title": "Count", "rangemode": "tozero"},
            showlegend=False,
            bargap=0.08,
            hovermode="x unified",
            margin={"l": 10, "r": 10, "t": 8, "b": 10},
        ),
    }
