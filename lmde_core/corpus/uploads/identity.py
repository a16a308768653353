"""Whether a file that arrives is a new one, or another version of one that a dataset has.

Only a path says so for certain. Browsers send no folders, and `left/d1.csv` looks just like
`right/d1.csv`, so content can rule a version out but never in.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from lmde_core.annotations.tiers import normalise
from lmde_core.corpus.entries import FileEntry, StreamSummary
from lmde_core.corpus.references import tails

_ABOUT_THE_DATASET = ("settings", "sessions", "offsets")


@dataclass(frozen=True, eq=False)
class Arrival:
    entry: FileEntry
    upload: int = 0  # later uploads have higher numbers
    archive: str = ""  # the ZIP that held it


class FileMatch(NamedTuple):
    """`names` holds the file that it is the same as or a version of, or those that it might be."""

    kind: Literal["new", "same", "version", "unsure"]
    names: tuple[str, ...] = ()


class DatasetFiles:
    """A dataset's files. Of a path's versions, the readable one stands for it."""

    def __init__(self, files: Iterable[Arrival]) -> None:
        self._namesakes: dict[str, dict[str, Arrival]] = defaultdict(dict)
        self._roots: set[str] = set()
        self._copied: set[tuple[str, str]] = set()
        for file in files:
            self.add(file)

    def add(self, file: Arrival) -> None:
        entry = file.entry
        paths = self._namesakes[family_of(entry)]
        held = paths.get(normalise(entry.name))
        if held is None or held.entry.problem or not entry.problem:
            paths[normalise(entry.name)] = file
        if entry.kind in ("settings", "sessions") and not entry.problem:
            self._roots.add(normalise(posixpath.dirname(entry.name)))

    def note_copies(self, entries: Iterable[FileEntry]) -> None:
        """Find the arriving folders that may be a held one under another name."""
        for entry in entries:
            top, _, rest = normalise(entry.name).partition("/")
            for path, held in self._namesakes[family_of(entry)].items():
                held_top, _, held_rest = path.partition("/")
                repeated = entry.parts and held.entry.digest == entry.digest
                if rest == held_rest and (repeated or entry.kind in ("settings", "sessions")):
                    self._copied.add((top, held_top))

    def judge(self, arrival: Arrival) -> FileMatch:
        entry, path = arrival.entry, normalise(arrival.entry.name)
        namesakes = self._namesakes[family_of(entry)]
        exact = namesakes.get(path)
        if exact and "/" in path:
            possible = [exact]
        else:
            possible = [
                held
                for other, held in namesakes.items()
                if held is exact or (self._may_be(entry, other) and _alike(held.entry, entry))
            ]
        names = tuple(held.entry.name for held in possible)
        if not possible:
            return FileMatch("new")
        if not entry.digest and entry.kind in ("skipped", "archive"):  # no content to lose
            return FileMatch("version", (exact.entry.name,)) if exact else FileMatch("new")
        copies = [held for held in possible if entry.digest and held.entry.digest == entry.digest]
        if exact in copies or (copies == possible and "/" not in path):
            return FileMatch("same", ((exact or copies[0]).entry.name,))
        only = possible[0] if len(possible) == 1 else None
        if only and self._same_place(path, normalise(only.entry.name)) and _follows(only, arrival):
            return FileMatch("version", names)
        return FileMatch("unsure", names)

    def free_name(self, arrival: Arrival) -> str:
        """Its own name or, if that is taken, the same in a new folder, which keeps its session."""
        entry = arrival.entry
        name, number = entry.name, 1
        while normalise(name) in self._namesakes[family_of(entry)]:
            number += 1
            name = f"added {number}/{entry.name}"
        return name

    def _may_be(self, entry: FileEntry, other: str) -> bool:
        path = normalise(entry.name)
        if entry.kind in _ABOUT_THE_DATASET and (entry.kind == "settings" or "/" not in path):
            return True
        if path in tails(other) or other in tails(path):
            return True
        top, _, rest = path.partition("/")
        other_top, _, other_rest = other.partition("/")
        return (top, other_top) in self._copied and rest == other_rest

    def _same_place(self, path: str, other: str) -> bool:
        """Paths count from the corpus's own folder, where its dataset.toml or sessions.csv is."""
        roots = self._roots - {""}
        return path == other or (len(roots) == 1 and other == f"{min(roots)}/{path}")


def family_of(entry: FileEntry) -> str:
    """Shared by files that could be versions of each other, such as `sessions (1).csv`."""
    return entry.kind if entry.kind in _ABOUT_THE_DATASET else entry.base_name


def _follows(held: Arrival, arrival: Arrival) -> bool:
    """Whether a file in a held one's place can only be meant to replace it."""
    if held.upload >= arrival.upload:
        return False
    if held.entry.problem:
        return True
    # Two ZIPs without folders may well be two people's.
    archives = {normalise(held.archive), normalise(arrival.archive)}
    if "/" not in arrival.entry.name and "" not in archives and len(archives) == 2:
        return False
    return "/" in arrival.entry.name or _alike(held.entry, arrival.entry)


def _alike(held: FileEntry, new: FileEntry) -> bool:
    """False if they plainly hold different things, such as nods and words."""
    if held.problem or new.media:
        return True
    if held.table and new.table and new.table.header and not new.parts:
        return set(map(normalise, held.table.header)) == set(map(normalise, new.table.header))
    theirs, ours = _streams(held), _streams(new)
    if not theirs or not ours:
        return True
    return any(_same_sort(theirs[name], ours[name]) for name in theirs.keys() & ours.keys())


def _streams(entry: FileEntry) -> dict[str, StreamSummary]:
    return {
        normalise(stream.name): stream for part in entry.parts.values() for stream in part.streams
    }


def _same_sort(one: StreamSummary, other: StreamSummary) -> bool:
    """Only a transcript has a fingerprint."""
    if bool(one.fingerprint) == bool(other.fingerprint):
        return True
    return not one.labels or not other.labels or not one.labels.keys().isdisjoint(other.labels)
