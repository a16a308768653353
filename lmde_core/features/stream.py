"""Takes a speaker's input as it arrives, and gives the cues that start and end."""

import heapq
import math
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lmde_core import limits
from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.tiers import normalise
from lmde_core.features.cues.gaps import GAP_SECONDS, lacking_tracks, not_annotated, not_measured
from lmde_core.features.cues.live_speech import Speech
from lmde_core.features.cues.live_voice import LiveVoice
from lmde_core.features.cues.phrasing import last_word
from lmde_core.features.cues.visual import gaze_away, looking_labels
from lmde_core.features.experts import experts_present, sources, tier_cue
from lmde_core.features.settings import CueSettings
from lmde_core.features.words.tokens import Token
from lmde_core.features.words.transcript import tokenise
from lmde_core.media.live_pitch import PitchTracker
from lmde_core.media.sound import SAMPLE_RATE, Samples
from lmde_core.wording import quoted, some

# Tags and parses depend on words that are not spoken yet.
LIVE_EXPERTS = ("prosody", "visual", "lexical")
_INSTANT = 1e-6


class Change(NamedTuple):
    """Sorts by time, with starts before ends."""

    time: float
    ends: bool
    expert: str
    cue: str

    def just_after(self) -> "Change":
        """A frame is decided at its time, from earlier input: a change at that time is too late."""
        return self._replace(time=self.time + _INSTANT)


def _text(label: str) -> str:
    if not isinstance(label, str):
        raise TypeError("a word or label must be text")
    return label


def checked_samples(samples: ArrayLike) -> Samples:
    sound = np.asarray(samples)
    if sound.ndim != 1 or (sound.size and sound.dtype.kind != "f"):
        raise ValueError("samples must be one channel of floats")
    return np.nan_to_num(sound.astype(np.float32), posinf=0.0, neginf=0.0)


