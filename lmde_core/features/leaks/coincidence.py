"""Whether an input starts and ends with the backchannels more often than with shifted ones.

A true cue comes before a response, by a delay that varies. Only the response itself gives a narrow
peak at no delay. The comparison is with the *best* shift, so neither a broad peak nor a time grid
that two tiers share can pass for one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmde_core.arrays import Flags, Floats, Integers
from lmde_core.features.events import Events

_STEP = 0.05  # seconds between shifts
_SHIFTS = 42  # to each side
_WIDTHS = (1, 3, 5)  # steps that count as the same time
_LABELS_TRIED = 12
LEAST_RATIO = 2.0  # to the best shift
_ONSET_RATIO, _ONSET_WIDTH = 3.0, 3  # starts alone must be sharper, and quicker than a reaction
_LEAST_SHARE = 0.04  # of the backchannels, beyond what the best shift gives
_LEAST_EXPECTED = 0.5
LEVEL = 1e-5  # of each test; the best shift makes the true level far lower still
_START, _END = 0, 1

# One row for each edge of an event that lies near the same edge of a backchannel.
Lags = NDArray[np.void]
_LAG = np.dtype(
    [
        ("session", "i4"),
        ("label", "i4"),
        ("edge", "i1"),
        ("lag", "f4"),
        ("longer", "f4"),
        ("onset", "?"),
    ]
)


def lags(events: Events, backchannels: Floats, onsets: Flags | None = None) -> Lags:
    """`backchannels` has a row of start and end for each. The session is left at 0.

    `onsets` marks the events whose start alone can give a backchannel away.
    """
    reach, found = (_SHIFTS + 0.49) * _STEP, []
    lengths = events.ends - events.starts
    for edge, times in [(_START, events.starts), (_END, events.ends)]:
        order = times.argsort()
        first = times[order].searchsorted(backchannels[:, edge] - reach)
        last = times[order].searchsorted(backchannels[:, edge] + reach)
        counts = last - first
        targets = np.repeat(np.arange(len(counts)), counts)
        near = order[np.arange(counts.sum()) + np.repeat(last - counts.cumsum(), counts)]
        rows = np.zeros(len(near), _LAG)
        rows["label"], rows["edge"] = events.kinds[near], edge
        rows["lag"] = times[near] - backchannels[targets, edge]
        rows["longer"] = lengths[near] - np.diff(backchannels)[targets, 0]
        if onsets is not None and edge == _START:
            rows["onset"] = onsets[near]
        found.append(rows)
    return np.concatenate(found)


def joined(sessions: Sequence[tuple[Sequence[str], Lags]]) -> Lags:
    """Each session's labels and rows, as rows in which a label has one number throughout."""
    numbers: dict[str, int] = {}
    for session, (labels, rows) in enumerate(sessions):
        renumbered = np.array([numbers.setdefault(label, len(numbers)) for label in labels], int)
        rows["session"], rows["label"] = session, renumbered[rows["label"]]
    return np.concatenate([rows for _, rows in sessions])


class Coincidence(NamedTuple):
    p: float
    sessions: list[int]
    hits: int
    shifted: float  # the most that a shift gives
    backchannels: int


@dataclass(frozen=True)
class Edges:
    """Which edges are enough. Both always are."""

    start: bool = False
    end: bool = False


def coincidence(
    rows: Lags, backchannels: Integers, enough: Edges, pooled: bool = True
) -> Coincidence | None:
    """The strongest sign of a leak in any label and any sessions, given each one's backchannels.

    Labels are also tried `pooled`, unless they describe the same moments over again.
    """
    at_once = rows["label"][np.abs(rows["lag"]) < max(_WIDTHS) * _STEP / 2]
    common = np.argsort(-np.bincount(at_once), kind="stable")
    groups = [rows[rows["label"] == label] for label in common[: _LABELS_TRIED if pooled else None]]
    if pooled and len(common) > 1:
        groups.append(rows)
    found: list[Coincidence] = []
    for group in groups:
        for width in _WIDTHS:
            for counts, ratio in _counts(group, len(backchannels), width, enough):
                found += _in_some_sessions(counts, backchannels, width, ratio)
    return min(found, key=lambda result: (result.p, -result.hits), default=None)


