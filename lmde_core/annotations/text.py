"""Bytes as text."""

import chardet

from lmde_core.errors import InputError

# With other code pages among them, a few accents in Windows-1252 are often taken for those.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def decode(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    try:
        # ASCII with control characters, such as CHAT's time bullets, is given no name.
        return data.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError:
        raise InputError("not text in UTF-8, UTF-16 or Windows-1252") from None
