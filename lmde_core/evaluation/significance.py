"""How far scores, and differences between them, can be trusted."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr

from lmde_core.arrays import Floats
from lmde_core.evaluation.scores import Tally, f_score
from lmde_core.record import Record

RESAMPLES = 2000
Interval = tuple[float, float]


class Intervals(Record):
    """95% bootstrap intervals."""

    upa: Interval
    pooled_f1: Interval
    mean_f1: Interval


def paired_t_test(better: Sequence[Tally], worse: Sequence[Tally]) -> float | None:
    """The one-tailed p-value that the first has the higher F1, over sessions with backchannels."""
    gaps = np.array(
        [
            f_score(a.hits, a.predictions, a.backchannels)
            - f_score(b.hits, b.predictions, b.backchannels)
            for a, b in zip(better, worse, strict=True)
            if a.backchannels
        ]
    )
    if len(gaps) < 2 or not (spread := gaps.std(ddof=1)):
        return None
    return float(stdtr(len(gaps) - 1, -gaps.mean() / spread * np.sqrt(len(gaps))))


class Bootstrap:
    """Resamples whole units, such as listeners. `units` names each session's."""

    def __init__(self, units: Sequence[str], seed: int) -> None:
        names, self._unit_of = np.unique(units, return_inverse=True)
        draws = np.random.default_rng(seed).integers(len(names), size=(RESAMPLES, len(names)))
        cells = (draws + len(names) * np.arange(RESAMPLES)[:, None]).ravel()
        self._weights = np.bincount(cells, minlength=draws.size).reshape(draws.shape).astype(float)

    def _resampled(self, tallies: Sequence[Tally]) -> Floats:
        """UPA, pooled F1 and mean F1 of each resample that has a backchannel."""
        actual, predicted, hits, best, seconds = np.array(tallies).T
        responsive, events = actual > 0, np.maximum(predicted + actual, 1)
        terms = [seconds * best / np.maximum(actual, 1), 2 * hits, 2 * hits / events]
        terms += [seconds * responsive, predicted + actual, responsive]
        by_unit = np.array([np.bincount(self._unit_of, term) for term in terms])
        sums = np.einsum("ru,tu->rt", self._weights, by_unit)
        sums = sums[sums[:, -1] > 0]
        return np.asarray(sums[:, :3] / sums[:, 3:])

    def intervals(
        self, tallies: Sequence[Tally], minus: Sequence[Tally] | None = None
    ) -> Intervals | None:
        """Of the scores, or of their paired differences. None with too few units to resample."""
        if (
            len({u for u, tally in zip(self._unit_of, tallies, strict=True) if tally.backchannels})
            < 2
        ):
            return None
        values = self._resampled(tallies) - (self._resampled(minus) if minus else 0.0)
        bounds = np.percentile(values, [2.5, 97.5], axis=0).round(9).T.tolist()
        return Intervals.model_validate(dict(zip(Intervals.model_fields, bounds, strict=True)))
