"""A cache for our kernels that compiles again when their machine code on disk is damaged.

numba's own raises an error on a file that is cut short, and runs one that is corrupt.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from numba.core.caching import FunctionCache, IndexDataCacheFile

from lmde_core.checksums import append_checksum, is_intact


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Each file ends in a checksum. They are pickles, which ignore what follows their end."""

    def _load_index(self) -> Any:
        return super()._load_index() if is_intact(Path(self._index_path)) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if is_intact(Path(self._data_path(name))) else None

    @contextmanager
    def _open_for_write(self, path: str) -> Iterator[BinaryIO]:
        with super()._open_for_write(path) as draft:
            yield draft
            draft.flush()
            append_checksum(Path(draft.name))


class CheckedCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)
