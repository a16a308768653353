"""Events as sparse matrices with one row a frame. Frame k stands for the time k / FRAME_RATE."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

from lmde_core.arrays import Floats, Integers
from lmde_core.features.encodings import Encoding
from lmde_core.features.events import Events, count_cues

FRAME_RATE = 30


def _first_frame_from(seconds: Floats) -> Integers:
    return np.ceil(seconds * FRAME_RATE - 1e-6).astype(np.int64)


def frame_count(duration: float) -> int:
    return max(int(_first_frame_from(np.array(duration))), 1)


def frame_slices(spans: Floats) -> list[slice]:
    """The frames of each (start, end) row that has any."""
    return [slice(first, stop) for first, stop in _first_frame_from(spans).tolist() if stop > first]


def _covered(starts: Floats, ends: Floats, length: int) -> tuple[Integers, Integers]:
    """Every (span, frame) pair with start <= time < end. Even a point covers one frame."""
    first = _first_frame_from(starts)
    stop = np.clip(np.maximum(_first_frame_from(ends), first + 1), 0, length)
    first = np.clip(first, 0, length)
    sizes = stop - first
    spans = np.repeat(np.arange(len(sizes)), sizes)
    return spans, np.arange(len(spans)) + (first - np.cumsum(sizes) + sizes)[spans]


def label_frames(onsets: Floats, length: int, duration: float) -> Integers:
    """1 for `duration` seconds centred on each onset, else 0."""
    labels = np.zeros(length, np.int8)
    labels[_covered(onsets - duration / 2, onsets + duration / 2, length)[1]] = 1
    return labels


class FeatureSpace:
    """The columns of an expert's matrices: each cue under each encoding."""

    def __init__(self, cues: Sequence[str], encodings: Sequence[Encoding]) -> None:
        self.cues = list(cues)
        self.encodings = list(encodings)
        self._numbers = {cue: number for number, cue in enumerate(cues)}

    @classmethod
    def learn(
        cls, training: Iterable[Events | None], encodings: Sequence[Encoding], least_count: int = 1
    ) -> "FeatureSpace":
        """Keep the cues that occur at least `least_count` times in the training sessions."""
        counts = count_cues(training)
        return cls(sorted(cue for cue in counts if counts[cue] >= least_count), encodings)

    def describe(self, column: int) -> tuple[str, str]:
        cue, encoding = divmod(column, len(self.encodings))
        return self.cues[cue], self.encodings[encoding].describe()

    def frames(self, events: Events | None, length: int) -> csr_array | None:
        """One session's matrix, or None if it lacks the modality. Unknown cues are left out."""
        if events is None:
            return None
        numbers = np.array([self._numbers.get(cue, -1) for cue in events.cues], int)[events.kinds]
        known = numbers >= 0
        width = len(self.cues) * len(self.encodings)
        cells, values = [], []
        for offset, encoding in enumerate(self.encodings):
            starts, ends = encoding.spans(events.starts[known], events.ends[known])
            spans, frames = _covered(starts, ends, length)
            cells.append(frames * width + (numbers[known] * len(self.encodings) + offset)[spans])
            values.append(encoding.values(frames / FRAME_RATE - starts[spans]))
        cell, value = np.concatenate(cells), np.concatenate(values)
        order = np.argsort(cell, kind="stable")
        firsts = np.flatnonzero(np.diff(cell[order], prepend=-1))
        # Where two occurrences of a cue overlap, the stronger one counts.
        strongest = np.maximum.reduceat(value[order], firsts)
        rows, columns = np.divmod(cell[order][firsts], max(width, 1))
        bounds = np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=length))])
        indices = (columns.astype(np.int32), bounds.astype(np.int32))
        return csr_array((strongest, *indices), shape=(length, width))
