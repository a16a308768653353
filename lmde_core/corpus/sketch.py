"""A few numbers that a tier shares with its copies, even corrected, shifted or cut ones.

A tier is cut into overlapping runs: of words, and of the gaps between its annotations. Each run is
hashed, and the smallest hashes are kept. They are the same sample of the runs in any copy.
"""

import base64
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lmde_core.annotations.tiers import Annotation, normalise

Hashes = NDArray[np.uint32]

SKETCH_SIZE = 64
_RUN_LENGTHS = (3, 6, 12)
_LEAST_WORDS_A_RUN = 6  # people often say the same three words
# The chance that two of a tier's words, or gaps, are equal, judged by runs of three. Above these,
# such as for parts of speech, different sessions share long runs too.
_MOST_COINCIDENCE = {"words": 0.14, "gaps": 0.3}
_GAP_STEPS = (0.1, 0.5)  # seconds; they survive another frame rate, and another coder
_CHANCE_MATCHES = 0.01  # for one run, in another tier of the same size and habits
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def sketch_of(annotations: Sequence[Annotation]) -> str:
    if len(annotations) < 2:
        return ""
    starts, _, labels = zip(*annotations, strict=True)
    coded = {
        label: [zlib.crc32(word.encode(errors="replace")) for word in normalise(label).split()]
        for label in set(labels)
    }
    words = np.array([code for label in labels for code in coded[label]], np.uint64)
    runs = _runs(words, _LEAST_WORDS_A_RUN, _MOST_COINCIDENCE["words"])
    for step in _GAP_STEPS:
        gaps = np.round(np.diff(starts) / step + 1e-3).astype(np.uint64)
        runs += _runs(gaps, 0, _MOST_COINCIDENCE["gaps"])
    hashes = np.unique(np.concatenate([np.zeros(0, np.uint32), *runs]))
    return base64.b64encode(hashes[:SKETCH_SIZE].astype("<u4").tobytes()).decode()


def hashes_in(sketch: str) -> Hashes:
    """Ascending."""
    return np.frombuffer(base64.b64decode(sketch), "<u4")


def _runs(symbols: NDArray[np.uint64], least: int, most_coincidence: float) -> list[Hashes]:
    """Only runs that chance would not repeat, so that two regular grids are no copies."""
    count, hashes = len(symbols), {}
    rolling = np.zeros(count, np.uint64)
    for length in range(1, min(max(_RUN_LENGTHS), count) + 1):
        rolling = (rolling[: count - length + 1] + symbols[length - 1 :] + 1) * _MULTIPLIER
        rolling ^= rolling >> np.uint64(29)
        hashes[length] = (rolling >> np.uint64(32)).astype(np.uint32)
    if 3 not in hashes:
        return []
    coincidence = max(_repeats(hashes[1], 1), _repeats(hashes[3], 0) ** (1 / 3))
    if coincidence > most_coincidence:
        return []
    return [
        hashes[length]
        for length in _RUN_LENGTHS
        if least <= length <= count and count * coincidence**length < _CHANCE_MATCHES
    ]


def _repeats(hashes: Hashes, unseen: int) -> float:
    """The chance that two of them are equal. `unseen` pairs are added, for a short tier."""
    uses = np.unique(hashes, return_counts=True)[1]
    return float((uses @ (uses - 1) + unseen) / (len(hashes) * (len(hashes) - 1) + 1))
