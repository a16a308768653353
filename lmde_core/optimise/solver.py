"""Preconditioned L-BFGS, with the orthant-wise extension for L1 penalties.

The extension is OWL-QN (Andrew and Gao, 2007), with quasi-Newton steps on the free weights only.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from lmde_core.arrays import Flags, Floats, Integers
from lmde_core.interruption import checkpoint
from lmde_core.optimise.compiled import kernel

_STALL_ITERATIONS = 10
_SUFFICIENT_DECREASE = 1e-4
_SHORTEST_STEP = 1e-10

Preconditioner = Callable[[Floats], Floats]  # multiplies each row of an array of flat parameters


class Loss(Protocol):
    def __call__(self, vector: Floats) -> tuple[float, Floats]:
        """The value and the gradient."""

    def preconditioner(self, precisions: Floats) -> Preconditioner:
        """An estimate of the inverse of Hessian + prior, where the loss was last computed."""


@dataclass(frozen=True)
class Solution:
    point: Floats
    value: float
    gradient: Floats  # of the smooth part: loss plus L2 prior
    evaluations: int
    converged: bool


class Solver:
    """Minimises loss(x) + sum(precision * x**2) / 2 + sum(l1 * |x|) over `size` parameters.

    What it learns of the loss's curvature carries over from call to call, which makes a path of
    neighbouring penalties cheap.
    """

    def __init__(self, loss: Loss, size: int) -> None:
        self._loss = loss
        memory = 64 if size <= 512 else 16
        self._moves, self._changes = np.zeros((2, memory, size))
        self._stored = 0

    def minimise(
        self,
        start: Floats,
        precision: Floats | float,
        l1: Floats | None = None,
        *,
        tolerance: float = 1e-10,
        stall: float = 1e-12,
        iterations: int = 5000,
    ) -> Solution:
        """Descend from `start`.

        Stops when the gain that a preconditioned step promises is under `tolerance` times the
        objective, or when ten iterations have gained under `stall` times the objective.
        """
        precisions = np.zeros_like(start) + precision
        evaluations = 0

        def evaluate(point: Floats) -> tuple[float, Floats, Floats]:
            nonlocal evaluations
            evaluations += 1
            value, loss_gradient = self._loss(point)
            pull = precisions * point
            l1_penalty = 0.0 if l1 is None else _dot(l1, np.abs(point))
            value += _dot(pull, point) / 2 + l1_penalty
            return value, loss_gradient, loss_gradient + pull

        point = start
        value, loss_gradient, gradient = evaluate(point)
        history = [value]
        converged, refresh = True, 0
        for iteration in range(iterations):
            checkpoint()
            if iteration == refresh:  # curvature changes most at first
                refresh = min(2 * refresh + 5, refresh + 20)
                precondition = self._loss.preconditioner(precisions)
            if l1 is None:
                slope = gradient
                free = np.ones(len(point), bool)
            else:
                slope = _steepest_slope(point, gradient, l1)
                free = (point != 0) | (slope != 0)
            direction, promise = self._direction(slope, free, precisions, precondition)
            size = max(abs(value), 1.0)
            recent = history[-1 - _STALL_ITERATIONS :]
            stalled = len(recent) > _STALL_ITERATIONS and recent[0] - value <= stall * size
            if stalled or promise <= tolerance * size:
                break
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
            self._remember(trial - point, trial_loss_gradient - loss_gradient)
            point, value = trial, trial_value
            loss_gradient, gradient = trial_loss_gradient, trial_gradient
            history.append(value)
        else:
            converged = False
        return Solution(point, value, gradient, evaluations, converged)

    def _remember(self, move: Floats, gradient_change: Floats) -> None:
        slot = self._stored % len(self._moves)
        self._moves[slot] = move
        self._changes[slot] = gradient_change
        self._stored += 1

    def _direction(
        self, slope: Floats, free: Flags, precisions: Floats, precondition: Preconditioner
    ) -> tuple[Floats, float]:
        """The two-loop recursion over the free coordinates, and the gain that is left to get."""
        memory = len(self._moves)
        newest_first = np.arange(self._stored - 1, max(self._stored - memory, 0) - 1, -1) % memory
        history = (self._moves, self._changes, newest_first, free, precisions)
        vectors = np.stack([-slope, slope, np.zeros_like(slope)])
        amounts, bends = _first_loop(*history, vectors[0], vectors[2])
        direction, plain, probe = precondition(vectors * free)
        # The newest pair shows by how much the preconditioner's scale is off.
        gain = bends[bends > 0][0] / _dot(vectors[2], probe) if (bends > 0).any() else 1.0
        direction *= gain
        _second_loop(*history, amounts, bends, direction)
        return direction, max(_dot(slope, plain), -_dot(slope, direction))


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
def _first_loop(
    moves: Floats,
    changes: Floats,
    order: Integers,
    free: Flags,
    precisions: Floats,
    direction: Floats,
    newest_change: Floats,
) -> tuple[Floats, Floats]:
    """From the newest move s to the oldest, with y the change in the gradient:

        bend = s · y,  amount = s · direction / bend,  direction -= amount * y

    `changes` holds differences of the loss's gradient alone. The prior's share is added here, so
    that the history stays valid when the prior changes.
    """
    amounts, bends = np.zeros(len(order)), np.zeros(len(order))
    found = False
    for age in range(len(order)):
        move, change = moves[order[age]], changes[order[age]]
        bend = scale = along = 0.0
        for i in range(len(direction)):
            moved = move[i] if free[i] else 0.0
            term = moved * (change[i] + precisions[i] * moved)
            bend += term
            scale += abs(term)
            along += moved * direction[i]
        if bend <= 1e-6 * scale:  # no usable curvature, as happens off convex ground
            continue
        amount = along / bend
        amounts[age], bends[age] = amount, bend
        for i in range(len(direction)):
            direction[i] -= amount * (change[i] + precisions[i] * move[i])
        if not found:
            found = True
            for i in range(len(direction)):
                newest_change[i] = change[i] + precisions[i] * move[i]
    return amounts, bends


@kernel
def _second_loop(
    moves: Floats,
    changes: Floats,
    order: Integers,
    free: Flags,
    precisions: Floats,
    amounts: Floats,
    bends: Floats,
    direction: Floats,
) -> None:
    """From the oldest move to the newest: direction += (amount - y · direction / bend) * s."""
    for age in range(len(order) - 1, -1, -1):
        if bends[age] > 0:
            move, change = moves[order[age]], changes[order[age]]
            along = 0.0
            for i in range(len(direction)):
                along += (change[i] + precisions[i] * move[i]) * direction[i]
            amount = amounts[age] - along / bends[age]
            for i in range(len(direction)):
                direction[i] += amount * move[i] if free[i] else 0.0
