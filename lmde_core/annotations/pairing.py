"""Decides each file's session, person and offset."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import TypeVar

from lmde_core.annotations.arrangement import Arrangement, FileSettings, tails
from lmde_core.annotations.entries import Entry
from lmde_core.annotations.readers import is_readable
from lmde_core.annotations.session_table import SessionRow
from lmde_core.annotations.sessions import PlacedFile, offset_key
from lmde_core.annotations.tiers import fold

Value = TypeVar("Value")


def session_name(name: str) -> str:
    """People often give a file's name where its session's is meant."""
    return PurePosixPath(name.replace("\\", "/")).stem if is_readable(name) else name


def _by_reference(values: Mapping[str, Value]) -> dict[str, Value]:
    return {fold(name).replace("\\", "/").removeprefix("./"): v for name, v in values.items()}


def _lookup(values: Mapping[str, Value], name: str) -> Value | None:
    return next((values[tail] for tail in tails(name) if tail in values), None)


def unknown_files(references: Iterable[str], names: Iterable[str]) -> list[str]:
    known = {tail for name in names for tail in tails(name)}
    return [
        name for key, name in _by_reference({r: r for r in references}).items() if key not in known
    ]


def pair_files(
    entries: Sequence[Entry],
    arrangement: Arrangement,
    rows: Iterable[SessionRow],
    offsets: Mapping[str, float],
) -> dict[str, list[PlacedFile]]:
    """Each session's files, by the session's name.

    A file's session is, in this order: the one set for it, the row of sessions.csv that lists it,
    what its own session column says, what the pattern finds, and its name.
    """
    settings, listed_offsets = _by_reference(arrangement.files), _by_reference(offsets)
    listed = _by_reference({file: row.name for row in rows for file in row.files})
    own = {e.name: _lookup(settings, e.name) or FileSettings() for e in entries}
    found = {entry.name: arrangement.name_parts(entry.name) for entry in entries}
    chosen = {e.name: own[e.name].session or _lookup(listed, e.name) for e in entries}
    named = {e.name: found[e.name].get("session") or PurePosixPath(e.name).stem for e in entries}
    namesakes = Counter(map(fold, named.values()))
    annotated = {fold(named[entry.name]) for entry in entries if not entry.media}
    linkers = defaultdict(list)
    for entry in entries:
        for media in entry.links:
            linkers[fold(media)].append(entry)

    def offset(entry: Entry) -> float | None:
        typed = own[entry.name].offset
        return _lookup(listed_offsets, entry.name) if typed is None else typed

    sessions: dict[str, list[PlacedFile]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for entry in entries:
        name, start = chosen[entry.name] or named[entry.name], offset(entry)
        alone = not chosen[entry.name] and namesakes[fold(name)] == 1
        for linker in linkers.get(tails(entry.name)[-1], []):
            theirs = chosen[linker.name] or named[linker.name]
            if (
                not chosen[entry.name]
                and fold(name) not in annotated
                and len(linkers[tails(entry.name)[-1]]) == 1
            ):
                name = theirs
            if start is None and fold(theirs) == fold(name):
                origins = _by_reference(linker.links)
                start = (offset(linker) or 0.0) + origins[tails(entry.name)[-1]]
        person = own[entry.name].person or found[entry.name].get("person", "")
        prefix = f"{person} {found[entry.name].get('kind', '')}".strip()
        for part in entry.parts:
            # A lone id inside a file matters only if the file's own name pairs with nothing.
            inside = len(entry.parts) > 1 or (alone and fold(session_name(part)) in namesakes)
            session = session_name(part) if inside else name
            session = spellings.setdefault(fold(session), session)
            key = offset_key(entry, part)
            shifts = [
                (_lookup(settings, key) or FileSettings()).offset,
                _lookup(listed_offsets, key),
                start,
            ]
            shift = next((shift for shift in shifts if shift is not None), 0.0)
            sessions[session].append(PlacedFile(entry, part, person, prefix, shift))
    return sessions


def suggest_pattern(names: Sequence[str]) -> str:
    """A pattern, if the names look like `d1.left`: few endings, each shared by many sessions."""
    stems = {fold(PurePosixPath(name).stem) for name in names}
    for mark in "._- ":
        split = [stem.rpartition(mark) for stem in stems if mark in stem]
        heads, endings = Counter(s[0] for s in split), Counter(s[2] for s in split)
        if len(endings) == 2 and 2 * len(split) > len(stems) and max(heads.values()) == 2:
            return f"{{session}}{mark}{{person}}"
    return ""
