"""`sessions.csv` (who is in each session, and which files) and `offsets.csv`."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from lmde_core import limits
from lmde_core.annotations.tables.delimited import read_table
from lmde_core.annotations.tables.numbers import NOT_GIVEN, UNITS, header_unit, header_words
from lmde_core.annotations.tables.table import Table
from lmde_core.annotations.tiers import normalise
from lmde_core.errors import InputError
from lmde_core.record import Record
from lmde_core.wording import quoted

LINKING_COLUMNS = ("group", "speaker", "listener", "stimulus")
_KNOWN = {"session", "duration", "file", "offset", "exclude", "swap", "language", *LINKING_COLUMNS}
_FLAGS = {
    **dict.fromkeys(("yes", "y", "true", "1", "x"), True),
    **dict.fromkeys(("no", "n", "false", "0", *NOT_GIVEN), False),
}


class SessionRow(Record):
    name: str
    duration: float | None = None
    files: tuple[str, ...] = ()
    exclude: bool = False
    swap: bool = False
    columns: dict[str, str] = {}  # the other cells that are filled, by normalised column name


def _column_name(cell: str) -> str:
    words = [w for w in header_words(cell) if w not in ("id", "name", "in") and not header_unit(w)]
    core = " ".join(words).removesuffix("s") if words != ["stimulus"] else "stimulus"
    core = {"excluded": "exclude", "swapped": "swap", "filename": "file"}.get(core, core)
    return core if core in _KNOWN else normalise(cell)


def _open(path: Path, key: str) -> tuple[Table, dict[str, str]]:
    table = read_table(path, lambda row: key in map(_column_name, row))
    names = {_column_name(cell): cell for cell in table.header}
    if key not in names:
        raise InputError(f"no header row with a column named {quoted(key)}")
    if len(names) < len(table.header):
        twice = next(cell for cell in table.header if cell not in names.values())
        raise InputError(f"two columns are named {quoted(_column_name(twice))}")
    return table, names


def _seconds(table: Table, column: str | None) -> Iterator[float | None]:
    if column is None:
        return iter([None] * len(table.rows))
    values = table.numbers(column, UNITS[header_unit(column) or "s"]).tolist()
    return (None if math.isnan(value) else value for value in values)


def read_session_table(path: Path) -> list[SessionRow]:
    table, names = _open(path, "session")
    rows: dict[str, SessionRow] = {}
    for line, values, duration in zip(
        table.lines, table.rows, _seconds(table, names.get("duration")), strict=True
    ):
        cells = dict(zip(names, values, strict=True))
        cells.pop("duration", None)
        session = cells.pop("session")
        if not session:
            raise InputError(f"line {line}: the session's name is empty")
        if duration is not None and not 0 < duration <= limits.SESSION_SECONDS:
            raise InputError(
                f"line {line}: a duration of {duration:g} s is not between 0 and "
                f"{limits.SESSION_SECONDS // 3600} hours"
            )
        flags = {name: normalise(cells.pop(name, "")) for name in ("exclude", "swap")}
        for name, flag in flags.items():
            if flag not in _FLAGS:
                raise InputError(f"line {line}: {name} must be yes or no, not {quoted(flag)}")
        listed = [cells.pop(name) for name in names if "file" in header_words(name)]
        files = (part.strip() for cell in listed for part in re.split(r"[;|,]", cell))
        row = SessionRow(
            name=session,
            duration=duration,
            files=tuple(file for file in files if normalise(file) not in NOT_GIVEN),
            exclude=_FLAGS[flags["exclude"]],
            swap=_FLAGS[flags["swap"]],
            columns={
                name: value
                for name, value in cells.items()
                if value and (name not in _KNOWN or normalise(value) not in NOT_GIVEN)
            },
        )
        if rows.setdefault(normalise(session), row) != row:
            raise InputError(f"line {line}: a second, different row for {quoted(session)}")
    return list(rows.values())


def read_offset_table(path: Path) -> dict[str, float]:
    """For each named file, the time in it at which its session starts."""
    table, names = _open(path, "offset")
    if "file" not in names:
        raise InputError("no column named “file”")
    offsets: dict[str, float] = {}
    rows = zip(
        table.lines, table.column(names["file"]), _seconds(table, names["offset"]), strict=True
    )
    for line, file, offset in rows:
        if offset is None:
            continue
        if not file:
            raise InputError(f"line {line}: the file's name is empty")
        if abs(offset) > limits.SESSION_SECONDS:
            raise InputError(
                f"line {line}: {offset:g} s is past {limits.SESSION_SECONDS // 3600} hours"
            )
        if offsets.setdefault(file, offset) != offset:
            raise InputError(f"line {line}: a second, different offset for {quoted(file)}")
    return offsets
