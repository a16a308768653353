"""Feature selection by trying: individual and greedy search, scored on validation data."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, hstack

from lmde_core.arrays import Floats
from lmde_core.chain.lattice import Lattice
from lmde_core.chain.packing import Packing
from lmde_core.models.crf import CRF
from lmde_core.sequences import Sequences

CO_OCCURRENCE_SECONDS = 2.0
_VARIANCE = 10.0  # few features cannot overfit much; the chosen set is validated afterwards


def co_occurrences(starts: Floats, onsets: Floats) -> int:
    """How many onsets come within 2 s after one of the sorted `starts`."""
    before = np.searchsorted(starts, onsets, "right")
    earlier = np.searchsorted(starts, onsets - CO_OCCURRENCE_SECONDS, "left")
    return int((before > earlier).sum())


class Trial(NamedTuple):
    columns: tuple[int, ...]
    score: float
    model: CRF


class FeatureSearch:
    """Fits CRFs on a few columns at a time. `judge` scores their held-out probabilities.

    `pieces` yields the training and held-out frames of some columns after others. Ramps make all
    columns together nearly dense, so only the frames in use are ever held.
    """

    def __init__(
        self,
        pieces: Iterable[tuple[Sequences, Sequences]],
        y: Sequences,
        judge: Callable[[list[Floats]], float],
        labels: int = 2,
    ) -> None:
        self._y = y
        self._judge = judge
        self._classes = np.arange(labels)
        tables: list[list[csc_array]] = []
        for pair in pieces:
            tables.append([part.table[part.rows].tocsc() for part in pair])
            self._shapes = [(part.lengths, Packing(part.lengths)) for part in pair]
        self._tables = [hstack(part, "csc") for part in zip(*tables, strict=True)]

    def attempt(self, columns: tuple[int, ...], start: CRF | None = None) -> Trial:
        """`start` was fitted on all but the last column."""
        fitted, held_out = (
            Lattice(Sequences(table[:, list(columns)].tocsr(), lengths), packing)
            for table, (lengths, packing) in zip(self._tables, self._shapes, strict=True)
        )
        wider = _widened(start) if start else None
        [model] = CRF().path(fitted, self._y, [_VARIANCE], start=wider, classes=self._classes)
        return Trial(columns, self._judge(model.predict_proba(held_out)), model)

    def individually(self, groups: Sequence[Sequence[int]]) -> list[Trial]:
        """Each group's best single column, best first."""
        best = [max((self.attempt((c,)) for c in group), key=_score) for group in groups]
        return sorted(best, key=_score, reverse=True)

    def greedily(self, candidates: Sequence[int]) -> Iterator[list[Trial]]:
        """Each round's trials, best first. Its best is what the next round adds to."""
        best = None
        for _ in candidates:
            chosen, start = (best.columns, best.model) if best else ((), None)
            trials = [self.attempt((*chosen, c), start) for c in candidates if c not in chosen]
            trials.sort(key=_score, reverse=True)
            best = trials[0]
            yield trials


def _score(trial: Trial) -> float:
    return trial.score


def _widened(model: CRF) -> CRF:
    wider = CRF()
    wider.weights_ = np.vstack([model.weights_, np.zeros(model.weights_.shape[1])])
    wider.transitions_ = model.transitions_
    return wider
