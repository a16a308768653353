"""The second step of LMDE, for the estimator, experiments, model files and listeners alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.models.model import FittedModel

FusionInputs: TypeAlias = Literal["log-odds", "probability"]

_LEAST_PROBABILITY = 1e-6  # one over-confident expert must not outvote the others without bound


def fusion_inputs(
    outputs: Sequence[Floats], base_rates: Sequence[Floats], form: FusionInputs
) -> Floats:
    """One sequence's inputs to the fusion, from each expert's output and base rates."""
    if form == "probability":
        return np.hstack(outputs)
    # Measured from the base rates, so that an expert with nothing to say says zero.
    return np.hstack(
        [
            _log_odds(output) - _log_odds(rates[1:].astype(output.dtype))
            for output, rates in zip(outputs, base_rates, strict=True)
        ]
    )


def _log_odds(output: Floats) -> Floats:
    none = np.maximum(1 - output.sum(axis=-1, keepdims=True), _LEAST_PROBABILITY)
    return np.asarray(np.log(np.maximum(output, _LEAST_PROBABILITY) / none))


@dataclass(frozen=True)
class Mixture:
    """Fitted experts, and the model that fuses their outputs."""

    experts: Sequence[FittedModel]
    fusion: FittedModel
    form: FusionInputs

    def inputs(self, outputs: Sequence[Floats]) -> Floats:
        return fusion_inputs(outputs, [expert.base_rates for expert in self.experts], self.form)

    def fuse(self, outputs: Sequence[Floats]) -> Floats:
        """A whole sequence's output, from each expert's."""
        timing = self.fusion.timing
        return timing.smoothed(self.fusion.output(timing.remembered(self.inputs(outputs))))

    def running(self) -> Callable[[Sequence[Floats]], Floats]:
        """`fuse` for a live fusion of one label, to be given each next stretch of frames."""
        remember = self.fusion.timing.past(len(self.experts))
        smooth = self.fusion.timing.live_smoother(1)
        return lambda outputs: smooth(self.fusion.output(remember(self.inputs(outputs))))
