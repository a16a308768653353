"""Which column of a table is which."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from lmde_core.annotations.numbers import NOT_GIVEN, UNITS, header_unit, header_words, looks_numeric
from lmde_core.annotations.tables import Table
from lmde_core.annotations.tiers import fold
from lmde_core.arrays import Floats
from lmde_core.errors import InputError, NotAnnotations
from lmde_core.record import Names, Record
from lmde_core.wording import quoted

TIME_ROLES = ("start", "end", "duration", "time")
ROLES = (*TIME_ROLES, "session", "speaker", "tier")
_FILLER = {"time", "t", "in", "hh", "mm", "ss", "id", "name"}
_NAMES = {
    "start": r"(\w+ )?(start|begin|onset|tmin|xmin|from|starttime|begintime)( \w+)?|beg",
    "end": r"(\w+ )?(end|stop|offset|tmax|xmax|endtime)( \w+)?|to|finish",
    "duration": r"duration|dur|length",
    "time": r"(frame )?time|t|timestamp|times|seconds|sec|ms",
    "session": r"session|file|filename|recording|dialogue|dialog|conversation|dyad",
    "speaker": r"speaker|participant|person|role|who|spk",
    "tier": r"tier|layer|track",
}
_BOOKKEEPING = re.compile(
    r"(|frame|index|frame index|frame number|row|no|line|file path|unnamed 0)"
)
_SAMPLE_ROWS = 200
# Whole numbers this far apart are more likely milliseconds than seconds.
_SUSPICIOUS_DURATION, _SUSPICIOUS_STEP = 40, 4


class TableLayout(Record):
    """Columns by name. With `time` rows are frames; with `start`, intervals.

    As a user's answer, what is None is left to be worked out, and "" means no such column.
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
    unit: Literal["s", "ms", "min", "frames"] | None = None
    frame_rate: float | None = Field(None, gt=0, le=100_000)
    sheet: str | None = None

    def seconds(self, table: Table, column: str) -> Floats:
        unit = self.unit or header_unit(column) or "s"
        if unit == "frames" and not self.frame_rate:
            raise InputError("the times are frame numbers; what is the frame rate?")
        return table.numbers(column, UNITS.get(unit) or 1 / (self.frame_rate or 1))


def _core(name: str) -> str:
    return " ".join(w for w in header_words(name) if w not in _FILLER and not header_unit(w))


def role_of(name: str) -> str | None:
    words = [word for word in header_words(name) if not header_unit(word)] or header_words(name)
    for role, pattern in _NAMES.items():
        if re.fullmatch(pattern, " ".join(words) if role == "time" else _core(name)):
            return role
    return None


def is_time_header(row: list[str]) -> bool:
    roles = {role_of(cell) for cell in row if len(cell) < 60}
    return len(row) > 1 and bool(roles & {"start", "time"}) and not any(map(looks_numeric, row))


def choose_layout(table: Table, given: TableLayout) -> TableLayout:
    """Complete `given`. Where the table can be read in two ways, the error asks which."""
    names = {fold(name): name for name in table.header}

    def find(name: str) -> str:
        if name and fold(name) not in names:
            raise InputError(f"no column is named {quoted(name)}")
        return names.get(fold(name), "")

    chosen = {role: find(name) for role in ROLES if (name := getattr(given, role)) is not None}
    labels, series = (
        None if c is None else tuple(map(find, c)) for c in (given.labels, given.series)
    )
    taken = {*chosen.values(), *(labels or ()), *(series or ())}
    sample = Table(
        table.header,
        table.rows[:_SAMPLE_ROWS],
        table.lines[:_SAMPLE_ROWS],
        table.separator,
        table.headed,
    )
    if table.headed:
        spare = [name for name in table.header if name not in taken]
        candidates = {role: [n for n in spare if role_of(n) == role] for role in ROLES}
        for role in TIME_ROLES:
            candidates[role] = [
                name for name in candidates[role] if _is_numeric(sample, name, True)
            ]
    else:
        candidates = _by_position(sample)
    intervals = bool(chosen.get("start", candidates["start"])) and not chosen.get("time")
    for role in ROLES:
        wanted = role not in TIME_ROLES or (role != "time") == intervals
        if role == "duration" and chosen["end"]:
            wanted = False
        if role not in chosen:
            chosen[role] = _only(sample, role, candidates[role]) if wanted else ""
    if not chosen["start"] and not chosen["time"]:
        frames = [name for name in table.header if _core(name) in ("frame", "frame number")]
        if not frames:
            raise NotAnnotations("no column of times was found")
        chosen["time"] = frames[0]

    taken |= {*chosen.values(), *(name for role in TIME_ROLES for name in candidates[role])}
    rest = [n for n in table.header if n not in taken and not _BOOKKEEPING.fullmatch(_core(n))]
    rest = [
        name for name in rest if not re.fullmatch(r"column \d+", name) or any(table.column(name))
    ]
    numeric = [name for name in rest if _is_measure(table, name, intervals)]
    layout = given.model_copy(
        update=chosen
        | {"labels": tuple(n for n in rest if n not in numeric) if labels is None else labels}
        | {"series": tuple(numeric) if series is None else series}
    )
    return layout.model_copy(update={"unit": given.unit or _unit(table, layout)})


