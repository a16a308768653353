"""Files, put together into sessions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from lmde_core import limits
from lmde_core.annotations.mapping import DatasetSettings
from lmde_core.annotations.readers import READERS, read_document, suffix
from lmde_core.annotations.session_table import SessionRow
from lmde_core.annotations.survey import Entry, TierSummary
from lmde_core.annotations.tiers import Tier, fold
from lmde_core.errors import InputError
from lmde_core.record import Record
from lmde_core.wording import counted, quoted, some

# Finds a file's content by its SHA-256.
Locate = Callable[[str], Path]


class FileRef(Record):
    name: str
    digest: str


class Session(Record):
    """One speaker heard by one listener. Tier names are folded."""

    name: str
    duration: float
    columns: dict[str, str] = {}
    files: tuple[FileRef, ...] = ()
    tiers: tuple[str, ...] = ()
    clashes: tuple[str, ...] = ()  # tiers that two of its files both have

    def read(self, locate: Locate) -> dict[str, Tier]:
        documents = [read_document(locate(file.digest), file.name) for file in self.files]
        tiers = {fold(name): tier for d in documents for name, tier in d.tiers.items()}
        return {name: tiers[name] for name in self.tiers}


@dataclass
class TierOverview:
    """One tier name across the corpus."""

    name: str
    participant: str = ""
    sessions: int = 0
    count: int = 0
    labels: Counter[str] = field(default_factory=Counter)


class Corpus:
    """What a set of surveyed files amounts to.

    Attributes:
        sessions: sorted by name, so that no result depends on the order of files.
        tiers: by folded name.
        bad, skipped: the files that are not used.
        blockers: reasons why nothing may be trained on it yet.
        notes: what a user should know.
    """

    def __init__(self, entries: Iterable[Entry]) -> None:
        files = sorted(entries, key=lambda entry: entry.name)
        self.skipped = [entry for entry in files if entry.kind == "skipped"]
        self.bad = [entry for entry in files if entry.problem and entry.kind != "skipped"]
        # Without its groups a split could leak, so a broken table is not merely left out.
        self.blockers = [f"{e.name}: {e.problem}" for e in self.bad if e.kind == "sessions"]
        self.notes: list[str] = []
        self.tiers: dict[str, TierOverview] = {}
        # The same file in two folders is one file.
        good = {(e.digest, _stem(e.name)): e for e in files if not e.problem}.values()
        self.settings = self._settings([entry for entry in good if entry.kind == "settings"])
        rows = self._rows([entry for entry in good if entry.kind == "sessions"])
        by_stem = defaultdict(list)
        for entry in good:
            if entry.kind == "annotations":
                by_stem[_stem(entry.name)].append(entry)
        self._check_rows(rows, by_stem)
        sessions = [self._session(by_stem[stem], rows.get(stem)) for stem in sorted(by_stem)]
        self.sessions = [session for session in sessions if session]

    def _settings(self, entries: list[Entry]) -> DatasetSettings:
        if len({entry.settings for entry in entries}) > 1:
            self.blockers.append(f"{some([e.name for e in entries])} disagree; keep one of them")
        return (entries[0].settings if entries else None) or DatasetSettings()

    def _rows(self, tables: list[Entry]) -> dict[str, SessionRow]:
        rows: dict[str, SessionRow] = {}
        for table in tables:
            for row in table.rows:
                key = _stem(row.name) if suffix(row.name) in READERS else fold(row.name)
                if rows.setdefault(key, row) != row:
                    self.blockers.append(f"{table.name}: a second row for {quoted(row.name)}")
        return rows

    def _check_rows(self, rows: dict[str, SessionRow], files: dict[str, list[Entry]]) -> None:
        broken = {_stem(entry.name) for entry in self.bad}
        unused = [row.name for key, row in rows.items() if key not in files and key not in broken]
        unlisted = [PurePosixPath(files[key][0].name).stem for key in files if key not in rows]
        if unused and unlisted:
            self.blockers.append(
                f"sessions.csv: no file is named like its rows {some(unused)}, and no row like "
                f"the files {some(unlisted)}; make the names agree"
            )
        elif unused:
            self.notes.append(f"sessions.csv lists sessions without files: {some(unused)}.")
        elif unlisted and rows:
            self.notes.append(
                f"{counted(len(unlisted), 'session')} without a row in sessions.csv, each taken "
                f"to share no person with another: {some(unlisted)}."
            )

    def _session(self, files: list[Entry], row: SessionRow | None) -> Session | None:
        name = PurePosixPath(files[0].name).stem
        stated = [entry.stated_end for entry in files if entry.stated_end is not None]
        duration = (row and row.duration) or max(stated or [entry.last_end for entry in files])
        if not 0 < duration <= limits.SESSION_SECONDS:
            hours = limits.SESSION_SECONDS // 3600
            self.notes.append(
                f"{name} is left out: its length, {duration:g} s, is not within 0 to {hours} hours."
            )
            return None
        found = defaultdict(list)
        for entry in files:
            for tier in entry.tiers:
                found[fold(tier.name)].append((entry.name, tier))
        for key, places in found.items():
            if len(places) == 1:
                self._count(key, places[0][1])
            else:
                self.notes.append(
                    f"{' and '.join(file for file, _ in places)} each have a tier "
                    f"{quoted(places[0][1].name)}. Neither is used: rename or remove one."
                )
        return Session(
            name=name,
            duration=duration,
            columns=row.columns if row else {},
            files=tuple(FileRef(name=entry.name, digest=entry.digest) for entry in files),
            tiers=tuple(key for key, places in found.items() if len(places) == 1),
            clashes=tuple(key for key, places in found.items() if len(places) > 1),
        )

    def _count(self, key: str, tier: TierSummary) -> None:
        overview = self.tiers.setdefault(key, TierOverview(tier.name, tier.participant))
        overview.sessions += 1
        overview.count += tier.count
        overview.labels.update(tier.labels)

    def check_usable(self) -> None:
        if self.blockers:
            raise InputError(self.blockers[0])
        if not self.sessions:
            raise InputError("no readable ELAN (.eaf) or Praat (.TextGrid) file was found")


def _stem(name: str) -> str:
    return fold(PurePosixPath(name).stem)
