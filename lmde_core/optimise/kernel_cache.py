"""Makes numba compile a kernel again when its cached machine code is damaged.

Left alone, numba raises an error on a file that is cut short, and runs one that is corrupt.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from numba.core.caching import IndexDataCacheFile

from lmde_core.checksums import append_checksum, is_intact


@cache
def check_cached_kernels() -> None:
    """From now on, in this process. The files are pickles, which ignore what follows their end."""
    files = IndexDataCacheFile
    load_index, load_data, open_for_write = (
        files._load_index,
        files._load_data,
        files._open_for_write,
    )

    def intact_index(self: Any) -> Any:
        return load_index(self) if is_intact(Path(self._index_path)) else {}

    def intact_data(self: Any, name: str) -> Any:
        return load_data(self, name) if is_intact(Path(self._data_path(name))) else None

    @contextmanager
    def with_checksum(self: Any, path: str) -> Iterator[BinaryIO]:
        with open_for_write(self, path) as draft:
            yield draft
            draft.flush()
            append_checksum(Path(draft.name))

    files._load_index, files._load_data = intact_index, intact_data
    files._open_for_write = with_checksum
