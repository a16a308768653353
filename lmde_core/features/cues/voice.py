"""Cues in pitch and intensity, whether measured here or uploaded, offline and live."""

import math
from collections import Counter, deque
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lmde_core.annotations.tiers import Annotation, Series
from lmde_core.arrays import Flags, Floats
from lmde_core.features.cues import table
from lmde_core.features.cues.live import Switch
from lmde_core.features.cues.speech import LiveSpeech
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import Span, labelled, lasting, merge, where
from lmde_core.media.acoustics import TRACK_RATE, track_steps

SHORTEST_SOUND = 0.05
QUIET_AND_LOUD = (5, 99)  # percentiles of intensity
_LEAST_CONTRAST_DB = 10  # between loud and quiet; with less, nobody speaks
_SEMITONE_BASE_HZ = 27.5  # openSMILE's
_BINS = 400
_REFRESH_SAMPLES = 10


class _EnergyEdge(NamedTuple):
    """The cues for intensity that falls or rises by `decibels` within `seconds`."""

    drop: str
    rise: str
    decibels: float
    seconds: float


def _energy_edges(settings: CueSettings) -> list[_EnergyEdge]:
    slow = (table.ENERGY_DROP.name, table.ENERGY_RISE.name)
    fast = (table.FAST_ENERGY_DROP.name, table.FAST_ENERGY_RISE.name)
    return [
        _EnergyEdge(*slow, settings.edge_db, settings.edge_seconds),
        _EnergyEdge(*fast, settings.fast_edge_db, settings.fast_edge_seconds),
    ]


def as_hertz(name: str, track: Series) -> Series:
    """Unvoiced frames, which programs write as 0, become missing."""
    values = np.where(track.values > 0, track.values, np.nan)
    semitones = "semitone" in name.lower()
    return Series(track.times, _SEMITONE_BASE_HZ * 2 ** (values / 12) if semitones else values)


def as_decibels(track: Series) -> Series:
    """A track that stays between 0 and 20, such as RMS energy or loudness, is an amplitude."""
    linear = not ((track.values < 0) | (track.values > 20)).any()
    return Series(track.times, 20 * np.log10(np.maximum(track.values, 1e-7))) if linear else track


def silence_level(quiet: float, loud: float, settings: CueSettings) -> float:
    """In a noisy recording, silence is louder than the setting expects."""
    if loud - quiet < _LEAST_CONTRAST_DB:
        return loud + _LEAST_CONTRAST_DB
    return max(loud - settings.silence_db, quiet + _LEAST_CONTRAST_DB / 2)


class Voice:
    """One speaker's tracks over a session. Either may be missing."""

    def __init__(
        self, pitch: Series | None, intensity: Series | None, duration: float, settings: CueSettings
    ) -> None:
        self._settings = settings
        self._times = np.arange(track_steps(duration)) / TRACK_RATE
        self.pitch, self._level = self._on_grid(pitch), self._on_grid(intensity)
        self.speech: list[Span] | None = None
        self._audible = np.ones(len(self._times), bool)
        if not np.isnan(self._level).all():
            quiet, loud = np.nanpercentile(self._level, QUIET_AND_LOUD)
            silence = silence_level(quiet, loud, settings)
            self._audible = self._level > silence
            sounds = merge(where(self._times, self._audible), settings.shortest_pause)
            self.speech = lasting(sounds, SHORTEST_SOUND)
            # Changes within silence are no edges, and pitch found there is crosstalk or hum.
            self._level = np.maximum(self._level, silence)
            self.pitch[~self._audible] = np.nan

    def _on_grid(self, track: Series | None) -> Floats:
        if track is None or len(track.times) < 2:
            return np.full(len(self._times), np.nan)
        after = np.clip(np.searchsorted(track.times, self._times), 1, len(track.times) - 1)
        distances = np.abs([track.times[after - 1] - self._times, track.times[after] - self._times])
        reach = 0.75 * max(float(np.median(np.diff(track.times))), 1 / TRACK_RATE)
        nearest = track.values[after - 1 + distances.argmin(axis=0)]
        smooth = np.interp(self._times, track.times, track.values)
        joined = ~np.isnan(smooth) & (distances.sum(axis=0) <= 2 * reach)
        return np.where(distances.min(axis=0) > reach, np.nan, np.where(joined, smooth, nearest))

    def events(self) -> list[Annotation]:
        settings, voiced = self._settings, ~np.isnan(self.pitch)
        cues = {}
        if voiced.any():
            low = self.pitch < np.percentile(self.pitch[voiced], settings.low_pitch_percentile)
            cues[table.LOW_PITCH.name] = lasting(
                where(self._times, low), settings.low_pitch_seconds
            )
            cues[table.DOWNSLOPE.name] = self._falls(
                np.log(self.pitch), settings.downslope_drop, settings.downslope_seconds
            )
        for drop, rise, decibels, seconds in _energy_edges(settings):
            cues[drop] = self._falls(self._level, decibels, seconds, steadily=False)
            cues[rise] = self._falls(-self._level, decibels, seconds, steadily=False)
        amplitude = np.where(voiced, 10 ** (np.minimum(self._level, 300) / 20), np.nan)
        if not np.isnan(amplitude).all():
            soft = amplitude < settings.soft_vowel_share * np.nanmean(amplitude)
            cues[table.SOFT_VOWEL.name] = lasting(where(self._times, soft), SHORTEST_SOUND)
        return [event for cue, spans in cues.items() for event in labelled(spans, cue)]

    def _falls(
        self, values: Floats, drop: float, seconds: float, steadily: bool = True
    ) -> list[Span]:
        """Where `values` falls by `drop` within `seconds`; `steadily`, at every step on the way."""
        steps = track_steps(seconds)
        if len(values) <= steps:
            return []
        falls: Flags = values[:-steps] - values[steps:] >= drop
        if steadily:
            falls &= sliding_window_view(np.diff(values) < 0, steps).all(axis=1)
            starts = self._times[:-steps][falls].tolist()
            return merge((start, start + steps / TRACK_RATE) for start in starts)
        return where(self._times[:-steps] + steps / TRACK_RATE / 2, falls)


