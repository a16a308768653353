"""Where steps find uploaded files and each other's outputs."""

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

    def load(self, key: str) -> Bundle:
        return Bundle.load(self.path(key))
