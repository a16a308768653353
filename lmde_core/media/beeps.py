"""Finds the tone that a lab plays to align its recordings."""

from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lmde_core.media.sound import SAMPLE_RATE, Samples, sound

SEARCH_SECONDS = 30.0
_POINTED_SECONDS = 3  # searched after a moment that the user has pointed at
_WINDOW, _HOP = 512, 160  # samples
_LOWEST_HZ = 350  # above mains hum and most voices' fundamentals
_SHORTEST_WINDOWS = 8
_PURITY = 0.8  # the tone's share of the power
_FUNDAMENTAL = 0.01  # of the tone's power
_DRIFT = 0.004  # of its frequency; a voice's harmonics wander more


def find_beep(path: Path, since: float = 0.0, or_any_sound: bool = False) -> float | None:
    """When the first steady, pure tone within SEARCH_SECONDS after `since` begins.

    With `or_any_sound`, for a user who has pointed just before it, a clap or ding will do too.
    """
    wanted = (_POINTED_SECONDS if or_any_sound else SEARCH_SECONDS) * SAMPLE_RATE
    blocks, size = [np.zeros(0, np.float32)], 0
    with closing(sound(path, 0, since)) as stream:
        for block in stream:
            blocks.append(block)
            size += len(block)
            if size >= wanted:
                break
    samples = np.concatenate(blocks)
    if len(samples) < _WINDOW + _HOP * _SHORTEST_WINDOWS:
        return None
    onset = _tone_onset(samples)
    if onset is None and or_any_sound:
        level = np.abs(samples)
        loud = level > max(4 * level[: 2 * _HOP].max(), 0.05 * level.max())
        onset = int(loud.argmax()) if loud.any() else None
    return None if onset is None else round(since + onset / SAMPLE_RATE, 3)


def _tone_onset(samples: Samples) -> int | None:
    windows = sliding_window_view(samples, _WINDOW)[::_HOP] * np.hanning(_WINDOW)
    power = np.abs(np.fft.rfft(windows)) ** 2 + 1e-12
    lowest = _LOWEST_HZ * _WINDOW // SAMPLE_RATE
    bins = (lowest + power[:, lowest:-2].argmax(axis=1))[:, None] + np.arange(-2, 3)
    near = np.take_along_axis(power, bins, axis=1)
    frequency = (near * bins).sum(axis=1) / near.sum(axis=1)
    pure = (near.sum(axis=1) > _PURITY * power[:, 3:].sum(axis=1)) & (near.sum(axis=1) > 1e-3)
    # One harmonic of a hummed "um" can be as steady as a beep, but its fundamental gives it away.
    below = np.maximum((frequency[:, None] / np.arange(2, 6)).round().astype(int), 4)
    pure &= np.take_along_axis(power, below, axis=1).max(axis=1) < _FUNDAMENTAL * near[:, 2]
    runs = sliding_window_view(frequency, _SHORTEST_WINDOWS)
    steady = np.ptp(runs, axis=1) < _DRIFT * runs[:, 0]
    found = np.flatnonzero(steady & sliding_window_view(pure, _SHORTEST_WINDOWS).all(axis=1))
    if not len(found):
        return None
    # Windows are coarse: the tone starts where its own amplitude reaches half its steady level.
    first = max(int(found[0]) * _HOP - 2 * _WINDOW, 0)
    stretch = samples[first : int(found[0]) * _HOP + 2 * _WINDOW]
    phases = 2j * np.pi * frequency[found[0] + 2] / _WINDOW * np.arange(len(stretch))
    amplitude = np.abs(np.convolve(stretch * np.exp(phases), np.ones(_HOP), "same"))
    return first + int((amplitude > np.median(amplitude[-_WINDOW:]) / 2).argmax())
