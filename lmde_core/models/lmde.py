"""The Latent Mixture of Discriminative Experts (Ozkan and Morency, 2013)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lmde_core.arrays import Floats, Frames, Integers
from lmde_core.models.crf import CRF, LDCRF
from lmde_core.models.labels import encode_labels

FusionInputs: TypeAlias = Literal["log-odds", "probability"]
# For each expert, each sequence's (frames, features) array, or None where its modality is missing.
Modalities: TypeAlias = Mapping[str, Sequence[Frames | None]]

_LEAST_PROBABILITY = 1e-6  # one over-confident expert must not outvote the others without bound


@dataclass(frozen=True)
class Expert:
    """One modality's CRF, and the share of each label in the frames that it was fitted on."""

    crf: CRF
    base_rates: Floats

    @classmethod
    def fit(cls, X: Sequence[Frames | None], y: Sequence[ArrayLike], variance: float) -> "Expert":
        """Fit on the sequences that have the modality."""
        present = [index for index, frames in enumerate(X) if frames is not None]
        if len(X) != len(y) or not present:
            raise ValueError("an expert needs one entry a sequence, and one that is not None")
        classes, _ = encode_labels(y, [np.size(labels) for labels in y])
        own = [y[index] for index in present]
        [crf] = CRF().path([X[index] for index in present], own, [variance], classes=classes)
        labels = np.searchsorted(classes, np.concatenate(own))
        return cls(crf, base_rates(labels, len(classes)))

    def predict_proba(self, X: Sequence[Frames | None], lengths: Sequence[int]) -> list[Floats]:
        """Marginals where the modality is present, and the base rates where it is missing."""
        present = [frames for frames in X if frames is not None]
        marginals = iter(self.crf.predict_proba(present) if present else [])
        return [
            np.tile(self.base_rates, (length, 1)) if frames is None else next(marginals)
            for frames, length in zip(X, lengths, strict=True)
        ]

    def opinions(
        self, X: Sequence[Frames | None], lengths: Sequence[int], inputs: FusionInputs
    ) -> list[Floats]:
        marginals = self.predict_proba(X, lengths)
        return [opinion(sequence[:, 1:], self.base_rates, inputs) for sequence in marginals]


def base_rates(labels: Integers, count: int) -> Floats:
    return np.asarray(np.bincount(labels, minlength=count) / len(labels))


def opinion(probabilities: Floats, rates: Floats, inputs: FusionInputs) -> Floats:
    """What the fusion step sees of an expert's probabilities for each label but the first."""
    if inputs == "probability":
        return probabilities
    # Measured from the base rates, so that an expert with nothing to say says zero.
    return _log_odds(probabilities) - _log_odds(rates[1:].astype(probabilities.dtype))


def _log_odds(probabilities: Floats) -> Floats:
    none = np.maximum(1 - probabilities.sum(axis=-1, keepdims=True), _LEAST_PROBABILITY)
    return np.asarray(np.log(np.maximum(probabilities, _LEAST_PROBABILITY) / none))


class LMDE:
    """Step 1 fits a CRF for each modality; step 2 fits an LDCRF on the experts' marginals.

    With one hidden state a label this is the CRF mixture of experts.

    Args:
        hidden_states, variance, random_state, restarts: of the fusion step; see `LDCRF`.
        expert_variance: of the prior on each expert's parameters.
        inputs: the marginals as "probability", as published, or as "log-odds".

    Attributes:
        experts_: each expert by name.
        fusion_: the LDCRF over their outputs.
    """

    experts_: dict[str, Expert]
    fusion_: LDCRF

    def __init__(
        self,
        hidden_states: int = 2,
        variance: float = 10.0,
        expert_variance: float = 10.0,
        inputs: FusionInputs = "log-odds",
        random_state: int = 0,
        restarts: int = 8,
    ) -> None:
        self.hidden_states = hidden_states
        self.variance = variance
        self.expert_variance = expert_variance
        self.inputs: FusionInputs = inputs
        self.random_state = random_state
        self.restarts = restarts

    def fit(self, X: Modalities, y: Sequence[ArrayLike]) -> Self:
        """Learn from each expert's list of sequences and one list of label arrays."""
        if self.inputs not in ("log-odds", "probability"):
            raise ValueError('inputs must be "log-odds" or "probability"')
        if not isinstance(X, Mapping) or not X:
            raise ValueError("X must map each expert's name to its list of sequences")
        self.experts_ = {name: Expert.fit(X[name], y, self.expert_variance) for name in X}
        fusion = LDCRF(self.hidden_states, self.variance, self.random_state, self.restarts)
        self.fusion_ = fusion.fit(self._inputs(X, [np.size(labels) for labels in y]), y)
        return self

    def predict_proba(self, X: Modalities, lengths: Sequence[int] | None = None) -> list[Floats]:
        """Each sequence's (frames, labels) probabilities.

        `lengths` is needed only if some sequence lacks every modality.
        """
        if lengths is None:
            lengths = [
                max(np.shape(frames)[0] for frames in sequence if frames is not None)
                for sequence in zip(*X.values(), strict=True)
            ]
        return self.fusion_.predict_proba(self._inputs(X, lengths))

    def _inputs(self, X: Modalities, lengths: Sequence[int]) -> list[Floats]:
        experts = self.experts_.items()
        opinions = [expert.opinions(X[name], lengths, self.inputs) for name, expert in experts]
        return [np.hstack(columns) for columns in zip(*opinions, strict=True)]
