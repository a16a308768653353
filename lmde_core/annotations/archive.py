"""ZIP files, checked before anything is expanded."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from lmde_core import limits
from lmde_core.errors import InputError

_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, OSError)


def open_archive(path: Path) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(path)
    except Exception:  # a damaged directory makes zipfile raise errors of many classes
        raise InputError("not a ZIP file, or a damaged one") from None
    # zipfile never yields more of a member than its declared size, so these sizes can be trusted.
    expanded = sum(member.file_size for member in archive.infolist())
    plausible = max(limits.ZIP_EXEMPT_BYTES, limits.ZIP_EXPANSION_RATIO * path.stat().st_size)
    if len(archive.infolist()) > limits.ZIP_MEMBERS:
        cause = f"holds more than {limits.ZIP_MEMBERS:,} files"
    elif expanded > limits.ZIP_EXPANDED_BYTES:
        cause = f"expands to more than {limits.ZIP_EXPANDED_BYTES // limits.GIGABYTE} GB"
    elif expanded > plausible:
        cause = f"expands to more than {limits.ZIP_EXPANSION_RATIO} times its size"
    else:
        return archive
    archive.close()
    raise InputError(cause)


def members(archive: zipfile.ZipFile) -> list[tuple[str, zipfile.ZipInfo]]:
    """Each file with its name. Names are labels only: nothing is ever written under them."""
    named = [(member.filename.replace("\\", "/"), member) for member in archive.infolist()]
    return [(name, member) for name, member in named if not name.endswith("/")]


def member_chunks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    if member.flag_bits & 1:
        raise InputError("is protected by a password")
    try:
        with archive.open(member) as stream:
            while chunk := stream.read(limits.MEGABYTE):
                yield chunk
    except _DAMAGE as error:
        raise InputError(f"cannot be unpacked ({error})") from None
