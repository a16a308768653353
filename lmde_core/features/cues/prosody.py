"""Prosodic events from pitch and intensity, whether measured here or uploaded."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lmde_core.annotations.tiers import Annotation, Series
from lmde_core.arrays import Flags, Floats
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import Span, labelled, lasting, merge, where
from lmde_core.media.acoustics import TRACK_RATE, track_steps

SHORTEST_SOUND = 0.05
QUIET_AND_LOUD = (5, 99)  # percentiles of intensity
_LEAST_CONTRAST_DB = 10  # between loud and quiet; with less, nobody speaks
_SEMITONE_BASE_HZ = 27.5  # openSMILE's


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
            cues["low pitch"] = lasting(where(self._times, low), settings.low_pitch_seconds)
            cues["downslope"] = self._falls(
                np.log(self.pitch), settings.downslope_drop, settings.downslope_seconds
            )
        for speed, decibels, seconds in [
            ("", settings.edge_db, settings.edge_seconds),
            ("fast ", settings.fast_edge_db, settings.fast_edge_seconds),
        ]:
            cues[f"{speed}energy drop"] = self._falls(
                self._level, decibels, seconds, steadily=False
            )
            cues[f"{speed}energy rise"] = self._falls(
                -self._level, decibels, seconds, steadily=False
            )
        amplitude = np.where(voiced, 10 ** (np.minimum(self._level, 300) / 20), np.nan)
        if not np.isnan(amplitude).all():
            soft = amplitude < settings.soft_vowel_share * np.nanmean(amplitude)
            cues["soft vowel"] = lasting(where(self._times, soft), SHORTEST_SOUND)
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
