"""Sessions, speakers and tiers that are written once, and left blank in the rows below."""

from dataclasses import replace
from itertools import pairwise

from lmde_core.annotations.tables.columns import TableLayout
from lmde_core.annotations.tables.table import Table, note_on
from lmde_core.wording import quoted


def filled_down(cells: list[str]) -> list[str]:
    filled, above = [], ""
    for cell in cells:
        above = cell or above
        filled.append(above)
    return filled


def ditto_columns(table: Table, layout: TableLayout) -> tuple[str, ...]:
    """Those written only where they change. If a name is repeated, a blank may mean nobody."""
    found = []
    outer: list[list[str]] = []
    for name in layout.owner_columns:
        cells = table.column(name)
        if "" in cells and cells[0]:
            written = [key for key in zip(*outer, cells, strict=True) if key[-1]]
            if all(above != below for above, below in pairwise(written)):
                found.append(name)
        outer.append(filled_down(cells))
    return tuple(found)


def with_dittos(table: Table, layout: TableLayout) -> Table:
    """The table with its `ditto` columns filled, and a note on every blank speaker or tier."""
    rows, notes = table.rows, list(table.notes)
    owners = (layout.speaker, layout.tier) if table.headed and not layout.program else ()
    for index, name in enumerate(table.header):
        if name not in (*owners, *(layout.ditto or ())):
            continue
        cells = table.column(name)
        blank = [line for line, cell in zip(table.lines, cells, strict=True) if not cell]
        if name in (layout.ditto or ()):
            filled = zip(rows, filled_down(cells), strict=True)
            rows = [[*row[:index], cell, *row[index + 1 :]] for row, cell in filled]
            notes += note_on(blank, f"{quoted(name)} is blank, and was taken from the row above")
        elif any(cells):
            notes += note_on(blank, f"{quoted(name)} is blank, which makes a tier of its own")
    if rows is table.rows and len(notes) == len(table.notes):
        return table  # with the numbers that it has already read
    return replace(table, rows=rows, notes=tuple(notes))
