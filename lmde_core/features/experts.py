"""Which events each built-in expert sees."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Literal, get_args

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.tiers import Annotation, annotations_of, normalise
from lmde_core.features.cues.gaps import lacking_tracks, not_annotated, track_gaps
from lmde_core.features.cues.phrasing import last_word_events, phrase_events
from lmde_core.features.cues.prosody import Voice, as_decibels, as_hertz
from lmde_core.features.cues.syntax import parse
from lmde_core.features.cues.visual import face_events, gaze_complement, threshold_events
from lmde_core.features.events import Events
from lmde_core.features.recording import Recording
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import Span, labelled, merge
from lmde_core.features.words.transcript import Word, speech_events, split_words

EXPERT_TITLES = {
    "prosody": "Prosody",
    "visual": "Visual",
    "lexical": "Lexical",
    "pos": "Part of speech",
    "syntax": "Syntax",
}
ExpertName = Literal["prosody", "visual", "lexical", "pos", "syntax"]
EXPERTS: tuple[ExpertName, ...] = get_args(ExpertName)


def sources(speaker: SpeakerTiers) -> dict[str, tuple[str, ...]]:
    """The tiers behind each expert that has any. Words stand in for absent POS and syntax tiers."""
    parts = speaker.parts()

    def tracks(expert: str) -> tuple[str, ...]:
        return tuple(rule.track for rule in speaker.thresholds if rule.expert == expert)

    voice = parts["audio"] + parts["pitch"] + parts["intensity"]
    experts = {
        "prosody": parts["words"] + voice + parts["prosody"] + tracks("prosody"),
        "visual": parts["visual"] + parts["face"] + tracks("visual"),
        "lexical": parts["words"],
        "pos": parts["pos"] or parts["words"],
        "syntax": parts["syntax"] or parts["words"],
    }
    return {expert: tiers for expert, tiers in experts.items() if tiers}


def parsed_experts(speaker: SpeakerTiers) -> list[str]:
    """The experts whose events a parser must supply."""
    return [name for name in ("pos", "syntax") if speaker.words and not getattr(speaker, name)]


def experts_present(speaker: SpeakerTiers, tiers: Collection[str], can_parse: bool) -> list[str]:
    """The experts that a session with these mapped tiers has."""
    return [
        expert
        for expert, needed in sources(speaker).items()
        if any(name in tiers for name in needed)
        if can_parse or expert not in parsed_experts(speaker)
    ]


class Speaker:
    """What the speaker does in one recording."""

    def __init__(self, recording: Recording, tiers: SpeakerTiers, settings: CueSettings) -> None:
        self._recording, self._tiers, self._settings = (
            recording.without_dead(tiers),
            tiers,
            settings,
        )
        self._held = recording.held(tiers)

    @cached_property
    def words(self) -> list[Word] | None:
        transcript = self._recording.tiers.get(self._tiers.words or "")
        return split_words(transcript.annotations, self._settings) if transcript else None

    @cached_property
    def voice(self) -> Voice | None:
        """From the audio, or from uploaded tracks where there is none."""
        recording, names = self._recording, self._tiers
        pitch = recording.series.get(names.pitch or "")
        level = recording.series.get(names.intensity or "")
        tracks = recording.voice or (
            pitch and as_hertz(names.pitch or "", pitch),
            level and as_decibels(level),
        )
        return Voice(*tracks, recording.duration, self._settings) if any(tracks) else None

    @cached_property
    def speech(self) -> list[Span]:
        if self.words is None:
            return (self.voice and self.voice.speech) or []
        return merge((word[:2] for word in self.words), self._settings.shortest_pause)

    def events(self, can_parse: bool) -> dict[str, Events]:
        """Each expert's events. An expert with none of its tiers is absent."""
        recording, tiers = self._recording, self._tiers
        present = recording.held(tiers)
        experts = experts_present(tiers, self._held, can_parse)
        events = {expert: self._from_tiers(expert) for expert in experts}
        for rule in tiers.thresholds:
            if rule.track in recording.series:
                events[rule.expert] += threshold_events(rule, recording.series[rule.track])
        if recording.face:
            events["visual"] += face_events(recording.face, self._settings)
        for expert, gap in track_gaps(recording, tiers):
            events[expert].append(gap)
        if self.voice:
            events["prosody"] += self._from_voice(self.voice)
            for cue in lacking_tracks(tiers, present):
                events["prosody"].append(Annotation(0.0, recording.duration, cue))
            present |= {tiers.audio or "", tiers.pitch or "", tiers.intensity or ""}
        if self.words is not None:
            self._add_words(self.words, events)
        if self._settings.phrasing and self.speech:
            events["prosody"] += phrase_events(self.speech, recording.duration)
            if self.words:
                events["lexical"] += last_word_events(self.words, self.speech)
        for expert in experts:
            # Gives the expert a way to tell "not annotated" from "never happened".
            for name in sources(tiers)[expert]:
                spans = recording.uncoded(name) if name in present else [(0.0, recording.duration)]
                events[expert] += labelled(spans, not_annotated(name))
        return {expert: Events.of(found) for expert, found in events.items()}

    def _from_tiers(self, expert: str) -> list[Annotation]:
        events = []
        for name in self._tiers.parts().get(expert, ()):
            if tier := self._recording.tiers.get(name):
                events += _tier_events(name, tier.annotations, expert)
                if expert == "visual":
                    events += gaze_complement(
                        name, tier.annotations, self._recording.duration, self._settings
                    )
        return events

    def _from_voice(self, voice: Voice) -> list[Annotation]:
        if voice.speech is None:
            return voice.events()
        pause = self._settings.shortest_pause
        return voice.events() + speech_events(
            voice.speech, self._recording.duration, pause, "acoustic "
        )

    def _add_words(self, words: list[Word], events: dict[str, list[Annotation]]) -> None:
        events["lexical"] += annotations_of(
            (start, end, cue) for start, end, t in words for cue in (t.word, *t.lexical) if cue
        )
        events["prosody"] += [
            Annotation(start, end, cue) for start, end, t in words for cue in t.prosodic
        ]
        events["prosody"] += speech_events(
            self.speech, self._recording.duration, self._settings.shortest_pause
        )
        if wanted := [expert for expert in parsed_experts(self._tiers) if expert in events]:
            parsed = parse(words, self._recording.language)
            for expert in wanted:
                events[expert] += parsed[expert]


def tier_cue(tier: str, label: str, expert: str) -> str:
    value = normalise(label).upper() if expert in ("pos", "syntax") else normalise(label)
    return f"{normalise(tier)}: {value}" if value else normalise(tier)


def _tier_events(tier: str, annotations: Sequence[Annotation], expert: str) -> list[Annotation]:
    cues = {label: tier_cue(tier, label, expert) for label in {a.label for a in annotations}}
    return [Annotation(start, end, cues[label]) for start, end, label in annotations]
