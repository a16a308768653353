"""Precision, recall, F-scores and user-adaptive prediction accuracy (UPA)."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from lmde_core.arrays import Flags, Floats, Integers
from lmde_core.evaluation.peaks import Candidates
from lmde_core.record import Record

_FRAME_LEVELS = 2000


class HitCounts(NamedTuple):
    """One session's counts, from which every score follows. `best_hits` is UPA's numerator."""

    backchannels: int
    predictions: int
    hits: float
    best_hits: float
    seconds: float

    @classmethod
    def of(cls, session: Candidates, threshold: float) -> "HitCounts":
        count = int(np.count_nonzero(session.heights >= threshold))
        hits = float(session.hits[:count].sum())
        best = float(session.hits[: session.backchannels].sum())
        return cls(session.backchannels, count, round(hits, 9), round(best, 9), session.duration)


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
    pooled_precision: float
    upa: float | None = None
    mean_precision: float | None = None
    mean_recall: float | None = None
    mean_f1: float | None = None
    mean_f_beta: float | None = None
    f1_of_means: float | None = None
    pooled_recall: float | None = None
    pooled_f1: float | None = None
    pooled_f_beta: float | None = None


def f_score(hits: float, predictions: float, backchannels: float, beta: float = 1.0) -> float:
    return (1 + beta**2) * hits / (predictions + beta**2 * backchannels or 1.0)


def summarise(hit_counts: Sequence[HitCounts], beta: float = 1.0) -> Scores:
    actual, predicted, hits, _, seconds = map(sum, zip(*hit_counts, strict=True))
    responsive = [counts for counts in hit_counts if counts.backchannels]
    values = {
        "sessions": len(hit_counts),
        "sessions_without_backchannels": len(hit_counts) - len(responsive),
        "backchannels": actual,
        "predictions": predicted,
        "hits": hits,
        "predictions_per_minute": 60 * predicted / (seconds or 1.0),
        "pooled_precision": hits / max(predicted, 1),
    }
    if responsive:
        values |= _means_over_sessions(responsive, beta)
        values["pooled_recall"] = hits / actual
        values["pooled_f1"] = f_score(hits, predicted, actual)
        values["pooled_f_beta"] = f_score(hits, predicted, actual, beta)
    return Scores.model_validate(values)


def _means_over_sessions(sessions: Sequence[HitCounts], beta: float) -> dict[str, float]:
    """Each of the sessions has backchannels."""

    def mean_f_score(weight: float) -> float:
        scores = [
            f_score(each.hits, each.predictions, each.backchannels, weight) for each in sessions
        ]
        return sum(scores) / len(sessions)

    precision = sum(each.hits / max(each.predictions, 1) for each in sessions) / len(sessions)
    recall = sum(each.hits / each.backchannels for each in sessions) / len(sessions)
    weighted = sum(each.seconds * each.best_hits / each.backchannels for each in sessions)
    return {
        "upa": weighted / sum(each.seconds for each in sessions),
        "mean_precision": precision,
        "mean_recall": recall,
        "mean_f1": mean_f_score(1.0),
        "mean_f_beta": mean_f_score(beta),
        "f1_of_means": 2 * precision * recall / (precision + recall or 1.0),
    }


def score(sessions: Sequence[Candidates], threshold: float, beta: float = 1.0) -> Scores:
    return summarise([HitCounts.of(session, threshold) for session in sessions], beta)


def _cumulated(
    sessions: Sequence[Candidates], gains: list[Floats]
) -> tuple[Floats, Floats, Floats]:
    """Every distinct threshold, descending, with its predictions and its sum of their `gains`."""
    heights = np.concatenate([session.heights for session in sessions])
    order = np.argsort(-heights, kind="stable")
    lasts = np.flatnonzero(np.diff(heights[order], append=-np.inf))
    return (
        heights[order][lasts],
        (lasts + 1).astype(float),
        np.cumsum(np.concatenate(gains)[order])[lasts],
    )


def sweep(sessions: Sequence[Candidates]) -> tuple[Floats, Floats, Floats]:
    """Every distinct threshold, descending, with the pooled precision and recall that it gives."""
    thresholds, predictions, hits = _cumulated(sessions, [session.hits for session in sessions])
    return thresholds, hits / predictions, hits / max(sum(s.backchannels for s in sessions), 1)


class OperatingPoint(NamedTuple):
    threshold: float
    score: float


class Criterion(Record):
    """What validation maximises: the F-score, pooled or as a mean over sessions."""

    average: Literal["pooled", "mean"] = "pooled"
    beta: float = 1.0

    def best(self, sessions: Sequence[Candidates]) -> OperatingPoint:
        """The highest threshold with the best score."""
        weight = self.beta**2
        if self.average == "pooled":
            thresholds, predictions, hits = _cumulated(sessions, [s.hits for s in sessions])
            scores = hits / (predictions + weight * sum(s.backchannels for s in sessions))
        else:
            own = [
                np.cumsum(s.hits) / (np.arange(1, len(s.hits) + 1) + weight * s.backchannels)
                for s in sessions
            ]
            thresholds, _, sums = _cumulated(sessions, [np.diff(f, prepend=0.0) for f in own])
            scores = sums / max(sum(session.backchannels > 0 for session in sessions), 1)
        if not len(thresholds):
            return OperatingPoint(1.0, 0.0)
        best = scores.round(12).argmax()
        return OperatingPoint(
            max(float(thresholds[best]), 1e-30), float((1 + weight) * scores[best])
        )


class FrameScores(Record):
    """Each frame whose probability reaches a threshold, against the labelled frames."""

    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, hits: float, predicted: float, labelled: float) -> "FrameScores":
        f1 = f_score(hits, predicted, labelled)
        return cls(precision=hits / max(predicted, 1), recall=hits / max(labelled, 1), f1=f1)


def frame_counts(curve: Floats, labelled: Flags) -> Floats:
    """Hits, predicted frames and labelled frames, as three rows over a grid of thresholds."""
    levels = (np.sqrt(np.clip(curve, 0, 1)) * _FRAME_LEVELS).astype(np.int32)

    def reaching(chosen: Integers) -> Integers:
        return np.cumsum(np.bincount(chosen, minlength=_FRAME_LEVELS + 1)[::-1])

    hits, predicted = reaching(levels[labelled]), reaching(levels)
    return np.array([hits, predicted, np.full_like(hits, hits[-1])], float)
