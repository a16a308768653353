"""One fitted model with its inputs, and how it is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from lmde_core.arrays import Floats, Frames
from lmde_core.features.space import FeatureSpace, Session
from lmde_core.models.crf import LDCRF, Inputs
from lmde_core.models.framewise import FrameModel
from lmde_core.models.timing import Timing
from lmde_core.study.bundle import Bundle

MOST_STATES = 64


@dataclass(frozen=True)
class Member:
    """`space` is None for a fusion step. `rates` are the labels' shares in training."""

    space: FeatureSpace | None
    model: LDCRF | FrameModel
    rates: Floats
    timing: Timing = field(default_factory=Timing)

    def outputs(self, X: Inputs, present: Sequence[bool]) -> list[Floats]:
        """A chain's probability of each label but the first, sequence by sequence."""
        assert isinstance(self.model, LDCRF)
        return [
            marginals[:, 1:].astype(np.float32) if seen else resting(self.rates, len(marginals))
            for marginals, seen in zip(self.model.predict_proba(X), present, strict=True)
        ]

    def on_events(self, session: Session, length: int) -> Floats:
        assert self.space is not None
        if not self.space.sees(session):
            return resting(self.rates, length)
        X = self.space.frames([session], [length])
        return (
            self.outputs(X, [True])[0]
            if isinstance(self.model, LDCRF)
            else self.on(X.table)[X.rows]
        )

    def on(self, X: Frames) -> Floats:
        """The same for one session's frames."""
        if isinstance(self.model, LDCRF):
            return self.outputs([X], [True])[0]
        return self.model.chances(X)[:, 1:].astype(np.float32)

    def as_bundle(self) -> Bundle:
        model, space = self.model, self.space
        facts = {
            "hidden_states": model.hidden_states,
            "variance": model.variance,
            "timing": self.timing.model_dump(),
            "space": space and space.model_dump(mode="json"),
        }
        rest = (
            {"transitions": model.transitions_}
            if isinstance(model, LDCRF)
            else {"biases": model.biases_}
        )
        return Bundle(facts, {"weights": model.weights_, "rates": self.rates, **rest})

    @classmethod
    def of_bundle(cls, bundle: Bundle) -> "Member":
        facts, hidden = bundle.facts, bundle.facts["hidden_states"]
        arrays = {name: np.ascontiguousarray(a, float) for name, a in bundle.arrays.items()}
        space = facts["space"] and FeatureSpace(**facts["space"])
        weights, rates = arrays["weights"], arrays["rates"]
        # Kernels do not check bounds, so a damaged file must not reach them.
        states = len(rates) * hidden
        shapes = {
            "weights": (space.width if space else len(weights), states),
            "rates": (max(len(rates), 2),),
            "transitions": (states, states),
            "biases": (states,),
        }
        fitting = (a.shape == shapes[name] and np.isfinite(a).all() for name, a in arrays.items())
        if type(hidden) is not int or not 0 < states <= MOST_STATES or not all(fitting):
            raise ValueError("the weights do not fit the features and states")
        model: LDCRF | FrameModel
        if "biases" in arrays:
            model = FrameModel(hidden, facts["variance"], weights, arrays["biases"])
        else:
            model = LDCRF(hidden, facts["variance"])
            model.classes_ = np.arange(len(rates))
            model.weights_, model.transitions_ = weights, arrays["transitions"]
        return cls(space, model, rates, Timing(**facts["timing"]))


def resting(rates: Floats, length: int) -> Floats:
    """What an expert says where its modality is missing: the base rates."""
    return np.tile(rates[1:], (length, 1)).astype(np.float32)
