"""The stretches of each input that would start and end with the backchannels if it held them."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

import numpy as np

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.tiers import Annotation, Series, normalise
from lmde_core.arrays import Flags, Floats
from lmde_core.features.cues.visual import face_events, threshold_events
from lmde_core.features.cues.voice import QUIET_AND_LOUD, as_decibels, as_hertz, silence_level
from lmde_core.features.events import Events
from lmde_core.features.recording import Recording
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import Span, complement, labelled, lasting, merge, where

_SHORTEST = 0.08  # seconds; shorter sounds, movements and gaps are flicker
_FAINTER_DB = 10  # than silence, which a live model judges from less and may put lower
_BELOW_LOUD_DB = (2, 6, 15)
_PITCH_JUMP = 0.15  # in log pitch, from one value to the next
_MOVEMENT_SECONDS = 0.08
_STILL_SECONDS = 0.2  # a nod is still at its turning points
_TIMES_USUAL_SPEED = (3, 8)
_HEAD_TRACKS = ("pose_rx", "pose_ry", "pose_rz", "pose_ty")


ProbeKind = Literal["transcript", "gaps", "voice", "other"]  # gaps are those of a transcript


class Probe(NamedTuple):
    name: str
    events: Events
    kind: ProbeKind


def probes(recording: Recording, tiers: SpeakerTiers, settings: CueSettings) -> Iterator[Probe]:
    for name in tiers.tiers():
        tier = recording.tiers.get(name)
        if not tier:
            continue
        if name in tiers.transcripts():
            gaps = lasting(complement(merge(tier.annotations), recording.duration), _SHORTEST)
            yield Probe(name, Events.of(tier.annotations), "transcript")
            yield Probe(name, Events.of(labelled(gaps, "")), "gaps")
        else:
            yield Probe(name, Events.of(tier.annotations), "other")
    for name, events in _voice(recording, tiers, settings).items():
        yield Probe(name, Events.of(events), "voice")
    moving: dict[str, list[Annotation]] = {}
    for rule in tiers.thresholds:
        if track := recording.series.get(rule.track):
            if rule.track not in moving:
                moving[rule.track] = _movements(track, "")
            moving[rule.track] += threshold_events(rule, track)
    if recording.face and tiers.face:
        moving[tiers.face] = face_events(recording.face, settings) + _head_movements(recording.face)
    for name, events in moving.items():
        yield Probe(name, Events.of(events), "other")


def intensity_of(recording: Recording, tiers: SpeakerTiers) -> tuple[str, Series | None]:
    """The input that gives the speaker's intensity, and that in decibels."""
    if recording.voice:
        return tiers.audio or "", recording.voice[1]
    name = tiers.intensity or ""
    uploaded = recording.series.get(name)
    return name, as_decibels(uploaded) if uploaded else None


def _voice(
    recording: Recording, tiers: SpeakerTiers, settings: CueSettings
) -> dict[str, list[Annotation]]:
    name, level = intensity_of(recording, tiers)
    found = {name: _sounds(level, settings)} if level else {}
    if recording.voice:
        found[name] += _tones(recording.voice[0], level, settings)
    elif pitch := recording.series.get(tiers.pitch or ""):
        name = tiers.pitch or ""
        found[name] = _tones(as_hertz(name, pitch), level, settings)
    return found


def _stretches(times: Floats, on: Flags, gap: float = _SHORTEST / 2) -> list[Span]:
    return lasting(merge(where(times, on), gap), _SHORTEST)


def faintest_and_loud(level: Series, settings: CueSettings) -> tuple[float, float]:
    if np.isnan(level.values).all():
        return -np.inf, np.inf
    quiet, loud = np.nanpercentile(level.values, QUIET_AND_LOUD)
    keener = settings.model_copy(update={"silence_db": settings.silence_db + _FAINTER_DB})
    return silence_level(quiet, loud, keener), loud


def _sounds(level: Series, settings: CueSettings) -> list[Annotation]:
    """Any sound; a faint one, as from across the room; and a loud one, as of two voices."""
    faintest, loud = faintest_and_loud(level, settings)
    audible = level.values > faintest
    cues = {"sound": audible}
    for decibels in _BELOW_LOUD_DB:
        above = level.values > loud - decibels
        cues |= {f"above {decibels}": audible & above, f"below {decibels}": audible & ~above}
    events = []
    for cue, on in cues.items():
        events += labelled(_stretches(level.times, on), cue)
    return events


def _tones(pitch: Series, level: Series | None, settings: CueSettings) -> list[Annotation]:
    """Voicing, unbroken pitch, and pitch outside the speaker's usual range."""
    times, values = pitch.times, np.log(pitch.values)
    if level and len(level.times):
        faintest, _ = faintest_and_loud(level, settings)
        silent = np.interp(times, level.times, level.values) <= faintest
        values = np.where(silent, np.nan, values)
    voiced = ~np.isnan(values)
    if not voiced.any():
        return []
    usual = np.median(values[voiced])
    unbroken = voiced & ~(np.abs(np.diff(values, prepend=np.nan)) > _PITCH_JUMP)
    return [
        *labelled(_stretches(times, voiced), "voiced"),
        *labelled(lasting(where(times, unbroken), _SHORTEST), "unbroken"),
        *labelled(_stretches(times, values > usual + _PITCH_JUMP), "high"),
        *labelled(_stretches(times, values < usual - _PITCH_JUMP), "low"),
    ]


def _head_movements(face: Mapping[str, Series]) -> list[Annotation]:
    tracks = [name for name in face if normalise(name) in _HEAD_TRACKS]
    return [event for name in tracks for event in _movements(face[name], normalise(name))]


def _movements(track: Series, name: str) -> list[Annotation]:
    """Where it changes much faster than it usually does."""
    if len(track.times) < 2:
        return []
    before, after = (
        np.interp(track.times + side * _MOVEMENT_SECONDS / 2, track.times, track.values)
        for side in (-1, 1)
    )
    speed = np.abs(after - before)
    if np.isnan(speed).all():
        return []
    events = []
    for times_usual in _TIMES_USUAL_SPEED:
        fast = speed > times_usual * np.nanmedian(speed) + 1e-9
        spans = _stretches(track.times, fast, _STILL_SECONDS)
        events += labelled(spans, f"{name} moves {times_usual}")
    return events
