"""How strongly features go with backchannels, beside how strongly they do by chance.

Chance is the same backchannels, turned by a random angle around their session's scored time. That
keeps each session's rate and rhythm, and every relation among the features.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from lmde_core.arrays import Floats, Integers

SHIFTS = 199
# Half the usual level, since real sessions drift in ways that a shift takes for a relation.
SUPPORT_LEVEL = 0.025
_FRAME_STEP = 4  # neighbouring frames say the same


def angles(groups: Sequence[int]) -> Floats:
    """Each session's shifts as shares of a turn, the first being none. A group turns together,
    because its listeners may respond together."""
    drawn = np.random.default_rng(0).random((max(groups) + 1, SHIFTS + 1))
    drawn[:, 0] = 0.0
    return drawn[list(groups)]


class ShiftTest:
    """Adds up, session by session, each feature's value at the backchannels under every shift."""

    def __init__(self, features: int) -> None:
        self._observed = np.zeros((SHIFTS + 1, features), np.float32)
        self._expected = np.zeros(features)

    def add(
        self, table: sparse.csr_array, rows: Integers, labels: Integers, onsets: int, turns: Floats
    ) -> None:
        """`rows` gives each scored frame's row of `table`, and `labels` its label."""
        marked = np.flatnonzero(labels)[::_FRAME_STEP]
        if not len(marked):
            return
        frames = (marked + (turns * len(rows)).astype(int)[:, None]) % len(rows)
        bounds = np.arange(len(turns) + 1) * len(marked)
        weights = np.full(frames.size, onsets / len(marked))
        picked = sparse.csr_array(
            (weights, rows[frames].ravel(), bounds), shape=(len(turns), table.shape[0])
        )
        sums = sparse.coo_array(picked @ table)
        self._observed[sums.row, sums.col] += sums.data
        self._expected += table.T @ np.bincount(rows, minlength=table.shape[0]) * onsets / len(rows)

    def strengths(self) -> tuple[Floats, Floats]:
        """Each feature's signed strength, and under each shift the greatest of any feature.

        It is the signed root of the Poisson deviance, which is near normal for rare features too.
        """
        expected = np.maximum(self._expected, 1e-12)

        def signed(observed: Floats) -> Floats:
            deviance = 2 * (xlogy(observed, observed / expected) - (observed - expected))
            return np.asarray(np.sign(observed - expected) * np.sqrt(np.maximum(deviance, 0.0)))

        greatest = [np.abs(signed(row)).max(initial=0.0) for row in self._observed[1:]]
        return signed(self._observed[0]), np.array(greatest)


def adjusted_p(strength: float, greatest: Floats) -> float:
    """How often chance gives some feature this strength (Westfall and Young's maximum test)."""
    return (1 + int(np.count_nonzero(greatest >= strength - 1e-6))) / (1 + len(greatest))
