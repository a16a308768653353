"""The forest plot and the lag curve. Ratios are on a log axis, which has no place for 0."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from lmde_core.analysis.estimates import Effect, Estimate, LagCurve, LagEffect
from lmde_core.report.figures import PALETTE, Figure, as_text, layout
from lmde_core.report.findings.numbers import lags_text, moment, times
from lmde_core.wording import quoted

_ADJUSTED, _RAW = PALETTE[0], "#6b7280"
_NO_EFFECT = {"type": "line", "line": {"color": "#111827", "width": 1}}
_LEGEND = {"orientation": "h", "y": 1, "yanchor": "bottom"}
_TICKS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10, 20, 50, 100]
_RATIO_AXIS = {"title": "Rate ratio", "type": "log", "tickvals": _TICKS}


def forest(effects: Sequence[Effect], addresses: Sequence[str]) -> Figure:
    """A click on an effect opens its address, if that is not empty."""

    def trace(name: str, ratios: list[Estimate], shift: float, **marker: str) -> dict[str, Any]:
        return {
            "name": name,
            "mode": "markers",
            "x": [ratio.value or None for ratio in ratios],
            "y": [row + shift for row in range(len(ratios))],
            "error_x": _error_bars(ratios),
            "marker": {"size": 9, **marker},
            "customdata": list(addresses),
            "text": [times(ratio) for ratio in ratios],
            "hoverinfo": "text+name",
        }

    adjusted, raw = [each.peak.adjusted for each in effects], [each.peak.raw for each in effects]
    traces = [
        trace("Adjusted", adjusted, -0.14, color=_ADJUSTED),
        trace("Raw", raw, 0.14, color=_RAW, symbol="diamond-open"),
    ]
    rows = {
        "title": "",
        "tickvals": list(range(len(effects))),
        "ticktext": [_row_label(effect) for effect in effects],
        "range": [len(effects) - 0.5, -0.5],
        "zeroline": False,
        "ticklabelstandoff": 8,
    }
    line = _NO_EFFECT | {"x0": 1, "x1": 1, "yref": "paper", "y0": 0, "y1": 1}
    height = 120 + 42 * len(effects)
    return {
        "data": traces,
        "layout": layout(_RATIO_AXIS, rows, shapes=[line], legend=_LEGEND, height=height),
    }


def _row_label(effect: Effect) -> str:
    cue = as_text(quoted(effect.window.cue, 40))
    lags = lags_text(effect.peak.lag_from, effect.peak.lag_to)
    return f"{cue}<br>{lags} after its {effect.window.anchor}"


def _error_bars(ratios: list[Estimate]) -> dict[str, Any]:
    above, below = [], []
    for ratio in ratios:
        above.append(ratio.high - ratio.value if ratio.value and ratio.high else None)
        below.append(ratio.value - ratio.low if ratio.value and ratio.low else None)
    return {"array": above, "arrayminus": below, "width": 0}


def _points(lags: list[float], ratios: list[Estimate]) -> dict[str, Any]:
    return {
        "x": lags,
        "y": [ratio.value or None for ratio in ratios],
        "text": [times(ratio) for ratio in ratios],
        "hoverinfo": "text+x",
    }


def lag_plot(curve: LagCurve) -> Figure:
    middles = [_middle(lag) for lag in curve.lags]
    adjusted = {
        "name": "Adjusted (filled where supported)",
        "mode": "lines+markers",
        **_points(middles, [lag.adjusted for lag in curve.lags]),
        "line": {"color": _ADJUSTED},
        "marker": {
            "size": 9,
            "symbol": ["circle" if lag.supported else "circle-open" for lag in curve.lags],
        },
    }
    raw = {
        "name": "Raw",
        "mode": "lines",
        **_points(middles, [lag.raw for lag in curve.lags]),
        "line": {"color": _RAW, "dash": "dash"},
    }
    first, last = curve.lags[0].lag_from, curve.lags[-1].lag_to
    before = {"type": "rect", "x0": first, "x1": 0, "yref": "paper", "y0": 0, "y1": 1}
    before |= {"fillcolor": "#6b7280", "opacity": 0.12, "line": {"width": 0}}
    label = {"text": "Before the cue: not its effect", "x": first / 2, "showarrow": False}
    label |= {"yref": "paper", "y": 1, "yanchor": "top"}
    lags = {"title": as_text(f"Seconds after {moment(curve)}"), "range": [first, last]}
    return {
        "data": [_band(curve), raw, adjusted],
        "layout": layout(
            lags,
            _RATIO_AXIS,
            shapes=[before, _NO_EFFECT | {"x0": first, "x1": last, "y0": 1, "y1": 1}],
            annotations=[label],
            legend=_LEGEND,
            height=380,
        ),
    }


def _middle(lag: LagEffect) -> float:
    return (lag.lag_from + lag.lag_to) / 2


def _band(curve: LagCurve) -> dict[str, Any]:
    """A closed outline for each run of lags that have an interval."""
    x: list[float | None] = []
    y: list[float | None] = []
    for has_interval, run in groupby(curve.lags, lambda lag: bool(lag.adjusted.low)):
        lags = list(run)
        if has_interval:
            x += [*map(_middle, lags), *map(_middle, reversed(lags)), None]
            y += [lag.adjusted.low for lag in lags]
            y += [*(lag.adjusted.high for lag in reversed(lags)), None]
    return {
        "name": "95% interval",
        "mode": "lines",
        "x": x,
        "y": y,
        "fill": "toself",
        "fillcolor": "rgba(0, 114, 178, 0.18)",
        "line": {"color": "rgba(0, 114, 178, 0.25)", "width": 1},
        "hoverinfo": "skip",
    }
