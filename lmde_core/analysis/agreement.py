"""How well two tiers that code the same thing agree, whether people or machines made them."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lmde_core.analysis.agreement_results import (
    Agreement,
    AgreementScores,
    AgreementSettings,
    Disagreement,
    LabelPair,
    TimingError,
)
from lmde_core.analysis.certainty import group_error
from lmde_core.analysis.estimates import Estimate
from lmde_core.analysis.kappa import (
    CrossTable,
    Linearised,
    cohens_kappa,
    pooled_ratio,
    raw_agreement,
    time_table,
    without_labels,
)
from lmde_core.analysis.matching import matched_onsets
from lmde_core.annotations.tiers import Annotation, normalise
from lmde_core.features.spans import Span
from lmde_core.interruption import checkpoint


class CodedSession(NamedTuple):
    """Two coders' annotations on one clock. `covered` is the time that both have coded."""

    first: Sequence[Annotation]
    second: Sequence[Annotation]
    covered: Sequence[Span]
    group: int = 0


class _Compared(NamedTuple):
    """One session. Its events are those with a wanted label that start in covered time."""

    first: list[Annotation]
    second: list[Annotation]
    pairs: list[tuple[Annotation, Annotation]]
    time: CrossTable
    group: int


def coder_agreement(sessions: Iterable[CodedSession], settings: AgreementSettings) -> Agreement:
    """Overall scores pool the sessions, and have intervals if there are enough groups."""
    compared = [_compare(session, settings) for session in sessions]
    by_label = _use_same_labels(compared)
    labels = Counter((a.label, b.label) for each in compared for a, b in each.pairs if by_label)
    disagreements: list[Disagreement] = []
    for index, each in enumerate(compared):
        disagreements += sorted(_disagreements(index, each, by_label), key=lambda d: d.start)
    return Agreement(
        overall=_scores(compared, by_label),
        sessions=tuple(_scores([each], by_label) for each in compared),
        points=sum(start == end for each in compared for start, end, _ in each.first + each.second),
        compares_labels=by_label,
        label_pairs=tuple(LabelPair(*pair, count) for pair, count in labels.most_common()),
        disagreements=tuple(disagreements),
    )


def _compare(session: CodedSession, settings: AgreementSettings) -> _Compared:
    checkpoint()
    chosen = [_chosen(tier, settings.labels) for tier in (session.first, session.second)]
    first, second = (_starting_in(session.covered, events) for events in chosen)
    onsets = [[event.start for event in events] for events in (first, second)]
    indices = matched_onsets(onsets[0], onsets[1], settings.tolerance)
    lasting = [_with_points_widened(events, settings.point_width) for events in chosen]
    time = time_table(lasting[0], lasting[1], session.covered)
    pairs = [(first[one], second[other]) for one, other in indices]
    return _Compared(first, second, pairs, time, session.group)


def _chosen(annotations: Iterable[Annotation], labels: Sequence[str]) -> list[Annotation]:
    wanted = set(map(normalise, labels))
    events = (Annotation(start, end, normalise(label)) for start, end, label in annotations)
    return sorted(event for event in events if event.label in wanted or not wanted)


def _starting_in(covered: Sequence[Span], events: Iterable[Annotation]) -> list[Annotation]:
    """A span's end counts, since a session may end at its last point."""
    inside = []
    for event in events:
        place = bisect_right(covered, (event.start, math.inf))
        if place and event.start <= covered[place - 1][1]:
            inside.append(event)
    return inside


def _with_points_widened(events: Iterable[Annotation], width: float) -> Iterator[Annotation]:
    for start, end, label in events:
        yield Annotation(start, end if end > start else start + width, label)


def _use_same_labels(sessions: Sequence[_Compared]) -> bool:
    """Whether there are several labels, and most of a coder's events have one that both use."""
    first = Counter(event.label for each in sessions for event in each.first)
    second = Counter(event.label for each in sessions for event in each.second)
    shared = first.keys() & second.keys()
    if len(first | second) < 2:
        return False
    return any(2 * sum(uses[label] for label in shared) > uses.total() for uses in (first, second))


