"""The clock that every layer shares. Frame k stands for the time k / FRAME_RATE."""

from typing import Final

FRAME_RATE: Final = 30
# Live models of release 0.1.0 stamp a nod so many frames before they decide on it.
BACKDATED_FRAMES: Final = 6
