"""Tables of intervals or of frames: CSV, TSV, Excel and ELAN's tab export."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from lmde_core import limits
from lmde_core.annotations.tables.columns import (
    GENERIC_LABELS,
    TableLayout,
    is_comment_column,
    is_time_header,
)
from lmde_core.annotations.tables.delimited import read_table
from lmde_core.annotations.tables.ditto import with_dittos
from lmde_core.annotations.tables.guessing.choice import choose_layout, filled_from
from lmde_core.annotations.tables.guessing.spaces import spaced_layout
from lmde_core.annotations.tables.other_events import split_events
from lmde_core.annotations.tables.ranges import with_ranges_split
from lmde_core.annotations.tables.status_rows import whole_events
from lmde_core.annotations.tables.table import Table, note_on
from lmde_core.annotations.tables.workbook import is_workbook
from lmde_core.annotations.tiers import Annotation, Document, normalise
from lmde_core.arrays import Floats
from lmde_core.errors import InputError

_OFF = {"", "0", "0.0", "0,0", "false", "no", "none", "-"}
_MISSING = {"na", "n/a", "#n/a", "nan", "?"}
_ON = {"1", "1.0", "1,0", "true", "yes"}
_NO_LABEL = "in no tier, having no label in any column"
_LONGEST_STEP = 2.5  # times the usual one; a longer step is a gap in the recording


def open_timetable(path: Path, given: TableLayout) -> tuple[Table, TableLayout]:
    """The table, and `given` with what it took to split the lines into cells."""
    named = {normalise(name) for name in (given.start, given.time) if name}

    def is_header(row: list[str]) -> bool:
        return is_time_header(row) or not named.isdisjoint(map(normalise, row))

    if given.merged is None and not given.names_every_column and is_workbook(path):
        given = given.model_copy(update={"merged": True})
    table = read_table(path, is_header, given.sheet, given.text_column, bool(given.merged))
    spaced = None if given.names_every_column or given.text_column else spaced_layout(table)
    if spaced:
        return open_timetable(path, filled_from(given, spaced))
    return with_ranges_split(table, given), given


def read_timetable(path: Path, given: TableLayout) -> Document:
    table, given = open_timetable(path, given)
    return table_document(table, choose_layout(table, given))


def table_document(table: Table, layout: TableLayout) -> Document:
    parts: dict[str, Document] = defaultdict(Document)
    table = with_dittos(table, layout)
    notes = list(table.notes)
    for rows, event in split_events(table, layout):
        notes += _add_tiers(parts, rows, event)
    document = Document(parts=dict(parts)) if layout.session else parts[""]
    document.notes = notes
    return document


def _add_tiers(parts: dict[str, Document], table: Table, layout: TableLayout) -> list[str]:
    """Each session, speaker, tier and label column gives one tier. Returns notes on other rows."""
    table, starts, ends, notes = whole_events(table, layout)
    _check_times(table, starts, ends)
    blank = [""] * len(table.rows)
    sessions, speakers, tiers = (
        table.column(name) if name else blank
        for name in (layout.session, layout.speaker, layout.tier)
    )
    if layout.session and "" in sessions:
        raise InputError(f"line {table.lines[sessions.index('')]}: the session is not named")
    groups = _grouped(sessions, speakers, tiers)
    labels = {name: table.column(name) for name in layout.label_columns}
    series = {name: table.numbers(name) for name in layout.series or ()}
    if not labels and not series:
        labels = {"label": blank}
    if len(groups) * (len(labels) + len(series)) > limits.TIERS_PER_TABLE:
        raise InputError(f"more than {limits.TIERS_PER_TABLE:,} tiers; check the columns taken")
    # Its tier goes by the owner's name alone, whatever other columns a copy of the table has.
    main = layout.main_label or next((c for c in labels if normalise(c) in GENERIC_LABELS), None)
    flags = {column for column, cells in labels.items() if _is_flag(cells, column == main)}
    every_row = _column_for_every_row(layout, list(labels), main)
    if every_row in flags:
        every_row = None
    if not layout.time and not series and not every_row:
        unlabelled = zip(table.lines, *labels.values(), strict=True)
        notes += note_on([line for line, *cells in unlabelled if not any(cells)], _NO_LABEL)
    owners = _owner_names(table, layout, {(speaker, tier) for _, speaker, tier in groups})
    for (session, speaker, tier), rows in groups.items():
        owner = owners[speaker, tier]
        if layout.time:
            rows = sorted(rows, key=starts.__getitem__)
        for column, cells in labels.items():
            if owner and (column == main or (tier and len(labels) == 1)):
                name = owner
            else:
                name = _joined(owner, column if table.headed else "labels")
            values = [cells[row] for row in rows]
            if layout.time:
                annotations, uncoded = _from_frames(starts[rows], values)
                parts[session].add(name, annotations, speaker).uncoded = uncoded
            else:
                off = _labels_of_nothing(column in flags, column == every_row)
                spans = zip(starts[rows].tolist(), ends[rows].tolist(), values, strict=True)
                annotations = [Annotation(*span) for span in spans if normalise(span[2]) not in off]
                parts[session].add(name, annotations, speaker)
        for column, numbers in series.items():
            middles = (starts[rows] + ends[rows]) / 2
            parts[session].add_series(_joined(owner, column), middles, numbers[rows], speaker)
    return notes


def _joined(first: str, second: str) -> str:
    return f"{first} {second}" if first and second else first or second


def _owner_names(
    table: Table, layout: TableLayout, owners: set[tuple[str, str]]
) -> dict[tuple[str, str], str]:
    """For each speaker and tier, what the names of its tiers begin with."""
    # ELAN's participant only describes a tier; a speaker column tells tiers apart.
    is_participant = not table.headed or normalise(layout.speaker or "") == "participant"
    speakers_of = Counter(tier for _, tier in owners)
    names = {}
    for speaker, tier in owners:
        if layout.tier and is_participant and speakers_of[tier] == 1:
            names[speaker, tier] = tier
        else:
            names[speaker, tier] = _joined(speaker, tier)
    return names


def _labels_of_nothing(is_flag: bool, takes_every_row: bool) -> set[str]:
    """The labels that give no annotation."""
    if is_flag:
        return _OFF | _MISSING
    return set() if takes_every_row else {""}


def _from_frames(
    times: Floats, values: list[str]
) -> tuple[list[Annotation], list[tuple[float, float]]]:
    """The stretches in which something happens, and those of which nothing is known."""
    coded = [run for run in _runs(times, values) if normalise(run.label) not in _MISSING]
    return [run for run in coded if normalise(run.label) not in _OFF], _gaps(coded)


def _column_for_every_row(layout: TableLayout, labels: list[str], main: str | None) -> str | None:
    """The column, if any, whose tier gets a row even where it has no label.

    Where several columns are tiers side by side, an empty cell means that nothing happened.
    """
    codes = [name for name in labels if not is_comment_column(name)] or labels
    if len(codes) == 1:
        return codes[0]
    return main if layout.tier or layout.main_label else None


def _is_flag(cells: list[str], may_be_words: bool) -> bool:
    """Whether a column only says on or off. In a transcript, "yes" and "no" are words."""
    values = set(map(normalise, set(cells))) - {""}
    spoken = may_be_words and not values.isdisjoint({"yes", "no", "none"})
    return bool(values) and values <= _ON | _OFF | _MISSING and not spoken


def _gaps(coded: list[Annotation]) -> list[tuple[float, float]]:
    if not coded:
        return [(-np.inf, np.inf)]
    starts, ends = [run.start for run in coded], [run.end for run in coded]
    gaps = zip([-np.inf, *ends], [*starts, np.inf], strict=True)
    return [(start, end) for start, end in gaps if end > start]


def _check_times(table: Table, starts: Floats, ends: Floats) -> None:
    faults = {
        "a time is missing": np.isnan(starts + ends),
        "the end is before the start": ends < starts,
    }
    for cause, wrong in faults.items():
        if wrong.any():
            raise InputError(f"line {table.lines[wrong.argmax()]}: {cause}")


def _grouped(
    sessions: Sequence[str], speakers: Sequence[str], tiers: Sequence[str]
) -> dict[tuple[str, str, str], list[int]]:
    """Row numbers by session, speaker and tier, each under its first spelling.

    A table has no row for what never happened, so a session gets an empty tier for whatever the
    table has for its speakers, or for a speaker whom most sessions have.
    """
    spellings: list[dict[str, str]] = [{}, {}, {}]
    groups = defaultdict(list)
    for row, key in enumerate(zip(sessions, speakers, tiers, strict=True)):
        session, speaker, tier = (
            seen.setdefault(normalise(part), part)
            for seen, part in zip(spellings, key, strict=True)
        )
        groups[session, speaker, tier].append(row)
    present = {key[:2] for key in groups}
    counts = Counter(speaker for _, speaker in present)
    every = list(spellings[0].values())
    for speaker, tier in dict.fromkeys(key[1:] for key in groups):
        if len(groups) > limits.TIERS_PER_TABLE:
            break  # the table is refused anyway
        for session in every:
            if (session, speaker) in present or 2 * counts[speaker] > len(every):
                groups.setdefault((session, speaker, tier), [])
    return groups


def _runs(times: Floats, values: list[str]) -> list[Annotation]:
    """Stretches of frames with one value. Every way of writing "on" becomes 1."""
    if not len(times):
        return []
    steps = np.diff(times)
    if (steps == 0).any():
        raise InputError(
            f"two rows have the time {times[steps.argmin()]:g}; is there a session or speaker "
            "column that was not taken?"
        )
    step = float(np.median(steps)) if len(steps) else 0.0
    joined = np.append(steps <= _LONGEST_STEP * step, False)
    ends = np.where(joined, np.roll(times, -1), (times + step).round(9)).tolist()
    stretch = np.append(0, np.cumsum(~joined[:-1])).tolist()
    annotations, first = [], 0
    meanings = ("1" if value in _ON else value for value in map(normalise, values))
    for (value, _), run in groupby(zip(meanings, stretch, strict=True)):
        last = first + len(list(run)) - 1
        label = "1" if value == "1" else values[first]
        annotations.append(Annotation(float(times[first]), ends[last], label))
        first = last + 1
    return annotations
