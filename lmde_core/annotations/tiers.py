"""What every reader returns."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple

from lmde_core import limits
from lmde_core.arrays import Floats
from lmde_core.errors import InputError
from lmde_core.wording import quoted


class Annotation(NamedTuple):
    """Times are seconds; a point has start == end."""

    start: float
    end: float
    label: str


def annotations_of(rows: Iterable[tuple[float, float, str]]) -> list[Annotation]:
    """Three times as quick as calling `Annotation` for each."""
    return list(map(tuple.__new__, repeat(Annotation), rows))


@dataclass
class Tier:
    annotations: list[Annotation]
    participant: str = ""
    estimated: bool = False  # some of its times are not in the file, but worked out from others
    share: bool = False  # one speaker's share of another tier of the file
    uncoded: list[tuple[float, float]] = field(default_factory=list)  # when nothing is known


@dataclass(frozen=True)
class Series:
    """A numeric track. Times ascend; NaN marks a missing value."""

    times: Floats
    values: Floats
    participant: str = ""


@lru_cache(maxsize=65536)
def normalise(name: str) -> str:
    """The form in which names and labels are compared: case and spacing do not count."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


@dataclass
class Document:
    """What one file holds.

    Attributes:
        end: the recording's length, where the format states it.
        face: whether the series are OpenFace's.
        media: for each linked media file's name, its time at which the annotations start.
        parts: for a file that holds several sessions, each one's document.
        notes: what the user should know of how it was read, such as rows that are in no tier.
    """

    tiers: dict[str, Tier] = field(default_factory=dict)
    end: float | None = None
    series: dict[str, Series] = field(default_factory=dict)
    face: bool = False
    media: dict[str, float] = field(default_factory=dict)
    parts: dict[str, "Document"] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add_series(self, name: str, times: Floats, values: Floats, participant: str = "") -> None:
        if not (abs(times) <= limits.SESSION_SECONDS).all():
            hours = limits.SESSION_SECONDS // 3600
            raise InputError(f"{quoted(name)} has a time past the limit of {hours} hours")
        if len(self.series) >= limits.TIERS_PER_FILE:
            raise InputError(f"more than {limits.TIERS_PER_FILE:,} numeric tracks")
        order = times.argsort(kind="stable")
        known = values[order]
        known[abs(known) == float("inf")] = float("nan")
        self.series[name] = Series(times[order], known, participant)

    def add(
        self,
        name: str,
        annotations: list[Annotation],
        participant: str = "",
        estimated: bool = False,
        share: bool = False,
    ) -> Tier:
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
        unique, copies = name, 1
        while unique in self.tiers:
            copies += 1
            unique = f"{name} ({copies})"
        ordered = sorted(annotations, key=itemgetter(0, 1))
        self.tiers[unique] = Tier(ordered, participant, estimated, share)
        return self.tiers[unique]
