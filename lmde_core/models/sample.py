"""Single frames to fit on."""

from typing import NamedTuple

import numpy as np

from lmde_core.arrays import Flags, Floats, Frames, Integers
from lmde_core.frame_rate import FRAME_RATE

_LABELLED_STRIDE, _LONGEST_STRIDE = 3, 18
SAMPLE_SECONDS = _LABELLED_STRIDE / FRAME_RATE  # what a labelled frame stands for
_UNLABELLED_WANTED = 100_000
_MOST_FRAMES = 250_000  # bounds a fit's memory; reached at about 25 hours


class Sample(NamedTuple):
    """A row a frame. Weights count tenths of a second."""

    X: Frames
    y: Integers
    weights: Floats
    sessions: Integers

    def where(self, kept: Flags) -> "Sample":
        rows = np.flatnonzero(kept)
        return Sample(self.X[rows], self.y[rows], self.weights[rows], self.sessions[rows])

    def rates(self, labels: int) -> Floats:
        """Each label's share, which is never quite zero."""
        counts = np.bincount(self.y, self.weights, labels) + 1e-3
        return np.asarray(counts / counts.sum())

    def associations(self) -> Floats:
        """How far each feature's labelled share is from the base rate, for its frequency."""
        X, y, weights, _ = self
        surplus = X.T @ (weights * ((y > 0) - np.average(y > 0, weights=weights)))
        return np.asarray(np.abs(surplus) / np.sqrt(X.T @ weights + 100))

    def onset_likelihood(self, probabilities: Floats) -> float:
        """How well `probabilities` tell when, within its own session, a labelled frame comes."""
        probabilities = np.maximum(probabilities, 1e-12)
        sums = np.bincount(self.sessions, self.weights * probabilities)
        sizes = np.bincount(self.sessions, self.weights)
        means = sums[self.sessions] / sizes[self.sessions]
        return float(np.log(probabilities / means)[self.y > 0].sum())


def thinned(labels: Integers) -> tuple[Integers, Floats]:
    """The frames worth keeping, and their weights: neighbours say almost the same."""
    stride = int(np.clip(len(labels) // _UNLABELLED_WANTED, _LABELLED_STRIDE, _LONGEST_STRIDE))
    labelled = np.flatnonzero(labels)[1::_LABELLED_STRIDE]
    others = np.flatnonzero(labels == 0)
    thinning = (len(labelled) + len(others) // stride) // _MOST_FRAMES + 1
    kept = np.sort(np.concatenate([labelled[::thinning], others[:: stride * thinning]]))
    return kept, thinning * np.where(labels[kept] > 0, 1.0, stride / _LABELLED_STRIDE)
