"""Poisson regression of backchannel onsets, in continuous time.

    rate(t) = session's rate * product of the factors' levels' ratios * product of the ratios of
              the windows that hold at t

Each session's rate has a closed form, so Newton's method runs over the ratios alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lmde_core.analysis import kernels
from lmde_core.analysis.adjustment import segments
from lmde_core.analysis.clock import SLACK, Clock, coverage
from lmde_core.analysis.kernels import Cells, Pieces, Rates
from lmde_core.arrays import Floats, Integers

_MOST_ITERATIONS, _MOST_QUICK_ITERATIONS = 60, 6
_RARE_SHARE = 0.1  # of pieces to cells
_TOLERANCE = 1e-7  # of the gain in log-likelihood that a step promises
_LONGEST_STEP = 2.0
_DAMPING = 1e-6  # the levels of a factor add up to one, which leaves the Hessian singular
# The log ratio of a level or window without onsets. It is 0 for all purposes, but can be undone.
_NEVER = -60.0
_UNBOUNDED = 10.0  # a log ratio that is on its way to infinity


@dataclass(frozen=True)
class WindowFit:
    """Tables have a row for each session and a column for each window."""

    log_ratios: Floats
    covariance: Floats  # if onsets are as independent as the model says
    influence: Floats  # how far each session pulls each log ratio
    onsets: Floats
    expected: Floats
    # No onsets lie outside the windows, and only half an onset that was moved there bounds them.
    is_separated: bool = False


class _Moments(NamedTuple):
    """Windows come first, and then levels. `expected` has a row for each session."""

    totals: Floats
    expected: Floats
    hessian: Floats


@cache
def _bits(windows: int) -> Floats:
    """A row for each mask, which says which windows hold."""
    return np.asarray((np.arange(1 << windows)[:, None] >> np.arange(windows)) & 1, float)


class RateModel:
    """A corpus, prepared once, and then fitted with any windows."""

    def __init__(self, clock: Clock, with_timing: bool) -> None:
        self.clock, self.segments = clock, segments(clock, with_timing)
        sizes = self.segments.levels.max(axis=0) + 1
        codes = np.ravel_multi_index(self.segments.levels.T, sizes)
        occurs = np.bincount(codes) > 0
        self._classes = (np.cumsum(occurs) - 1)[codes].astype(np.int32)
        self._sessions = clock.session_at(self.segments.starts).astype(np.int32)
        # The levels of all factors are numbered through.
        levels = np.column_stack(np.unravel_index(np.flatnonzero(occurs), sizes))
        self._class_levels = (levels + np.cumsum(sizes) - sizes).astype(np.uint8)
        self._levels = int(sizes.sum())
        self._cells = self._summed_cells()

        at_onsets = np.searchsorted(self.segments.starts, clock.onsets + SLACK, "right") - 1
        indicators = np.zeros((len(at_onsets), self._levels))
        np.put_along_axis(indicators, self._class_levels[self._classes[at_onsets]], 1.0, axis=1)
        self._level_onsets = self._by_session(indicators)
        totals, nothing = self._level_onsets.sum(axis=0), np.zeros(0, int)
        self._without_windows: _Moments | None = None
        self._start, self._without_windows = self._maximise(
            self._pieces(np.zeros(0), nothing), totals, np.where(totals > 0, 0.0, _NEVER)
        )

    def fit(self, windows: Sequence[Floats]) -> WindowFit:
        """Each window is a set of merged spans on the clock."""
        count, (edges, masks) = len(windows), coverage(windows)
        pieces = self._pieces(edges, masks)
        onsets = np.column_stack([self.clock.onsets_in(spans) for spans in windows])
        observed = np.hstack([onsets, self._level_onsets])
        start = np.concatenate([np.where(onsets.sum(axis=0) > 0, 0.0, _NEVER), self._start])
        point, moments = self._maximise(pieces, observed.sum(axis=0), start)
        is_separated = bool(point[:count].max() > _UNBOUNDED)
        if is_separated:
            observed[:, :count] *= 1 - 0.5 / len(self.clock.onsets)
            point, moments = self._maximise(pieces, observed.sum(axis=0), start)
        covariance = _solve(moments.hessian, np.eye(len(point), count))
        return WindowFit(
            log_ratios=point[:count],
            covariance=covariance[:count],
            influence=(observed - moments.expected) @ covariance,
            onsets=onsets,
            expected=moments.expected[:, :count],
            is_separated=is_separated,
        )

    def _summed_cells(self) -> Cells:
        seconds = self.segments.ends - self.segments.starts
        shape = (len(self.clock.sessions), len(self._class_levels))
        table = sparse.coo_array((seconds, (self._sessions, self._classes)), shape).tocsr()
        return Cells(table.indptr.astype(np.uint64), table.indices.astype(np.uint32), table.data)

    def _by_session(self, rows: Floats) -> Floats:
        """Sums of a row an onset."""
        running = np.vstack([np.zeros(rows.shape[1]), np.cumsum(rows, axis=0)])
        edges = np.cumsum([0, *self.clock.session_onsets]).astype(int)
        return np.asarray(np.diff(running[edges], axis=0))

    def _pieces(self, edges: Floats, masks: Integers) -> Pieces:
        starts, ends = self.segments.starts, self.segments.ends
        places, own_masks, seconds = kernels.cut_out(edges, masks, starts, ends)
        # Unsigned indices spare the kernels a test for negative ones.
        sessions, classes = self._sessions[places], self._classes[places]
        return Pieces(sessions.view("u4"), classes.view("u4"), own_masks.view("u4"), seconds)

    def _maximise(self, pieces: Pieces, onsets: Floats, point: Floats) -> tuple[Floats, _Moments]:
        """Rare windows hardly change the levels' part of the Hessian, which costs the most. So the
        first steps borrow it from the fit without windows. The last is always exact."""
        is_free = point > _NEVER
        is_rare = len(pieces.seconds) < _RARE_SHARE * len(self._cells.seconds)
        borrowed = self._without_windows if is_rare else None
        for iteration in range(_MOST_ITERATIONS):
            moments = self._moments(pieces, point, borrowed)
            gradient = np.where(is_free, onsets - moments.totals, 0.0)
            step = np.where(is_free, _solve(moments.hessian, gradient), 0.0)
            gain = gradient @ step
            if borrowed is None and gain < _TOLERANCE:
                break
            if gain < np.sqrt(_TOLERANCE) or iteration == _MOST_QUICK_ITERATIONS:
                borrowed = None
            point = point + step / max(np.abs(step).max() / _LONGEST_STEP, 1)
        return point, moments

    def _moments(self, pieces: Pieces, point: Floats, borrowed: _Moments | None) -> _Moments:
        cells, levels, onsets = self._cells, self._class_levels, self.clock.session_onsets
        count = len(point) - self._levels
        bits, rates = _bits(count), self._rates(pieces, point)
        in_windows, crossed = np.zeros((len(onsets), count)), np.zeros((count, self._levels))
        by_mask, by_levels = np.zeros(len(bits)), np.zeros((self._levels, self._levels))
        kernels.expect_in_windows(pieces, rates, levels, in_windows, crossed, by_mask)
        kernels.expect_in_classes(cells, pieces, rates, levels, by_levels)
        if borrowed:
            in_levels, of_levels = borrowed.expected, borrowed.hessian
        else:
            in_levels = np.zeros((len(onsets), self._levels))
            kernels.expect_in_sessions(cells, pieces, rates, levels, in_levels)
            of_levels = by_levels - (in_levels.T / np.maximum(onsets, 1)) @ in_levels
        # A session's own rate takes up what is common to all of its time.
        shares = in_windows.T / np.maximum(onsets, 1)
        crossed -= shares @ in_levels
        of_windows = (bits.T * by_mask) @ bits - shares @ in_windows
        return _Moments(
            totals=np.concatenate([in_windows.sum(axis=0), by_levels.diagonal()]),
            expected=np.hstack([in_windows, in_levels]),
            hessian=np.vstack(
                [np.hstack([of_windows, crossed]), np.hstack([crossed.T, of_levels])]
            ),
        )

    def _rates(self, pieces: Pieces, point: Floats) -> Rates:
        count = len(point) - self._levels
        classes = kernels.class_rates(np.exp(point[count:]), self._class_levels)
        masks, onsets = np.exp(_bits(count) @ point[:count]), self.clock.session_onsets
        return Rates(
            kernels.session_rates(self._cells, pieces, classes, masks, onsets), classes, masks
        )


def _solve(hessian: Floats, values: Floats) -> Floats:
    return np.asarray(np.linalg.solve(hessian + _DAMPING * np.eye(len(hessian)), values), float)
