"""Callers' labels as the integers that the chain counts with."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lmde_core.arrays import Integers

MOST_LABELS = 64


def encode_labels(
    y: Sequence[ArrayLike], classes: ArrayLike | None = None
) -> tuple[NDArray[Any], list[Integers]]:
    """The sorted classes, and each sequence's labels as indices into them.

    Labels that are all 0 or all 1 still make the two classes 0 and 1: a listener who never nods is
    ordinary data.
    """
    sequences = [np.asarray(labels) for labels in y]
    if not sequences or any(labels.ndim != 1 for labels in sequences):
        raise ValueError("y must be a list with a one-dimensional array of labels a sequence")
    if classes is None:
        # Labels come in stretches, and sorting one label a stretch is much quicker.
        firsts = [part for s in sequences for part in (s[:1], s[1:][s[1:] != s[:-1]])]
        classes = np.unique(np.concatenate(firsts))
        if set(classes.tolist()) <= {0, 1}:
            classes = np.array([0, 1], classes.dtype)
    classes = np.asarray(classes)
    if len(classes) > MOST_LABELS or (classes != classes).any():
        raise ValueError(f"y may hold at most {MOST_LABELS} different labels, and no NaN")
    return classes, [np.searchsorted(classes, labels) for labels in sequences]
