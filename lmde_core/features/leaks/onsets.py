"""Which events of an input would be the listener's if they started with the backchannels.

The start of a pause is not among them, nor one that only marks the end of the event before: a
response may be timed to either.
"""

import re

import numpy as np

from lmde_core.arrays import Flags
from lmde_core.features.leaks.probes import Probe

_PAUSE = re.compile(r"pause|silen|\b(sil|sp)\b", re.IGNORECASE)
_FADING = re.compile(r"\bbelow\b|^(low|high|unbroken)$")  # of a track; these start as sounds end
_TOUCHING = 0.011  # seconds
_LONGEST_JUMP = 0.2  # seconds; a track that jumps as a cue ends seems to move for a moment


def onsets(probe: Probe, is_tier: bool) -> Flags:
    events = probe.events
    lengths = events.ends - events.starts

    def labelled(pattern: re.Pattern[str]) -> Flags:
        return np.array([bool(pattern.search(cue)) for cue in events.cues], bool)[events.kinds]

    if probe.kind == "gaps" or (probe.kind == "other" and _PAUSE.search(probe.name)):
        return np.zeros(len(lengths), bool)
    if not is_tier:
        return ~labelled(_FADING) & ((lengths > _LONGEST_JUMP) | ~labelled(re.compile(" moves ")))
    is_pause = labelled(_PAUSE)
    cues = np.flatnonzero(~is_pause & (lengths > 2 * _TOUCHING))
    if not len(cues):
        return ~is_pause
    cues = cues[events.ends[cues].argsort()]
    last = events.ends[cues].searchsorted(events.starts + _TOUCHING, "right") - 1
    before = cues[np.maximum(last, 0)]
    follows = np.abs(events.ends[before] - events.starts) <= _TOUCHING
    if probe.kind == "other":  # where every moment has a label, a brief one is still an event
        follows &= 2 * lengths > lengths[before]
    return np.asarray(~is_pause & ~follows)
