"""Preconditioned L-BFGS, with the orthant-wise extension for L1 penalties.

The extension follows Andrew and Gao, "Scalable training of L1-regularized log-linear models" (2007).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.chain.compiled import kernel
from lmde_core.interruption import checkpoint

Loss = Callable[[Floats], tuple[float, Floats]]

_STALL_ITERATIONS = 10
_SUFFICIENT_DECREASE = 1e-4
_SHORTEST_STEP = 1e-10


@dataclass(frozen=True)
class Solution:
    point: Floats
    value: float
    gradient: Floats  # of the smooth part: loss plus L2 prior
    evaluations: int
    converged: bool


class Solver:
    """Minimises loss(x) + sum(precision * x**2) / 2 + sum(l1 * |x|).

    What it learns of the loss's curvature carries over from call to call, which makes a path of
    neighbouring penalties cheap.

    Args:
        curvature: an estimate of the diagonal of the loss's Hessian.
    """

    def __init__(self, loss: Loss, curvature: Floats) -> None:
        self._loss = loss
        self._curvature = curvature
        memory = 64 if len(curvature) <= 512 else 16
        self._moves, self._changes = np.zeros((2, memory, len(curvature)))
        self._stored = 0

    def minimise(
        self,
        start: Floats,
        precision: Floats | float,
        l1: Floats | None = None,
        *,
        tolerance: float = 1e-10,
        stall: float = 1e-12,
        iterations: int = 2000,
    ) -> Solution:
        """Descend from `start`.

        Stops when the gain that a diagonal Newton step promises is under `tolerance` times the
        objective, or when ten iterations have gained under `stall` times the objective.
        """
        precisions = np.zeros_like(start) + precision
        scaling = 1.0 / np.maximum(self._curvature + precisions, 1e-12)
        evaluations = 0

        def evaluate(point: Floats) -> tuple[float, Floats, Floats]:
            nonlocal evaluations
            evaluations += 1
            value, loss_gradient = self._loss(point)
            pull = precisions * point
            value += _dot(pull, point) / 2 + (0.0 if l1 is None else _dot(l1, np.abs(point)))
            return value, loss_gradient, loss_gradient + pull

        point = start
        value, loss_gradient, gradient = evaluate(point)
        history = [value]
        converged = True
        for _ in range(iterations):
            checkpoint()
            slope = gradient if l1 is None else _steepest_slope(point, gradient, l1)
            size = max(abs(value), 1.0)
            recent = history[-1 - _STALL_ITERATIONS :]
            stalled = len(recent) > _STALL_ITERATIONS and recent[0] - value <= stall * size
            if stalled or _dot(slope, slope * scaling) <= tolerance * size:
                break
            free = scaling if l1 is None else scaling * ((point != 0) | (slope != 0))
            direction = _direction(
                slope, free, precisions, self._moves, self._changes, self._stored
            )
            step = 1.0
            while step >= _SHORTEST_STEP:
                trial = point + step * direction
                if l1 is not None:
                    _stay_in_orthant(point, slope, l1, trial)
                promised = _dot(slope, trial - point)
                trial_value, trial_loss_gradient, trial_gradient = evaluate(trial)
                if promised < 0 and trial_value <= value + _SUFFICIENT_DECREASE * promised:
                    break
                step *= _shrinkage(promised, trial_value - value)
            else:
                if self._stored == 0:  # not even the plain gradient descends: rounding rules
                    break
                self._stored = 0
                continue
            slot = self._stored % len(self._moves)
            self._moves[slot] = trial - point
            self._changes[slot] = trial_loss_gradient - loss_gradient
            self._stored += 1
            point, value = trial, trial_value
            loss_gradient, gradient = trial_loss_gradient, trial_gradient
            history.append(value)
        else:
            converged = False
        return Solution(point, value, gradient, evaluations, converged)


def _shrinkage(promised: float, gained: float) -> float:
    """Where the parabola through the failed step has its minimum, within sane bounds."""
    if not promised < 0 or not np.isfinite(gained):
        return 0.1
    return min(max(promised / (2 * (promised - gained)), 0.1), 0.5)


@kernel
def _dot(a: Floats, b: Floats) -> float:
    # BLAS would split this over threads, and the result would depend on their number.
    result = 0.0
    for index in range(len(a)):
        result += a[index] * b[index]
    return result


def _steepest_slope(point: Floats, gradient: Floats, l1: Floats) -> Floats:
    """The smallest subgradient: zero where the penalty holds a weight at zero."""
    at_zero = gradient - np.clip(gradient, -l1, l1)
    return np.where(point == 0, at_zero, gradient + np.sign(point) * l1)


def _stay_in_orthant(point: Floats, slope: Floats, l1: Floats, trial: Floats) -> None:
    side = np.where(point == 0, -slope, point)
    trial[(l1 > 0) & (trial * side <= 0)] = 0.0


@kernel
def _direction(
    slope: Floats, scaling: Floats, precisions: Floats, moves: Floats, changes: Floats, stored: int
) -> Floats:
    """The two-loop recursion, over the coordinates whose `scaling` is not zero.

    `changes` holds differences of the loss's gradient alone. The prior's share is added here, so
    that the history stays valid when the prior changes.
    """
    memory, size = moves.shape
    count = min(stored, memory)
    direction = np.empty(size)
    for i in range(size):
        direction[i] = -slope[i]
    inverses, amounts = np.zeros(count), np.zeros(count)
    gain, gauged = 1.0, False
    for age in range(count):
        move, change = moves[(stored - 1 - age) % memory], changes[(stored - 1 - age) % memory]
        bend = spread = length = along = 0.0
        for i in range(size):
            moved = move[i] if scaling[i] > 0 else 0.0
            changed = change[i] + precisions[i] * moved
            bend += moved * changed
            spread += changed * changed * scaling[i]
            length += moved * moved * precisions[i]
            along += moved * direction[i]
        if bend <= 1e-8 * (spread + length):  # no usable curvature, as happens off convex ground
            continue
        if not gauged:
            gain, gauged = bend / spread, True
        inverses[age], amounts[age] = 1.0 / bend, along / bend
        amount = amounts[age]
        for i in range(size):
            direction[i] -= amount * (change[i] + precisions[i] * move[i])
    for i in range(size):
        direction[i] *= gain * scaling[i]
    for age in range(count - 1, -1, -1):
        move, change = moves[(stored - 1 - age) % memory], changes[(stored - 1 - age) % memory]
        along = 0.0
        for i in range(size):
            along += (change[i] + precisions[i] * move[i]) * direction[i]
        amount = amounts[age] - inverses[age] * along
        for i in range(size):
            direction[i] += amount * move[i] if scaling[i] > 0 else 0.0
    return direction
