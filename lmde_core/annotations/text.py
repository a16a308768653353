"""Bytes as text."""

from charset_normalizer import from_bytes

from lmde_core.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


def decode(data: bytes) -> str:
    # Phonetic symbols look like noise to the detector, so no text is rejected for its looks.
    best = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10.0).best()
    if best is None:
        raise InputError("not text in UTF-8, UTF-16 or Windows-1252")
    return str(best)
