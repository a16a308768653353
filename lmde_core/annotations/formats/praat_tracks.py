"""Praat's Pitch, Intensity, PitchTier and IntensityTier objects, saved as text."""

from pathlib import Path

import numpy as np

from lmde_core.annotations.formats.textgrid import TextValues
from lmde_core.annotations.text import decode
from lmde_core.annotations.tiers import Document
from lmde_core.errors import InputError


def read_praat_track(path: Path) -> Document:
    text = decode(path.read_bytes())
    values = TextValues(text)
    try:
        file_type = values.string() if "ooTextFile" in text[:100] else ""
        kind = values.string() if file_type else ""
        name = kind.split(" ")[0].removesuffix("Tier").lower()
        if name not in ("pitch", "intensity"):
            raise InputError("not a Praat pitch or intensity object; use “Save as text file”")
        _, end, count = values.time(), values.time(), values.count()
        if kind.endswith("Tier"):
            samples = [(values.time(), values.time()) for _ in range(count)]
        else:
            step, first = values.time(), values.time()
            for _ in range(2 if name == "pitch" else 5):  # the ceiling, or the matrix's one row
                values.time()
            read = _best_candidate if name == "pitch" else TextValues.time
            samples = [(first + frame * step, read(values)) for frame in range(count)]
    except IndexError:
        raise InputError("the file ends early; it may be cut off") from None
    document = Document(end=end)
    document.add_series(name, *np.array(samples, float).reshape(-1, 2).T)
    return document


def _best_candidate(values: TextValues) -> float:
    """A Pitch frame is an intensity and (frequency, strength) pairs, the chosen one first."""
    values.time()
    candidates = [(values.time(), values.time()) for _ in range(values.count())]
    return candidates[0][0] or float("nan")
