"""Files, put together into sessions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from lmde_core import limits
from lmde_core.annotations.naming import tier_key
from lmde_core.annotations.tiers import normalise
from lmde_core.corpus import data_notes
from lmde_core.corpus.arrangement import Arrangement, DatasetSettings, SessionSettings
from lmde_core.corpus.entries import FileEntry, StreamKind
from lmde_core.corpus.pairing import Assignments, pair_files, session_name, suggest_pattern
from lmde_core.corpus.references import References
from lmde_core.corpus.session_table import SessionRow
from lmde_core.corpus.sessions import PlacedFile, Session, Stream
from lmde_core.errors import InputError
from lmde_core.wording import counted, quoted, some

_OVERHANG_SECONDS = 5


@dataclass
class TierOverview:
    """One tier, track or audio channel across the corpus."""

    name: str
    kind: StreamKind
    participant: str
    sessions: list[str] = field(default_factory=list)
    spellings: set[str] = field(default_factory=set)
    count: int = 0
    distinct: int = 0  # the most in one session
    labels: Counter[str] = field(default_factory=Counter)
    range: tuple[float, float] | None = None
    estimated: bool = False

    def add(self, session: str, stream: Stream) -> None:
        summary = stream.summary
        self.sessions.append(session)
        self.spellings.add(stream.name)
        self.participant = self.participant if stream.participant == self.participant else ""
        self.count += summary.count
        self.distinct = max(self.distinct, summary.distinct)
        self.labels.update(summary.labels)
        self.estimated |= summary.estimated
        if bounds := [*(self.range or ()), *(summary.range or ())]:
            self.range = (min(bounds), max(bounds))


class Corpus:
    """What a set of surveyed files amounts to. `edits` go over what dataset.toml says.

    Attributes:
        arrangement: both together, with files under their full names.
        sessions: sorted by name, so that no result depends on the order of files.
        bad, skipped: the files that are not used.
        blockers: reasons why nothing may be trained on it yet.
        notes: what a user should know.
    """

    def __init__(self, entries: Iterable[FileEntry], edits: Arrangement | None = None) -> None:
        self.entries = sorted(entries, key=lambda entry: entry.name)
        self.skipped = [entry for entry in self.entries if entry.kind == "skipped"]
        self.bad = [entry for entry in self.entries if entry.problem and entry.kind != "skipped"]
        # Without its groups a split could leak, and without its offsets all timing is wrong.
        vital = [entry for entry in self.bad if entry.kind in ("sessions", "offsets", "settings")]
        self.blockers = [f"{entry.name}: {entry.problem}" for entry in vital]
        self.notes: list[str] = []
        good = [entry for entry in self.entries if not entry.problem]
        self.settings = self._settings([entry for entry in good if entry.settings])
        self.references = References(entry.name for entry in self.entries)
        stated = self.settings.arrangement.resolved(self.references)
        self.arrangement = stated.under(edits or Arrangement())
        rows = self._rows(good)
        offsets = {file: offset for entry in good for file, offset in entry.offsets.items()}
        listed = {file: row.name for row in rows.values() for file in row.files}
        self.assignments = Assignments(
            self.arrangement, self.references.resolve(listed), self.references.resolve(offsets)
        )
        paired = pair_files([entry for entry in good if entry.parts], self.assignments)
        rows = self._after_renaming(rows, paired)
        self._check_names(rows, paired, offsets)
        changes = {normalise(name): change for name, change in self.arrangement.sessions.items()}
        self.sessions = [
            self._session(
                name, paired[name], rows.get(normalise(name)), changes.get(normalise(name))
            )
            for name in sorted(paired, key=normalise)
        ]
        self.notes += [f"{entry.name}: {note}" for entry in good for note in entry.notes]

    def _settings(self, entries: list[FileEntry]) -> DatasetSettings:
        if any(entry.settings != entries[0].settings for entry in entries):
            self.blockers.append(f"{some([e.name for e in entries])} disagree; keep one of them")
        return (entries[0].settings if entries else None) or DatasetSettings()

    def _rows(self, entries: list[FileEntry]) -> dict[str, SessionRow]:
        rows: dict[str, SessionRow] = {}
        for table in entries:
            for row in table.rows:
                row = row.model_copy(update={"name": session_name(row.name)})
                if rows.setdefault(normalise(row.name), row) != row:
                    self.blockers.append(f"{table.name}: a second row for {quoted(row.name)}")
        uses = Counter(normalise(file) for row in rows.values() for file in set(row.files))
        if shared := [file for file, count in uses.items() if count > 1]:
            self.blockers.append(f"sessions.csv lists {some(shared)} under several sessions")
        return rows

    def _after_renaming(
        self, rows: dict[str, SessionRow], paired: dict[str, list[PlacedFile]]
    ) -> dict[str, SessionRow]:
        """A session that was given another name keeps the row that its files' names have."""
        taken, rows = set(map(normalise, paired)), dict(rows)
        for name, files in paired.items():
            former = {normalise(self.arrangement.session_in(file.entry.name)) for file in files}
            spare = [key for key in former if key in rows and key not in taken]
            if normalise(name) not in rows and len(spare) == 1:
                rows[normalise(name)] = rows.pop(spare[0])
        return rows

    def _check_names(
        self,
        rows: dict[str, SessionRow],
        paired: dict[str, list[PlacedFile]],
        offsets: dict[str, float],
    ) -> None:
        known = {normalise(session_name(entry.name)) for entry in self.bad}
        known.update(map(normalise, paired))
        unused = [row.name for key, row in rows.items() if key not in known]
        unlisted = [name for name in paired if normalise(name) not in rows]
        if unused and unlisted:
            self.blockers.append(
                f"sessions.csv: no file is named like its rows {some(unused)}, and no row like "
                f"the files {some(unlisted)}; make the names agree, or give a name pattern"
            )
        elif unused:
            self.notes.append(f"sessions.csv lists sessions without files: {some(unused)}.")
        elif unlisted and rows:
            self.notes.append(
                f"{counted(len(unlisted), 'session')} without a row in sessions.csv, each taken "
                f"to share no person with another: {some(unlisted)}."
            )
        references = {
            "sessions.csv": [file for row in rows.values() for file in row.files],
            "offsets.csv": list(offsets),
            "dataset.toml": list(self.settings.arrangement.files),
        }
        for table, files in references.items():
            if absent := [file for file in files if not self.references.keys(file)]:
                self.notes.append(f"{table} names files that are not here: {some(absent)}.")

    def _session(
        self,
        name: str,
        files: list[PlacedFile],
        row: SessionRow | None,
        change: SessionSettings | None,
    ) -> Session:
        changes = (change or SessionSettings()).model_dump(exclude_none=True)
        row = (row or SessionRow(name=name)).model_copy(update={"name": name, **changes})
        # The same file in two folders is one file.
        distinct = {(file.entry.digest, file.part, file.prefix): file for file in files}
        session = Session(row, list(distinct.values()))
        self.notes += _session_notes(session)
        if not session.has_usable_length:
            session.row = row.model_copy(update={"exclude": True})
        return session

    @cached_property
    def passed_over(self) -> dict[str, list[FileEntry]]:
        """The skipped files that may well hold data, by cause."""
        causes = defaultdict(list)
        for entry in self.skipped:
            if not entry.is_clutter:
                causes[entry.problem].append(entry)
        return dict(causes)

    @property
    def passed_over_count(self) -> int:
        return sum(map(len, self.passed_over.values()))

    @cached_property
    def clutter(self) -> list[FileEntry]:
        return [entry for entry in self.skipped if entry.is_clutter]

    @cached_property
    def read_by_older_readers(self) -> list[FileEntry]:
        return [entry for entry in self.entries if entry.is_read_by_older_readers]

    def likely_pattern(self) -> str:
        clashing = [name for session in self.sessions for name in session.clashing_files()]
        return suggest_pattern([entry.name for entry in self.entries if entry.parts], clashing)

    def unused_notes(self) -> list[str]:
        """For whoever does not see the lists of such files."""
        notes = []
        if self.bad:
            names = some([entry.name for entry in self.bad], 3)
            count = counted(len(self.bad), "file")
            notes.append(data_notes.FILES_UNREAD.write(count=count, files=names))
        for cause, entries in self.passed_over.items():
            names = some([entry.name for entry in entries], 3)
            notes.append(f"Skipped {counted(len(entries), 'file')} ({cause}): {names}.")
        return notes

    @property
    def included(self) -> list[Session]:
        return [session for session in self.sessions if not session.row.exclude]

    @cached_property
    def tiers(self) -> dict[str, TierOverview]:
        """By key. Names that differ from session to session only in an id are listed as one."""
        spellings, unclear = defaultdict(set), set()
        for session in self.included:
            for stream in session.streams:
                spellings[tier_key(stream.general)].add(tier_key(stream.name))
                if session.find(stream.general) is not stream:
                    unclear.add(tier_key(stream.general))
        overviews: dict[str, TierOverview] = {}
        for session in self.included:
            for stream in session.streams:
                name, general = stream.by_role, tier_key(stream.general)
                if name == stream.name and len(spellings[general]) > 1 and general not in unclear:
                    name = stream.general
                first = TierOverview(name, stream.summary.kind, stream.participant)
                overviews.setdefault(tier_key(name), first).add(session.name, stream)
        return overviews

    def streams_named(self, name: str) -> list[Stream]:
        """What the name means in each included session that has such a stream."""
        streams = (session.find(name) for session in self.included)
        return [stream for stream in streams if stream]

    def tier_named(self, name: str) -> TierOverview | None:
        """The overview that a mapping's name for a tier refers to."""
        if overview := self.tiers.get(tier_key(name)):
            return overview
        meant = {stream.name for stream in self.streams_named(name)}
        return next((tier for tier in self.tiers.values() if tier.spellings & meant), None)

    def check_usable(self) -> None:
        if self.blockers:
            raise InputError(self.blockers[0])
        if not self.included:
            raise InputError("no session with a readable annotation or media file was found")


def _session_notes(session: Session) -> Iterator[str]:
    name, duration = session.name, session.duration
    if duration == 0:
        yield f"{name} is left out: nothing in its files says how long it is."
    elif not session.has_usable_length:
        yield (
            f"{name} is left out: its length, {duration:g} s, is not within 0 to "
            f"{limits.SESSION_SECONDS // 3600} hours."
        )
    last = max(file.content.last_end - file.offset for file in session.files)
    if 0 < duration < last - _OVERHANG_SECONDS:
        yield (
            f"{name} lasts {duration:.0f} s, but its annotations go on to {last:.0f} s "
            "and are cut there. Is a recording cut short, or paired or aligned wrongly?"
        )
    if session.clashes:
        yield (
            f"{' and '.join(session.clashing_files())} each have a tier "
            f"{some([quoted(clash[0].name) for clash in session.clashes])}. None is used: "
            "rename or remove one, or say whose each file is."
        )
