"""Loads the data of a session's mapped tiers, on the session's clock."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.tiers import Document, Series, Tier, annotations_of
from lmde_core.corpus.directions import Direction
from lmde_core.corpus.sessions import FileRef, Source
from lmde_core.corpus.storage import Store
from lmde_core.errors import InputError
from lmde_core.features.cues.voice import as_decibels
from lmde_core.features.dead import is_constant, is_silent, is_toneless, levels
from lmde_core.features.leaks.bleed import Sound, bleed_in_track, silenced, unvoiced, without_bleed
from lmde_core.features.leaks.words import Removal, without_listener
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import Span, intersect, lasting, merge
from lmde_core.media.acoustics import TRACK_RATE, Acoustics, analyse
from lmde_core.media.sound import SAMPLE_RATE, Samples, sound


@dataclass
class Recording:
    """One direction of a session. Everything goes by the mapping's names."""

    duration: float
    tiers: dict[str, Tier] = field(default_factory=dict)
    series: dict[str, Series] = field(default_factory=dict)
    face: dict[str, Series] = field(default_factory=dict)
    voice: tuple[Series, Series] | None = None  # pitch and intensity, measured from audio
    language: str = ""
    sound: Callable[[], Iterator[Samples]] | None = None  # the audio, from the session's start
    without_bleed: list[str] = field(default_factory=list)  # inputs that held the listener's voice
    without_words: dict[str, Removal] = field(default_factory=dict)  # and those with their words
    is_mute: bool = False  # nobody speaks in the audio

    def inputs(self, speaker: SpeakerTiers) -> set[str]:
        """The names of the tiers that it has, without the dead ones."""
        return self.held(speaker) - set(self.dead(speaker))

    def dead(self, speaker: SpeakerTiers) -> list[str]:
        """The tracks and audio that it has, but that hold nothing. They count as missing."""
        names = [speaker.audio] if speaker.audio and self.is_mute else []
        for name, track in self.series.items():
            if name == speaker.intensity:
                is_dead = is_silent(as_decibels(track).values)
            elif name == speaker.pitch:
                is_dead = is_toneless(track)
            else:
                is_dead = is_constant(track)
            if is_dead:
                names.append(name)
        return names

    def without_dead(self, speaker: SpeakerTiers) -> "Recording":
        dead = self.dead(speaker)
        alive = replace(self, series={n: s for n, s in self.series.items() if n not in dead})
        return replace(alive, voice=None, sound=None, is_mute=False) if self.is_mute else alive

    def held(self, speaker: SpeakerTiers) -> set[str]:
        names = {*self.tiers, *self.series}
        if speaker.face and self.face:
            names.add(speaker.face)
        if speaker.audio and (self.voice or self.sound):
            names.add(speaker.audio)
        return names

    def uncoded(self, tier: str) -> list[Span]:
        """When nothing is known of a tier. Under a second is only files that end a little apart."""
        spans = merge(self.tiers[tier].uncoded) if tier in self.tiers else []
        return lasting(intersect(spans, [(0.0, self.duration)], self.duration), 1.0)


def analyse_source(source: Source, store: Store, floor: float, ceiling: float) -> Acoustics:
    """On its file's clock."""
    own = source.unaligned()
    cleaned = _without_bleed(own, store)
    heard = analyse(cleaned() if cleaned else _sound(own, store), floor, ceiling)
    return replace(heard, without_bleed=cleaned is not None)


def voice_tracks(heard: Acoustics, offset: float = 0.0) -> tuple[Series, Series]:
    """Pitch and intensity, on a clock that starts at `offset`."""
    times = np.arange(len(heard.pitch)) / TRACK_RATE - offset
    return Series(times, heard.pitch.astype(float)), Series(times, heard.intensity.astype(float))


def _sound(source: Source, store: Store) -> Iterator[Samples]:
    offset = source.file.offset
    silent = max(round(-offset * SAMPLE_RATE), 0)
    for first in range(0, silent, SAMPLE_RATE):
        yield np.zeros(min(SAMPLE_RATE, silent - first), np.float32)
    try:
        yield from sound(store.locate(source.file.digest), source.channel, max(offset, 0))
    except InputError as error:
        raise InputError(f"{source.file.name}: {error}") from None


