"""Which code is running."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def code_version(*packages: str) -> str:
    """Changes with any line of the core, or of the named packages beside it."""
    root = Path(__file__).parent.parent
    sources = sorted(p for name in ("lmde_core", *packages) for p in (root / name).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
