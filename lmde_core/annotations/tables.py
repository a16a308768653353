"""Delimited text and workbooks, as people and programs save them."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lmde_core import limits
from lmde_core.annotations.archive import open_archive
from lmde_core.annotations.numbers import looks_numeric, read_numbers
from lmde_core.annotations.text import decode
from lmde_core.arrays import Floats
from lmde_core.errors import InputError
from lmde_core.wording import quoted, some

_SEPARATORS = "\t,;| "
_HEADER_WITHIN_ROWS = 30
_PADDING = " \t\n\xa0\x1a\ufeff\u200b\0"
Row = tuple[int, list[str]]  # a line number and its trimmed cells


@dataclass(frozen=True)
class Table:
    """Rows are as long as the header. Where the file has none, columns are named by number."""

    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    separator: str
    headed: bool

    def column(self, name: str) -> list[str]:
        index = self.header.index(name)
        return [row[index] for row in self.rows]

    def numbers(self, name: str, unit: float | None = None) -> Floats:
        return read_numbers(self.column(name), self.lines, self.separator, unit)


def read_table(
    path: Path, is_header: Callable[[list[str]], bool], sheet: str | None = None
) -> Table:
    """The rows under the first row that `is_header`. Titles and empty rows do not matter.

    Failing that, the table is what most rows agree on, and a first row without numbers heads it.
    """
    with path.open("rb") as stream:
        zipped = stream.read(4) == b"PK\3\4"
    if zipped:
        cells = _workbook_rows(path, sheet)
        readings = {"": cells[:_HEADER_WITHIN_ROWS]}
    else:
        text = decode(path.read_bytes())
        start = "".join(islice(io.StringIO(text, newline=None), 10 * _HEADER_WITHIN_ROWS))
        readings = {
            s: list(islice(_rows(start, s, False), _HEADER_WITHIN_ROWS)) for s in _SEPARATORS
        }
    separator, first, header = _locate(readings, is_header)
    headed = bool(header)
    body = [row for row in (cells if zipped else _rows(text, separator, True)) if row[0] >= first]
    if not headed:
        header = [""] * max((len(row) for _, row in body), default=0)
    body = [(line, row) for line, row in body if row != header]
    if body and body[-1][1][0].lower() in ("total", "totals", "sum"):
        body.pop()
    for line, row in body:
        if any(row[len(header) :]):
            raise InputError(f"line {line}: {len(row)} values under {len(header)} column names")
    names = [name or f"column {number}" for number, name in enumerate(header, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"two columns are named {quoted(name)}")
    blank = [""] * len(names)
    rows = [row if len(row) == len(names) else (row + blank)[: len(names)] for _, row in body]
    return Table(names, rows, [line for line, _ in body], separator, headed)


def _locate(
    readings: dict[str, list[Row]], is_header: Callable[[list[str]], bool]
) -> tuple[str, int, list[str]]:
    """The separator, the table's first line, and its header if it has one."""

    def width(rows: list[Row]) -> int:
        widths = Counter(len(row) for _, row in rows)
        return max(widths, key=lambda width: (widths[width], width), default=0)

    def headers(separators: Iterable[str]) -> Iterator[tuple[tuple[int, int], str, Row]]:
        for separator in separators:
            for line, row in readings[separator]:
                if is_header(row):
                    yield (len(row), -line), separator, (line, row)

    # Spaces separate only where nothing else does, since labels are full of them.
    marks = [s for s in readings if s != " " and width(readings[s]) > 1] or list(readings)
    if found := list(headers(marks)):
        _, separator, (line, row) = max(found, key=lambda header: header[0])
        return separator, line, row
    separator = "\t" if "\t" in marks else ";" if ";" in marks else marks[0]
    separator = max([separator, *marks], key=lambda mark: width(readings[mark]) > 1)
    usual = width(readings[separator])
    line, row = next(
        (r for r in readings[separator] if len(r[1]) >= usual - 1 and sum(map(bool, r[1])) > 1),
        (1, []),
    )
    return separator, line, [] if any(map(looks_numeric, row)) else row


def _rows(text: str, separator: str, strict: bool) -> Iterator[Row]:
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for row in map(_tab_cells, lines) if separator == "\t" else reader:
            if strict and reader.line_num >= start and row and row[-1].endswith("\n"):
                raise InputError(f"line {start}: a quote is never closed")
            cells = [cell.strip(_PADDING) for cell in row]
            if any(cells) and not cells[0].startswith(("# ", "#file:", '"#file:', "```")):
                yield start, cells
            start = max(reader.line_num, start) + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"line {start}: {error}") from None


def _tab_cells(line: str) -> list[str]:
    """ELAN quotes nothing, so only a cell that is quoted from end to end loses its quotes."""
    return [
        cell[1:-1].replace('""', '"')
        if len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
        else cell
        for cell in line.rstrip("\n").split("\t")
    ]


def _workbook_rows(path: Path, sheet: str | None) -> list[Row]:
    import openpyxl  # slow to import, and seldom needed

    with open_archive(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_EXPANDED_BYTES:
            limit = limits.WORKBOOK_EXPANDED_BYTES // limits.MEGABYTE
            raise InputError(f"the workbook expands to more than {limit} MB; save it as CSV")
    sheets: dict[str, list[Row]] = {}
    try:
        with path.open("rb") as stream:
            for worksheet in openpyxl.load_workbook(stream, read_only=True, data_only=True):
                worksheet.reset_dimensions()  # often overstated
                for line, values in enumerate(worksheet.iter_rows(values_only=True), 1):
                    cells = [
                        "" if value is None else str(value).strip(_PADDING) for value in values
                    ]
                    if any(cells):
                        sheets.setdefault(worksheet.title, []).append((line, cells))
    except (KeyError, ValueError, TypeError, OSError, SyntaxError, zipfile.BadZipFile):
        raise InputError("not an Excel workbook, or a damaged one") from None
    if sheet in sheets:
        return sheets[sheet]
    headers = {tuple(rows[0][1]) for rows in sheets.values()}
    if not sheet and len(headers) == 1 and "session" in map(str.lower, next(iter(headers))):
        return [row for rows in sheets.values() for row in rows]  # one table, in instalments
    if sheet or len(sheets) > 1:
        raise InputError(
            f"which sheet holds the table? They are {some([*map(quoted, sheets)], 12)}"
        )
    return next(iter(sheets.values()), [])
