"""What every reader returns."""

import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from lmde_core import limits
from lmde_core.errors import InputError
from lmde_core.wording import quoted


class Annotation(NamedTuple):
    """Times are seconds; a point has start == end."""

    start: float
    end: float
    label: str


@dataclass
class Tier:
    annotations: list[Annotation]
    participant: str = ""


@lru_cache(maxsize=65536)
def fold(name: str) -> str:
    """The form in which names and labels are compared: case and spacing do not count."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


@dataclass
class Document:
    """One file's tiers. `end` is the recording's length, where the format states it."""

    tiers: dict[str, Tier] = field(default_factory=dict)
    end: float | None = None

    def add(self, name: str, annotations: list[Annotation], participant: str = "") -> None:
        """Check and sort a tier. A repeated name, which Praat allows, gets a number."""
        if len(self.tiers) >= limits.TIERS_PER_FILE:
            raise InputError(f"more than {limits.TIERS_PER_FILE:,} tiers")
        longest = limits.SESSION_SECONDS
        for start, end, label in annotations:
            if not -longest <= start <= end <= longest:
                cause = (
                    "ends before it starts"
                    if end < start
                    else f"lies past the limit of {longest // 3600} hours"
                )
                raise InputError(
                    f"tier {quoted(name)}: {quoted(label)} ({start:g} to {end:g} s) {cause}"
                )
        taken = {fold(other) for other in self.tiers}
        unique, copies = name, 1
        while fold(unique) in taken:
            copies += 1
            unique = f"{name} ({copies})"
        self.tiers[unique] = Tier(sorted(annotations, key=lambda a: a[:2]), participant)
