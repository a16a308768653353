"""Loads the data of a session's mapped tiers, on the session's clock."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from lmde_core.annotations.formats.media import sound
from lmde_core.annotations.sessions import FileRef, Source
from lmde_core.annotations.store import Store
from lmde_core.annotations.tiers import Annotation, Document, Series, Tier
from lmde_core.annotations.views import View
from lmde_core.errors import InputError
from lmde_core.features.acoustics import Acoustics, analyse
from lmde_core.features.settings import CueSettings


@dataclass
class Recording:
    """One direction of a session. Everything goes by the mapping's names."""

    duration: float
    tiers: dict[str, Tier] = field(default_factory=dict)
    series: dict[str, Series] = field(default_factory=dict)
    face: dict[str, Series] = field(default_factory=dict)
    voice: tuple[Series, Series] | None = None  # pitch and intensity, measured from audio
    language: str = ""


def analyse_source(source: Source, store: Store, floor: float, ceiling: float) -> Acoustics:
    try:
        return analyse(sound(store.locate(source.file.digest), source.channel), floor, ceiling)
    except InputError as error:
        raise InputError(f"{source.file.name}: {error}") from None


class Loader:
    def __init__(self, store: Store, acoustics: Callable[[Source], Acoustics]) -> None:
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
        tier, shift = self._document(source).tiers[source.name], source.file.offset
        if not shift:
            return tier
        moved = [
            Annotation(start - shift, end - shift, label) for start, end, label in tier.annotations
        ]
        return replace(tier, annotations=moved)

    def series(self, source: Source, name: str | None = None) -> Series:
        series = self._document(source).series[name or source.name]
        return Series(series.times - source.file.offset, series.values)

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
            else:
                heard, offset = self._acoustics(source), source.file.offset
                recording.voice = (
                    heard.series(heard.pitch, offset),
                    heard.series(heard.intensity, offset),
                )
        return recording