def _without_bleed(source: Source, store: Store) -> Sound | None:
    if not source.listeners:
        return None
    return without_bleed(
        partial(_sound, source, store), partial(_sound, source.listeners[0], store)
    )


class Loader:
    def __init__(self, store: Store, acoustics: Callable[[Source], Acoustics] | None) -> None:
        """Without `acoustics`, audio is left to be heard live."""
        self._store, self._acoustics = store, acoustics
        self._held: dict[tuple[FileRef, str], Document] = {}

    @classmethod
    def direct(cls, store: Store, settings: CueSettings) -> "Loader":
        """A loader that analyses audio itself."""
        floor, ceiling = settings.pitch_floor, settings.pitch_ceiling
        return cls(store, lambda source: analyse_source(source, store, floor, ceiling))

    def _document(self, source: Source) -> Document:
        key = (source.file, source.part)
        if key not in self._held:
            self._held[key] = self._store.document(source)
        return self._held[key]

    def tier(self, source: Source) -> Tier:
        document, shift = self._document(source), source.file.offset
        tier = document.tiers[source.name]
        first = min(tier.annotations[0].start, 0.0) if tier.annotations else 0.0
        outside = [(-math.inf, first)]
        if document.end:
            outside.append((document.end, math.inf))
        uncoded = [(start - shift, end - shift) for start, end in [*tier.uncoded, *outside]]
        moved = ((start - shift, end - shift, label) for start, end, label in tier.annotations)
        return replace(
            tier, annotations=annotations_of(moved) if shift else tier.annotations, uncoded=uncoded
        )

    def series(self, source: Source, name: str | None = None) -> Series:
        series = self._document(source).series[name or source.name]
        return Series(series.times - source.file.offset, series.values)

    def recording(self, direction: Direction) -> Recording:
        self._held.clear()
        recording = Recording(direction.duration, language=direction.language)
        for name, source in direction.sources.items():
            if source.kind == "tier":
                recording.tiers[name] = self.tier(source)
                self._remove_words(recording, name, source)
            elif source.kind == "series":
                recording.series[name] = self.series(source)
            elif source.kind == "face":
                recording.face = {n: self.series(source, n) for n in self._document(source).series}
            elif not self._acoustics:
                cleaned = _without_bleed(source, self._store)
                recording.sound = cleaned or partial(_sound, source, self._store)
                recording.is_mute = is_silent(levels(_sound(source.unaligned(), self._store)))
            else:
                heard = self._acoustics(source)
                recording.voice = voice_tracks(heard, source.file.offset)
                recording.is_mute = is_silent(heard.intensity)
                if heard.without_bleed:
                    recording.without_bleed.append(name)
        self._remove_bleed_from_tracks(recording, direction)
        return recording

    def _remove_words(self, recording: Recording, name: str, source: Source) -> None:
        tier = recording.tiers[name]
        for listeners in source.listeners:
            if found := without_listener(tier.annotations, self.tier(listeners).annotations):
                recording.tiers[name] = replace(tier, annotations=found[0])
                recording.without_words[name] = found[1]
                return

    def _remove_bleed_from_tracks(self, recording: Recording, direction: Direction) -> None:
        tracks = {
            name: source for name, source in direction.sources.items() if source.kind == "series"
        }
        level = next((name for name, source in tracks.items() if source.listeners), None)
        if level is None:
            return
        listeners = self.series(tracks[level].listeners[0])
        bleed = bleed_in_track(recording.series[level], listeners)
        if bleed is None:
            return
        recording.series[level] = silenced(recording.series[level], bleed)
        recording.without_bleed.append(level)
        for name in (name for name, source in tracks.items() if source.is_pitch):
            recording.series[name] = unvoiced(recording.series[name], bleed)
            recording.without_bleed.append(name)
