"""Pitch and intensity from the latest window alone. Praat's pitch path needs the whole file."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lmde_core.arrays import Floats
from lmde_core.media.acoustics import HOP
from lmde_core.media.sound import SAMPLE_RATE, Samples

_PERIODS = 3  # of the lowest pitch, in a window
_VOICED = 0.45
_OCTAVE_COST = 0.03  # every multiple of a period correlates as well as the period
_HEARING_THRESHOLD = 4e-10  # Pa², as in Praat


class PitchTracker:
    """Autocorrelation, divided by that of the window (Boersma's method, without the path)."""

    def __init__(self, floor: float, ceiling: float) -> None:
        size = round(_PERIODS * SAMPLE_RATE / floor)
        self._window = np.hanning(size)
        self._lags = np.arange(int(SAMPLE_RATE / ceiling) - 1, int(SAMPLE_RATE / floor) + 2)
        self._size = 1 << (size + int(self._lags[-1])).bit_length()
        own = self._correlated(self._window[None])[0]
        self._taper = own[self._lags] / own[0]
        self._costs = _OCTAVE_COST * np.log2(self._lags[1:-1])
        self._held: Floats = np.zeros(size - HOP)

    def _correlated(self, windows: Floats) -> Floats:
        return np.fft.irfft(np.abs(np.fft.rfft(windows, self._size)) ** 2)

    def measure(self, samples: Samples) -> tuple[Floats, Floats]:
        """Hertz (NaN where unvoiced) and decibels, for each 10 ms that the samples complete."""
        held = self._held = np.concatenate([self._held, samples])
        if len(held) < len(self._window):
            return np.zeros(0), np.zeros(0)
        windows = sliding_window_view(held, len(self._window))[::HOP]
        self._held = held[len(windows) * HOP :].copy()
        sums = self._correlated((windows - windows.mean(axis=1, keepdims=True)) * self._window)
        power = np.maximum(sums[:, 0], 1e-300)
        likeness = sums[:, self._lags] / power[:, None] / self._taper
        before, middle, after = likeness[:, :-2], likeness[:, 1:-1], likeness[:, 2:]
        tops = np.where((middle > before) & (middle >= after), middle, -1.0)
        best = np.arange(len(tops)), (tops - self._costs).argmax(axis=1)
        bend = np.minimum(before[best] - 2 * middle[best] + after[best], -1e-12)
        lag = self._lags[1:-1][best[1]] + np.clip((before[best] - after[best]) / bend / 2, -1, 1)
        level = 10 * np.log10(power / (self._window @ self._window) / _HEARING_THRESHOLD)
        return np.where(tops[best] > _VOICED, SAMPLE_RATE / lag, np.nan), np.maximum(level, 0.0)
