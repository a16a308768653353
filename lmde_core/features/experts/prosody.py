"""How the speaker sounds: pauses, pitch and intensity."""

from lmde_core.annotations.tiers import Annotation
from lmde_core.features.cues.gaps import lacking_tracks, not_measured
from lmde_core.features.cues.live import LiveCues
from lmde_core.features.cues.speech import phrase_events, speech_events
from lmde_core.features.cues.table import ACOUSTIC_TIMING, inputs_needed
from lmde_core.features.cues.tiers import tier_cue
from lmde_core.features.cues.voice import LiveVoice
from lmde_core.features.cues.words import marked_prosody_events
from lmde_core.features.encodings import AFTER_CHANGES, steps
from lmde_core.features.expert import Expert
from lmde_core.features.experts import Speaker
from lmde_core.features.words.tokens import WordToken


def _cues(speaker: Speaker) -> list[Annotation]:
    duration, shortest_pause = speaker.recording.duration, speaker.settings.shortest_pause
    events = speaker.mapped_events("prosody") + speaker.gaps("prosody")
    if voice := speaker.voice:
        events += voice.events()
        if voice.speech is not None:
            events += speech_events(voice.speech, duration, shortest_pause, ACOUSTIC_TIMING)
        for cue in lacking_tracks(speaker.tiers, speaker.recording.held(speaker.tiers)):
            events.append(Annotation(0.0, duration, cue))
    if speaker.words is not None:
        events += marked_prosody_events(speaker.words)
        events += speech_events(speaker.speech, duration, shortest_pause)
    if speaker.settings.phrasing:
        events += phrase_events(speaker.speech, duration)
    return events


class _LiveProsody(LiveCues):
    def start(self) -> None:
        phrases_by_voice = self.settings.phrasing and self.tiers.words not in self.given
        self._voice = LiveVoice(self.switch, self.settings, phrases_by_voice)
        for cue in lacking_tracks(self.tiers, self.given):
            self.switch(0.0, cue, True)

    def on_word(self, time: float, token: WordToken) -> None:
        for cue in token.prosodic:
            self.flash(time, cue)

    def on_timing(self, time: float, cue: str, on: bool) -> None:
        self.switch(time, cue, on)

    def on_voice(self, time: float, pitch: float, intensity: float) -> None:
        self._voice.take(pitch, intensity)

    def on_voice_lost(self, time: float, lost: bool) -> None:
        for track in ("pitch", "intensity"):
            self.switch(time, not_measured(track), lost)

    def on_annotation(self, time: float, part: str, tier: str, label: str, on: bool) -> None:
        if part == "prosody":
            self.switch(time, tier_cue(tier, label, part), on)


EXPERT = Expert(
    name="prosody",
    title="Prosody",
    description="Cues in how the speaker sounds: pauses, pitch and intensity.",
    reads=("words", "audio", "pitch", "intensity", "prosody"),
    cues=_cues,
    encodings=(*AFTER_CHANGES, *steps("start", -2, -1, -0.5, 0)),
    by_default=True,
    live=_LiveProsody,
    cue_inputs=inputs_needed,
    order=1,
)
