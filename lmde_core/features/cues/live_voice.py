"""The prosodic cues of `Voice`, with running statistics in place of the whole recording's."""

import math
from collections import Counter, deque
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from lmde_core.features.cues.live_speech import Speech, Switch
from lmde_core.features.cues.prosody import QUIET_AND_LOUD, SHORTEST_SOUND, silence_level
from lmde_core.features.settings import CueSettings
from lmde_core.media.acoustics import TRACK_RATE, track_steps

_BINS = 400
_REFRESH_SAMPLES = 10


class _Histogram:
    def __init__(self, low: float, high: float) -> None:
        self._low, self._width, self._counts = low, (high - low) / _BINS, np.zeros(_BINS)

    def add(self, value: float) -> None:
        if math.isfinite(value):
            self._counts[min(max(int((value - self._low) / self._width), 0), _BINS - 1)] += 1

    def percentiles(self, percents: Sequence[float]) -> list[float]:
        totals = self._counts.cumsum()
        places = totals.searchsorted([percent / 100 * totals[-1] for percent in percents])
        return [self._low + (place + 0.5) * self._width for place in places.tolist()]


class LiveVoice:
    def __init__(self, switch: Switch, settings: CueSettings, phrasing: bool) -> None:
        self._switch, self._settings, self._phrasing = switch, settings, phrasing
        self._speech: Speech | None = None
        self._pitches, self._levels = _Histogram(3.0, 7.5), _Histogram(-140.0, 140.0)
        self._silence, self._low = math.inf, -math.inf
        self._edges = [
            ("", settings.edge_db, track_steps(settings.edge_seconds)),
            ("fast ", settings.fast_edge_db, track_steps(settings.fast_edge_seconds)),
        ]
        self._recent_levels = deque[float](maxlen=max(steps for *_, steps in self._edges) + 1)
        self._recent_pitches = deque[float](maxlen=track_steps(settings.downslope_seconds) + 1)
        self._streaks, self._on = Counter[str](), set[str]()
        self._count = self._voiced = 0
        self._amplitudes = 0.0

    @property
    def seconds(self) -> float:
        """How much it has been given."""
        return self._count / TRACK_RATE

    def take(self, pitch: float, level: float) -> None:
        """The next 10 ms, in hertz and decibels. Either may be NaN."""
        self._count += 1
        self._levels.add(level)
        if self._count % _REFRESH_SAMPLES == 0:
            quiet, loud = self._levels.percentiles(QUIET_AND_LOUD)
            self._silence = silence_level(quiet, loud, self._settings)
            [self._low] = self._pitches.percentiles([self._settings.low_pitch_percentile])
        if not math.isnan(level):
            self._follow_speech(level > self._silence)
            pitch = pitch if level > self._silence else math.nan
        self._follow_pitch(math.log(pitch) if pitch > 0 else math.nan)
        self._follow_level(level, pitch > 0)

    def _follow_speech(self, audible: bool) -> None:
        time = self._count / TRACK_RATE
        self._speech = self._speech or Speech(
            self._switch, self._settings, "acoustic ", self._phrasing
        )
        if self._changes("sound", audible, SHORTEST_SOUND):
            self._speech.voice(time, audible)
        # Whatever comes with the next sample is too late for what is due before it.
        self._speech.pass_until((self._count + 1) / TRACK_RATE)

    def _follow_pitch(self, pitch: float) -> None:
        settings, recent = self._settings, self._recent_pitches
        self._pitches.add(pitch)
        recent.append(pitch)
        self._cue("low pitch", pitch < self._low, settings.low_pitch_seconds)
        falls = len(recent) == recent.maxlen and recent[0] - pitch >= settings.downslope_drop
        self._cue("downslope", falls and all(b < a for a, b in pairwise(recent)))

    def _follow_level(self, level: float, voiced: bool) -> None:
        recent, soft = self._recent_levels, False
        recent.append(level)
        for speed, decibels, steps in self._edges:
            earlier = recent[-min(steps + 1, len(recent))]
            rise = max(level, self._silence) - max(earlier, self._silence)
            self._cue(f"{speed}energy drop", rise <= -decibels)
            self._cue(f"{speed}energy rise", rise >= decibels)
        if voiced and not math.isnan(level):
            amplitude = 10 ** (min(level, 300) / 20)
            self._voiced, self._amplitudes = self._voiced + 1, self._amplitudes + amplitude
            soft = amplitude < self._settings.soft_vowel_share * self._amplitudes / self._voiced
        self._cue("soft vowel", soft, SHORTEST_SOUND)

    def _cue(self, cue: str, holds: bool, seconds: float = 0.0) -> None:
        if self._changes(cue, holds, seconds):
            self._switch(self._count / TRACK_RATE, cue, holds)

    def _changes(self, name: str, holds: bool, seconds: float) -> bool:
        """A state comes on once its condition has held for `seconds`, and goes off with it."""
        streak = self._streaks[name] = self._streaks[name] + 1 if holds else 0
        if (streak >= track_steps(seconds) if holds else False) == (name in self._on):
            return False
        self._on ^= {name}
        return True
