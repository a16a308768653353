"""Cache files end in a checksum of all that comes before it, so that damage anywhere shows."""

import os
import zlib
from pathlib import Path
from typing import BinaryIO

CHECKSUM_BYTES = 8
_CHUNK_BYTES = 1 << 20


def _checksum(stream: BinaryIO, size: int) -> bytes:
    """The CRC-32 of the next `size` bytes, in hexadecimal."""
    crc = 0
    for start in range(0, size, _CHUNK_BYTES):
        crc = zlib.crc32(stream.read(min(_CHUNK_BYTES, size - start)), crc)
    return b"%08x" % crc


def append_checksum(path: Path) -> None:
    with path.open("r+b") as stream:
        stream.write(_checksum(stream, path.stat().st_size))


def is_intact(path: Path) -> bool:
    """False for a file that is missing, cut short or changed."""
    try:
        with path.open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            return _checksum(stream, size - CHECKSUM_BYTES) == stream.read()
    except FileNotFoundError:
        return False
