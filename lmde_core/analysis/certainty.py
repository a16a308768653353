"""How sure a rate or a ratio is, when only groups of sessions are independent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from lmde_core.analysis.estimates import Estimate
from lmde_core.arrays import Floats, Integers

LEAST_GROUPS = 3
LEVEL = 0.05
FEW_ONSETS = 10  # with fewer, the groups' spread says too little, and chance alone sets a floor
_OVERWHELMING = 50.0  # a ratio at which nearly all onsets lie in the window
WIDEST_MARGIN = 10.0  # a margin of a log ratio beyond which the data say nothing


class GroupError(NamedTuple):
    """A standard error from the spread between groups, and its degrees of freedom."""

    size: float
    freedom: float

    def margin(self) -> float:
        return float(special.stdtrit(self.freedom, 1 - LEVEL / 2) * self.size)

    def p(self, difference: float) -> float:
        """Two-sided."""
        return float(2 * special.stdtr(self.freedom, -abs(difference) / max(self.size, 1e-12)))


def group_error(influence: Floats, information: Floats, groups: Integers) -> GroupError | None:
    """From each session's pull on an estimate, and its say in it. None with too few groups.

    It is the cluster-robust error with Bell and McCaffrey's correction and degrees of freedom, for
    one coefficient. Groups of unequal size count as fewer.
    """
    pulls, shares = np.bincount(groups, influence), np.bincount(groups, information)
    has_say = shares > 1e-9 * shares.sum()
    if np.count_nonzero(has_say) < LEAST_GROUPS:
        return None
    pulls, shares = pulls[has_say], shares[has_say] / shares.sum()
    ratios = shares**2 / (1 - shares)
    freedom = 1 / ((shares**2).sum() + ratios.sum() ** 2 - (ratios**2).sum())
    return GroupError(float(np.sqrt((pulls**2 / (1 - shares)).sum())), float(freedom))


def estimate(onsets: float, expected: float, error: GroupError | None) -> Estimate:
    """The ratio of `onsets` to those `expected` without the effect, or to a length of time."""
    if not expected > 1e-9:
        return Estimate()
    value = onsets / expected
    if error is None:
        return Estimate(value=value)
    least, most = poisson_interval(onsets, expected)
    if not onsets:
        return Estimate(value=0.0, low=least, high=most)
    if error.margin() > WIDEST_MARGIN:
        return Estimate(value=value)
    low, high = value * np.exp([-error.margin(), error.margin()])
    if onsets < FEW_ONSETS:
        low, high = min(low, least), max(high, most)
    return Estimate(value=value, low=low, high=high)


def poisson_interval(onsets: float, expected: float) -> tuple[float, float]:
    """Exact, if onsets are independent."""
    low = special.gammaincinv(onsets, LEVEL / 2) if onsets else 0.0
    return float(low / expected), float(special.gammaincinv(onsets + 1, 1 - LEVEL / 2) / expected)


def chance_p(onsets: float, expected: float, variance: float) -> float:
    """Two-sided, for a log ratio with that variance.

    Far in the tail a normal approximation is too bold, so it is Poisson's, on counts that are
    scaled down to carry no more information than the estimate does.
    """
    share = min(1 / (onsets * variance), 1.0) if onsets else 1.0
    p = _poisson_p(onsets * share, expected * share)
    if onsets > _OVERWHELMING * expected > 0:
        # The evidence is then how few onsets fall elsewhere, where at least `due` would by chance.
        elsewhere = onsets * share
        due = min(elsewhere * onsets / expected, onsets) / 2
        return min(float(2 * special.gammaincc(elsewhere + 1, due)), p)
    return p


def _poisson_p(onsets: float, expected: float) -> float:
    at_least = special.gammainc(onsets, expected) if onsets else 1.0
    return float(min(2 * at_least, 2 * special.gammaincc(onsets + 1, expected), 1.0))


def holm(p: Floats) -> Floats:
    """Adjusted, so that the chance of any false finding among them is at most the level."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)


def adjusted_p(p: Sequence[float], group_p: Sequence[float | None]) -> list[float | None]:
    """A finding must beat chance among all that were tried, and must also hold across groups."""
    pairs = zip(holm(np.array(p)).tolist(), group_p, strict=True)
    return [None if across is None else max(within, across) for within, across in pairs]
