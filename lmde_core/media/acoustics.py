"""Pitch, intensity and waveform of a recording, on one grid of 100 values a second."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.media.sound import SAMPLE_RATE, Samples

TRACK_RATE = 100
HOP = SAMPLE_RATE // TRACK_RATE
_BLOCK, _MARGIN = 30 * SAMPLE_RATE, SAMPLE_RATE // 2
_INTENSITY_PITCH = 100.0  # sets Praat's window, to 32 ms


def track_steps(seconds: float) -> int:
    return max(round(seconds * TRACK_RATE), 1)


@dataclass(frozen=True)
class Acoustics:
    """Value k belongs to the time k / TRACK_RATE."""

    pitch: Floats  # Hz; NaN where unvoiced
    intensity: Floats  # dB
    peaks: Floats  # the largest absolute sample
    without_bleed: bool = False  # the listener's voice was taken out first


def analyse(sound: Iterable[Samples], pitch_floor: float, pitch_ceiling: float) -> Acoustics:
    """Praat's analyses, on overlapping blocks so that memory does not grow with the recording."""
    import parselmouth  # slow to import

    pitch, intensity, peaks = [np.zeros(0)], [np.zeros(0)], [np.zeros(0)]
    for block in _overlapping(sound):
        inner = np.abs(block[_MARGIN:-_MARGIN])
        peaks.append(np.maximum.reduceat(inner, np.arange(0, len(inner), HOP)))
        times = _MARGIN / SAMPLE_RATE + np.arange(len(peaks[-1])) / TRACK_RATE
        piece = parselmouth.Sound(block.astype(float), SAMPLE_RATE)
        # Praat centres each analysis in the sound, so its two sets of frames differ from ours.
        path = piece.to_pitch_ac(1 / TRACK_RATE, pitch_floor, pitch_ceiling=pitch_ceiling)
        nearest = np.round((times - path.x1) / path.dx).astype(int)
        pitch.append(path.selected_array["frequency"][nearest])
        level = piece.to_intensity(_INTENSITY_PITCH, 1 / TRACK_RATE)
        intensity.append(np.interp(times, level.xs(), np.maximum(level.values[0], 0.0)))
    hertz = np.concatenate(pitch)
    return Acoustics(
        np.where(hertz > 0, hertz, np.nan), np.concatenate(intensity), np.concatenate(peaks)
    )


def _overlapping(sound: Iterable[Samples]) -> Iterator[Samples]:
    """Blocks with a margin on both sides. The margins also keep very short clips analysable."""
    silence = np.zeros(_MARGIN, np.float32)
    held, size = [silence], _MARGIN
    for piece in sound:
        held.append(piece)
        size += len(piece)
        while size >= _BLOCK + 2 * _MARGIN:
            joined = np.concatenate(held)
            yield joined[: _BLOCK + 2 * _MARGIN]
            held, size = [joined[_BLOCK:]], size - _BLOCK
    if size > _MARGIN:
        yield np.concatenate([*held, silence])
