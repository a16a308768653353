"""What every fitted model offers, whether it is a chain, is frame-wise or is a forest of trees."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from lmde_core.arrays import Floats, Frames, Integers
from lmde_core.models.timing import Timing
from lmde_core.sequences import Sequences


class Model(Protocol):
    @property
    def hidden_states(self) -> int:
        """For each label."""

    @property
    def variance(self) -> float | None:
        """Of its prior, if it has one."""

    def predict_proba(self, X: Sequences) -> list[Floats]:
        """Each sequence's (frames, labels) probabilities."""

    def state_marginals(self, X: Sequences) -> list[Floats]:
        """Each sequence's (frames, states) probabilities."""

    def arrays(self) -> dict[str, Floats]:
        """Its parameters by name, as a model file holds them. Empty if it cannot be stored."""


@dataclass(frozen=True)
class FittedModel:
    """A model, the labels' shares in its training data, and how its frames are tied together.

    Its output is the probability of each label but the first, which stands for no response.
    """

    model: Model
    base_rates: Floats
    timing: Timing = field(default_factory=Timing)

    def outputs(self, X: Sequences) -> list[Floats]:
        return [as_output(probabilities) for probabilities in self.model.predict_proba(X)]

    def output(self, X: Frames) -> Floats:
        """For one sequence."""
        return self.outputs(Sequences(X, (X.shape[0],)))[0]

    def idle_output(self, length: int) -> Floats:
        """What an expert says where its modality is missing: the base rates."""
        return as_output(np.tile(self.base_rates, (length, 1)))


def as_output(probabilities: Floats) -> Floats:
    return probabilities[:, 1:].astype(np.float32)


def base_rates(labels: Integers, count: int) -> Floats:
    return np.asarray(np.bincount(labels, minlength=count) / len(labels))