class _RunningPercentiles:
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
    """The cues of `Voice`, with running statistics in place of the whole recording's."""

    def __init__(self, switch: Switch, settings: CueSettings, phrasing: bool) -> None:
        self._switch, self._settings, self._phrasing = switch, settings, phrasing
        self._speech: LiveSpeech | None = None
        self._pitches, self._levels = (
            _RunningPercentiles(3.0, 7.5),
            _RunningPercentiles(-140.0, 140.0),
        )
        self._silence, self._low = math.inf, -math.inf
        self._edges = [(edge, track_steps(edge.seconds)) for edge in _energy_edges(settings)]
        self._recent_levels = deque[float](maxlen=max(steps for _, steps in self._edges) + 1)
        self._recent_pitches = deque[float](maxlen=track_steps(settings.downslope_seconds) + 1)
        self._streaks, self._on = Counter[str](), set[str]()
        self._count = self._voiced = 0
        self._amplitudes = 0.0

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
        if self._speech is None:
            cues = table.ACOUSTIC_TIMING
            self._speech = LiveSpeech(self._switch, self._settings, cues, self._phrasing)
        if self._changes("sound", audible, SHORTEST_SOUND):
            self._speech.voice(time, audible)
        # Whatever comes with the next sample is too late for what is due before it.
        self._speech.pass_until((self._count + 1) / TRACK_RATE)

    def _follow_pitch(self, pitch: float) -> None:
        settings, recent = self._settings, self._recent_pitches
        self._pitches.add(pitch)
        recent.append(pitch)
        self._cue(table.LOW_PITCH.name, pitch < self._low, settings.low_pitch_seconds)
        falls = len(recent) == recent.maxlen and recent[0] - pitch >= settings.downslope_drop
        self._cue(table.DOWNSLOPE.name, falls and all(b < a for a, b in pairwise(recent)))

    def _follow_level(self, level: float, voiced: bool) -> None:
        recent, soft = self._recent_levels, False
        recent.append(level)
        for edge, steps in self._edges:
            earlier = recent[-min(steps + 1, len(recent))]
            rise = max(level, self._silence) - max(earlier, self._silence)
            self._cue(edge.drop, rise <= -edge.decibels)
            self._cue(edge.rise, rise >= edge.decibels)
        if voiced and not math.isnan(level):
            amplitude = 10 ** (min(level, 300) / 20)
            self._voiced += 1
            self._amplitudes += amplitude
            soft = amplitude < self._settings.soft_vowel_share * self._amplitudes / self._voiced
        self._cue(table.SOFT_VOWEL.name, soft, SHORTEST_SOUND)

    def _cue(self, cue: str, holds: bool, seconds: float = 0.0) -> None:
        if self._changes(cue, holds, seconds):
            self._switch(self._count / TRACK_RATE, cue, holds)

    def _changes(self, name: str, holds: bool, seconds: float) -> bool:
        """A state comes on once its condition has held for `seconds`, and goes off with it."""
        streak = self._streaks[name] = self._streaks[name] + 1 if holds else 0
        is_on = holds and streak >= track_steps(seconds)
        if is_on == (name in self._on):
            return False
        self._on ^= {name}
        return True
