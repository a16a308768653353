"""Finds the runs of equal frames in a sparse table, and the distinct rows among them."""

from typing import Any, NamedTuple, cast

import numpy as np
from scipy.sparse import csr_array

from lmde_core.arrays import Integers
from lmde_core.chain.lanes import LANES
from lmde_core.chain.packing import PADDING, Packing
from lmde_core.optimise.compiled import helper, kernel
from lmde_core.sequences import Sequences

_HASH_MULTIPLIER = 0x5851F42D4C957F2D


class Runs(NamedTuple):
    """In the order of the packing's pieces. Padding has size 0, and a row past the table's end."""

    table: csr_array
    rows: Integers
    places: Integers
    sizes: Integers
    first_of_batch: Integers

    @classmethod
    def of(cls, sequences: Sequences, packing: Packing) -> "Runs":
        given = csr_array(sequences.table, dtype=float)
        frames = sequences.rows
        table: tuple[Any, Any, Any] = (
            given.indptr.astype(np.int32 if given.nnz < 2**31 else np.int64, copy=False),
            given.indices.astype(np.int32, copy=False),
            given.data.view(np.int64),
        )
        frames = np.zeros(0, np.int32) if frames is None else frames.astype(np.int32, copy=False)
        room = sum(sequences.lengths) + len(packing.pieces)
        rows, places, sizes = np.empty((3, room), np.int64)
        firsts = _find_runs(*table, frames, packing.pieces, rows, places, sizes)
        rows, places, sizes = (column[: firsts[-1]].copy() for column in (rows, places, sizes))
        distinct = _renumber(*table, rows)
        return cls(
            cast(csr_array, given[distinct]), rows, places, sizes, firsts[packing.first_pieces]
        )


@helper
def _equal(bounds: Integers, columns: Integers, bits: Integers, one: int, other: int) -> bool:
    # Unsigned indices spare the test for negative ones.
    a, b = np.uint64(bounds[np.uint64(one)]), np.uint64(bounds[np.uint64(other)])
    stop = np.uint64(bounds[np.uint64(one + 1)])
    if stop - a != np.uint64(bounds[np.uint64(other + 1)]) - b:
        return False
    differences = 0
    while a < stop:
        differences |= (columns[a] ^ columns[b]) | (bits[a] ^ bits[b])
        a, b = a + np.uint64(1), b + np.uint64(1)
    return differences == 0


@kernel
def _find_runs(
    bounds: Integers,
    columns: Integers,
    bits: Integers,
    frames: Integers,
    pieces: Integers,
    rows: Integers,
    places: Integers,
    sizes: Integers,
) -> Integers:
    """Frame t is row `frames[t]`, or without any, row t. Returns each piece's first run."""
    firsts, count = np.empty(len(pieces) + 1, np.int64), 0
    for piece, (place, first, length) in enumerate(pieces):
        firsts[piece], frame = count, 0
        while frame < length:
            start, row = frame, PADDING
            if first == PADDING:
                frame = length
            elif len(frames):
                row = frames[first + frame]
                while frame < length and frames[np.uint64(first + frame)] == row:
                    frame += 1
            else:
                row, frame = first + frame, frame + 1
                while frame < length and _equal(bounds, columns, bits, first + frame, row):
                    frame += 1
            rows[count], places[count] = row, place + start * LANES
            sizes[count] = 0 if first == PADDING else frame - start
            count += 1
    firsts[-1] = count
    return firsts


@kernel
def _renumber(bounds: Integers, columns: Integers, bits: Integers, rows: Integers) -> Integers:
    """Give equal rows one number, in place. Returns each number's first row."""
    capacity = 2
    while capacity < 2 * len(rows):
        capacity *= 2
    buckets, firsts = np.full(capacity, -1, np.int32), np.empty(len(rows), np.int64)
    distinct = 0
    for run, row in enumerate(rows):
        if row == PADDING:
            continue
        code = 0
        for entry in range(bounds[row], bounds[row + 1]):
            code = (code + columns[entry] + (bits[entry] ^ (bits[entry] >> 32))) * _HASH_MULTIPLIER
            code ^= code >> 29
        bucket = code & (capacity - 1)
        while buckets[bucket] >= 0 and not _equal(
            bounds, columns, bits, row, firsts[buckets[bucket]]
        ):
            bucket = (bucket + 1) & (capacity - 1)
        if buckets[bucket] < 0:
            buckets[bucket], firsts[distinct] = distinct, row
            distinct += 1
        rows[run] = buckets[bucket]
    for run, row in enumerate(rows):
        rows[run] = distinct if row == PADDING else row
    return firsts[:distinct]