def _disagreements(index: int, session: _Compared, by_label: bool) -> Iterator[Disagreement]:
    for event in (Counter(session.first) - Counter(one for one, _ in session.pairs)).elements():
        yield Disagreement(index, event, None)
    for event in (Counter(session.second) - Counter(two for _, two in session.pairs)).elements():
        yield Disagreement(index, None, event)
    for one, other in session.pairs:
        if by_label and one.label != other.label:
            yield Disagreement(index, one, other)


def _scores(sessions: Sequence[_Compared], by_label: bool) -> AgreementScores:
    groups = [each.group for each in sessions]
    firsts, seconds = [len(s.first) for s in sessions], [len(s.second) for s in sessions]
    matched = [len(each.pairs) for each in sessions]
    mean_events = [(one + other) / 2 for one, other in zip(firsts, seconds, strict=True)]

    def share(score: Linearised | None, events: float, least: float = 0.0) -> Estimate:
        # Groups that all agree do not make a score exact: one event could have gone otherwise.
        return _estimate(score, groups, (least, 1.0), least_error=1 / max(events, 1))

    presence = [without_labels(each.time) for each in sessions]
    of_labels = {}
    if by_label:
        labels: list[CrossTable] = [
            Counter((one.label, other.label) for one, other in each.pairs) for each in sessions
        ]
        of_time = cohens_kappa([each.time for each in sessions])
        of_labels = {
            "kappa_by_label": share(of_time, sum(mean_events), least=-1.0),
            "label_agreement": share(raw_agreement(labels), sum(matched)),
            "label_kappa": share(cohens_kappa(labels), sum(matched), least=-1.0),
        }
    onsets = [[other.start - one.start for one, other in each.pairs] for each in sessions]
    offsets = [
        [b.end - a.end for a, b in each.pairs if a.end > a.start and b.end > b.start]
        for each in sessions
    ]
    return AgreementScores(
        seconds=sum(sum(table.values()) for table in presence),
        first_events=sum(firsts),
        second_events=sum(seconds),
        matched=sum(matched),
        f1=share(pooled_ratio(matched, mean_events), sum(mean_events)),
        first_matched=share(pooled_ratio(matched, firsts), sum(firsts)),
        second_matched=share(pooled_ratio(matched, seconds), sum(seconds)),
        time_agreement=_estimate(raw_agreement(presence), groups, (0.0, 1.0)),
        kappa=share(cohens_kappa(presence), sum(mean_events), least=-1.0),
        onset=_timing_error(onsets, groups),
        offset=_timing_error(offsets, groups),
        **of_labels,
    )


def _timing_error(by_session: Sequence[list[float]], groups: Sequence[int]) -> TimingError:
    errors = np.array([error for session in by_session for error in session])
    mean = pooled_ratio([sum(each) for each in by_session], [len(each) for each in by_session])
    return TimingError(
        pairs=len(errors),
        mean=_estimate(mean, groups, (-math.inf, math.inf)),
        median_absolute=float(np.median(abs(errors))) if len(errors) else None,
        sd=float(errors.std(ddof=1)) if len(errors) > 1 else None,
    )


def _estimate(
    score: Linearised | None,
    groups: Sequence[int],
    bounds: tuple[float, float],
    least_error: float = 0.0,
) -> Estimate:
    if score is None:
        return Estimate()
    numbers = np.unique(groups, return_inverse=True)[1]
    error = group_error(score.influence, score.information, numbers)
    if error is None:
        return Estimate(value=score.value)
    margin = error._replace(size=max(error.size, least_error)).margin()
    low, high = max(score.value - margin, bounds[0]), min(score.value + margin, bounds[1])
    return Estimate(value=score.value, low=low, high=high)
