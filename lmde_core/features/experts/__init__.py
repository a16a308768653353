"""The experts, and the speaker whom they watch. Each file here defines one, as `EXPERT`."""

import importlib
import pkgutil
from collections.abc import Collection, Iterable
from functools import cached_property

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.tiers import Annotation
from lmde_core.errors import InputError
from lmde_core.features.cues.gaps import not_annotated, track_gaps
from lmde_core.features.cues.syntax import parse
from lmde_core.features.cues.tiers import tier_events
from lmde_core.features.cues.visual import gaze_complement, threshold_events
from lmde_core.features.cues.voice import Voice, as_decibels, as_hertz
from lmde_core.features.events import Events
from lmde_core.features.expert import Expert
from lmde_core.features.frames import frame_count
from lmde_core.features.recording import Recording
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import Span, labelled, merge
from lmde_core.features.words.transcript import Word, split_words
from lmde_core.wording import quoted


class ExpertNotInstalled(InputError):
    """A spec or a model file is sound, but was made where there were other experts."""


class Speaker:
    """What the speaker does in one recording. Experts share what is worked out here."""

    def __init__(self, recording: Recording, tiers: SpeakerTiers, settings: CueSettings) -> None:
        self.recording = recording.without_dead(tiers)
        self.tiers, self.settings = tiers, settings
        self._held = recording.held(tiers)

    @cached_property
    def words(self) -> list[Word] | None:
        transcript = self.recording.tiers.get(self.tiers.words or "")
        return split_words(transcript.annotations, self.settings) if transcript else None

    @cached_property
    def parsed(self) -> dict[str, list[Annotation]]:
        """The parser's events, under "pos" and "syntax"."""
        return parse(self.words or [], self.recording.language)

    @cached_property
    def voice(self) -> Voice | None:
        """From the audio, or from uploaded tracks where there is none."""
        recording, tiers = self.recording, self.tiers
        if recording.voice:
            return Voice(*recording.voice, recording.duration, self.settings)
        pitch = recording.series.get(tiers.pitch or "")
        level = recording.series.get(tiers.intensity or "")
        if not (pitch or level):
            return None
        hertz = as_hertz(tiers.pitch or "", pitch) if pitch else None
        decibels = as_decibels(level) if level else None
        return Voice(hertz, decibels, recording.duration, self.settings)

    @cached_property
    def speech(self) -> list[Span]:
        """By the words or, without any, by the voice."""
        if self.words is not None:
            return merge((word[:2] for word in self.words), self.settings.shortest_pause)
        if self.voice and self.voice.speech:
            return self.voice.speech
        return []

    def mapped_events(self, part: str) -> list[Annotation]:
        """The labels of the tiers that are mapped to a part, and the events of its thresholds."""
        recording, events = self.recording, []
        for name in self.tiers.parts()[part]:
            if tier := recording.tiers.get(name):
                events += tier_events(name, tier.annotations, part)
                if part == "visual":
                    events += gaze_complement(
                        name, tier.annotations, recording.duration, self.settings
                    )
        for rule in self.tiers.thresholds:
            if rule.expert == part and rule.track in recording.series:
                events += threshold_events(rule, recording.series[rule.track])
        return events

    def gaps(self, part: str) -> list[Annotation]:
        """Where the tracks of the `prosody` or the `visual` part have no values."""
        return [gap for owner, gap in self._gaps if owner == part]

    def events(self, can_parse: bool) -> dict[str, Events]:
        """Each expert's events and tracks. An expert with none of its tiers is absent."""
        length, found = frame_count(self.recording.duration), {}
        for name in experts_present(self.tiers, self._held, can_parse):
            cues = [*EXPERTS[name].cues(self), *self._not_annotated(sources(self.tiers)[name])]
            found[name] = Events.with_tracks(cues, length)
        return found

    @cached_property
    def _gaps(self) -> list[tuple[str, Annotation]]:
        return list(track_gaps(self.recording, self.tiers))

    def _not_annotated(self, names: Iterable[str]) -> list[Annotation]:
        """These give an expert a way to tell "not annotated" from "never happened"."""
        recording, tiers = self.recording, self.tiers
        present = recording.held(tiers)
        if self.voice:
            present |= {tiers.audio or "", tiers.pitch or "", tiers.intensity or ""}
        events = []
        for name in names:
            spans = recording.uncoded(name) if name in present else [(0.0, recording.duration)]
            events += labelled(spans, not_annotated(name))
        return events


def sources(speaker: SpeakerTiers) -> dict[str, tuple[str, ...]]:
    """The tiers behind each expert that has any. Words stand in for those that a parser gives."""
    found = {}
    for name, expert in EXPERTS.items():
        if expert.needs_parser(speaker):
            found[name] = speaker.parts()["words"]
        elif tiers := expert.mapped_tiers(speaker):
            found[name] = tiers
    return found


def parsed_experts(speaker: SpeakerTiers) -> list[str]:
    """The experts whose events a parser must supply."""
    return [name for name, expert in EXPERTS.items() if expert.needs_parser(speaker)]


def experts_present(speaker: SpeakerTiers, tiers: Collection[str], can_parse: bool) -> list[str]:
    """The experts that a session with these mapped tiers has."""
    unavailable = [] if can_parse else parsed_experts(speaker)
    return [
        name
        for name, needed in sources(speaker).items()
        if name not in unavailable and any(tier in tiers for tier in needed)
    ]


def any_live(names: Iterable[str]) -> bool:
    return any(EXPERTS[name].live for name in names)


def require_installed(names: Iterable[str]) -> None:
    for name in names:
        if name not in EXPERTS:
            raise ExpertNotInstalled(
                f"the expert {quoted(name)} is not installed; there are {', '.join(EXPERTS)}"
            )


def _installed() -> dict[str, Expert]:
    found: dict[str, Expert] = {}
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        expert = importlib.import_module(module.name).EXPERT
        if expert.name in found:
            raise ValueError(f"{module.name}: another expert is already named {expert.name!r}")
        found[expert.name] = expert
    return {name: found[name] for name in sorted(found, key=lambda name: (found[name].order, name))}


# Last, because the experts' files import `Speaker` from here.
EXPERTS = _installed()
