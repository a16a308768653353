"""A set of sequences, prepared once and then scored under any number of parameter values."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

from lmde_core.arrays import Floats, Frames, Integers
from lmde_core.chain.dense import DenseDesign
from lmde_core.chain.lanes import lane_array
from lmde_core.chain.packing import Packing
from lmde_core.chain.recursions import SCORE_FLOOR, backward, forward, keep_labelled
from lmde_core.chain.sparse import SparseDesign
from lmde_core.sequences import Sequences, stacked

_DENSE_SHARE = 0.25  # of non-zero values, above which lane order beats a table of rows


class Parameters(NamedTuple):
    """A chain's (features, states) weights and (states, states) transitions, or their gradient."""

    weights: Floats
    transitions: Floats

    def flat(self) -> Floats:
        return np.concatenate([self.weights.ravel(), self.transitions.ravel()])

    @classmethod
    def from_flat(cls, vector: Floats, states: int) -> "Parameters":
        matrix = vector.reshape(-1, states)
        return cls(matrix[:-states], matrix[-states:])


class PassResult(NamedTuple):
    """What one forward-backward pass over all sequences yields."""

    value: float
    gradient: Parameters
    pairs: Floats  # each pair of states' expected count, with nothing subtracted


class Design(Protocol):
    """Features in a form that yields emissions and feature sums, batch by batch."""

    features: int
    shift: float  # what the emissions of a whole pass were divided by, as a logarithm

    def begin(self, weights: Floats) -> None:
        """Start a pass over the batches."""

    def emit(self, batch: slice, emissions: Floats) -> None:
        """Fill the batch's (steps, states, LANES) emissions."""

    def collect(self, batch: slice, marginals: Floats) -> None:
        """Take the batch's (steps, states, LANES) marginals, which it may overwrite."""

    def sums(self) -> Floats:
        """Each feature times each state's marginal, summed over the pass."""

    def curvature(
        self, stretch: float, window: int, variance: float | None
    ) -> tuple[csr_array, Floats, int]:
        """Rows, weights whose product with them resembles the Hessian, and the frames in a row.

        Labels last about `stretch` frames. A row is one frame, or a sum over at most `window`.
        `variance` is a frame's, if the last pass does not tell it.
        """

    def squares(self) -> Floats:
        """Each feature's sum of squares."""


class Lattice:
    """Forward-backward over every sequence of `X`, a list of (frames, features) arrays."""

    def __init__(self, X: Sequence[Frames] | Sequences, packing: Packing | None = None) -> None:
        """`packing`, from a lattice of the same lengths, saves working it out again."""
        sequences = stacked(X)
        self.lengths = sequences.lengths
        self.packing = packing or Packing(self.lengths)
        table = sequences.table
        dense = not sparse.issparse(table) and np.count_nonzero(table) > _DENSE_SHARE * table.size
        design_class = DenseDesign if dense else SparseDesign
        self.design: Design = design_class(sequences, self.packing)
        self._buffers: dict[int, list[Floats]] = {}
        self._scales = lane_array(self.packing.longest_batch)

    def marginals(self, parameters: Parameters) -> list[Floats]:
        """Each sequence's (frames, states) probabilities."""
        states = len(parameters.transitions)
        transitions = _exponentiated(parameters.transitions)
        result = lane_array(self.packing.steps, states)
        self.design.begin(parameters.weights)
        for batch in self.packing.batches:
            emissions = self._scratch(batch, states)[0]
            self.design.emit(batch, emissions)
            self._smooth(batch, transitions, emissions, result[batch], np.zeros_like(transitions))
        return [result[steps, :, lane] for steps, lane in self.packing.places]

    def log_partition(
        self, parameters: Parameters, labels: Integers | None = None, hidden_states: int = 1
    ) -> PassResult:
        """The log partition function. Its gradient is the expected counts.

        With packed `labels`, only the paths that agree with them count: the E-step of an HMM.
        """
        return self._pass(parameters, hidden_states, within=labels)

    def negative_log_likelihood(
        self, parameters: Parameters, labels: Integers, hidden_states: int
    ) -> PassResult:
        """The log partition function of all paths, less that of those with the packed `labels`."""
        return self._pass(parameters, hidden_states, minus=labels)

    def _pass(
        self,
        parameters: Parameters,
        hidden_states: int,
        within: Integers | None = None,
        minus: Integers | None = None,
    ) -> PassResult:
        """Over the paths with the labels `within`, or all, less those with the labels `minus`.

        The two terms share each batch's emissions, and the sums over its features.
        """
        states = len(parameters.transitions)
        transitions = _exponentiated(parameters.transitions)
        pairs, labelled_pairs = np.zeros((2, states, states))
        # A frame of padding multiplies a partition function by the number of states open to it.
        value = -self.packing.padding * np.log(states if within is None else hidden_states)
        self.design.begin(parameters.weights)
        for batch in self.packing.batches:
            emissions, marginals, labelled = self._scratch(batch, states)
            self.design.emit(batch, emissions)
            if within is not None:
                keep_labelled((0,) * states, hidden_states, within[batch], emissions)
            value += self._smooth(batch, transitions, emissions, marginals, pairs)
            if minus is not None:
                keep_labelled((0,) * states, hidden_states, minus[batch], emissions)
                value -= self._smooth(batch, transitions, emissions, labelled, labelled_pairs)
                marginals -= labelled
            self.design.collect(batch, marginals)
        if minus is None:
            # Put back what kept the exponentials in range. In a difference it cancels.
            links = sum(self.lengths) - len(self.lengths)
            value += self.design.shift + links * parameters.transitions.max()
        else:
            value += self.packing.padding * np.log(hidden_states)
        gradient = Parameters(self.design.sums(), pairs - labelled_pairs)
        return PassResult(float(value), gradient, pairs)

    def label_sums(self, labels: Integers, count: int) -> Floats:
        """Each feature's sum over the frames of each of `count` packed labels."""
        self.design.begin(np.zeros((self.design.features, count)))
        for batch in self.packing.batches:
            indicators = self._scratch(batch, count)[0]
            indicators.fill(1.0)
            keep_labelled((0,) * count, 1, labels[batch], indicators)
            self.design.collect(batch, indicators)
        return self.design.sums()

    def _scratch(self, batch: slice, states: int) -> list[Floats]:
        if states not in self._buffers:
            self._buffers[states] = list(lane_array(3, self.packing.longest_batch, states))
        return [buffer[: batch.stop - batch.start] for buffer in self._buffers[states]]

    def _smooth(
        self, batch: slice, transitions: Floats, emissions: Floats, marginals: Floats, pairs: Floats
    ) -> float:
        chain = ((0,) * len(transitions), transitions, emissions, self.packing.linked[batch])
        log_partition = forward(*chain, marginals, self._scales)
        backward(*chain, marginals, self._scales, pairs)
        return log_partition


def _exponentiated(transitions: Floats) -> Floats:
    return np.asarray(np.exp(np.maximum(transitions - transitions.max(), SCORE_FLOOR)))
