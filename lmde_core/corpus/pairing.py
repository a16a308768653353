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


def pair_files(
    entries: Sequence[FileEntry],
    arrangement: Arrangement,
    listed: Mapping[str, str],
    offsets: Mapping[str, float],
) -> dict[str, list[PlacedFile]]:
    """Each session's files, by the session's name.

    A file's session is, in this order: the one set for it, the one that sessions.csv has `listed`
    it under, what its own session column says, what the pattern finds, and its name. Files go by
    their full names.
    """
    settings, listed_offsets = _by_normalised_name(arrangement.files), _by_normalised_name(offsets)
    own = {e.name: settings.get(normalise(e.name), FileSettings()) for e in entries}
    found = {entry.name: arrangement.name_parts(entry.name) for entry in entries}
    chosen = {e.name: own[e.name].session or listed.get(e.name) for e in entries}
    named = {e.name: arrangement.session_in(e.name) for e in entries}
    namesakes = Counter(map(normalise, named.values()))
    annotated = {normalise(named[entry.name]) for entry in entries if not entry.media}
    lone_parts = Counter(
        normalise(p) for entry in entries if len(entry.parts) == 1 for p in entry.parts
    )
    linkers = defaultdict(list)
    for entry in entries:
        for media in entry.links:
            linkers[normalise(media)].append(entry)

    def offset(entry: FileEntry) -> float | None:
        typed = own[entry.name].offset
        return listed_offsets.get(normalise(entry.name)) if typed is None else typed

    sessions: dict[str, list[PlacedFile]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for entry in entries:
        name, start = chosen[entry.name] or named[entry.name], offset(entry)
        alone = not chosen[entry.name] and namesakes[normalise(name)] == 1
        for linker in linkers.get(entry.base_name, []):
            theirs = chosen[linker.name] or named[linker.name]
            if (
                not chosen[entry.name]
                and normalise(name) not in annotated
                and len(linkers[entry.base_name]) == 1
            ):
                name = theirs
            if start is None and normalise(theirs) == normalise(name):
                origins = _by_normalised_name(linker.links)
                start = (offset(linker) or 0.0) + origins[entry.base_name]
        person = own[entry.name].person or found[entry.name].get("person", "")
        prefix = f"{person} {found[entry.name].get('kind', '')}".strip()
        for part in entry.parts:
            # A lone id inside a file matters only if the file's own name pairs with nothing.
            own_sheet = _is_named_sheet(entry, part) and lone_parts[normalise(part)] == 1
            known = own_sheet or normalise(session_name(part)) in namesakes
            inside = len(entry.parts) > 1 or (alone and known)
            session = session_name(part) if inside else name
            session = spellings.setdefault(normalise(session), session)
            key = offset_key(entry, part)
            shifts = [
                settings.get(normalise(key), FileSettings()).offset,
                listed_offsets.get(normalise(key)),
                start,
            ]
            shift = next((shift for shift in shifts if shift is not None), 0.0)
            sessions[session].append(PlacedFile(entry, part, person, prefix, shift))
    return sessions


def suggest_pattern(names: Sequence[str], clashing: Iterable[str] = ()) -> str:
    """A pattern, if the names look like `d1.left`: few endings, each shared by many sessions. Or
    like `left/d1`, if the files whose tiers are `clashing` lie in two folders."""
    if len({PurePosixPath(name).parent.name for name in clashing} - {""}) == 2:
        return "{person}/{session}"
    stems = {normalise(PurePosixPath(name).stem) for name in names}
    for mark in "._- ":
        split = [stem.rpartition(mark) for stem in stems if mark in stem]
        heads, endings = Counter(s[0] for s in split), Counter(s[2] for s in split)
        if len(endings) == 2 and 2 * len(split) > len(stems) and max(heads.values()) == 2:
            return f"{{session}}{mark}{{person}}"
    return ""
