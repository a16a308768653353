"""When the listener responds, and in which parts of a session that counts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lmde_core.annotations.mapping import SPOKEN, Target, TierMapping
from lmde_core.annotations.tiers import Annotation, normalise
from lmde_core.arrays import Floats, Integers
from lmde_core.features.recording import Recording
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import Span, complement, intersect, lasting, merge, overlaps
from lmde_core.features.words.target_words import UTTERANCE_GAP, spoken_spans
from lmde_core.features.words.transcript import split_words

_FLOOR_SECONDS = 2.0  # how long a silent speaker keeps the floor
_SAME_RESPONSE = 0.2  # a nod and a "yeah" this close together are one backchannel


class _Response(NamedTuple):
    start: float
    end: float
    tier: str
    label: str


def backchannel_onsets(
    recording: Recording, target: Target, settings: CueSettings
) -> tuple[Floats, Integers]:
    """Sorted onsets, and each one's index in `target.gestures()`."""
    spans, kinds = backchannel_spans(recording, target, settings)
    return spans[:, 0], kinds


def backchannel_spans(
    recording: Recording, target: Target, settings: CueSettings
) -> tuple[Floats, Integers]:
    """The same, with a row of start and end for each."""
    found = list(_responses(recording, target, settings))
    for tier, wanted in [(target.during, True), (target.not_during, False)]:
        if tier:
            spans = merge(recording.tiers[tier].annotations)
            found = [each for each in found if overlaps(spans, each.start, each.end) == wanted]
    kept: list[_Response] = []
    for response in sorted(found):
        is_repeat = bool(kept) and _are_one(kept[-1], response)
        if not is_repeat and 0 <= response.start < recording.duration:
            kept.append(response)
    gestures = target.gestures()
    by_tier = gestures == list(target.tier)
    kinds = [gestures.index(each.tier if by_tier else each.label) for each in kept]
    edges = np.array([(each.start, each.end) for each in kept], float).reshape(-1, 2)
    return edges, np.array(kinds, np.int8)


def _responses(recording: Recording, target: Target, settings: CueSettings) -> Iterator[_Response]:
    for name in target.tier:
        annotations = recording.tiers[name].annotations if name in recording.tiers else []
        if target.values or not target.words:
            for start, end, label in _with_labels(annotations, target.values):
                yield _Response(start, end, name, normalise(label))
        if target.words:
            for start, end in spoken_spans(annotations, target, settings):
                yield _Response(start, end, name, SPOKEN)


def _are_one(first: _Response, second: _Response) -> bool:
    gap = second.start - first.start
    return gap == 0 or (gap < _SAME_RESPONSE and first.tier != second.tier)


def _with_labels(annotations: Sequence[Annotation], labels: Sequence[str]) -> Sequence[Annotation]:
    """All of them, if no label is given."""
    if not labels:
        return annotations
    wanted = set(map(normalise, labels))
    return [each for each in annotations if normalise(each.label) in wanted]


def scored_spans(
    recording: Recording, mapping: TierMapping, speech: Sequence[Span], settings: CueSettings
) -> list[Span]:
    """The parts of a session that are trained on and scored, given when the speaker speaks."""
    scope, duration = mapping.scope, recording.duration
    uncoded = merge(span for tier in mapping.target.tier for span in recording.uncoded(tier))
    spans = complement(uncoded, duration)
    if scope.tier:
        chosen = _with_labels(recording.tiers[scope.tier].annotations, scope.values)
        spans = intersect(spans, merge(chosen), duration)
    if scope.floor:
        spans = intersect(spans, _floor_held(speech, settings), duration)
        if transcript := recording.tiers.get(mapping.listener_words() or ""):
            words = split_words(transcript.annotations, settings)
            listeners_turns = _turns([(word.start, word.end) for word in words], settings)
            spans = intersect(spans, complement(listeners_turns, duration), duration)
    return spans


def _turns(speech: Sequence[Span], settings: CueSettings) -> list[Span]:
    return lasting(merge(speech, UTTERANCE_GAP), settings.shortest_turn)


def _floor_held(speech: Sequence[Span], settings: CueSettings) -> list[Span]:
    turns = _turns(speech, settings)
    held = [span for span in merge(speech, _FLOOR_SECONDS) if overlaps(turns, *span)]
    return merge((start, end + _FLOOR_SECONDS) for start, end in held)
