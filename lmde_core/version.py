"""Which code is running."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def code_version() -> str:
    """Changes with any line of the core, so that no cached output outlives its code."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
