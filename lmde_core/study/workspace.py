"""Where steps find uploaded files and each other's outputs."""

import os
from dataclasses import dataclass
from pathlib import Path

from lmde_core.annotations.store import Store
from lmde_core.study.bundle import Bundle


@dataclass(frozen=True)
class Workspace(Store):
    @classmethod
    def of(cls, store: Store) -> "Workspace":
        return cls(store.locate, store.cache)

    def path(self, key: str) -> Path:
        return self.cache / f"{key}.npz"

    def load(self, key: str, *prefixes: str) -> Bundle:
        return Bundle.load(self.path(key), *prefixes)

    def refresh(self, key: str) -> bool:
        """Whether an output is there. If so it counts as just used, and so stays in the cache."""
        try:
            os.utime(self.path(key))
        except FileNotFoundError:
            return False
        return True
