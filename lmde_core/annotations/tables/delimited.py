"""Delimited text and workbooks, as people and programs save them."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from lmde_core.annotations.tables.numbers import (
    lone_unit,
    looks_numeric,
    read_numbers,
)
from lmde_core.annotations.tables.table import Table, note_on
from lmde_core.annotations.tables.workbook import (
    PADDING,
    NumberedRow,
    WhichSheet,
    is_workbook,
    read_sheets,
)
from lmde_core.annotations.text import decode
from lmde_core.errors import InputError
from lmde_core.wording import quoted, some

EVERY_SHEET = "*"  # Excel allows no such name
SHEET_COLUMN = "sheet"
_SEPARATORS = "\t,;| "
_HEADER_WITHIN_ROWS = 60
_USUAL_WITHIN_ROWS = 30
_PROVENANCE = ("#file:", '"#file:', "```")
_COMMENT = ("# ", ";;", *_PROVENANCE)
IsHeader = Callable[[list[str]], bool]


def read_table(
    path: Path,
    is_header: IsHeader,
    sheet: str | None = None,
    text_column: int | None = None,
    merged: bool = False,
) -> Table:
    """The rows under the first row that `is_header`. Titles and empty rows do not matter.

    Failing that, the table is what most rows agree on, and a first row without numbers heads it.
    With a `text_column`, spaces separate the cells, and that column takes the rest of the line.
    """
    if is_workbook(path):
        return _workbook_table(read_sheets(path, merged), is_header, sheet)
    text = decode(path.read_bytes())
    if text_column:
        return _table_of_rows(list(_spaced_rows(text, text_column)), " ", is_header)
    start = "".join(islice(io.StringIO(text, newline=None), 10 * _USUAL_WITHIN_ROWS))
    readings = {mark: _first_rows(_rows(start, mark, False)) for mark in _SEPARATORS}
    separator, first, header = _locate(readings, is_header)
    return _table(list(_rows(text, separator, True)), separator, first, header)


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith(_COMMENT)


def _first_rows(rows: Iterable[NumberedRow]) -> list[NumberedRow]:
    return list(islice((row for row in rows if not _is_comment(row[1])), _HEADER_WITHIN_ROWS))


def _table_of_rows(rows: list[NumberedRow], separator: str, is_header: IsHeader) -> Table:
    return _table(rows, *_locate({separator: _first_rows(rows)}, is_header))


def _table(rows: list[NumberedRow], separator: str, first: int, header: list[str]) -> Table:
    headed = bool(header)
    body, notes = _body(rows, first, header, has_comments=bool(separator))
    if units := _units(header, body):
        header = list(header)
        for index, unit in units.items():
            header[index] += f" ({unit})"
        notes += note_on([body.pop(0)[0]], "read as the units of the columns")
    if not headed:
        header = [""] * max((len(row) for _, row in body), default=0)
    for line, row in body:
        if any(row[len(header) :]):
            raise InputError(f"line {line}: {len(row)} values under {len(header)} column names")
    names = [name or f"column {number}" for number, name in enumerate(header, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"two columns are named {quoted(name)}")
    blank = [""] * len(names)
    cells = [row if len(row) == len(names) else (row + blank)[: len(names)] for _, row in body]
    return Table(names, cells, [line for line, _ in body], separator, headed, tuple(notes))


def _units(header: list[str], body: list[NumberedRow]) -> dict[int, str]:
    """By column, what a row of units between the header and the numbers adds to the names."""
    if len(body) < 2 or any(map(looks_numeric, body[0][1])):
        return {}
    columns = enumerate(zip(header, body[0][1], body[1][1], strict=False))
    units = {}
    for index, (_, cell, below) in columns:
        unit = lone_unit(cell)
        if unit and looks_numeric(below):
            units[index] = unit
    return units


def _body(
    rows: list[NumberedRow], first: int, header: list[str], has_comments: bool
) -> tuple[list[NumberedRow], list[str]]:
    """The rows of data, and notes on the others."""
    body: list[NumberedRow] = []
    above, comments, repeats, details = [], [], [], []
    for numbered in rows:
        line, row = numbered
        if has_comments and row[0].startswith(_COMMENT):
            if not row[0].startswith(_PROVENANCE):
                comments.append(line)
        elif line < first:
            numbers, filled = sum(map(looks_numeric, row)), sum(map(bool, row))
            if numbers > 1 or (numbers and filled >= len(header) - 1):
                above.append(line)
        elif row == header:
            if line > first:
                repeats.append(line)
        elif not header and row[0] in ("\\", "SPKR-INFO"):  # of Audacity and RTTM
            details.append(line)
        else:
            body.append(numbered)
    totals = [body.pop()[0]] if body and _ends_in_total(body) else []
    return body, [
        *note_on(above, "not read, being above the table"),
        *note_on(comments, "not read, being a comment"),
        *note_on(repeats, "the header is repeated, and the rows below were read with those above"),
        *note_on(details, "not read, being a frequency range or a speaker's details"),
        *note_on(totals, "not read, being a total"),
    ]


def _ends_in_total(body: list[NumberedRow]) -> bool:
    """A transcript's last word may be "total" too. Its times then follow on from those above."""
    last = body[-1][1]
    if last[0].lower() not in ("total", "totals", "sum"):
        return False
    timed = _first_numbers(last)
    if len(timed) < 2 or len(body) < 2:
        return True
    lines = [line for line, _ in body]
    try:
        columns = [read_numbers([row[n] for _, row in body], lines, ";", 1.0) for n in timed]
    except (InputError, IndexError):
        return True
    return any(
        times[-1] < times[-2] or abs(times[:-1].sum() - times[-1]) < 0.01 for times in columns
    )


