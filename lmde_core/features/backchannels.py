"""When the listener responds, and in which parts of a session that counts."""

from collections.abc import Sequence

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
    values, gestures = {normalise(value) for value in target.values}, target.gestures()
    by_tier = gestures == list(target.tier)
    found: list[tuple[float, float, str, str]] = []
    for name in target.tier:
        annotations = recording.tiers[name].annotations if name in recording.tiers else []
        if values or not target.words:
            chosen = [a for a in annotations if not values or normalise(a.label) in values]
            found += [(start, end, name, normalise(label)) for start, end, label in chosen]
        if target.words:
            spoken = spoken_spans(annotations, target, settings)
            found += [(*span, name, SPOKEN) for span in spoken]
    for tier, wanted in [(target.during, True), (target.not_during, False)]:
        if tier:
            spans = merge(recording.tiers[tier].annotations)
            found = [item for item in found if overlaps(spans, *item[:2]) == wanted]
    kept: list[tuple[float, str, int, float]] = []
    for start, end, name, kind in sorted(found):
        gap = start - kept[-1][0] if kept else np.inf
        twin = gap == 0 or (gap < _SAME_RESPONSE and kept[-1][1] != name)
        if not twin and 0 <= start < recording.duration:
            kept.append((start, name, gestures.index(name if by_tier else kind), end))
    edges = np.array([(k[0], k[3]) for k in kept], float).reshape(-1, 2)
    return edges, np.array([k[2] for k in kept], np.int8)


def scored_spans(
    recording: Recording, mapping: TierMapping, speech: Sequence[Span], settings: CueSettings
) -> list[Span]:
    """The parts of a session that are trained on and scored, given when the speaker speaks."""
    scope, duration = mapping.scope, recording.duration
    spans = complement(
        merge(s for t in mapping.target.tier for s in recording.uncoded(t)), duration
    )
    if scope.tier:
        values = {normalise(value) for value in scope.values}
        chosen: list[Annotation] = recording.tiers[scope.tier].annotations
        spans = intersect(
            spans, merge(a for a in chosen if not values or normalise(a.label) in values), duration
        )
    if scope.floor:
        turns = lasting(merge(speech, UTTERANCE_GAP), settings.shortest_turn)
        held = [span for span in merge(speech, _FLOOR_SECONDS) if overlaps(turns, *span)]
        spans = intersect(
            spans, merge((start, end + _FLOOR_SECONDS) for start, end in held), duration
        )
        if transcript := recording.tiers.get(mapping.listener_words() or ""):
            replies = merge(
                (w[:2] for w in split_words(transcript.annotations, settings)), UTTERANCE_GAP
            )
            spans = intersect(
                spans, complement(lasting(replies, settings.shortest_turn), duration), duration
            )
    return spans