def _counts(
    rows: Lags, sessions: int, width: int, enough: Edges
) -> Iterator[tuple[list[Floats], float]]:
    """For each way to coincide, each of its edges' counts by session and shift, and the ratio to
    the best shift that it takes."""

    def counted(chosen: Flags, lag: Floats) -> Floats:
        size = 2 * _SHIFTS + 1
        steps = np.clip(np.rint(lag[chosen] / _STEP).astype(int) + _SHIFTS, 0, size - 1)
        counts = np.bincount(rows["session"][chosen] * size + steps, minlength=sessions * size)
        totals = np.pad(counts.reshape(sessions, size).cumsum(axis=1), [(0, 0), (1, 0)])
        return np.asarray(totals[:, width:] - totals[:, :-width], float)

    is_start = rows["edge"] == _START
    starts, ends = counted(is_start, rows["lag"]), counted(~is_start, rows["lag"])
    as_long = is_start & (np.abs(rows["longer"]) <= width * _STEP * 0.75)
    yield [counted(as_long, rows["lag"] + rows["longer"] / 2)], LEAST_RATIO
    # Not always of one event: a phrase, or a sound partly drowned out.
    yield [starts, ends], LEAST_RATIO
    if enough.start:
        yield [starts], LEAST_RATIO
    elif width <= _ONSET_WIDTH:
        yield [counted(rows["onset"], rows["lag"])], _ONSET_RATIO
    if enough.end:
        yield [ends], LEAST_RATIO


def _in_some_sessions(
    edges: Sequence[Floats], backchannels: Integers, width: int, ratio: float
) -> Iterator[Coincidence]:
    """Tests the 1, 2, 4… sessions that coincide most, which each shift chooses for itself too."""
    from scipy.special import pdtrc  # slow to import

    counts = np.sum(edges, axis=0)
    zero = counts.shape[1] // 2
    if pdtrc(max(counts[:, zero].sum() - 1, 0), _LEAST_EXPECTED) > LEVEL:
        return
    shifted = np.abs(np.arange(counts.shape[1]) - zero) >= width
    usual = counts[:, shifted].mean(axis=1, keepdims=True)
    order = np.argsort((usual - counts) / np.sqrt(usual + 1), axis=0, kind="stable")
    best = np.take_along_axis(counts - usual, order, axis=0).cumsum(axis=0)[:, shifted].max(axis=1)
    for size in {min(2**n, len(counts)) for n in range(len(counts).bit_length() + 1)}:
        chosen = order[:size, zero]
        hits, total = counts[chosen, zero].sum(), int(backchannels[chosen].sum())
        expected = max(usual[chosen].sum() + best[size - 1], _LEAST_EXPECTED)
        if hits < max(ratio * expected, expected + _LEAST_SHARE * total * len(edges)):
            continue
        each = [edge[chosen].sum(axis=0) for edge in edges]
        if any(edge[zero] <= edge[shifted].max() for edge in each):
            continue
        p = float(pdtrc(hits - 1, expected))
        if p < LEVEL:
            named = chosen[counts[chosen, zero] > LEAST_RATIO * usual[chosen, 0]]
            hits = min(round(hits / len(edges)), total)
            yield Coincidence(p, sorted(named.tolist()), hits, expected / len(edges), total)


def start_is_enough(backchannels: Floats, events: Events, spoken: bool) -> bool:
    """A point has no end to compare. Nor, against speech, has a mark of a fixed length."""
    lengths = np.diff(backchannels)[:, 0]
    if (lengths < _STEP).all() or (events.ends - events.starts < _STEP).all():
        return True
    return bool(spoken and np.ptp(lengths) < _STEP / 10)
