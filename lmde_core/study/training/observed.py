"""Extracted sessions as the analysis of cues takes them: on one clock, and cue by cue."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lmde_core.analysis.clock import Clock, Observed, merged
from lmde_core.analysis.cues import Occurrences
from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.arrays import Floats
from lmde_core.features.cues.table import (
    ACOUSTIC_TIMING,
    FACE_NOT_TRACKED,
    TIMING_CUES,
    WORD_TIMING,
)
from lmde_core.features.encodings import Encoding
from lmde_core.features.events import Events, count_cues
from lmde_core.features.experts import EXPERTS
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.inputs import Input, cue_sources, inputs_of
from lmde_core.features.space import SessionEvents
from lmde_core.study.training.extracted import ExtractedSessions

LEAST_OCCURRENCES = 10
LEAST_EXPECTED = 2.0  # backchannels in one lag bin, at the mean rate
MOST_CUES_AN_EXPERT = 300
_BIN_SECONDS = 0.5
_NO_SPANS = np.zeros((0, 2))


def clock_of(data: ExtractedSessions, groups: Sequence[int]) -> Clock:
    sessions = zip(groups, data.durations, data.spans, data.onsets, data.events, strict=True)
    return Clock(
        [
            Observed(group, duration, scored, onsets, speech_in(events))
            for group, duration, scored, onsets, events in sessions
        ]
    )


def speech_in(session: SessionEvents) -> Floats | None:
    """By the speaker's words or, without any, by their voice."""
    for timing in (WORD_TIMING, ACOUSTIC_TIMING):
        if len(spans := _spans(session.get("prosody"), [timing.speech.name])):
            return spans
    return None


def _spans(events: Events | None, cues: Sequence[str]) -> Floats:
    if events is None:
        return _NO_SPANS
    kept = np.isin(events.kinds, [events.cues.index(cue) for cue in cues if cue in events.cues])
    return merged(events.starts[kept], events.ends[kept])


def common_cues(
    data: ExtractedSessions, clock: Clock, speaker: SpeakerTiers
) -> tuple[dict[tuple[str, str], Occurrences], int]:
    """The cues that occur often enough to have an effect shown, and the number of the others."""
    inputs = inputs_of(speaker)
    marks = {FACE_NOT_TRACKED.name, *(mark for each in inputs.values() for mark in each.marks)}
    rate = clock.session_onsets.sum() / clock.session_seconds.sum()
    least = max(LEAST_OCCURRENCES, LEAST_EXPECTED / (rate * _BIN_SECONDS))
    found, rare = {}, 0
    for name, expert in EXPERTS.items():
        present = [session[name] for session in data.events if name in session]
        tracks = {track for events in present for track in events.tracks}
        counts = [
            item for item in count_cues(present).most_common() if item[0] not in marks | tracks
        ]
        cues = [cue for cue, count in counts[:MOST_CUES_AN_EXPERT] if count >= least]
        rare += len(counts) - len(cues)
        design = ExpertDesign(name=name, takes=(f"{name}/*",), encodings=(Encoding(),))
        sources, unknown = cue_sources(inputs, design, data.events), {}
        for cue, (starts, ends) in _occurrences(data, clock, name, cues).items():
            needs = tuple(sorted(sources[cue] & inputs.keys()))
            if needs not in unknown:
                unknown[needs] = _unknown(data, clock, name, [inputs[need] for need in needs])
            is_timing = name == "prosody" and cue in TIMING_CUES
            is_state = not is_timing and name != "lexical" and not expert.per_word
            each = Occurrences(name, cue, starts, ends, unknown[needs], is_timing, is_state)
            # One that lasts through whole sessions is never seen to start or end.
            if any(len(each.times(anchor, clock)) for anchor in each.anchors()):
                found[name, cue] = each
            else:
                rare += 1
    return found, rare


def _occurrences(
    data: ExtractedSessions, clock: Clock, expert: str, cues: list[str]
) -> dict[str, tuple[Floats, Floats]]:
    numbers, columns = {cue: number for number, cue in enumerate(cues)}, defaultdict(list)
    for session, origin, duration in zip(data.events, clock.origins, clock.durations, strict=True):
        if events := session.get(expert):
            kinds = np.array([numbers.get(cue, -1) for cue in events.cues], int)[events.kinds]
            kept = (kinds >= 0) & (events.ends >= 0) & (events.starts <= duration)
            columns["kinds"].append(kinds[kept])
            columns["starts"].append(np.maximum(events.starts[kept], 0) + origin)
            columns["ends"].append(np.minimum(events.ends[kept], duration) + origin)
    if not cues:
        return {}
    kinds, starts, ends = (np.concatenate(columns[name]) for name in ("kinds", "starts", "ends"))
    order = np.argsort(kinds, kind="stable")
    parts = np.split(order, np.searchsorted(kinds[order], np.arange(1, len(cues))))
    return {cue: (starts[own], ends[own]) for cue, own in zip(cues, parts, strict=True) if len(own)}


def _unknown(data: ExtractedSessions, clock: Clock, expert: str, inputs: list[Input]) -> Floats:
    marks = [mark for each in inputs for mark in each.marks]
    if any(each.tier == "face" for each in inputs):
        marks.append(FACE_NOT_TRACKED.name)
    spans = []
    for session, duration in zip(data.events, clock.durations, strict=True):
        own = _spans(session[expert], marks) if expert in session else np.array([[0.0, duration]])
        spans.append(np.clip(own, 0.0, duration))
    return clock.joined(spans)
