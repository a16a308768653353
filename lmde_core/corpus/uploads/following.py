"""Keeps what was set on the pages with the files and sessions that it was set for."""

import numpy as np

from lmde_core.annotations.tables.columns import TableLayout, Unit
from lmde_core.annotations.tables.delimited import EVERY_SHEET
from lmde_core.annotations.tables.numbers import read_numbers
from lmde_core.annotations.tiers import normalise
from lmde_core.corpus.arrangement import Arrangement, FileSettings, SessionSettings
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.entries import FileEntry, TablePreview
from lmde_core.corpus.pairing import session_name
from lmde_core.corpus.sessions import Session
from lmde_core.errors import InputError

# Times that differ by less than this factor are in one unit.
_SAME_UNIT_WITHIN = {"ms": 30, "days": 30}
_SAME_UNIT_ELSE_WITHIN = 5


def follow_change(edits: Arrangement, before: Corpus, after: Corpus) -> Arrangement:
    """A renamed session keeps its settings, and those of what is gone go with it."""
    known = {normalise(name): settings for name, settings in edits.sessions.items()}
    homes = {file.key: session for session in before.sessions for file in session.files}
    sessions = _waiting(known, after)
    same_tables = _tables_about(before) == _tables_about(after)
    for session in after.sessions:
        key = normalise(session.name)
        former = [homes[file.key] for file in session.files if file.key in homes]
        origins = {normalise(origin.name): origin for origin in former}
        if not origins or key in origins or key in sessions:
            settings = known.get(key, SessionSettings())
        else:
            settings = _joined(
                [_own(origin, known.get(name), same_tables) for name, origin in origins.items()]
            )
        sessions.pop(key, None)
        if settings != SessionSettings():
            sessions[session.name] = settings
    names = {entry.name for entry in after.entries}
    return edits.only_for(names).model_copy(update={"sessions": sessions})


def _waiting(known: dict[str, SessionSettings], corpus: Corpus) -> dict[str, SessionSettings]:
    """The settings of the sessions of files that cannot be read just now."""
    unread = [entry for entry in corpus.entries if entry.problem and entry.digest]
    names = set()
    if any(entry.table and entry.table.given.session for entry in unread):  # it may hold any
        names = set(known) - {normalise(session.name) for session in corpus.sessions}
    names.update(normalise(corpus.assignments.session(entry.name)) for entry in unread)
    return {name: settings for name, settings in known.items() if name in names}


def _tables_about(corpus: Corpus) -> set[str]:
    return {entry.digest for entry in corpus.entries if entry.rows or entry.settings}


def _own(session: Session, edit: SessionSettings | None, same_tables: bool) -> SessionSettings:
    """sessions.csv and dataset.toml go by the old name, unless they brought the new one."""
    edit = edit or SessionSettings()
    if not same_tables:
        return edit
    excluded = session.row.exclude and session.has_usable_length
    return SessionSettings(exclude=excluded or edit.exclude, swap=session.row.swap or edit.swap)


def _joined(origins: list[SessionSettings]) -> SessionSettings:
    if all(settings == origins[0] for settings in origins):
        return origins[0]
    return SessionSettings(
        exclude=any(settings.exclude for settings in origins) or None,
        swap=all(settings.swap for settings in origins) or None,
    )


def stated_in(entry: FileEntry, before: Corpus, after: Corpus) -> Arrangement:
    """What an uploaded dataset.toml, offsets.csv or sessions.csv says that a page can set too."""
    if entry.settings:
        return entry.settings.arrangement.resolved(after.references)
    files = {name: FileSettings(offset=offset) for name, offset in entry.offsets.items()}
    # A table cannot tell "no" from nothing, so only a change of its flags says something.
    earlier = {normalise(row.name): row for other in before.entries for row in other.rows}
    sessions = {}
    for row in entry.rows:
        name = session_name(row.name)
        old = earlier.get(normalise(row.name))
        files |= dict.fromkeys(row.files, FileSettings(session=name[:200]))
        sessions[name] = SessionSettings(
            exclude=row.exclude if row.exclude != bool(old and old.exclude) else None,
            swap=row.swap if row.swap != bool(old and old.swap) else None,
        )
    return Arrangement(files=files, sessions=sessions).resolved(after.references)


def inherit_columns(edits: Arrangement, old: FileEntry, new: FileEntry) -> Arrangement:
    """A table's new version keeps those of the choices made for the old that still fit it."""
    columns = edits.table_layout(old.name)
    if columns == TableLayout() or not (old.table and new.table) or new.has_chosen_columns:
        return edits
    old_header = set(map(normalise, old.table.header))
    new_header = set(map(normalise, new.table.header))
    if new_header and columns.sheet != EVERY_SHEET:  # it has one sheet, whatever its name
        columns = columns.model_copy(update={"sheet": None})
    if new_header and old_header - new_header:
        columns = TableLayout(sheet=columns.sheet)
    elif new_header - old_header:  # the added columns must not be passed over
        columns = columns.model_copy(update={"labels": None, "series": None})
    if columns.unit in (None, "s") or (new_header and not _in_one_unit(old.table, new.table)):
        unit: Unit | None = "auto" if columns.names_every_column else None
        columns = columns.model_copy(update={"unit": unit})
    return edits.with_columns([old.name], None if columns == TableLayout() else columns)


def _in_one_unit(old: TablePreview, new: TablePreview) -> bool:
    """Whether the times in their first rows are numbers of about one size."""
    layout = old.taken or old.given
    names = set(map(normalise, layout.time_columns))

    def largest(table: TablePreview) -> float:
        places = [place for place, name in enumerate(table.header) if normalise(name) in names]
        cells = [row[place] for row in table.rows for place in places]
        try:
            return float(np.nanmax(read_numbers(cells, range(len(cells)), ";", 1.0), initial=0.0))
        except InputError:
            return 0.0

    smaller, larger = sorted([largest(old), largest(new)])
    return larger < smaller * _SAME_UNIT_WITHIN.get(layout.unit or "", _SAME_UNIT_ELSE_WITHIN)
