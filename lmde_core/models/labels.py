"""Callers' labels as the integers that the chain counts with."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lmde_core.arrays import Integers
from lmde_core.sequences import Sequences

MOST_LABELS = 64


def encode_labels(
    y: Sequence[ArrayLike] | Sequences, lengths: Sequence[int], classes: ArrayLike | None = None
) -> tuple[NDArray[Any], Integers]:
    """The sorted classes, and each frame's label as an index into them.

    Labels that are all 0 or all 1 still make the two classes 0 and 1: a listener who never nods is
    ordinary data.
    """
    if isinstance(y, Sequences):
        labels = y.table
    else:
        sequences = [np.asarray(labels) for labels in y]
        if not sequences or any(labels.ndim != 1 for labels in sequences):
            raise ValueError("y must be a list with a one-dimensional array of labels a sequence")
        if [len(sequence) for sequence in sequences] != list(lengths):
            raise ValueError("y must hold one label for each frame of each sequence of X")
        labels = np.concatenate(sequences)
    # Labels come in stretches, and looking up one label a stretch is much quicker.
    firsts = np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))
    if classes is None:
        classes = np.unique(labels[firsts])
        if set(classes.tolist()) <= {0, 1}:
            classes = np.array([0, 1], classes.dtype)
    classes = np.asarray(classes)
    has_nan = (classes != classes).any()  # np.isnan refuses labels that are words
    if len(classes) > MOST_LABELS or has_nan:
        raise ValueError(f"y may hold at most {MOST_LABELS} different labels, and no NaN")
    indices = np.searchsorted(classes, labels[firsts]).astype(np.int8)
    return classes, np.repeat(indices, np.diff(firsts, append=len(labels)))
