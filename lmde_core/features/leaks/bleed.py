"""Takes the listener's voice out of the speaker's channel, given the listener's own channel.

No backchannel is looked at: how the voice gets across is measured where the listener sounds alone.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lmde_core.annotations.tiers import Series
from lmde_core.arrays import Flags, Floats
from lmde_core.features.cues.voice import QUIET_AND_LOUD, as_decibels
from lmde_core.media.sound import SAMPLE_RATE, Samples

Sound = Callable[[], Iterator[Samples]]
Spectra = NDArray[np.complex128]

_HOP = 512
_WINDOW = np.sin(np.pi * (np.arange(2 * _HOP) + 0.5) / (2 * _HOP))  # its squares add up to 1
_BLOCK = 256 * _HOP
_LEAST_FRAMES = 8
_SPEECH_RANGE_DB = 20  # below loud speech
_LEAST_SEPARATION_DB = 10  # between the channels' balance for one voice and for the other
_ABOVE_NOISE_DB = 5
_SAME_LEVEL_DB = 3
_LEAST_COHERENCE = 0.25  # the share of the bleed that a filter explains; with less, it is none
_LEAST_RESIDUE = 0.03  # a filter does worse on other sounds than on those that it was fitted to
_OVERSUBTRACTION = 6
_ECHO_DECAY_DB = 100  # a second


def _listener_alone(own: Floats, other: Floats) -> Flags | None:
    """The frames in which `own` holds only what comes across from `other`. Both are decibels."""
    if len(own) < _LEAST_FRAMES:
        return None
    quiet, loud = np.percentile(own, QUIET_AND_LOUD)
    balance = own - other
    speakers = np.median(balance[own >= loud - 2 * _SAME_LEVEL_DB])
    heard = balance < speakers - _LEAST_SEPARATION_DB
    heard &= other > np.percentile(other, QUIET_AND_LOUD[0]) + 2 * _ABOVE_NOISE_DB
    if not heard.any():
        return None
    heard &= other > np.percentile(other[heard], QUIET_AND_LOUD[1]) - _SPEECH_RANGE_DB
    alone: Flags = heard & (balance < np.percentile(balance[heard], 5) + _SAME_LEVEL_DB)
    is_faint = quiet + _SAME_LEVEL_DB < np.median(own[alone]) < loud - _SAME_LEVEL_DB
    return alone if is_faint and alone.sum() >= _LEAST_FRAMES else None


def _with_echo(times: Floats, level: Floats) -> Floats:
    """A level that falls no faster than a room's echo."""
    decay = _ECHO_DECAY_DB * times
    return np.asarray(np.maximum.accumulate(level + decay) - decay)


@dataclass(frozen=True)
class _Coupling:
    response: Spectra  # from the listener's channel to the speaker's
    residue: Floats  # for each frame, the most power that the filter may leave behind
    noise: float


def without_bleed(own: Sound, other: Sound) -> Sound | None:
    """The speaker's sound alone, or None if the listener cannot be found in it."""
    coupling = _coupling(own, other)
    if coupling is None:
        return None
    return lambda: _cancelled(own, other, coupling)


def _coupling(own: Sound, other: Sound) -> _Coupling | None:
    powers = np.hstack([[_power(x), _power(y)] for _, x, y in _frames(own, other)])
    levels = 10 * np.log10(powers)
    alone = _listener_alone(*levels)
    if alone is None:
        return None
    cross, theirs = np.zeros(_HOP + 1, complex), np.zeros(_HOP + 1)
    for rows, x, y in _frames(own, other):
        # Weighted so that frames into which the speaker strays count less.
        chosen = alone[rows]
        x, y, weights = x[chosen], y[chosen], 1 / powers[0, rows][chosen]
        cross += weights @ (x * y.conj())
        theirs += weights @ np.abs(y) ** 2
    response = cross / (theirs + 1e-5 * theirs.max())
    coherence = (response * cross.conj()).real.sum() / alone.sum()
    if coherence < _LEAST_COHERENCE:
        return None
    gain = np.median(powers[0, alone] / powers[1, alone]) * max(1 - coherence, _LEAST_RESIDUE)
    echo = _with_echo(np.arange(len(alone)) * _HOP / SAMPLE_RATE, levels[1])
    noise = float(np.percentile(powers[0], QUIET_AND_LOUD[0]))
    return _Coupling(response, _OVERSUBTRACTION * gain * 10 ** (echo / 10), noise)


