"""Reads each file once, to describe it."""

import hashlib
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from lmde_core.annotations.archive import member_chunks, members, open_archive
from lmde_core.annotations.arrangement import Arrangement, read_dataset_settings
from lmde_core.annotations.beep import find_beep
from lmde_core.annotations.columns import TableLayout
from lmde_core.annotations.entries import Content, Entry, Kind
from lmde_core.annotations.formats.media import MEDIA_TYPES, probe
from lmde_core.annotations.preview import read_with_preview
from lmde_core.annotations.readers import (
    check_size,
    is_readable,
    size_limit,
    suffix,
)
from lmde_core.annotations.session_table import read_offset_table, read_session_table
from lmde_core.annotations.store import Store
from lmde_core.annotations.tiers import fold
from lmde_core.collector import collector_paused
from lmde_core.errors import InputError, NotAnnotations
from lmde_core.interruption import checkpoint

# Writes a file's content somewhere lasting, and says where.
Keep = Callable[[Iterable[bytes]], Path]

_BACKUP = re.compile(r"(~|\.bak|\.orig|\.\d{3}|\.pfsx)$", re.IGNORECASE)
_PAPERWORK = re.compile(r"(readme|licen[cs]e|copying|source)s?(\.(md|txt|rst|pdf|html))?$", re.I)
_SPECIAL: dict[Kind, str] = {
    "sessions": r"sessions?(\.(csv|tsv|txt|xlsx))+",
    "offsets": r"offsets?(\.(csv|tsv|txt|xlsx))+",
    "settings": r"dataset\.toml(\.txt)?",
}


def classify(name: str) -> Entry:
    """What a file is, going by its name."""
    path = PurePosixPath(name)
    if any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in path.parts):
        return Entry(name=name, kind="skipped", problem="hidden file")
    if _BACKUP.search(path.name):
        return Entry(name=name, kind="skipped", problem="backup or preferences")
    if _PAPERWORK.match(path.name):
        return Entry(name=name, kind="skipped", problem="README or licence")
    for kind, pattern in _SPECIAL.items():
        if re.fullmatch(pattern, fold(path.name)):
            return Entry(name=name, kind=kind)
    if is_readable(name):
        return Entry(name=name, kind="media" if suffix(name) in MEDIA_TYPES else "annotations")
    return Entry(name=name, kind="skipped", problem="not a known format")


@collector_paused()
def survey_file(
    name: str,
    fetch: Callable[[], Path],
    store: Store | None = None,
    layout: TableLayout | None = None,
) -> Entry:
    """Describe a file, calling `fetch` for its content unless it is skipped."""
    checkpoint()
    entry = classify(name)
    if entry.kind == "skipped":
        return entry
    found: dict[str, Any] = {}
    try:
        path = fetch()
        check_size(path.stat().st_size, size_limit(name))
        with path.open("rb") as stream:
            found["digest"] = hashlib.file_digest(stream, "sha256").hexdigest()
        if entry.kind == "media":
            media = probe(path)
            found["media"] = media.model_copy(
                update={"beep": find_beep(path) if media.channels else None}
            )
            found["parts"] = {"": Content.of_media(media)}
        elif entry.kind == "annotations":
            document = read_with_preview(path, name, layout or TableLayout(), found)
            parts = document.parts or {"": document}
            found["parts"] = {session: Content.of_document(part) for session, part in parts.items()}
            found["links"] = document.media
            if store:
                taken = found["table"].taken if "table" in found else None
                store.remember(name, found["digest"], taken, document)
        else:
            check_size(path.stat().st_size)
            if entry.kind == "sessions":
                found["rows"] = tuple(read_session_table(path))
            elif entry.kind == "offsets":
                found["offsets"] = read_offset_table(path)
            else:
                found["settings"] = read_dataset_settings(path)
    except NotAnnotations as reason:
        found |= {"kind": "skipped", "problem": str(reason)}
    except InputError as error:
        found["problem"] = str(error)
    return entry.model_copy(update=found)


def survey_archive(name: str, path: Path, keep: Keep, store: Store) -> Iterator[Entry]:
    """Describe each member of a ZIP file, or the ZIP itself if it is refused."""
    try:
        archive = open_archive(path)
    except InputError as error:
        yield Entry(name=name, kind="archive", problem=str(error))
        return
    with archive:
        for member_name, member in members(archive):

            def unpack(member: zipfile.ZipInfo = member) -> Path:
                check_size(member.file_size, size_limit(member.filename))
                return keep(member_chunks(archive, member))

            yield survey_file(member_name, unpack, store)


def needs_other_columns(entry: Entry, arrangement: Arrangement) -> bool:
    return bool(entry.table and arrangement.table_layout(entry.name) != entry.table.given)


def with_chosen_columns(
    entries: Sequence[Entry], arrangement: Arrangement, store: Store
) -> list[Entry]:
    """The entries, with each table read again if other columns have been chosen for it."""
    return [
        survey_file(
            e.name, store.locate(e.digest).absolute, store, arrangement.table_layout(e.name)
        )
        if needs_other_columns(e, arrangement)
        else e
        for e in entries
    ]