class CueStream:
    """Times are seconds since the start. Input whose time has already passed counts from now."""

    def __init__(self, tiers: SpeakerTiers, settings: CueSettings, inputs: Collection[str]) -> None:
        """`inputs` names the tiers that will be given."""
        self.settings, self.now = settings, 0.0
        self.experts = [e for e in experts_present(tiers, inputs, False) if e in LIVE_EXPERTS]
        self._changes: list[Change] = []
        self._inputs: list[tuple[float, bool, str, str, tuple[Token, ...]]] = []
        self._expert_of = {normalise(rule.track): str(rule.expert) for rule in tiers.thresholds}
        for expert, names in [("prosody", tiers.prosody), ("visual", (*tiers.visual, "face"))]:
            self._expert_of |= dict.fromkeys(map(normalise, names), expert)
        self._away = {
            normalise(name): cue
            for name in tiers.visual
            if name in inputs and (cue := gaze_away(name, settings))
        }
        self._looks, self._looking = Counter[str](), looking_labels(settings)
        for cue in self._away.values():
            self.switch("visual", 0.0, cue, True)

        prosody, self._last_word = partial(self.switch, "prosody"), ""
        self._speech, self._voiced = None, False
        if tiers.words in inputs:
            self._speech = Speech(prosody, settings, "", settings.phrasing, self._at_pause)
        self._tracker = PitchTracker(settings.pitch_floor, settings.pitch_ceiling)
        self.voice = LiveVoice(prosody, settings, settings.phrasing and not self._speech)
        voice = {tiers.audio, tiers.pitch, tiers.intensity}
        given = {*inputs, *(() if voice.isdisjoint(inputs) else voice)}
        for expert in self.experts:
            for name in set(sources(tiers)[expert]) - given:
                self.switch(expert, 0.0, not_annotated(name), True)
        for cue in lacking_tracks(tiers, inputs):
            self.switch("prosody", 0.0, cue, True)
        self._tiers, self._lost = tiers, set[str]()
        self._awaits_voice, self._voice_stopped = not voice.isdisjoint(inputs), False

    def hear(self, samples: ArrayLike) -> None:
        """The next samples of the speaker's voice: mono, 16 kHz, between -1 and 1."""
        sound = checked_samples(samples)
        for first in range(0, len(sound), SAMPLE_RATE):
            pitches, levels = self._tracker.measure(sound[first : first + SAMPLE_RATE])
            for pitch, level in zip(pitches.tolist(), levels.tolist(), strict=True):
                self.voice.take(pitch, level)

    def measure(self, pitch: float = math.nan, intensity: float = math.nan) -> None:
        """The next 10 ms of the pitch and intensity tracks, in hertz and decibels."""
        self.voice.take(pitch, intensity)

    def lose(self, time: float, tier: str) -> None:
        """Nothing is known of a tier from this time, as when a tracker has failed."""
        self._mark(time, tier, lost=True)

    def regain(self, time: float, tier: str) -> None:
        self._mark(time, tier, lost=False)

    def _mark(self, time: float, tier: str, lost: bool) -> None:
        self.check_time(time)
        if tier not in self._tiers.tiers():
            raise ValueError(
                f"the model has no input {quoted(tier)}, only {some(self._tiers.tiers())}"
            )
        if lost != (tier in self._lost):
            self._lost ^= {tier}
            for expert in self.experts:
                if tier in sources(self._tiers)[expert]:
                    self.switch(expert, time, not_annotated(tier), lost)

    def word_starts(self, time: float) -> None:
        """The speaker is heard to say something, though not yet what."""
        self._queue(time, True, "", "")

    def word_ends(self, time: float, text: str) -> None:
        """With an empty text or a noise's tag, it was no speech."""
        self.tokens_end(time, tokenise(_text(text), self.settings))

    def tokens_end(self, time: float, tokens: Sequence[Token]) -> None:
        """`word_ends` for a text that is already tokenised."""
        self._queue(time, False, "", "", tuple(tokens))

    def begin(self, time: float, tier: str, label: str = "") -> None:
        """An annotation starts, such as `begin(3.2, "speaker gaze", "listener")`."""
        self._queue(time, False, self._known(tier), label)

    def end(self, time: float, tier: str, label: str = "") -> None:
        self._queue(time, True, self._known(tier), label)

    def switch(self, expert: str, time: float, cue: str, on: bool) -> None:
        """A cue by the name that the timeline and the rankings show."""
        heapq.heappush(self._changes, Change(max(time, self.now), not on, expert, cue))

    def changes_until(self, time: float) -> list[Change]:
        """Call it once all input from before `time` has been given."""
        while self._inputs and self._inputs[0][0] < time:
            at, second, tier, label, tokens = heapq.heappop(self._inputs)
            if tier:
                self._annotation(at, tier, label, on=not second)
            elif self._speech:
                self._word(self._speech, at, tokens, starts=second)
        if self._speech:
            self._speech.pass_until(time)
        overdue = self.voice.seconds + GAP_SECONDS
        if self._awaits_voice and self._voice_stopped != (overdue < time):
            self._voice_stopped = overdue < time
            at = overdue if self._voice_stopped else self.now
            for track in ("pitch", "intensity"):
                self.switch("prosody", at, not_measured(track), self._voice_stopped)
        self.now, due = max(self.now, time), []
        while self._changes and self._changes[0].time < time:
            due.append(heapq.heappop(self._changes))
        return due

    def _known(self, tier: str) -> str:
        if normalise(tier) not in self._expert_of:
            known = [name for name in self._expert_of if name != "face" or self._tiers.face]
            others = f"only {some(known)}" if known else "nor any other for begin and end"
            raise ValueError(f"the model has no tier {quoted(tier)}, {others}")
        return normalise(tier)

    def check_time(self, time: float) -> None:
        if not time - self.now <= limits.SESSION_SECONDS or time == -math.inf:
            raise ValueError(f"times are seconds since the start, and {time} is too far ahead")

    def _queue(
        self, time: float, second: bool, tier: str, label: str, tokens: tuple[Token, ...] = ()
    ) -> None:
        """At one time, a word ends before the next starts, but an annotation begins first."""
        self.check_time(time)
        heapq.heappush(self._inputs, (max(time, self.now), second, tier, _text(label), tokens))

    def _annotation(self, time: float, tier: str, label: str, on: bool) -> None:
        expert = self._expert_of[tier]
        self.switch(expert, time, tier_cue(tier, label, expert), on)
        if tier in self._away and normalise(label) in self._looking:
            before = self._looks[tier]
            self._looks[tier] = max(before + (1 if on else -1), 0)
            if bool(before) != bool(self._looks[tier]):
                self.switch(expert, time, self._away[tier], not on)

    def _word(self, speech: Speech, time: float, tokens: Sequence[Token], starts: bool) -> None:
        if not (starts or tokens or self._voiced):
            return  # a noise in a pause does not interrupt it
        speech.voice(time, True)
        speech.voice(time, starts)
        self._voiced = starts
        for token in tokens:
            self._last_word = token.word
            for expert, cues in [
                ("lexical", (token.word, *token.lexical)),
                ("prosody", token.prosodic),
            ]:
                for cue in filter(None, cues):
                    self._flash(expert, time, cue)

    def _at_pause(self, time: float) -> None:
        if self.settings.phrasing and self._last_word:
            self._flash("lexical", time, last_word(self._last_word))
        self._last_word = ""

    def _flash(self, expert: str, time: float, cue: str) -> None:
        self.switch(expert, time, cue, True)
        self.switch(expert, time, cue, False)
