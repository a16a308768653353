"""The Latent Mixture of Discriminative Experts (Ozkan and Morency, 2013)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lmde_core.arrays import Floats, Frames
from lmde_core.models.crf import CRF, LDCRF
from lmde_core.models.fusion import FusionInputs, fusion_inputs
from lmde_core.models.labels import encode_labels
from lmde_core.models.model import base_rates

# For each expert, each sequence's (frames, features) array, or None where its modality is missing.
Modalities: TypeAlias = Mapping[str, Sequence[Frames | None]]


@dataclass(frozen=True)
class FittedExpert:
    """One modality's CRF, and the share of each label in the frames that it was fitted on."""

    crf: CRF
    base_rates: Floats

    @classmethod
    def fit(cls, X: Sequence[Frames | None], y: Sequence[ArrayLike], variance: float) -> Self:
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


class LMDE:
    """Step 1 fits a CRF for each modality; step 2 fits an LDCRF on the experts' marginals.

    With one hidden state a label this is the CRF mixture of experts. It is the model that the
    `paper` recipe trains, at settings that are given and not validated.

    Args:
        hidden_states, variance, random_state, restarts: of the fusion step; see `LDCRF`.
        expert_variance: of the prior on each expert's parameters.
        inputs: the marginals as "probability", as published, or as "log-odds".

    Attributes:
        experts_: each expert by name, with its `crf` and its `base_rates`.
        fusion_: the LDCRF over their outputs.
    """

    experts_: dict[str, FittedExpert]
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
        self.experts_ = {name: FittedExpert.fit(X[name], y, self.expert_variance) for name in X}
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
        outputs = [
            [marginals[:, 1:] for marginals in expert.predict_proba(X[name], lengths)]
            for name, expert in self.experts_.items()
        ]
        rates = [expert.base_rates for expert in self.experts_.values()]
        return [fusion_inputs(each, rates, self.inputs) for each in zip(*outputs, strict=True)]
