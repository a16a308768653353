"""Estimates and cues in words and in table cells."""

from lmde_core.analysis.estimates import Estimate, LagCurve, Window
from lmde_core.report.tables import Cell, formatted, p_value


def rounded(ratio: float) -> str:
    """To two digits, and to three just above 1, where the third shows the size of the effect."""
    if ratio >= 10:
        return f"{ratio:,.0f}"
    return f"{ratio:.1f}" if ratio >= 2 else f"{ratio:.2f}"


def times(ratio: Estimate) -> str:
    """Such as "2.7× [2.4, 3.3]"."""
    if ratio.value is None:
        return "unknown"
    if ratio.low is None or ratio.high is None:
        return f"{rounded(ratio.value)}×"
    return f"{rounded(ratio.value)}× [{rounded(ratio.low)}, {rounded(ratio.high)}]"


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
