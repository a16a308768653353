"""One fitted model with its inputs, and how it is stored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.features.space import FeatureSpace
from lmde_core.models.crf import LDCRF, Inputs
from lmde_core.study.bundle import Bundle


@dataclass(frozen=True)
class Member:
    """`space` is None for a fusion step. `rates` are the labels' shares in training."""

    space: FeatureSpace | None
    model: LDCRF
    rates: Floats

    def outputs(self, X: Inputs, present: Sequence[bool]) -> list[Floats]:
        """Each label's probability but the first's; the base rates where a modality is missing."""
        return [
            (marginals[:, 1:] if seen else np.tile(self.rates[1:], (len(marginals), 1))).astype(
                np.float32
            )
            for marginals, seen in zip(self.model.predict_proba(X), present, strict=True)
        ]

    def as_bundle(self) -> Bundle:
        model, space = self.model, self.space
        facts = {"hidden_states": model.hidden_states, "variance": model.variance}
        arrays = {"weights": model.weights_, "transitions": model.transitions_, "rates": self.rates}
        return Bundle(facts | {"space": space and space.model_dump(mode="json")}, arrays)

    @classmethod
    def of_bundle(cls, bundle: Bundle) -> "Member":
        facts, rates = bundle.facts, bundle.arrays["rates"]
        space = facts["space"] and FeatureSpace(**facts["space"])
        model = LDCRF(facts["hidden_states"], facts["variance"])
        model.classes_ = np.arange(len(rates))
        model.weights_ = np.ascontiguousarray(bundle.arrays["weights"], float)
        model.transitions_ = np.ascontiguousarray(bundle.arrays["transitions"], float)
        # Kernels do not check bounds, so a damaged file must not reach them.
        states = len(rates) * model.hidden_states
        expected = ((space.width if space else len(model.weights_), states), (states, states))
        finite = np.isfinite(model.parameters().flat()).all() and np.isfinite(rates).all()
        if (model.weights_.shape, model.transitions_.shape) != expected or not finite:
            raise ValueError("the weights do not fit the features and states")
        return cls(space, model, rates)