def guess_layout(table: Table) -> TableLayout:
    """What the columns' names alone suggest. Roles with several candidates are left open."""
    roles = {name: role_of(name) for name in table.header}
    uses = Counter(roles.values())
    plain = [name for name, role in roles.items() if not role]
    return TableLayout.model_validate(
        {role: name for name, role in roles.items() if role and uses[role] == 1}
        | {"labels": [name for name in plain if not _BOOKKEEPING.fullmatch(_core(name))]}
    )


def _is_numeric(table: Table, name: str, tolerant: bool = False) -> bool:
    """`tolerant`: a few bad cells do not disqualify the column, and get reported."""
    filled = {cell for cell in table.column(name) if cell.lower() not in NOT_GIVEN}
    numbers = sum(map(looks_numeric, filled))
    return numbers * 2 >= len(filled) if tolerant else bool(filled) and numbers == len(filled)


def _is_measure(table: Table, name: str, intervals: bool) -> bool:
    """Whether a column holds measurements, as opposed to flags, codes or words."""
    if _core(name) in ("label", "value", "annotation", "text", "word") and intervals:
        return False
    if not _is_numeric(table, name):
        return False
    values = table.numbers(name)
    distinct = np.unique(values[~np.isnan(values)])
    return len(distinct) > 12 or bool((distinct % 1).any() or (abs(distinct) > 20).any())


def _same_times(table: Table, first: str, second: str) -> bool:
    """Whether two columns are one time in two spellings, as ELAN exports it."""
    a, b = table.numbers(first, 1.0), table.numbers(second, 1.0)
    return any(
        np.allclose(a, b * f, rtol=0, atol=1e-3 * max(f, 1), equal_nan=True) for f in (1, 1e-3, 1e3)
    )


def _only(table: Table, role: str, candidates: Sequence[str]) -> str:
    if role in TIME_ROLES:  # frame numbers beside real times are not a second opinion
        candidates = [n for n in candidates if "frame" not in header_words(n)] or candidates
    for other in candidates[1:]:
        if role not in TIME_ROLES or not _same_times(table, candidates[0], other):
            raise InputError(
                f"both {quoted(candidates[0])} and {quoted(other)} could be the {role} column; "
                "which is it?"
            )
    return next(iter(candidates), "")


def _by_position(table: Table) -> dict[str, list[str]]:
    """Without a header: tier, participant, start, end, duration and label, as ELAN writes them,
    or the start, end and label of Audacity. Each time may come in several spellings."""
    roles: dict[str, list[str]] = {role: [] for role in ROLES}
    names = table.header
    timed = [_is_numeric(table, name) for name in names]
    first = next((n for n in range(len(names) - 1) if timed[n] and timed[n + 1]), None)
    if first is None:
        return roles
    stop = next(
        (n for n in range(first, len(names)) if not timed[n]), max(len(names) - 1, first + 2)
    )
    times = names[first:stop]
    spellings = next(
        (n for n, name in enumerate(times) if not _same_times(table, times[0], name)), 1
    )
    roles["start"], roles["end"] = times[:spellings], times[spellings : 2 * spellings]
    roles["duration"] = times[2 * spellings :]
    roles["tier"], roles["speaker"] = names[: min(first, 1)], names[1 : min(first, 2)]
    return roles


def _unit(table: Table, layout: TableLayout) -> str | None:
    column = layout.start or layout.time or ""
    words = header_words(column)
    if "frame" in words and "time" not in words:
        return "frames"
    if header_unit(column) or not all(cell.isdecimal() for cell in table.column(column)):
        return None
    if not table.headed and layout.tier:
        return "ms"  # ELAN writes its seconds with decimals
    times = table.numbers(column)
    if layout.end or layout.duration:
        spans = table.numbers(layout.end or layout.duration or "", 1.0) - (
            times if layout.end else 0
        )
        least = _SUSPICIOUS_DURATION
    else:
        spans, least = np.diff(np.unique(times)), _SUSPICIOUS_STEP if layout.time else 1000
    if len(spans) and not (spans % 1).any() and np.median(spans) >= least:
        raise InputError(
            f"{quoted(column)} holds large whole numbers; are they seconds or milliseconds?"
        )
    return None
