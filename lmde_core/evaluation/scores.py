"""Precision, recall, F1 and user-adaptive prediction accuracy (UPA)."""

from collections.abc import Sequence

import numpy as np

from lmde_core.arrays import Floats, Integers
from lmde_core.evaluation.peaks import Candidates
from lmde_core.record import Record


class Scores(Record):
    """Scores of a set of sessions at one threshold. None: no session has a backchannel.

    Means are over the sessions that have backchannels; pooled scores count every session's events.
    """

    sessions: int
    sessions_without_backchannels: int
    backchannels: int
    predictions: int
    hits: float
    predictions_per_minute: float
    upa: float | None
    mean_precision: float | None
    mean_recall: float | None
    mean_f1: float | None
    f1_of_means: float | None
    pooled_precision: float
    pooled_recall: float | None
    pooled_f1: float | None


def harmonic_mean(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def score(sessions: Sequence[Candidates], threshold: float) -> Scores:
    predicted = np.array([np.count_nonzero(s.heights >= threshold) for s in sessions])
    hits = np.array([s.hits[:count].sum() for s, count in zip(sessions, predicted, strict=True)])
    actual = np.array([s.backchannels for s in sessions])
    durations = np.array([s.duration for s in sessions])
    best_hits = np.array([s.hits[: s.backchannels].sum() for s in sessions])
    responsive = actual > 0

    def mean(numerators: Floats, denominators: Integers, weights: Floats | None = None) -> float:
        shares = (numerators / np.maximum(denominators, 1))[responsive]
        return float(np.average(shares, weights=None if weights is None else weights[responsive]))

    defined = bool(responsive.any())
    precision, recall = (mean(hits, predicted), mean(hits, actual)) if defined else (0.0, 0.0)
    return Scores(
        sessions=len(sessions),
        sessions_without_backchannels=int((~responsive).sum()),
        backchannels=int(actual.sum()),
        predictions=int(predicted.sum()),
        hits=float(hits.sum()),
        predictions_per_minute=float(60 * predicted.sum() / (durations.sum() or 1.0)),
        upa=mean(best_hits, actual, durations) if defined else None,
        mean_precision=precision if defined else None,
        mean_recall=recall if defined else None,
        mean_f1=mean(2 * hits, predicted + actual) if defined else None,
        f1_of_means=harmonic_mean(precision, recall) if defined else None,
        pooled_precision=float(hits.sum() / max(predicted.sum(), 1)),
        pooled_recall=float(hits.sum() / actual.sum()) if defined else None,
        pooled_f1=float(2 * hits.sum() / (predicted.sum() + actual.sum())) if defined else None,
    )


def sweep(sessions: Sequence[Candidates]) -> tuple[Floats, Floats, Floats]:
    """Every distinct threshold, descending, with the pooled precision and recall that it gives."""
    heights = np.concatenate([session.heights for session in sessions])
    order = np.argsort(-heights, kind="stable")
    hits = np.cumsum(np.concatenate([session.hits for session in sessions])[order])
    lasts = np.flatnonzero(np.diff(heights[order], append=-np.inf))
    backchannels = max(sum(session.backchannels for session in sessions), 1)
    return heights[order][lasts], hits[lasts] / (lasts + 1), hits[lasts] / backchannels


class OperatingPoint(Record):
    threshold: float
    f1: float


def best_operating_point(sessions: Sequence[Candidates]) -> OperatingPoint:
    """The highest threshold with the best pooled F1."""
    thresholds, precision, recall = sweep(sessions)
    if not len(thresholds):
        return OperatingPoint(threshold=1.0, f1=0.0)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-300)
    return OperatingPoint(threshold=max(float(thresholds[f1.argmax()]), 1e-30), f1=float(f1.max()))
