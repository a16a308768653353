"""How far scores, and differences between them, can be trusted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from lmde_core.arrays import Floats
from lmde_core.evaluation.scores import HitCounts, f_score
from lmde_core.record import Record

LEAST_GROUPS = 5
# Folds train on each other, so their lucky hits come together. In simulations without signal that
# adds this share of those hits' variance; theory allows up to all of it.
_SHARED_LUCK = 0.75
Interval = tuple[float, float]


class Intervals(Record):
    """95% intervals."""

    upa: Interval
    pooled_f1: Interval
    mean_f1: Interval


def paired_t_test(better: Sequence[HitCounts], worse: Sequence[HitCounts]) -> float | None:
    """The one-tailed p-value that the first has the higher F1, over sessions with backchannels."""
    pairs = zip(better, worse, strict=True)
    gaps = np.array([_f1(one) - _f1(other) for one, other in pairs if one.backchannels])
    if len(gaps) < 2:
        return None
    spread = gaps.std(ddof=1)
    if not spread:
        return None
    return float(stdtr(len(gaps) - 1, -gaps.mean() / spread * np.sqrt(len(gaps))))


def _f1(counts: HitCounts) -> float:
    return f_score(counts.hits, counts.predictions, counts.backchannels)


class Estimate(NamedTuple):
    """A score or a difference, with its standard error and that error's degrees of freedom."""

    value: float
    error: float
    freedom: float

    def interval(self, least: float) -> Interval:
        margin = float(stdtrit(self.freedom, 0.975)) * self.error
        return round(max(self.value - margin, least), 9), round(min(self.value + margin, 1.0), 9)

    def p(self) -> float:
        """Two-sided, against zero. It is under 0.05 exactly if the interval excludes zero."""
        if not self.error:
            return 1.0
        return float(2 * stdtr(self.freedom, -abs(self.value) / self.error))


def intervals_of(estimates: dict[str, Estimate] | None, of_difference: bool) -> Intervals | None:
    if estimates is None:
        return None
    least = -1.0 if of_difference else 0.0
    return Intervals(**{name: each.interval(least) for name, each in estimates.items()})


class Jackknife:
    """Leaves out one independent group at a time. `groups` numbers each session's.

    A bootstrap of few groups is too narrow. This uses Student's t, with fewer degrees of freedom
    the more a few groups dominate (Bell and McCaffrey, 2002).

    For cross-validated scores, `luck_window` is the length of the hit window.
    """

    def __init__(self, groups: Sequence[int], luck_window: float = 0.0) -> None:
        self._luck_window = luck_window
        self._group_of = np.unique(groups, return_inverse=True)[1]

    def informative(self, hit_counts: Sequence[HitCounts]) -> int:
        """How many groups have backchannels."""
        sessions = zip(self._group_of, hit_counts, strict=True)
        return len({group for group, counts in sessions if counts.backchannels})

    def estimates(
        self, hit_counts: Sequence[HitCounts], minus: Sequence[HitCounts] | None = None
    ) -> dict[str, Estimate] | None:
        """Of the scores, or of their paired differences. None with too few groups."""
        if self.informative(hit_counts) < LEAST_GROUPS:
            return None
        ours, theirs = self._ratios(hit_counts), self._ratios(minus or hit_counts)
        if hit_counts == minus:
            return dict.fromkeys(ours, Estimate(0.0, 0.0, 1.0))
        # Groups that all agree, as when nothing is hit, do not make a score exact.
        least_variance = sum(counts.backchannels for counts in hit_counts) ** -2.0
        chance_variances = [
            _chance_variance(each, self._luck_window) for each in (hit_counts, minus or hit_counts)
        ]
        estimates = {}
        for name, (numerators, weights) in ours.items():
            values = _whole_and_left_out(numerators, weights)
            if minus:
                values = values - _whole_and_left_out(*theirs[name])
            shares = weights + theirs[name][1]
            changes = (values[1:] - values[0])[shares > 0]
            shares = shares[shares > 0]
            between = max((changes**2).sum() * (len(changes) - 1) / len(changes), least_variance)
            variance = (
                between + _SHARED_LUCK * (chance_variances[0][name] + chance_variances[1][name]) / 2
            )
            # Only the part between groups is estimated, and so uncertain.
            freedom = _degrees_of_freedom(shares / shares.sum()) * (variance / between) ** 2
            estimates[name] = Estimate(float(values[0]), float(np.sqrt(variance)), float(freedom))
        return estimates

    def intervals(
        self, hit_counts: Sequence[HitCounts], minus: Sequence[HitCounts] | None = None
    ) -> Intervals | None:
        estimates = self.estimates(hit_counts, minus)
        return intervals_of(estimates, of_difference=bool(minus))

    def _ratios(self, hit_counts: Sequence[HitCounts]) -> dict[str, tuple[Floats, Floats]]:
        """Each score is a ratio of two sums. These are each group's terms of both."""
        actual, predicted, hits, best, seconds = np.array(hit_counts).T
        responsive = actual > 0
        events = predicted + actual
        terms = {
            "upa": (seconds * best / np.maximum(actual, 1), np.where(responsive, seconds, 0.0)),
            "pooled_f1": (2 * hits, events),
            "mean_f1": (2 * hits / np.maximum(events, 1), responsive),
        }
        return {
            name: (self._by_group(above), self._by_group(below))
            for name, (above, below) in terms.items()
        }

    def _by_group(self, terms: Floats) -> Floats:
        return np.bincount(self._group_of, terms).astype(float)


def _chance_variance(hit_counts: Sequence[HitCounts], window: float) -> dict[str, float]:
    """Each score's variance if as many predictions fell at random."""
    actual, predicted, _, _, seconds = np.array([t for t in hit_counts if t.backchannels]).T

    def of_hits(predictions: Floats) -> Floats:
        missed = np.exp(-predictions * window / seconds)
        return np.asarray(actual * missed * (1 - missed))

    events = sum(counts.backchannels + counts.predictions for counts in hit_counts)
    return {
        "upa": (of_hits(actual) * (seconds / seconds.sum() / actual) ** 2).sum(),
        "pooled_f1": of_hits(predicted).sum() * (2 / events) ** 2,
        "mean_f1": (of_hits(predicted) * (2 / (actual + predicted) / len(actual)) ** 2).sum(),
    }


def _whole_and_left_out(numerators: Floats, weights: Floats) -> Floats:
    return np.asarray(
        (numerators.sum() - np.append(0, numerators)) / (weights.sum() - np.append(0, weights))
    )


def _degrees_of_freedom(shares: Floats) -> float:
    """Satterthwaite's, for a weighted mean. With equal shares it is their number less one."""
    scaled = shares / (1 - shares)
    return float(1 / ((scaled**2 * (1 - 2 * shares)).sum() + (scaled * shares).sum() ** 2))
