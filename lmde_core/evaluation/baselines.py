"""Listeners that respond at random. Their scores are means over many draws."""

from collections.abc import Callable

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.evaluation.peaks import Candidates, Truth
from lmde_core.features.events import Events

_DRAWS = 20
_CHANCE_SPACING = 1.0
_REFRACTORY_SECONDS = 0.8


def chance(truth: Truth, random: np.random.Generator) -> Candidates:
    """Ignores the speaker: any second is as good as another."""
    count = int(truth.seconds / _CHANCE_SPACING)
    ends = np.cumsum(np.diff(truth.spans))

    def draw() -> Floats:
        elapsed = (np.arange(count) + random.random()) * truth.seconds / max(count, 1)
        span = np.searchsorted(ends, elapsed)
        return np.asarray(truth.spans[span, 1] - (ends[span] - elapsed))

    return _in_random_order(draw, truth, random)


def pause_random(prosody: Events | None, truth: Truth, random: np.random.Generator) -> Candidates:
    """Responds at pauses that follow 0.7 s of speech, at least 0.8 s apart."""
    times: list[float] = []
    cue = next(
        (c for c in ("utterance", "acoustic utterance") if prosody and c in prosody.cues), ""
    )
    if prosody and cue:
        ends = prosody.ends[prosody.kinds == prosody.cues.index(cue)]
        for end in ends[truth.covers(ends)].tolist():
            if not times or end - times[-1] >= _REFRACTORY_SECONDS:
                times.append(end)
    return _in_random_order(lambda: np.array(times), truth, random)


def _in_random_order(
    draw: Callable[[], Floats], truth: Truth, random: np.random.Generator
) -> Candidates:
    hits = np.mean([truth.hits(random.permutation(draw())) for _ in range(_DRAWS)], axis=0)
    # A threshold of 1 - r then keeps the share r of the opportunities.
    return truth.candidates(1 - (np.arange(len(hits)) + 0.5) / max(len(hits), 1), hits)
