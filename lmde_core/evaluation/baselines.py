"""Listeners that respond at random. Their scores are means over many draws."""

from collections.abc import Callable

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.evaluation.peaks import Candidates, match
from lmde_core.features.events import Events

_DRAWS = 20
_CHANCE_SPACING = 1.0
_REFRACTORY_SECONDS = 0.8


def chance(
    onsets: Floats, duration: float, window: float, random: np.random.Generator
) -> Candidates:
    """Ignores the speaker: any second is as good as another."""
    count = max(int(duration / _CHANCE_SPACING), 1)
    return _in_random_order(
        lambda: (np.arange(count) + random.random()) * duration / count,
        onsets,
        duration,
        window,
        random,
    )


def pause_random(
    prosody: Events | None,
    onsets: Floats,
    duration: float,
    window: float,
    random: np.random.Generator,
) -> Candidates:
    """Responds at pauses that follow 0.7 s of speech, at least 0.8 s apart."""
    times: list[float] = []
    if prosody and "utterance" in prosody.cues:
        for end in prosody.ends[prosody.kinds == prosody.cues.index("utterance")].tolist():
            if end < duration and (not times or end - times[-1] >= _REFRACTORY_SECONDS):
                times.append(end)
    return _in_random_order(lambda: np.array(times), onsets, duration, window, random)


def _in_random_order(
    draw: Callable[[], Floats],
    onsets: Floats,
    duration: float,
    window: float,
    random: np.random.Generator,
) -> Candidates:
    hits = np.mean([match(random.permutation(draw()), onsets, window) for _ in range(_DRAWS)], 0)
    # A threshold of 1 - r then keeps the share r of the opportunities.
    heights = 1 - (np.arange(len(hits)) + 0.5) / max(len(hits), 1)
    return Candidates(heights, hits, len(onsets), duration)
