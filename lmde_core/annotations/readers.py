"""Chooses the reader for a file."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath

from lmde_core import limits
from lmde_core.annotations.elan import read_elan
from lmde_core.annotations.textgrid import read_textgrid
from lmde_core.annotations.tiers import Document
from lmde_core.errors import InputError

READERS: dict[str, Callable[[Path], Document]] = {".eaf": read_elan, ".textgrid": read_textgrid}


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def check_size(size: int) -> None:
    if size == 0:
        raise InputError("the file is empty")
    if size > limits.ANNOTATION_FILE_BYTES:
        limit = limits.ANNOTATION_FILE_BYTES // limits.MEGABYTE
        raise InputError(f"larger than the limit of {limit} MB")


def read_document(path: Path, name: str | None = None) -> Document:
    """Read the tiers of a file, by the format that `name` (default: its own name) implies."""
    reader = READERS.get(suffix(name or path.name))
    if reader is None:
        raise InputError("not an ELAN (.eaf) or Praat (.TextGrid) file")
    check_size(path.stat().st_size)
    return reader(path)
