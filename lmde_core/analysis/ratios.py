"""Rate ratios with their certainty, from a fitted model or from plain counts."""

from typing import NamedTuple

import numpy as np

from lmde_core.analysis.certainty import chance_p, estimate, group_error
from lmde_core.analysis.clock import Clock
from lmde_core.analysis.estimates import Estimate
from lmde_core.analysis.rate_model import WindowFit
from lmde_core.arrays import Floats, Integers

_ALIASED = 1e4  # a variance that only the damping bounds: nothing tells the window from the rest


class Tested(NamedTuple):
    ratio: Estimate
    p: float
    group_p: float | None


def fitted_ratio(fit: WindowFit, clock: Clock, window: int, *against: int) -> Tested:
    """A window's ratio, divided by those of the windows `against`."""
    contrast = np.zeros(len(fit.log_ratios))
    contrast[window], contrast[list(against)] = 1.0, -1.0
    onsets, log_ratio = fit.onsets[:, window].sum(), float(contrast @ fit.log_ratios)
    variance, influence = contrast @ fit.covariance @ contrast, fit.influence @ contrast
    if not fit.onsets[:, list(against)].sum(axis=0).all() or (onsets and variance > _ALIASED):
        return Tested(Estimate(), 1.0, None)
    expected = fit.expected[:, window] / np.exp(log_ratio)  # without the effect
    share = fit.expected[:, window] / np.maximum(clock.session_onsets, 1)
    error = group_error(influence, expected * np.maximum(1 - share, 0), clock.groups)
    if error and fit.is_separated:
        # The groups agree perfectly, and so their spread says nothing.
        error = error._replace(size=max(error.size, float(np.sqrt(variance))))
    ratio = estimate(onsets, onsets / np.exp(log_ratio) if onsets else expected.sum(), error)
    # Sessions vary by more than the model allows where backchannels and cues come in bursts.
    p = chance_p(onsets, expected.sum(), max(float(variance), float(influence @ influence)))
    if error is None or ratio.high is None:
        return Tested(ratio, p, None)
    if not onsets:
        # Each group's lack of onsets counts once, as in a sign test.
        return Tested(ratio, p, max(p, min(2 * 0.5 ** (error.freedom + 1), 1.0)))
    return Tested(ratio, p, error.p(log_ratio))


def raw_ratio(
    onsets: Floats, seconds: Floats, other_onsets: Floats, other_seconds: Floats, groups: Integers
) -> Estimate:
    """One pooled rate over another, from each session's counts."""
    if not other_onsets.sum() or not seconds.sum() > 0:
        return Estimate()
    influence = relative_surplus(onsets, seconds) - relative_surplus(other_onsets, other_seconds)
    expected = seconds.sum() * other_onsets.sum() / other_seconds.sum()
    return estimate(onsets.sum(), expected, group_error(influence, seconds, groups))


def relative_surplus(onsets: Floats, seconds: Floats) -> Floats:
    """Each session's pull on the log of a pooled rate."""
    if not onsets.sum():
        return np.zeros(len(onsets))
    return np.asarray(onsets / onsets.sum() - seconds / seconds.sum())
