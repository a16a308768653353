"""From models' outputs to candidate predictions, and the threshold that keeps the best of them."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.evaluation.peaks import Candidates, GroundTruth
from lmde_core.evaluation.scores import OperatingPoint
from lmde_core.study.training.labelled import LabelledSessions, Labelling


def truth_of(data: LabelledSessions, session: int) -> GroundTruth:
    return GroundTruth(data.onsets[session], data.spans[session], data.labelling.window)


def scored_curve(labelling: Labelling, output: Floats) -> Floats:
    """The probability of what is scored: any backchannel, or one gesture."""
    if labelling.classes == 2:
        return output[:, 0]
    if labelling.gesture is not None:
        return output[:, labelling.gesture]
    return np.asarray(output.sum(axis=1))


def candidates_in(
    data: LabelledSessions,
    sessions: Iterable[int],
    outputs: Iterable[Floats],
    threshold: float = math.inf,
) -> list[Candidates]:
    """The threshold matters only live: it decides after which peaks the listener rests."""
    live_at = threshold if data.labelling.live else None
    return [
        Candidates.of_curve(scored_curve(data.labelling, output), truth_of(data, session), live_at)
        for session, output in zip(sessions, outputs, strict=True)
    ]


def best_score(data: LabelledSessions, sessions: Iterable[int], outputs: Iterable[Floats]) -> float:
    return data.labelling.criterion.best(candidates_in(data, sessions, outputs)).score


def operating_point(
    data: LabelledSessions, sessions: Sequence[int], outputs: Sequence[Floats]
) -> OperatingPoint:
    best = _with_margin(data, candidates_in(data, sessions, outputs))
    if data.labelling.live:
        best = _with_margin(data, candidates_in(data, sessions, outputs, best.threshold))
    return best


def _with_margin(data: LabelledSessions, sessions: Sequence[Candidates]) -> OperatingPoint:
    """Halfway to the next lower peak. A clear cue's peaks are all alike, and would all miss a
    threshold at their own height if the refit made them a little lower."""
    threshold, reached = data.labelling.criterion.best(sessions)
    heights = np.concatenate([session.heights for session in sessions])
    lower = float(heights[heights < threshold].max(initial=0.0))
    return OperatingPoint((threshold + lower) / 2, reached)
