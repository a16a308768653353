"""Reads each file once, to describe it."""

import errno
import hashlib
import logging
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from lmde_core.annotations.archive import member_chunks, members, open_archive
from lmde_core.annotations.readers import (
    check_size,
    is_readable,
    size_limit,
    suffix,
)
from lmde_core.annotations.tables.columns import TableLayout
from lmde_core.annotations.tiers import normalise
from lmde_core.collector import collector_paused
from lmde_core.corpus.arrangement import Arrangement, read_dataset_settings
from lmde_core.corpus.entries import (
    BACKUP,
    HIDDEN,
    PAPERWORK,
    READERS_VERSION,
    Content,
    FileEntry,
    FileKind,
)
from lmde_core.corpus.preview import read_with_preview
from lmde_core.corpus.session_table import read_offset_table, read_session_table
from lmde_core.corpus.storage import Store
from lmde_core.errors import InputError, NotAnnotations
from lmde_core.interruption import Interrupted, checkpoint
from lmde_core.media.beeps import find_beep
from lmde_core.media.sound import MEDIA_TYPES, probe

# Writes a file's content somewhere lasting, and says where.
Keep = Callable[[Iterable[bytes]], Path]

logger = logging.getLogger(__name__)

_BACKUP = re.compile(r"(~|\.bak|\.orig|\.\d{3}|\.pfsx)$", re.IGNORECASE)
_PAPERWORK = re.compile(r"(readme|licen[cs]e|copying|source)s?(\.(md|txt|rst|pdf|html))?$", re.I)
_SPECIAL: dict[FileKind, str] = {
    "sessions": r"sessions?( \(\d+\))?(\.(csv|tsv|txt|xlsx))+",
    "offsets": r"offsets?( \(\d+\))?(\.(csv|tsv|txt|xlsx))+",
    "settings": r"dataset( \(\d+\))?\.toml(\.txt)?",
}


def classify(name: str) -> FileEntry:
    """What a file is, going by its name."""
    path = PurePosixPath(name)
    if any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in path.parts):
        return FileEntry(name=name, kind="skipped", problem=HIDDEN)
    if _BACKUP.search(path.name):
        return FileEntry(name=name, kind="skipped", problem=BACKUP)
    if _PAPERWORK.match(path.name):
        return FileEntry(name=name, kind="skipped", problem=PAPERWORK)
    for kind, pattern in _SPECIAL.items():
        if re.fullmatch(pattern, normalise(path.name)):
            return FileEntry(name=name, kind=kind)
    if is_readable(name):
        return FileEntry(name=name, kind="media" if suffix(name) in MEDIA_TYPES else "annotations")
    if suffix(name) == ".zip":
        return FileEntry(name=name, kind="skipped", problem="a ZIP inside the corpus; unpack it")
    return FileEntry(name=name, kind="skipped", problem="not a known format")


@collector_paused()
def survey_file(
    name: str,
    fetch: Callable[[], Path],
    store: Store | None = None,
    layout: TableLayout | None = None,
) -> FileEntry:
    """Describe a file, calling `fetch` for its content unless it is skipped.

    Whatever goes wrong with one file becomes its `problem`, so that it never costs the others.
    """
    checkpoint()
    entry = classify(name)
    if entry.kind == "skipped":
        return entry
    found: dict[str, Any] = {"readers": READERS_VERSION}
    try:
        path = fetch()
        check_size(path.stat().st_size, size_limit(name))
        with path.open("rb") as stream:
            found["digest"] = hashlib.file_digest(stream, "sha256").hexdigest()
        content = _content(entry, path, store, layout or TableLayout(), found)
        return _storable(entry.model_copy(update=found | content))
    except NotAnnotations as reason:
        found |= {"kind": "skipped", "problem": str(reason)}
    except InputError as error:
        found["problem"] = str(error)
    except Interrupted:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise  # no fault of the file's
        logger.info("%r could not be read", name, exc_info=True)
        found["problem"] = _in_plain_words(error)
    return entry.model_copy(update=found)


def _content(
    entry: FileEntry, path: Path, store: Store | None, layout: TableLayout, found: dict[str, Any]
) -> dict[str, Any]:
    """The fields of a readable file's entry. What holds even if it is refused goes into `found`."""
    if entry.kind == "media":
        media = probe(path)
        beep = find_beep(path) if media.channels else None
        parts = {"": Content.of_media(media)}
        heard = media.model_copy(update={"beep": beep})
        return {"media": heard, "parts": parts, "notes": media.warnings}
    if entry.kind == "annotations":
        document = read_with_preview(path, entry.name, layout, found)
        documents = document.parts or {"": document}
        parts = {session: Content.of_document(part) for session, part in documents.items()}
        if store:
            taken = found["table"].taken if "table" in found else None
            store.remember(entry.name, found["digest"], taken, document)
        return {"parts": parts, "links": document.media, "notes": tuple(document.notes)}
    check_size(path.stat().st_size)
    if entry.kind == "sessions":
        return {"rows": tuple(read_session_table(path))}
    if entry.kind == "offsets":
        return {"offsets": read_offset_table(path)}
    return {"settings": read_dataset_settings(path)}


def _storable(entry: FileEntry) -> FileEntry:
    """Fails now, for this file alone, if it would fail when the dataset is stored or loaded."""
    return FileEntry.model_validate_json(entry.model_dump_json(exclude_defaults=True))


def _in_plain_words(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "reading it took more memory than there is"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return f"it may be damaged, or of a kind that LMDE does not expect ({type(error).__name__})"


def survey_archive(name: str, path: Path, keep: Keep, store: Store) -> Iterator[FileEntry]:
    """Describe each member of a ZIP file, or the ZIP itself if it is refused."""
    try:
        archive = open_archive(path)
    except InputError as error:
        yield FileEntry(name=name, kind="archive", problem=str(error))
        return
    with archive:
        for member_name, member in members(archive):

            def unpack(member: zipfile.ZipInfo = member) -> Path:
                check_size(member.file_size, size_limit(member.filename))
                return keep(member_chunks(archive, member))

            yield survey_file(member_name, unpack, store)


def needs_other_columns(entry: FileEntry, arrangement: Arrangement) -> bool:
    return bool(entry.table and arrangement.table_layout(entry.name) != entry.table.given)


def survey_again(entry: FileEntry, arrangement: Arrangement, store: Store) -> FileEntry:
    path = store.locate(entry.digest).resolve(strict=True)  # its loss is no fault of its content
    return survey_file(entry.name, path.absolute, store, arrangement.table_layout(entry.name))
