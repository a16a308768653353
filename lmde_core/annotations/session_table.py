"""`sessions.csv`: who is in each session, and which sessions belong together."""

import re
from pathlib import Path

from lmde_core import limits
from lmde_core.annotations.tables import read_seconds, read_table
from lmde_core.annotations.tiers import fold
from lmde_core.errors import InputError
from lmde_core.record import Record
from lmde_core.wording import quoted

LINKING_COLUMNS = ("group", "speaker", "listener", "stimulus")
_KNOWN = re.compile(
    rf"(session|duration|{'|'.join(LINKING_COLUMNS)})s?(?:[ _-]?(?:id|name))?"
    r"(?:[ _]?[(\[]?(?:in )?(s|sec|secs|seconds|ms|min|minutes)[)\]]?)?:?"
)
_UNITS = {"ms": 0.001, "min": 60.0, "minutes": 60.0}
_NOT_GIVEN = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "?"}


class SessionRow(Record):
    name: str
    duration: float | None = None
    columns: dict[str, str] = {}  # the other cells that are filled, by folded column name


def read_session_table(path: Path) -> list[SessionRow]:
    table = read_table(path, lambda row: "session" in map(_column_name, row))
    if table is None:
        raise InputError("no header row with a column named “session”")
    names = [_column_name(cell) for cell in table.header]
    for name in filter(None, names):
        if names.count(name) > 1:
            raise InputError(f"two columns are named {quoted(name)}")
    durations: dict[int, float] = {}
    if "duration" in names:
        index = names.index("duration")
        unit = _UNITS.get(_KNOWN.sub(r"\2", fold(table.header[index])), 1.0)
        cells = {n: cell for n, cell in table.column(index).items() if fold(cell) not in _NOT_GIVEN}
        durations = read_seconds(cells, table.separator, unit)
    rows: dict[str, SessionRow] = {}
    for line, values in table.rows.items():
        named = dict(zip(names, values, strict=True))
        session = named.pop("session")
        if not session:
            raise InputError(f"line {line}: the session's name is empty")
        if not 0 < durations.get(line, 1.0) <= limits.SESSION_SECONDS:
            raise InputError(
                f"line {line}: a duration of {durations[line]:g} s is not between 0 and "
                f"{limits.SESSION_SECONDS // 3600} hours"
            )
        columns = {
            name: value
            for name, value in named.items()
            if name not in ("", "duration") and value
            if name not in LINKING_COLUMNS or fold(value) not in _NOT_GIVEN
        }
        row = SessionRow(name=session, duration=durations.get(line), columns=columns)
        if rows.setdefault(fold(session), row) != row:
            raise InputError(f"line {line}: a second, different row for {quoted(session)}")
    return list(rows.values())


def _column_name(cell: str) -> str:
    known = _KNOWN.fullmatch(fold(cell))
    return known[1] if known else fold(cell)
