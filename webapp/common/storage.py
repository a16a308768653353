"""A project's files. Each is named by its SHA-256, so none ever changes."""

import errno
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection

from lmde_core.corpus.storage import Store

UPLOAD_PREFIX = ".partial-upload-"


class StorageGone(OSError):
    def __init__(self) -> None:
        super().__init__(errno.ENOENT, "the storage folder is missing or empty")


def _projects_folder() -> Path:
    return Path(default_storage.path("projects"))


def is_gone() -> bool:
    """Also if only the mount point is there."""
    return not _projects_folder().is_dir()


def _has_stored_files() -> bool:
    tables = connection.introspection.table_names()  # a backup is restored before there are any
    models = [apps.get_model("datasets", name) for name in ("Upload", "SourceFile", "Snapshot")]
    return any(model._meta.db_table in tables and model._base_manager.exists() for model in models)


def prepare_storage() -> None:
    """Make the folder for a new installation. An empty one would hide the loss of a used one."""
    if is_gone():
        if _has_stored_files():
            raise StorageGone
        _projects_folder().mkdir(parents=True, exist_ok=True)


def check_storage() -> None:
    """Raises `OSError` unless files can be stored."""
    if is_gone():
        raise StorageGone
    with tempfile.TemporaryFile(dir=_projects_folder()) as probe:
        probe.write(b"probe")


def discard_unfinished_uploads() -> None:
    """Those that were arriving when the site was killed."""
    for scratch in _projects_folder().glob(f"*/{UPLOAD_PREFIX}*"):
        shutil.rmtree(scratch, ignore_errors=True)


class ProjectStorage:
    def __init__(self, project_id: int) -> None:
        self.root = _projects_folder() / str(project_id)

    def locate(self, digest: str) -> Path:
        return self.root / "files" / digest

    def keep(self, chunks: Iterable[bytes]) -> Path:
        """Store content whole or not at all. The path's name is its digest."""
        with closing(Draft(self)) as draft:
            for chunk in chunks:
                draft.write(chunk)
            return draft.keep()

    def workspace(self) -> Store:
        prepare_storage()
        return Store(self.locate, self.root / "cache")


class Draft:
    """A file on its way into storage, on the same disk. Closing discards it unless it is kept."""

    def __init__(self, storage: ProjectStorage, prefix: str = ".partial-") -> None:
        prepare_storage()
        (storage.root / "files").mkdir(parents=True, exist_ok=True)
        self._storage, self._digest = storage, hashlib.sha256()
        self._scratch = tempfile.TemporaryDirectory(dir=storage.root, prefix=prefix)
        self._path = Path(self._scratch.name, "draft")
        self.stream = self._path.open("w+b")

    def write(self, chunk: bytes) -> None:
        self._digest.update(chunk)
        self.stream.write(chunk)

    @property
    def digest(self) -> str:
        return self._digest.hexdigest()

    def keep(self) -> Path:
        self.stream.flush()
        os.fsync(self.stream.fileno())
        return self._path.replace(self._storage.locate(self.digest))

    def close(self) -> None:
        with suppress(OSError):  # on a full disk, closing tries the failed write again
            self.stream.close()
        self._scratch.cleanup()
