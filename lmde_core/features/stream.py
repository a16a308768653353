"""Takes a speaker's input as it arrives, and gives the cues that start and end."""

import heapq
import math
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lmde_core import limits
from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.tiers import normalise
from lmde_core.features.cues.gaps import GAP_SECONDS, not_annotated
from lmde_core.features.cues.speech import LiveSpeech
from lmde_core.features.cues.table import WORD_TIMING
from lmde_core.features.experts import EXPERTS, experts_present, sources
from lmde_core.features.settings import CueSettings
from lmde_core.features.words.tokens import WordToken
from lmde_core.features.words.transcript import tokenise
from lmde_core.media.acoustics import TRACK_RATE
from lmde_core.media.live_pitch import PitchTracker
from lmde_core.media.sound import SAMPLE_RATE, Samples
from lmde_core.wording import quoted, some

_INSTANT = 1e-6


class CueChange(NamedTuple):
    """Sorts by time, with starts before ends."""

    time: float
    ends: bool
    expert: str
    cue: str

    def just_after(self) -> "CueChange":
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


def _parts_by_tier(tiers: SpeakerTiers) -> dict[str, str]:
    """For each tier that takes `begin` and `end`, its part of the mapping."""
    parts = {normalise(rule.track): str(rule.expert) for rule in tiers.thresholds}
    parts |= dict.fromkeys(map(normalise, tiers.prosody), "prosody")
    return parts | dict.fromkeys(map(normalise, (*tiers.visual, "face")), "visual")


class CueStream:
    """Times are seconds since the start. Input whose time has already passed counts from now."""

    def __init__(self, tiers: SpeakerTiers, settings: CueSettings, inputs: Collection[str]) -> None:
        """`inputs` names the tiers that will be given."""
        self.settings, self.now = settings, 0.0
        present = experts_present(tiers, inputs, can_parse=False)
        self.experts = [name for name in present if EXPERTS[name].live]
        self._tiers, self._lost = tiers, set[str]()
        self._changes: list[CueChange] = []
        self._inputs: list[tuple[float, bool, str, str, tuple[WordToken, ...]]] = []
        self._part_of = _parts_by_tier(tiers)
        self._live_cues = [
            expert.live(partial(self.switch, name), tiers, settings, inputs)
            for name, expert in EXPERTS.items()
            if expert.live
        ]

        self._speech, self._voiced = None, False
        if tiers.words in inputs:
            self._speech = LiveSpeech(self._timing, settings, WORD_TIMING, settings.phrasing)

        voice = {tiers.audio, tiers.pitch, tiers.intensity}
        self._tracker = PitchTracker(settings.pitch_floor, settings.pitch_ceiling)
        self._awaits_voice = not voice.isdisjoint(inputs)
        self._voice_steps, self._voice_stopped = 0, False

        for expert in self.experts:
            for name in set(sources(tiers)[expert]).difference(inputs):
                if not (name in voice and self._awaits_voice):
                    self.switch(expert, 0.0, not_annotated(name), True)

    def hear(self, samples: ArrayLike) -> None:
        """The next samples of the speaker's voice: mono, 16 kHz, between -1 and 1."""
        sound = checked_samples(samples)
        for first in range(0, len(sound), SAMPLE_RATE):
            pitches, levels = self._tracker.measure(sound[first : first + SAMPLE_RATE])
            for pitch, level in zip(pitches.tolist(), levels.tolist(), strict=True):
                self._voice(pitch, level)

    def measure(self, pitch: float = math.nan, intensity: float = math.nan) -> None:
        """The next 10 ms of the pitch and intensity tracks, in hertz and decibels."""
        self._voice(pitch, intensity)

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

    def tokens_end(self, time: float, tokens: Sequence[WordToken]) -> None:
        """`word_ends` for a text that is already tokenised."""
        self._queue(time, False, "", "", tuple(tokens))

    def begin(self, time: float, tier: str, label: str = "") -> None:
        """An annotation starts, such as `begin(3.2, "speaker gaze", "listener")`."""
        self._queue(time, False, self._known(tier), label)

    def end(self, time: float, tier: str, label: str = "") -> None:
        self._queue(time, True, self._known(tier), label)

    def switch(self, expert: str, time: float, cue: str, on: bool) -> None:
        """A cue by the name that the timeline and the rankings show."""
        heapq.heappush(self._changes, CueChange(max(time, self.now), not on, expert, cue))

    def changes_until(self, time: float) -> list[CueChange]:
        """Call it once all input from before `time` has been given."""
        while self._inputs and self._inputs[0][0] < time:
            at, second, tier, label, tokens = heapq.heappop(self._inputs)
            if tier:
                self._annotation(at, tier, label, on=not second)
            elif self._speech:
                self._word(self._speech, at, tokens, starts=second)
        if self._speech:
            self._speech.pass_until(time)
        overdue = self._voice_steps / TRACK_RATE + GAP_SECONDS
        if self._awaits_voice and self._voice_stopped != (overdue < time):
            self._voice_stopped = overdue < time
            at = overdue if self._voice_stopped else self.now
            for cues in self._live_cues:
                cues.on_voice_lost(at, self._voice_stopped)
        self.now = max(self.now, time)
        due = []
        while self._changes and self._changes[0].time < time:
            due.append(heapq.heappop(self._changes))
        return due

    def _known(self, tier: str) -> str:
        if normalise(tier) not in self._part_of:
            known = [name for name in self._part_of if name != "face" or self._tiers.face]
            others = f"only {some(known)}" if known else "nor any other for begin and end"
            raise ValueError(f"the model has no tier {quoted(tier)}, {others}")
        return normalise(tier)

    def check_time(self, time: float) -> None:
        if not time - self.now <= limits.SESSION_SECONDS or time == -math.inf:
            raise ValueError(f"times are seconds since the start, and {time} is too far ahead")

    def _queue(
        self, time: float, second: bool, tier: str, label: str, tokens: tuple[WordToken, ...] = ()
    ) -> None:
        """At one time, a word ends before the next starts, but an annotation begins first."""
        self.check_time(time)
        heapq.heappush(self._inputs, (max(time, self.now), second, tier, _text(label), tokens))

    def _annotation(self, time: float, tier: str, label: str, on: bool) -> None:
        for cues in self._live_cues:
            cues.on_annotation(time, self._part_of[tier], tier, label, on)

    def _voice(self, pitch: float, intensity: float) -> None:
        self._voice_steps += 1
        time = self._voice_steps / TRACK_RATE
        for cues in self._live_cues:
            cues.on_voice(time, pitch, intensity)

    def _timing(self, time: float, cue: str, on: bool) -> None:
        for cues in self._live_cues:
            cues.on_timing(time, cue, on)

    def _word(
        self, speech: LiveSpeech, time: float, tokens: Sequence[WordToken], starts: bool
    ) -> None:
        if not (starts or tokens or self._voiced):
            return  # a noise in a pause does not interrupt it
        speech.voice(time, True)
        speech.voice(time, starts)
        self._voiced = starts
        for token in tokens:
            for cues in self._live_cues:
                cues.on_word(time, token)