def _workbook_table(
    sheets: dict[str, list[NumberedRow]], is_header: IsHeader, sheet: str | None
) -> Table:
    names = tuple(sheets)
    headers = {tuple(rows[0][1]) for rows in sheets.values()}
    if not sheet and len(headers) == 1 and "session" in map(str.lower, next(iter(headers))):
        sheet = EVERY_SHEET  # one table, in instalments
    if sheet == EVERY_SHEET:
        table = _stacked(
            {n: _table_of_rows(r, "", is_header) for n, r in sheets.items()}, is_header
        )
    elif sheet in sheets:
        table = _table_of_rows(sheets[sheet], "", is_header)
        table = replace(table, notes=(*table.notes, *_unread([n for n in names if n != sheet])))
    elif sheet or len(sheets) > 1:
        raise WhichSheet(names)
    else:
        table = _table_of_rows(next(iter(sheets.values()), []), "", is_header)
    return replace(table, sheets=names if len(names) > 1 or sheet == EVERY_SHEET else ())


def _unread(sheets: list[str]) -> list[str]:
    return [f"sheets that were not read: {some([*map(quoted, sheets)], 12)}"] if sheets else []


def _stacked(sheets: dict[str, Table], is_header: IsHeader) -> Table:
    """The sheets that hold a table, one under another, with each row's sheet in a new column."""
    tables = {name: table for name, table in sheets.items() if is_header(table.header)} or sheets
    names = list(dict.fromkeys(name for table in tables.values() for name in table.header))
    header = list(dict.fromkeys([*names, SHEET_COLUMN]))
    rows, lines, notes = [], [], _unread([name for name in sheets if name not in tables])
    for sheet, table in tables.items():
        for row in table.rows:
            cells = {SHEET_COLUMN: sheet} | dict(zip(table.header, row, strict=True))
            rows.append([cells.get(name, "") for name in header])
        lines += table.lines
        notes += [f"sheet {quoted(sheet)}, {note}" for note in table.notes]
    headed = any(table.headed for table in tables.values())
    return Table(header, rows, lines, "", headed, tuple(notes))


def _locate(
    readings: dict[str, list[NumberedRow]], is_header: IsHeader
) -> tuple[str, int, list[str]]:
    """The separator, the table's first line, and its header if it has one."""

    def width(rows: list[NumberedRow]) -> int:
        widths = Counter(len(row) for _, row in rows[:_USUAL_WITHIN_ROWS])
        return max(widths, key=lambda width: (widths[width], width), default=0)

    def headers(separators: Iterable[str]) -> Iterator[tuple[tuple[int, ...], str, NumberedRow]]:
        for separator in separators:
            for line, row in readings[separator]:
                if is_header(row):
                    # A row of data may hold a column's name, and a title may look like one.
                    names = 0 if any(map(looks_numeric, row)) else sum(map(bool, row))
                    yield (len(row), names, -line), separator, (line, row)

    # Spaces separate only where nothing else does, since labels are full of them.
    marks = [s for s in readings if s != " " and width(readings[s]) > 1] or list(readings)
    if found := list(headers(marks)):
        _, separator, (line, row) = max(found, key=lambda header: header[0])
        return separator, line, row
    preferred = [mark for mark in ("\t", ";") if mark in marks]
    separator = max([*preferred[:1], *marks], key=lambda mark: width(readings[mark]) > 1)
    usual = width(readings[separator])
    line, row = next(
        (r for r in readings[separator] if len(r[1]) >= usual - 1 and sum(map(bool, r[1])) > 1),
        (1, []),
    )
    if not any(map(looks_numeric, row)):
        return separator, line, row
    # Shorter rows just above belong to the table if they have their times in the same place.
    timed = _first_numbers(row)
    for number, shorter in reversed([r for r in readings[separator] if r[0] < line]):
        if len(timed) < 2 or _first_numbers(shorter) != timed:
            break
        line = number
    return separator, line, []


def _first_numbers(row: list[str]) -> list[int]:
    return [index for index, cell in enumerate(row) if looks_numeric(cell)][:2]


def _rows(text: str, separator: str, strict: bool) -> Iterator[NumberedRow]:
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for row in map(_tab_cells, lines) if separator == "\t" else reader:
            if strict and reader.line_num >= start and row and row[-1].endswith("\n"):
                raise InputError(f"line {start}: a quote is never closed")
            cells = [cell.strip(PADDING) for cell in row]
            if any(cells):
                yield start, cells
            start = max(reader.line_num, start) + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"line {start}: {error}") from None


def _spaced_rows(text: str, text_column: int) -> Iterator[NumberedRow]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        cells = line.strip(PADDING).split(maxsplit=text_column - 1)
        if cells:
            yield number, ["# "] if cells[0] == "#" else cells


def _tab_cells(line: str) -> list[str]:
    cells = line.rstrip("\n").split("\t")
    return [_unquoted(cell) for cell in cells] if '"' in line else cells


def _unquoted(cell: str) -> str:
    """ELAN quotes nothing, so only a cell that is quoted from end to end loses its quotes."""
    inner = cell[1:-1]
    if len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inner.replace('""', ""):
        return inner.replace('""', '"')
    return cell
