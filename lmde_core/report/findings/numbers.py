"""Estimates and cues in words and in table cells."""

from lmde_core.analysis.estimates import Estimate, LagCurve, Window
from lmde_core.report.tables import Cell, formatted, p_value


def times(ratio: Estimate) -> str:
    """Such as "2.7× [2.4, 3.3]". Near 1 and below it, a second decimal shows the effect's size."""
    if ratio.value is None:
        return "unknown"
    form = ".1f" if (ratio.low or ratio.value) >= 1.2 else ".2f"
    if 0 < (ratio.low or ratio.value) < 0.01:
        form = ".2g"
    if ratio.low is None or ratio.high is None:
        return f"{ratio.value:{form}}×"
    return f"{ratio.value:{form}}× [{ratio.low:{form}}, {ratio.high:{form}}]"


def adjusted_p_text(p: float) -> str:
    text = p_value(p)
    return f"adjusted p {text}" if text.startswith("<") else f"adjusted p = {text}"


def estimate_cells(estimate: Estimate, form: str = ".2f") -> list[Cell]:
    return [formatted(value, form) for value in (estimate.value, estimate.low, estimate.high)]


def lags_text(lag_from: float, lag_to: float) -> str:
    return f"{lag_from:g} to {lag_to:g} s"


def moment(of: Window | LagCurve) -> str:
    """Such as "“pause” starts"."""
    return f"“{of.cue}” {of.anchor}s"


def when(window: Window) -> str:
    if window.anchor is None:
        return f"during “{window.cue}”"
    return f"{lags_text(window.lag_from, window.lag_to)} after {moment(window)}"