def _cancelled(own: Sound, other: Sound, coupling: _Coupling) -> Iterator[Samples]:
    """Subtracts the filtered channel, and turns what may be left of it down to the noise."""
    tail, left = np.zeros(_HOP), sum(map(len, own()))
    for rows, x, y in _frames(own, other):
        rest = x - coupling.response * y
        power = _power(rest)
        wanted = np.maximum(power - coupling.residue[rows], np.minimum(power, coupling.noise))
        frames = np.fft.irfft(rest * np.sqrt(wanted / power)[:, None]) * _WINDOW
        samples = (frames[:, :_HOP] + np.vstack([tail, frames[:-1, _HOP:]])).ravel()
        tail = frames[-1, _HOP:]
        samples = samples[_HOP if rows.start == 0 else 0 :][:left]
        left -= len(samples)
        yield samples.astype(np.float32)


def _power(spectra: Spectra) -> Floats:
    return np.asarray((np.abs(spectra) ** 2).sum(axis=1) + 1e-9)


def _frames(own: Sound, other: Sound) -> Iterator[tuple[slice, Spectra, Spectra]]:
    """Both channels' short-time spectra, a block at a time, with the frames' numbers."""
    first, held = 0, np.zeros((2, _HOP))
    ours = _blocks(chain(own(), [np.zeros(2 * _HOP, np.float32)]))
    theirs = _blocks(chain(other(), repeat(np.zeros(_BLOCK, np.float32))))
    for x, y in zip(ours, theirs, strict=False):
        held = np.hstack([held[:, -_HOP:], [x, y[: len(x)]]])
        if held.shape[1] >= 2 * _HOP:
            spectra = np.fft.rfft(sliding_window_view(held, 2 * _HOP, axis=1)[:, ::_HOP] * _WINDOW)
            yield slice(first, first + spectra.shape[1]), spectra[0], spectra[1]
            first += spectra.shape[1]


def _blocks(sound: Iterable[Samples]) -> Iterator[Samples]:
    held: list[Samples] = []
    size = 0
    for piece in sound:
        held.append(piece)
        size += len(piece)
        while size >= _BLOCK:
            joined = np.concatenate(held)
            yield joined[:_BLOCK]
            held, size = [joined[_BLOCK:]], size - _BLOCK
    yield np.concatenate(held)


def bleed_in_track(intensity: Series, listeners: Series) -> Series | None:
    """1 where an uploaded intensity only follows the listener's, else 0. None if it never does."""
    times, own, theirs = intensity.times, as_decibels(intensity).values, as_decibels(listeners)
    if np.isnan(theirs.values).all():
        return None
    filled = np.nan_to_num(theirs.values, nan=np.nanmin(theirs.values))
    other, known = np.interp(times, theirs.times, filled), ~np.isnan(own)
    alone = _listener_alone(own[known], other[known])
    if alone is None:
        return None
    gain = np.median((own - other)[known][alone])
    return Series(times, (own < _with_echo(times, other) + gain + _SAME_LEVEL_DB).astype(float))


def silenced(intensity: Series, bleed: Series) -> Series:
    values = intensity.values
    quiet = np.minimum(values, np.nanpercentile(values, QUIET_AND_LOUD[0]))
    return Series(intensity.times, np.where(bleed.values, quiet, values))


def unvoiced(pitch: Series, bleed: Series) -> Series:
    theirs = np.interp(pitch.times, bleed.times, bleed.values) > 0
    return Series(pitch.times, np.where(theirs, np.nan, pitch.values))
