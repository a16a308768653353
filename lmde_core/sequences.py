"""Many sequences as one table of rows, so that subsets cost no copy of the features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmde_core.arrays import Frames, Integers


@dataclass(frozen=True)
class Sequences:
    """Sequences of the given `lengths`, end to end. Frame t is row `rows[t]` of `table`.

    `table` is a CSR or a dense array. Without `rows` it has one row a frame.
    """

    table: Frames
    lengths: tuple[int, ...]
    rows: Integers | None = None

    def take(self, frames: Integers, lengths: tuple[int, ...]) -> "Sequences":
        return Sequences(self.table, lengths, frames if self.rows is None else self.rows[frames])

    def split(self, values: NDArray[Any]) -> list[NDArray[Any]]:
        """One value a frame, as a list with an array a sequence."""
        return np.split(values, np.cumsum(self.lengths)[:-1])

    def split_rows(self, values: NDArray[Any]) -> list[NDArray[Any]]:
        """The same for one value a row of the table."""
        by_frame = values if self.rows is None else values[self.rows]
        return [by_frame] if len(self.lengths) == 1 else self.split(by_frame)

    def as_list(self) -> list[Frames]:
        rows = np.arange(sum(self.lengths)) if self.rows is None else self.rows
        return [self.table[part] for part in self.split(rows)]


def stacked(X: "Sequence[Frames] | Sequences") -> Sequences:
    """Check a caller's list of (frames, features) arrays, and join them."""
    if isinstance(X, Sequences):
        return X
    arrays: list[Frames] = [
        frames if sparse.issparse(frames) else np.asarray(frames) for frames in X
    ]
    if not arrays:
        raise ValueError("X holds no sequence")
    if is_sparse := any(map(sparse.issparse, arrays)):
        arrays = [
            f if getattr(f, "format", "") == "csr" or f.ndim != 2 else sparse.csr_array(f)
            for f in arrays
        ]
    for index, frames in enumerate(arrays):
        if frames.ndim != 2 or frames.shape[0] == 0:
            raise ValueError(f"X[{index}] must be a (frames, features) array of one frame or more")
        if frames.shape[1] != arrays[0].shape[1]:
            raise ValueError(
                f"X[{index}] has {frames.shape[1]} features, but X[0] has {arrays[0].shape[1]}"
            )
        if not np.isfinite(frames.data if is_sparse else frames).all():
            raise ValueError(f"X[{index}] holds a NaN or an infinite value")
    table = _joined(arrays) if is_sparse else np.concatenate(arrays)
    return Sequences(table, tuple(frames.shape[0] for frames in arrays))


def _joined(arrays: list[Frames]) -> sparse.csr_array:
    """scipy's `vstack` without its checks, which take as long as a prediction."""
    values = np.concatenate([part.data[: part.indptr[-1]] for part in arrays])
    columns = np.concatenate([part.indices[: part.indptr[-1]] for part in arrays])
    frames, row = sum(part.shape[0] for part in arrays), 0
    bounds = np.zeros(frames + 1, np.int32 if len(values) < 2**31 else np.int64)
    for part in arrays:
        np.add(part.indptr[1:], bounds[row], out=bounds[row + 1 : row + len(part.indptr)])
        row += part.shape[0]
    return sparse.csr_array((values, columns, bounds), (frames, arrays[0].shape[1]))


def ranges(firsts: Integers, sizes: Integers) -> Integers:
    """first, first + 1, … for each pair in turn."""
    return np.asarray(np.arange(sizes.sum()) + np.repeat(firsts - np.cumsum(sizes) + sizes, sizes))
