"""Gives a recording to a stream, each input with the time at which it would have arrived."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.tiers import Annotation
from lmde_core.features.cues.gaps import not_annotated, track_gaps
from lmde_core.features.cues.visual import face_events, threshold_events
from lmde_core.features.cues.voice import as_decibels, as_hertz
from lmde_core.features.events import Events
from lmde_core.features.experts import sources
from lmde_core.features.recording import Recording
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import labelled
from lmde_core.features.stream import CueChange, CueStream
from lmde_core.features.tracks import latest_values
from lmde_core.features.words.markup import in_context
from lmde_core.features.words.tokens import WordToken, tokeniser
from lmde_core.features.words.transcript import Word, share_time
from lmde_core.media.acoustics import TRACK_RATE


def replay(recording: Recording, tiers: SpeakerTiers, stream: CueStream) -> None:
    recording = recording.without_dead(tiers)

    def switch(expert: str, events: Iterable[Annotation]) -> None:
        for start, end, cue in events:
            if end >= 0 and start < recording.duration:
                stream.switch(expert, start, cue, True)
                stream.switch(expert, end, cue, False)

    def annotations(name: str | None) -> list[Annotation]:
        tier = recording.tiers.get(name or "")
        return [
            each._replace(end=recording.duration) if each.end > recording.duration else each
            for each in (tier.annotations if tier else [])
            if each.end >= 0 and each.start < recording.duration
        ]

    if transcript := recording.tiers.get(tiers.words or ""):
        _replay_words(transcript.annotations, recording.duration, stream)
    for name in (*tiers.prosody, *tiers.visual):
        for start, end, label in annotations(name):
            stream.begin(start, name, label)
            stream.end(end, name, label)
    for rule in tiers.thresholds:
        if rule.track in recording.series:
            switch(rule.expert, threshold_events(rule, recording.series[rule.track]))
    if recording.face:
        switch("visual", face_events(recording.face, stream.settings, live=True))
    for expert in stream.experts:
        for name in sources(tiers)[expert]:
            switch(expert, labelled(recording.uncoded(name), not_annotated(name)))
    for expert, gap in track_gaps(recording, tiers, live=True):
        switch(expert, [gap])
    _replay_voice(recording, tiers, stream)


def _replay_words(annotations: Sequence[Annotation], duration: float, stream: CueStream) -> None:
    stretches = [
        (start, min(end, duration), tokens)
        for start, end, tokens in _stretches(annotations, stream.settings)
        if end >= 0 and start < duration
    ]
    starts, ends = sorted(each[0] for each in stretches), sorted(each[1] for each in stretches)
    for start, end, tokens in stretches:
        stream.tokens_end(end, tokens)
        if end > max(start, 0.0):
            stream.word_starts(start)
        if bisect_right(starts, end) > bisect_right(ends, end):  # another word goes on
            stream.word_starts(end)


def _stretches(
    annotations: Sequence[Annotation], settings: CueSettings
) -> Iterator[tuple[float, float, list[WordToken]]]:
    """An annotation's words are known together, at its end or at a pause in it."""
    read = cache(tokeniser(settings).parts)
    for start, end, label in in_context(annotations):
        parts = read(label)
        if not parts:
            continue
        runs: list[list[Word]] = []
        for word in share_time(parts, start, end):
            if not runs or word.start > runs[-1][-1].end:
                runs.append([])
            runs[-1].append(word)
        for run in runs:
            yield run[0].start, run[-1].end, [word.token for word in run]


def _replay_voice(recording: Recording, tiers: SpeakerTiers, stream: CueStream) -> None:
    pitch, level = (recording.series.get(name or "") for name in (tiers.pitch, tiers.intensity))
    if recording.sound:
        for samples in recording.sound():
            stream.hear(samples)
    elif pitch or level:
        times = np.arange(1, recording.duration * TRACK_RATE + 1) / TRACK_RATE
        hertz = latest_values(as_hertz(tiers.pitch or "", pitch) if pitch else None, times)
        decibels = latest_values(as_decibels(level) if level else None, times)
        for values in zip(hertz.tolist(), decibels.tolist(), strict=True):
            stream.measure(*values)


def live_events(
    recording: Recording, tiers: SpeakerTiers, settings: CueSettings
) -> dict[str, Events]:
    """What a `Listener` would see, as events to train on."""
    stream = CueStream(tiers, settings, recording.inputs(tiers))
    replay(recording, tiers, stream)
    found: dict[str, list[Annotation]] = defaultdict(list)
    begun: dict[tuple[str, str], deque[float]] = defaultdict(deque)
    for time, ends, expert, cue in map(
        CueChange.just_after, stream.changes_until(recording.duration)
    ):
        if not ends:
            begun[expert, cue].append(time)
        elif begun[expert, cue]:
            found[expert].append(Annotation(begun[expert, cue].popleft(), time, cue))
    for (expert, cue), starts in begun.items():
        found[expert] += [Annotation(start, recording.duration, cue) for start in starts]
    return {expert: Events.of(found[expert]) for expert in stream.experts}
