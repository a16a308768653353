"""A start and an end in one cell, such as `0:01-0:03`."""

import re
from dataclasses import replace

from lmde_core.annotations.tables.columns import TableLayout, core_name, role_of
from lmde_core.annotations.tables.numbers import header_unit, looks_numeric
from lmde_core.annotations.tables.table import Table

_DASH = re.compile(r"-->|[-–—]| to ")
_NAMES = ("range", "span", "interval", "period", "timespan", "timestamps")


def with_ranges_split(table: Table, given: TableLayout) -> Table:
    """If the only column of times holds ranges, the table with `start` and `end` in its place."""
    timed = [name for name in table.header if role_of(name) in ("start", "end", "time")]
    timed = timed or [name for name in table.header if core_name(name) in _NAMES]
    if len(timed) != 1 or (given.start or given.time) in set(table.header) - set(timed):
        return table
    if all(start == end for start, end in map(_ends, table.sample().column(timed[0]))):
        return table
    unit, at = header_unit(timed[0]), table.header.index(timed[0])
    names = [f"{name} ({unit})" if unit else name for name in ("start", "end")]
    return replace(
        table,
        header=[*table.header[:at], *names, *table.header[at + 1 :]],
        rows=[[*row[:at], *_ends(row[at]), *row[at + 1 :]] for row in table.rows],
    )


def _ends(cell: str) -> tuple[str, str]:
    """What is no range is a point, or gets reported as no time."""
    times = [part.strip() for part in _DASH.split(cell.strip("[]()"))]
    if len(times) != 2 or not all(map(looks_numeric, times)):
        return cell, cell
    start, end = times
    if start[-1].isdigit():  # in 100-400 ms, the unit is that of both
        start += "".join(filter(str.isalpha, end))
    return start, end
