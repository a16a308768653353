"""Questions about columns that were guessed. Naming the column in doubt settles each."""

from itertools import pairwise

import numpy as np

from lmde_core.annotations.tables.columns import TableLayout, role_of
from lmde_core.annotations.tables.guessing.cells import rough_times
from lmde_core.annotations.tables.guessing.restarts import check_restarts
from lmde_core.annotations.tables.numbers import DATE_AND_TIME, NO_DATES
from lmde_core.annotations.tables.table import Table
from lmde_core.errors import InputError, NotAnnotations
from lmde_core.wording import quoted


def no_times(table: Table) -> InputError:
    """A question if two columns look like starts and ends; else the table holds no annotations."""
    sample = table.sample()
    for name, cell in zip(table.header, table.rows[0] if table.rows else (), strict=False):
        if role_of(name) in ("start", "time") and DATE_AND_TIME.match(cell):
            # A list of participants may well say when each of them came.
            error = InputError if role_of(name) == "start" else NotAnnotations
            return error(f"line {table.lines[0]}: {quoted(cell)} {NO_DATES}")
    for first, second in pairwise(table.header):
        spelt = sample.spellings(first), sample.spellings(second)
        if all(spelt) and None not in spelt[0] | spelt[1]:
            try:
                starts, ends = rough_times(sample, first), rough_times(sample, second)
            except InputError:  # numbers of some other kind
                continue
            in_turn = len(starts) > 1 and np.mean(ends[:-1] <= starts[1:]) >= 0.5
            if in_turn and (starts <= ends).all():
                return InputError(
                    f"no column is named like a time; are {quoted(first)} and {quoted(second)} "
                    "the start and the end?"
                )
    return NotAnnotations("no column of times was found")


def check_columns(table: Table, layout: TableLayout, given: TableLayout) -> None:
    if layout.time_columns and not given.start and not given.time and len(table.rows) > 2:
        _check_times(table, layout)
    for role in ("tier", "speaker"):
        if getattr(layout, role) and not getattr(given, role):
            _check_owners(table, layout, role)
    if layout.time_columns and given.session is None and not layout.program:
        check_restarts(table, layout, given)


def _check_times(table: Table, layout: TableLayout) -> None:
    column = layout.time_columns[0]
    cells = table.column(column)
    owners = [table.column(name) for name in layout.owner_columns]
    if cells[0] and len(set(cells)) == 1 and len(set(zip(*owners, strict=True))) < len(cells):
        raise InputError(
            f"every row of {quoted(column)} is {quoted(cells[0])}; which column holds the times?"
        )
    if layout.unit == "frames":
        return
    if not table.headed and not layout.program and len(table.rows) > 4:
        starts, ends = layout.spans(table)
        steps = np.diff(starts)
        overlapping = (ends[:-1] > starts[1:] + 0.001).mean() > 0.25
        if overlapping and np.allclose(steps, steps[0], rtol=0.05):
            raise InputError(
                f"the times in {quoted(column)} are evenly spaced; is each the time of a frame, "
                "or the start of an event?"
            )
    if layout.time and layout.labels:
        steps = np.diff(layout.seconds(table, column))
        steps = steps[steps > 0]
        usual = np.median(steps) if len(steps) else 0
        # Cameras and trackers jitter, but what is sampled seldom is sampled by the clock.
        regular = abs(steps - usual) <= usual * (0.5 if usual <= 1 else 0.02)
        if len(steps) and regular.mean() < 0.6 and usual > 0.2:
            raise InputError(
                f"the times in {quoted(column)} are unevenly spaced; is each the start of an "
                "event, or the time of a frame?"
            )


def _check_owners(table: Table, layout: TableLayout, role: str) -> None:
    column = getattr(layout, role)
    sessions = table.column(layout.session) if layout.session else [""] * len(table.rows)
    owners = len(set(zip(sessions, table.column(column), strict=True)))
    each = owners / max(len(set(sessions)), 1)
    # Without a header or a known order, nothing else says that the column names tiers.
    if table.headed or layout.program:
        doubtful = each > 20 and 2 * owners > len(table.rows)
    else:
        doubtful = each > 20 or (each > 3 and 2 * owners > len(table.rows))
    if doubtful:
        raise InputError(
            f"{quoted(column)} would make {owners:,} tiers of {len(table.rows):,} rows; does it "
            f"name the {role}, or hold labels?"
        )
