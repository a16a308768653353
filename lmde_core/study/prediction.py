"""What a model says about one session."""

from dataclasses import dataclass, field

from lmde_core.arrays import Floats, Integers


@dataclass(frozen=True)
class Prediction:
    probabilities: Floats  # one a frame
    frames: Integers  # the peaks that reach the threshold
    gestures: dict[str, "Prediction"] = field(default_factory=dict)
