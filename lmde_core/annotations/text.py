"""Bytes as text."""

from pathlib import Path
from typing import TextIO

from charset_normalizer import CharsetMatch, from_bytes

from lmde_core.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_SAMPLE_BYTES = 65536


def _best(data: bytes) -> CharsetMatch:
    # Phonetic symbols look like noise to the detector, so no text is rejected for its looks.
    best = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10.0, steps=1, chunk_size=256).best()
    if best is None:
        raise InputError("not text in UTF-8, UTF-16 or Windows-1252")
    return best


def decode(data: bytes) -> str:
    return str(_best(data))


def open_text(path: Path) -> TextIO:
    """For files too large to hold in memory: the start decides the encoding."""
    with path.open("rb") as stream:
        encoding = _best(stream.read(_SAMPLE_BYTES)).encoding
    return path.open(encoding=encoding, errors="replace")
