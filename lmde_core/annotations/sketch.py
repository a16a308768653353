"""A few numbers that a tier shares with its copies, even corrected, shifted or cut ones.

A tier is cut into overlapping runs: of words, and of the gaps between its annotations. Each run is
hashed, and the smallest hashes are kept. They are the same sample of the runs in any copy.
"""

import base64
import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lmde_core.annotations.tiers import Annotation, fold

Hashes = NDArray[np.uint32]

SKETCH_SIZE = 64
_RUN_LENGTHS = (3, 6, 12)
_LEAST_WORDS_A_RUN = 6  # people often say the same three words
_LEAST_VOCABULARY = 20  # a few codes follow each other alike in every session
_GAP_STEP = 0.1  # seconds; coarse enough to survive an export at another frame rate
_CHANCE_MATCHES = 0.01  # for one run, in another tier of the same size and habits
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def sketch_of(annotations: Sequence[Annotation]) -> str:
    if len(annotations) < 2:
        return ""
    starts, _, labels = zip(*annotations, strict=True)
    gaps = np.round(np.diff(starts) / _GAP_STEP + 1e-3).astype(np.uint64)
    coded = {
        label: [zlib.crc32(word.encode(errors="replace")) for word in fold(label).split()]
        for label in set(labels)
    }
    words = np.array([code for label in labels for code in coded[label]], np.uint64)
    runs = _runs(gaps, 0)
    if len(np.unique(words)) >= _LEAST_VOCABULARY:
        runs += _runs(words, _LEAST_WORDS_A_RUN)
    hashes = np.unique(np.concatenate([np.zeros(0, np.uint32), *runs]))
    return base64.b64encode(hashes[:SKETCH_SIZE].astype("<u4").tobytes()).decode()


def hashes_in(sketch: str) -> Hashes:
    """Ascending."""
    return np.frombuffer(base64.b64decode(sketch), "<u4")


def _runs(symbols: NDArray[np.uint64], least: int) -> list[Hashes]:
    """Only runs that chance would not repeat, so that two regular grids are no copies."""
    count = len(symbols)
    alike = sum(uses * (uses - 1) for uses in Counter(symbols.tolist()).values())
    coincidence = (alike + 1) / (count * (count - 1) + 1)
    found, rolling = [], np.zeros(count, np.uint64)
    for length in range(1, min(max(_RUN_LENGTHS), count) + 1):
        rolling = (rolling[: count - length + 1] + symbols[length - 1 :] + 1) * _MULTIPLIER
        rolling ^= rolling >> np.uint64(29)
        rare = count * coincidence**length < _CHANCE_MATCHES
        if length in _RUN_LENGTHS and length >= least and rare:
            hashes = (rolling >> np.uint64(32)).astype(np.uint32)
            if len(np.unique(hashes)) >= 0.8 * len(hashes):  # else it goes round in circles
                found.append(hashes)
    return found
