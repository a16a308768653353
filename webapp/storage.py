"""A project's files. Each is named by its SHA-256, so none ever changes."""

import hashlib
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from django.core.files.storage import default_storage

from lmde_core.study.workspace import Workspace


class ProjectStorage:
    def __init__(self, project_id: int) -> None:
        self.root = Path(default_storage.path(f"projects/{project_id}"))

    def locate(self, digest: str) -> Path:
        return self.root / "files" / digest

    def keep(self, chunks: Iterable[bytes]) -> Path:
        """Store content whole or not at all. The path's name is its digest."""
        (self.root / "files").mkdir(parents=True, exist_ok=True)
        digest = hashlib.sha256()
        with tempfile.TemporaryDirectory(dir=self.root, prefix=".partial-") as scratch:
            draft = Path(scratch, "draft")
            with draft.open("wb") as stream:
                for chunk in chunks:
                    digest.update(chunk)
                    stream.write(chunk)
                stream.flush()
                os.fsync(stream.fileno())
            return draft.replace(self.locate(digest.hexdigest()))

    def workspace(self) -> Workspace:
        return Workspace(self.locate, self.root / "cache")
