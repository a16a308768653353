"""Chooses the reader for a file."""

from pathlib import Path, PurePosixPath

from lmde_core import limits
from lmde_core.annotations.formats.openface import is_openface, read_openface
from lmde_core.annotations.formats.registry import READERS
from lmde_core.annotations.formats.timetable import read_timetable
from lmde_core.annotations.tables.columns import TableLayout
from lmde_core.annotations.tiers import Document
from lmde_core.errors import InputError
from lmde_core.media.sound import MEDIA_TYPES

TABLES = (".csv", ".tsv", ".txt", ".text", ".tab", ".xlsx")
_UNANSWERED = TableLayout()


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def is_readable(name: str) -> bool:
    return suffix(name) in (*READERS, *TABLES, *MEDIA_TYPES)


def size_limit(name: str) -> int:
    """The most that a file of this name could be allowed, before its content is known."""
    if suffix(name) in MEDIA_TYPES:
        return limits.UPLOAD_BYTES
    return limits.OPENFACE_BYTES if suffix(name) == ".csv" else limits.ANNOTATION_FILE_BYTES


def check_size(size: int, limit: int = limits.ANNOTATION_FILE_BYTES) -> None:
    if size == 0:
        raise InputError("the file is empty")
    if size > limit:
        raise InputError(f"larger than the limit of {limit // limits.MEGABYTE:,} MB")


def is_plain_table(path: Path, name: str) -> bool:
    return suffix(name) == ".xlsx" or (suffix(name) in TABLES and not is_openface(path))


def read_document(
    path: Path, name: str | None = None, layout: TableLayout | None = _UNANSWERED
) -> Document:
    """Read a file by the format that `name` (default: its own name) implies.

    A `layout` of None is what a dataset stores for a file that it accepted without a question.
    """
    name = name or path.name
    if suffix(name) not in (*READERS, *TABLES):
        raise InputError("not a known kind of annotation file")
    check_size(path.stat().st_size, size_limit(name))
    if is_plain_table(path, name):
        check_size(path.stat().st_size)
        return read_timetable(path, layout or TableLayout())
    if suffix(name) in TABLES:
        return read_openface(path, layout)
    return READERS[suffix(name)](path)
