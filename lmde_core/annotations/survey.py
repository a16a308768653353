"""A first look at each file: enough to map tiers and plan a study without opening it again."""

import hashlib
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Literal

from lmde_core.annotations.archive import member_chunks, members, open_archive
from lmde_core.annotations.mapping import DatasetSettings, read_dataset_settings
from lmde_core.annotations.readers import READERS, check_size, read_document, suffix
from lmde_core.annotations.session_table import SessionRow, read_session_table
from lmde_core.annotations.tiers import Tier, fold
from lmde_core.errors import InputError
from lmde_core.record import Record

Kind = Literal["annotations", "sessions", "settings", "archive", "skipped"]
# Writes a file's content somewhere lasting, and says where.
Keep = Callable[[Iterable[bytes]], Path]

_LABELS_KEPT = 40
_BACKUP = re.compile(r"(~|\.bak|\.orig|\.\d{3}|\.pfsx)$", re.IGNORECASE)
_PAPERWORK = re.compile(r"(readme|licen[cs]e|copying|source)s?(\.(md|txt|rst|pdf|html))?$", re.I)


class TierSummary(Record):
    name: str
    participant: str = ""
    count: int
    labels: dict[str, int]  # the commonest, folded

    @classmethod
    def of(cls, name: str, tier: Tier) -> "TierSummary":
        labels = Counter(fold(annotation.label) for annotation in tier.annotations)
        return cls(
            name=name,
            participant=tier.participant,
            count=len(tier.annotations),
            labels=dict(labels.most_common(_LABELS_KEPT)),
        )


class Entry(Record):
    """One file of a corpus. `problem` says why it cannot be used, or why it was skipped."""

    name: str
    kind: Kind
    digest: str = ""
    problem: str = ""
    tiers: tuple[TierSummary, ...] = ()
    stated_end: float | None = None
    last_end: float = 0.0
    rows: tuple[SessionRow, ...] = ()
    settings: DatasetSettings | None = None


def classify(name: str) -> Entry:
    """What a file is, going by its name."""
    path = PurePosixPath(name)
    if any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in path.parts):
        return Entry(name=name, kind="skipped", problem="hidden file")
    if _BACKUP.search(path.name):
        return Entry(name=name, kind="skipped", problem="backup or preferences")
    if _PAPERWORK.match(path.name):
        return Entry(name=name, kind="skipped", problem="README or licence")
    if re.fullmatch(r"sessions?(\.(csv|tsv|txt))+", fold(path.name)):
        return Entry(name=name, kind="sessions")
    if re.fullmatch(r"dataset\.toml(\.txt)?", fold(path.name)):
        return Entry(name=name, kind="settings")
    if suffix(name) in READERS:
        return Entry(name=name, kind="annotations")
    return Entry(name=name, kind="skipped", problem="not an ELAN or Praat file")


def survey_file(name: str, fetch: Callable[[], Path]) -> Entry:
    """Describe a file, calling `fetch` for its content unless it is skipped."""
    entry = classify(name)
    if entry.kind == "skipped":
        return entry
    found: dict[str, object] = {}
    try:
        path = fetch()
        check_size(path.stat().st_size)
        with path.open("rb") as stream:
            found["digest"] = hashlib.file_digest(stream, "sha256").hexdigest()
        if entry.kind == "sessions":
            found["rows"] = tuple(read_session_table(path))
        elif entry.kind == "settings":
            found["settings"] = read_dataset_settings(path)
        else:
            document = read_document(path, name)
            tiers = document.tiers
            found["tiers"] = tuple(TierSummary.of(*item) for item in tiers.items())
            found["stated_end"] = document.end
            ends = (annotation.end for tier in tiers.values() for annotation in tier.annotations)
            found["last_end"] = max(ends, default=0.0)
    except InputError as error:
        found["problem"] = str(error)
    return entry.model_copy(update=found)


def survey_archive(name: str, path: Path, keep: Keep) -> Iterator[Entry]:
    """Describe each member of a ZIP file, or the ZIP itself if it is refused."""
    try:
        archive = open_archive(path)
    except InputError as error:
        yield Entry(name=name, kind="archive", problem=str(error))
        return
    with archive:
        for member_name, member in members(archive):

            def unpack(member: zipfile.ZipInfo = member) -> Path:
                check_size(member.file_size)
                return keep(member_chunks(archive, member))

            yield survey_file(member_name, unpack)
