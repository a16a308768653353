"""Where steps find uploaded files and each other's outputs."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from lmde_core.checksums import is_intact
from lmde_core.pipeline.bundle import Bundle

MOST_REPAIRS = 3  # of one run; after that the disk is at fault


class LostOutput(OSError):
    """A step's output is damaged or gone. Going through the plan again computes it anew."""

    def __init__(self, *_: object) -> None:
        super().__init__("files in the cache keep being damaged or deleted; check the disk")


@dataclass(frozen=True)
class Workspace:
    """`locate` finds a file's content by its SHA-256. Everything in `cache` is disposable."""

    locate: Callable[[str], Path]
    cache: Path

    def path(self, key: str) -> Path:
        return self.cache / f"{key}.npz"

    def load(self, key: str, *prefixes: str) -> Bundle:
        if not self.has(key):
            self.path(key).unlink(missing_ok=True)
            raise LostOutput
        return Bundle.load(self.path(key), *prefixes)

    def has(self, key: str) -> bool:
        """Whether an intact output is there. An unchanged file is read once."""
        path = self.path(key)
        try:
            return _was_intact(path, path.stat().st_ctime_ns)
        except FileNotFoundError:
            return False

    def refresh(self, key: str) -> bool:
        """Whether an intact output is there. It counts as just used, and so stays in the cache."""
        try:
            os.utime(self.path(key))
        except FileNotFoundError:
            return False
        return is_intact(self.path(key))


@lru_cache(maxsize=16_384)
def _was_intact(path: Path, changed: int) -> bool:
    return is_intact(path)
