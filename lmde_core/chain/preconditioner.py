"""The stand-in for a chain's inverse Hessian, which ties its weights to its transitions."""

import math
from dataclasses import dataclass

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.optimise.preconditioner import WeightSolver


@dataclass(frozen=True)
class ChainPreconditioner:
    """Multiplies each row of an array of flat parameters by the estimated inverse Hessian.

    The transitions into a state are its bias. A step in a weight moves them the other way, by the
    feature's mean, as if the features were centred.
    """

    weights: WeightSolver
    weight_precision: float
    transitions: Floats  # (states², states²)
    means: Floats | None = None

    def __call__(self, vectors: Floats) -> Floats:
        pairs, count = len(self.transitions), len(vectors)
        states = math.isqrt(pairs)
        result = np.empty_like(vectors)
        # numpy is slow along a short last axis, so features go last.
        given, solved = (
            each[:, :-pairs].reshape(count, -1, states).transpose(0, 2, 1)
            for each in (vectors, result)
        )
        weights, moves = given.copy(), vectors[:, -pairs:]
        result[:, -pairs:] = moves @ self.transitions
        if self.means is None:
            solved[:] = self.weights(weights)
            return result
        # Adding one number to a feature's weight in every state changes only the prior.
        common = weights.sum(axis=1, keepdims=True) / states
        biases = moves.reshape(count, states, states).sum(axis=1)
        biases -= biases.sum(axis=1, keepdims=True) / states
        weights -= common + biases[:, :, None] * self.means
        # Centred weights sum to zero over the states, and so will the solved ones.
        weights[:, 1:] = self.weights(weights[:, 1:])
        weights[:, 0] = -weights[:, 1:].sum(axis=1)
        result[:, -pairs:] -= np.tile(weights @ self.means, states)
        solved[:] = weights + common / self.weight_precision
        return result


def transition_inverse(curvature: Floats, ends: Floats, precision: float) -> Floats:
    """The inverse of a (states, states) diagonal, widened along the directions that are flat.

    Adding a constant to all transitions changes no probability, and adding g[i] - g[j] matters only
    where sequences end. `ends` is how many sequence ends each state is expected to have.
    """
    states = len(curvature)
    inverse = np.diag(1 / (curvature.ravel() + precision)) + 1 / (precision * states**2)
    for state, mark in enumerate(np.eye(states)):
        flat = (mark[:, None] - mark[None, :]).ravel()
        inverse += np.outer(flat, flat) / (ends[state] + precision * states**2)
    return inverse
