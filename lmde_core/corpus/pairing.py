"""Decides each file's session, person and offset."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import TypeVar

from lmde_core.annotations.readers import is_readable
from lmde_core.annotations.tables.delimited import EVERY_SHEET, SHEET_COLUMN
from lmde_core.annotations.tiers import normalise
from lmde_core.corpus.arrangement import Arrangement, FileSettings
from lmde_core.corpus.entries import FileEntry
from lmde_core.corpus.sessions import PlacedFile, offset_key

T = TypeVar("T")
_NO_SETTINGS = FileSettings()
_UNNAMED_SHEET = re.compile(r"(sheet|tabelle|feuil|feuille|hoja|foglio|blad|planilha|ark) ?\d*")


def session_name(name: str) -> str:
    """People often give a file's name where its session's is meant."""
    return PurePosixPath(name.replace("\\", "/")).stem if is_readable(name) else name


def _by_normalised_name(values: Mapping[str, T]) -> dict[str, T]:
    return {normalise(name): value for name, value in values.items()}


def _is_named_sheet(entry: FileEntry, part: str) -> bool:
    """Whether each sheet is to be a session, and this one has a name that somebody gave it."""
    taken = entry.table.taken if entry.table else None
    by_sheet = taken is not None and (taken.sheet, taken.session) == (EVERY_SHEET, SHEET_COLUMN)
    return by_sheet and not _UNNAMED_SHEET.fullmatch(normalise(part))


class Assignments:
    """What the user has said about each file, readable or not. Files go by their full names.

    `listed` is the session that sessions.csv has a file under, and `offsets` is offsets.csv.
    """

    def __init__(
        self, arrangement: Arrangement, listed: Mapping[str, str], offsets: Mapping[str, float]
    ) -> None:
        self.arrangement = arrangement
        self._settings = _by_normalised_name(arrangement.files)
        self._listed = listed
        self._offsets = _by_normalised_name(offsets)

    def _settings_of(self, name: str) -> FileSettings:
        return self._settings.get(normalise(name), _NO_SETTINGS)

    def chosen_session(self, name: str) -> str | None:
        return self._settings_of(name).session or self._listed.get(name)

    def session(self, name: str) -> str:
        """As far as it can be told without the file's content."""
        return self.chosen_session(name) or self.arrangement.session_in(name)

    def person_and_prefix(self, name: str) -> tuple[str, str]:
        """Whose the file is, and what goes before the names of its streams."""
        found = self.arrangement.name_parts(name)
        person = self._settings_of(name).person or found.get("person", "")
        return person, f"{person} {found.get('kind', '')}".strip()

    def offset(self, name: str) -> float | None:
        """Of a file, or of one session's share of it."""
        typed = self._settings_of(name).offset
        return self._offsets.get(normalise(name)) if typed is None else typed


def pair_files(entries: Sequence[FileEntry], assigned: Assignments) -> dict[str, list[PlacedFile]]:
    """Each session's files, by the session's name.

    A file's session is, in this order: the one set for it, the one that sessions.csv lists it
    under, what its own session column says, what the pattern finds, and its name.
    """
    named = {e.name: normalise(assigned.arrangement.session_in(e.name)) for e in entries}
    namesakes = Counter(named.values())
    annotated = {named[entry.name] for entry in entries if not entry.media}
    lone_parts: Counter[str] = Counter()
    linkers = defaultdict(list)
    for entry in entries:
        if len(entry.parts) == 1:
            lone_parts.update(map(normalise, entry.parts))
        for media in entry.links:
            linkers[normalise(media)].append(entry)

    sessions: dict[str, list[PlacedFile]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for entry in entries:
        name = assigned.session(entry.name)
        goes_by_name = not assigned.chosen_session(entry.name)
        alone = goes_by_name and namesakes[named[entry.name]] == 1
        own_linkers = linkers.get(entry.base_name, [])
        if goes_by_name and named[entry.name] not in annotated and len(own_linkers) == 1:
            name = assigned.session(own_linkers[0].name)
        start = _file_offset(entry, name, own_linkers, assigned)
        person, prefix = assigned.person_and_prefix(entry.name)
        for part in entry.parts:
            # A lone id inside a file matters only if the file's own name pairs with nothing.
            own_sheet = _is_named_sheet(entry, part) and lone_parts[normalise(part)] == 1
            known = own_sheet or normalise(session_name(part)) in namesakes
            inside = len(entry.parts) > 1 or (alone and known)
            session = session_name(part) if inside else name
            session = spellings.setdefault(normalise(session), session)
            offset = assigned.offset(offset_key(entry, part))
            if offset is None:
                offset = start
            sessions[session].append(PlacedFile(entry, part, person, prefix, offset))
    return sessions


def _file_offset(
    entry: FileEntry, session: str, linkers: Sequence[FileEntry], assigned: Assignments
) -> float:
    """Its own, or else what follows from the first file of its session that links to it."""
    own = assigned.offset(entry.name)
    if own is not None:
        return own
    for linker in linkers:
        if normalise(assigned.session(linker.name)) == normalise(session):
            origin = _by_normalised_name(linker.links)[entry.base_name]
            return (assigned.offset(linker.name) or 0.0) + origin
    return 0.0


def suggest_pattern(names: Sequence[str], clashing: Iterable[str] = ()) -> str:
    """A pattern, if the names look like `d1.left`: few endings, each shared by many sessions. Or
    like `left/d1`, if the files whose tiers are `clashing` lie in two folders."""
    if len({PurePosixPath(name).parent.name for name in clashing} - {""}) == 2:
        return "{person}/{session}"
    stems = {normalise(PurePosixPath(name).stem) for name in names}
    for mark in "._- ":
        split = [stem.rpartition(mark) for stem in stems if mark in stem]
        heads = Counter(head for head, _, _ in split)
        endings = {ending for _, _, ending in split}
        if len(endings) == 2 and 2 * len(split) > len(stems) and max(heads.values()) == 2:
            return f"{{session}}{mark}{{person}}"
    return ""
