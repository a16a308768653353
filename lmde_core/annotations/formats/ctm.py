"""NIST CTM: recording, channel, start, duration and word on each line."""

from collections import defaultdict
from pathlib import Path

from lmde_core.annotations.text import decode
from lmde_core.annotations.tiers import Annotation, Document
from lmde_core.errors import InputError


def read_ctm(path: Path) -> Document:
    """A tier a channel. Several recordings in one file are several sessions."""
    tiers: dict[tuple[str, str], list[Annotation]] = defaultdict(list)
    for number, line in enumerate(decode(path.read_bytes()).splitlines(), 1):
        fields = line.split()
        if not fields or fields[0].startswith(";;"):
            continue
        try:
            words = tiers[fields[0], fields[1]]
            if fields[2:4] == ["*", "*"]:  # marks around alternatives have no time of their own
                start, duration = words[-1].end if words else 0.0, 0.0
            else:
                start, duration = (float(field.replace(",", ".")) for field in fields[2:4])
            words.append(Annotation(start, round(start + duration, 9), fields[4]))
        except (ValueError, IndexError):
            raise InputError(
                f"line {number}: expected recording, channel, start, duration, word"
            ) from None
    parts: dict[str, Document] = defaultdict(Document)
    for (recording, channel), words in tiers.items():
        parts[recording].add(channel, words, channel)
    return Document(parts=dict(parts))
