"""Events that start on one row and stop on another, as BORIS and The Observer log them."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from lmde_core.annotations.tables.columns import TableLayout, is_comment_column
from lmde_core.annotations.tables.table import Table, note_on
from lmde_core.annotations.tiers import normalise
from lmde_core.arrays import Floats
from lmde_core.errors import InputError
from lmde_core.wording import quoted

STATUSES = {
    **dict.fromkeys(("start", "state start", "begin", "onset"), "start"),
    **dict.fromkeys(("stop", "state stop", "end", "offset"), "stop"),
    **dict.fromkeys(("point", "state point", "point event"), "point"),
    **dict.fromkeys(("state", "state event"), "state"),
}


def whole_events(table: Table, layout: TableLayout) -> tuple[Table, Floats, Floats, list[str]]:
    """A row for each event, with its start and end, and notes on the rows that have no partner."""
    starts, ends = layout.spans(table)
    if not layout.status or layout.time:
        return table, starts, ends, []
    statuses = _statuses(table, layout.status)
    if len(layout.time_columns) > 1:  # a row has its own end, so a stop only repeats it
        kept = [row for row, status in enumerate(statuses) if status != "stop"]
        ends = np.where([status == "point" for status in statuses], starts, ends)
        return table.only(kept), starts[kept], ends[kept], []
    if "state" in statuses:
        raise InputError(
            f"line {table.lines[statuses.index('state')]}: a state needs an end column"
        )
    if np.isnan(starts).any():
        raise InputError(f"line {table.lines[np.isnan(starts).argmax()]}: a time is missing")
    stops = _stops(table, layout, statuses, starts)
    kept = [row for row, status in enumerate(statuses) if status != "stop"]
    last = [stops.get(row, row) for row in kept]
    paired = {*stops, *stops.values()}
    lone: dict[str, list[int]] = defaultdict(list)
    for row, status in enumerate(statuses):
        if row not in paired:
            lone[status].append(table.lines[row])
    notes = note_on(lone["start"], "a start that never stops was read as a point")
    notes += note_on(lone["stop"], "not read, being a stop without a start")
    rows = [
        [cell or later for cell, later in zip(table.rows[a], table.rows[b], strict=True)]
        for a, b in zip(kept, last, strict=True)
    ]
    return replace(table.only(kept), rows=rows), starts[kept], starts[last], notes


def _statuses(table: Table, column: str) -> list[str]:
    cells = table.column(column)
    for line, cell in zip(table.lines, cells, strict=True):
        if normalise(cell) not in STATUSES:
            raise InputError(f"line {line}: {quoted(cell)} is not start, stop or point")
    return [STATUSES[normalise(cell)] for cell in cells]


def _stops(table: Table, layout: TableLayout, statuses: list[str], times: Floats) -> dict[int, int]:
    """For each row that starts an event, the row that stops it.

    One behaviour may run twice at once with different modifiers, so a stop prefers its own.
    """
    codes = [name for name in layout.label_columns if not is_comment_column(name)]
    behaviour = [table.header.index(name) for name in layout.owner_columns + codes[:1]]
    modifiers = [table.header.index(name) for name in codes[1:]]
    running: dict[tuple[str, ...], dict[tuple[str, ...], int]] = defaultdict(dict)
    stops = {}
    for row in times.argsort(kind="stable").tolist():
        cells = table.rows[row]
        begun = running[tuple(normalise(cells[index]) for index in behaviour)]
        manner = tuple(normalise(cells[index]) for index in modifiers)
        if statuses[row] == "start":
            begun[manner] = row
        elif statuses[row] == "stop" and begun:
            stops[begun.pop(manner) if manner in begun else begun.popitem()[1]] = row
    return stops
