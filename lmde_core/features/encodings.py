"""How an event's influence is spread over time."""

from typing import Literal

import numpy as np
from pydantic import Field

from lmde_core.arrays import Floats
from lmde_core.record import Record


class Encoding(Record):
    """`binary` is on while the event lasts. `step` is on for `width` seconds, from `delay` seconds
    after the event's start or end, and `ramp` falls from 1 to 0 over that time."""

    shape: Literal["binary", "step", "ramp"] = "binary"
    width: float = Field(0.5, gt=0, le=10)
    delay: float = Field(0.0, ge=0, le=10)
    anchor: Literal["start", "end"] = "start"

    def spans(self, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
        if self.shape == "binary":
            return starts, ends
        onsets = (starts if self.anchor == "start" else ends) + self.delay
        return onsets, onsets + self.width

    def values(self, elapsed: Floats) -> Floats:
        """The feature's value `elapsed` seconds into its span."""
        if self.shape == "ramp":
            return np.clip(1.0 - elapsed / self.width, 0.0, 1.0)
        return np.ones_like(elapsed)

    def describe(self) -> str:
        if self.shape == "binary":
            return "while it lasts"
        verb = "starts" if self.anchor == "start" else "ends"
        fading = "fading " if self.shape == "ramp" else ""
        return f"{fading}{self.delay:g}–{self.delay + self.width:g} s after it {verb}"
