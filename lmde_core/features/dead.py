"""Tracks and audio that are there but hold nothing, as from a microphone that was off."""

from collections.abc import Iterable

import numpy as np

from lmde_core.annotations.tiers import Series
from lmde_core.arrays import Floats
from lmde_core.features.cues.voice import QUIET_AND_LOUD, silence_level
from lmde_core.features.settings import CueSettings
from lmde_core.media.sound import Samples

_WINDOW = 512  # samples, as for the intensity that is measured offline
_ZERO_DB = 4e-10  # as a power


def is_constant(track: Series) -> bool:
    known = track.values[~np.isnan(track.values)]
    return not len(known) or bool(known.min() == known.max())


def is_toneless(pitch: Series) -> bool:
    """A monotone that starts and stops still tells when there is a voice."""
    voiced = pitch.values > 0
    steps = np.diff(pitch.times)
    unbroken = voiced.all() and (not len(steps) or steps.max() < 2 * np.median(steps))
    return not voiced.any() or bool(unbroken and is_constant(pitch))


def is_silent(decibels: Floats) -> bool:
    """Whether the cues would find no speech in it, whatever their settings."""
    if np.isnan(decibels).all():
        return True
    quiet, loud = np.nanpercentile(decibels, QUIET_AND_LOUD)
    return bool(silence_level(quiet, loud, CueSettings()) > loud)


def levels(sound: Iterable[Samples]) -> Floats:
    """In decibels."""
    powers, rest = [np.zeros(0)], np.zeros(0, np.float32)
    for piece in sound:
        held = np.concatenate([rest, piece])
        whole, rest = np.split(held, [len(held) - len(held) % _WINDOW])
        powers.append(whole.reshape(-1, _WINDOW).var(axis=1))
    return np.asarray(10 * np.log10(np.maximum(np.concatenate(powers) / _ZERO_DB, 1)))
