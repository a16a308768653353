"""What FFmpeg does not tell about a recording, read from the file's own bytes."""

import os
import re
import struct
from typing import BinaryIO

_ID3V1_BYTES = 128
_APE_HEADER_BYTES = 32
_ID3V2 = re.compile(rb"ID3[\x02-\x04]\0.([\0-\x7f]{4})", re.DOTALL)
_SEARCH_BYTES = 256
_MOST_CHUNKS = 100  # before a WAV file's sound


def find(file: BinaryIO, wanted: bytes, position: int) -> int:
    """Where `wanted` next occurs from `position` on, or the file's end."""
    file.seek(position)
    held = b""
    while more := file.read(_SEARCH_BYTES):
        held = held[-len(wanted) :] + more
        if wanted in held:
            return file.tell() - len(held) + held.index(wanted)
    return file.tell()


def after_tags(file: BinaryIO, position: int) -> int:
    """Where the tags that start at `position` end. Joined MP3 files have them in mid-stream."""
    while True:
        file.seek(position)
        head = file.read(_APE_HEADER_BYTES)
        if found := _ID3V2.match(head):
            size = sum(byte << 7 * place for place, byte in enumerate(reversed(found[1])))
            position += found.end() + size
        elif head.startswith(b"TAG"):
            position += _ID3V1_BYTES
        elif head.startswith(b"APETAGEX"):
            position += _APE_HEADER_BYTES + int.from_bytes(head[12:16], "little")
        else:
            return position


def wav_outruns_header(file: BinaryIO) -> bool:
    """Whether sound follows a WAV file's stated end, as when a recorder stopped abruptly."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if file.read(4) != b"RIFF":
        return False
    position, name = 12, b""
    for _ in range(_MOST_CHUNKS):
        file.seek(position)
        head = file.read(8)
        if len(head) < 8:
            return False
        past_sound = name == b"data"
        name, length = struct.unpack("<4sI", head)
        if past_sound:
            is_chunk = re.fullmatch(rb"[\w ]{4}", name) and position + length <= size
            return not is_chunk and after_tags(file, position) == position
        position += 8 + length + length % 2
    return False
