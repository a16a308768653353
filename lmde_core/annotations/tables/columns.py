"""What the columns of a table can be, and what their names say."""

import re
from typing import Literal

import numpy as np
from pydantic import Field

from lmde_core.annotations.tables.numbers import UNITS, header_unit, header_words, looks_numeric
from lmde_core.annotations.tables.table import Table
from lmde_core.annotations.tiers import normalise
from lmde_core.arrays import Floats
from lmde_core.errors import InputError
from lmde_core.record import Names, Record

TIME_ROLES = ("start", "end", "duration", "time")
OWNER_ROLES = ("session", "speaker", "tier")
NAMED_ROLES = (*TIME_ROLES, *OWNER_ROLES)  # those that a column's name can give away
ROLES = (*NAMED_ROLES, "status", "main_label")  # each is one column
LISTS = ("labels", "series", "other_events")  # each is any number of columns
GENERIC_LABELS = {"label", "labels", "value", "annotation", "text", "word", "words", "transcript"}
Unit = Literal["s", "ms", "min", "frames", "m:ss", "days", "auto"]

_FILLER = {"time", "t", "in", "hh", "mm", "ss", "ff", "id", "name"}
_TIMECODE_WORDS = {"timecode", "smpte", "pal", "ntsc"}
_NAMES = {
    "start": r"(\w+ )?(start|begin|onset|tmin|xmin|from|starttime|begintime)( \w+)?|beg",
    "end": r"(\w+ )?(end|stop|offset|tmax|xmax|endtime)( \w+)?|to|finish",
    "duration": r"duration( \d+)?|dur|length",
    "time": r"(frame |relative )?times?|time relative \w+|t|timestamp|timecode|seconds|sec|ms",
    "session": r"session|file|filename|recording|dialogue|dialog|conversation|dyad",
    "speaker": r"speaker|participant|person|role|who|spk",
    "tier": r"tier|layer|track",
}
_COMMENT_WORDS = {"comment", "comments", "note", "notes", "remark", "remarks"}


class TableLayout(Record):
    """Columns by name. With `time` rows are frames; otherwise, intervals.

    As a user's answer, what is None is left to be worked out, and "" means no such column. A
    layout that `names_every_column` is read as it stands, with no guess and no question.

    Attributes:
        status: says of each row whether an event starts or stops there, or is a point.
        main_label: labels whose tier goes by the name of the speaker or tier alone.
        other_events: the columns of further events in a row, such as `nod_start`, `nod_end`, `nod`.
        unit: None is as each column's name says, else seconds; "auto" has it worked out.
        text_column: spaces separate the cells, and this column takes the rest of the line.
        ditto: columns in which a blank cell repeats the one above.
        merged: whether a workbook's merged cells hold their value in each of their rows.
        program: whose export the table was recognised as. The reader fills it in, for the page.
        sheets: those that a workbook has. The reader fills it in, for the page.
    """

    start: str | None = None
    end: str | None = None
    duration: str | None = None
    time: str | None = None
    session: str | None = None
    speaker: str | None = None
    tier: str | None = None
    labels: Names | None = None
    series: Names | None = None
    unit: Unit | None = None
    frame_rate: float | None = Field(None, gt=0, le=100_000)
    sheet: str | None = None
    status: str | None = None
    main_label: str | None = None
    other_events: Names | None = None
    text_column: int | None = Field(None, ge=2, le=100)
    ditto: Names | None = None
    merged: bool | None = None
    program: str | None = None
    sheets: Names = ()

    @property
    def names_every_column(self) -> bool:
        return all(getattr(self, use) is not None for use in (*NAMED_ROLES, "labels", "series"))

    @property
    def time_columns(self) -> list[str]:
        if self.time:
            return [self.time]
        if not self.start:
            return [self.end, self.duration] if self.end and self.duration else []
        names = [self.start, self.end or self.duration]
        return [name for name in names if name]

    @property
    def owner_columns(self) -> list[str]:
        return [name for name in (self.session, self.speaker, self.tier) if name]

    @property
    def label_columns(self) -> list[str]:
        return [name for name in dict.fromkeys([self.main_label, *(self.labels or ())]) if name]

    def uses(self) -> dict[str, str]:
        """For each column that is taken, the field that names it."""
        uses = {name: use for use in LISTS for name in getattr(self, use) or ()}
        return uses | {getattr(self, role): role for role in ROLES if getattr(self, role)}

    def seconds(self, table: Table, column: str) -> Floats:
        unit = self.unit or header_unit(column) or "s"
        if unit == "frames":
            if not self.frame_rate:
                raise InputError("the times are frame numbers; what is the frame rate?")
            return table.numbers(column, 1 / self.frame_rate, self.frame_rate)
        seconds = table.numbers(column, UNITS.get(unit, 1.0), self.frame_rate)
        if unit == "m:ss":
            return np.where([*map(is_whole_minute, table.column(column))], seconds / 60, seconds)
        return seconds

    def spans(self, table: Table) -> tuple[Floats, Floats]:
        """Each row's start and end. A frame or a point ends where it starts."""
        first, *others = (self.seconds(table, name) for name in self.time_columns)
        if not others:
            return first, first
        if not self.start:
            return (first - others[0]).round(9), first
        if self.end:
            return first, others[0]
        return first, (first + others[0]).round(9)


def is_whole_minute(cell: str) -> bool:
    """Excel takes 12:30 for hours and minutes, and writes 12:30:00."""
    return cell.count(":") == 2 and cell.endswith(":00")


def core_name(name: str) -> str:
    """A column's name without its unit and other words that tell no columns apart."""
    words = (w for w in header_words(name) if w not in _FILLER and w not in _TIMECODE_WORDS)
    return " ".join(word for word in words if not header_unit(word))


def role_of(name: str) -> str | None:
    words = [word for word in header_words(name) if not header_unit(word)] or header_words(name)
    core = core_name(name)
    for role, pattern in _NAMES.items():
        if re.fullmatch(pattern, " ".join(words) if role == "time" else core):
            return role
    return None


def is_time_header(row: list[str]) -> bool:
    if len(row) < 2 or any(map(looks_numeric, row)):
        return False
    return any(role_of(cell) in ("start", "time") for cell in row if len(cell) < 60)


def is_comment_column(name: str) -> bool:
    return not _COMMENT_WORDS.isdisjoint(normalise(name).replace("_", " ").split())
