"""Loads the data of a session's mapped tiers, on the session's clock."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from lmde_core.annotations.formats.media import SAMPLE_RATE, Samples, sound
from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.sessions import FileRef, Source
from lmde_core.annotations.store import Store
from lmde_core.annotations.tiers import Document, Series, Tier, annotations_of
from lmde_core.annotations.views import View
from lmde_core.errors import InputError
from lmde_core.features.acoustics import Acoustics, analyse
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import Span, intersect, lasting, merge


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

    def inputs(self, speaker: SpeakerTiers) -> set[str]:
        """The names of the tiers that it has."""
        others = [(speaker.face, self.face), (speaker.audio, self.voice or self.sound)]
        return {*self.tiers, *self.series, *(name for name, held in others if name and held)}

    def uncoded(self, tier: str) -> list[Span]:
        """When nothing is known of a tier. Under a second is only files that end a little apart."""
        spans = merge(self.tiers[tier].uncoded) if tier in self.tiers else []
        return lasting(intersect(spans, [(0.0, self.duration)], self.duration), 1.0)


def analyse_source(source: Source, store: Store, floor: float, ceiling: float) -> Acoustics:
    try:
        return analyse(sound(store.locate(source.file.digest), source.channel), floor, ceiling)
    except InputError as error:
        raise InputError(f"{source.file.name}: {error}") from None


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
        if (key := (source.file, source.part)) not in self._held:
            self._held[key] = self._store.document(source)
        return self._held[key]

    def tier(self, source: Source) -> Tier:
        document, shift = self._document(source), source.file.offset
        tier = document.tiers[source.name]
        first = min(tier.annotations[0].start, 0.0) if tier.annotations else 0.0
        outside = [(-math.inf, first), *([(document.end, math.inf)] if document.end else [])]
        uncoded = [(start - shift, end - shift) for start, end in [*tier.uncoded, *outside]]
        moved = ((start - shift, end - shift, label) for start, end, label in tier.annotations)
        return replace(
            tier, annotations=annotations_of(moved) if shift else tier.annotations, uncoded=uncoded
        )

    def series(self, source: Source, name: str | None = None) -> Series:
        series = self._document(source).series[name or source.name]
        return Series(series.times - source.file.offset, series.values)

    def _sound(self, source: Source) -> Iterator[Samples]:
        offset = source.file.offset
        silent = max(round(-offset * SAMPLE_RATE), 0)
        for first in range(0, silent, SAMPLE_RATE):
            yield np.zeros(min(SAMPLE_RATE, silent - first), np.float32)
        try:
            yield from sound(self._store.locate(source.file.digest), source.channel, max(offset, 0))
        except InputError as error:
            raise InputError(f"{source.file.name}: {error}") from None

    def recording(self, view: View) -> Recording:
        self._held.clear()
        recording = Recording(view.duration, language=view.language)
        for name, source in view.sources.items():
            if source.kind == "tier":
                recording.tiers[name] = self.tier(source)
            elif source.kind == "series":
                recording.series[name] = self.series(source)
            elif source.kind == "face":
                recording.face = {n: self.series(source, n) for n in self._document(source).series}
            elif not self._acoustics:
                recording.sound = partial(self._sound, source)
            else:
                heard, offset = self._acoustics(source), source.file.offset
                recording.voice = (
                    heard.series(heard.pitch, offset),
                    heard.series(heard.intensity, offset),
                )
        return recording
