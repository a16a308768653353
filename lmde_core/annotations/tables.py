"""Delimited text as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lmde_core.annotations.text import decode
from lmde_core.errors import InputError
from lmde_core.wording import quoted

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 30


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: dict[int, list[str]]  # by line number; trimmed, and as long as the header
    separator: str

    def column(self, index: int) -> dict[int, str]:
        return {line: row[index] for line, row in self.rows.items()}


def read_table(path: Path, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The rows under the first header, or None if there is none. Titles and blank rows are fine."""
    text = decode(path.read_bytes())
    headers = [
        (len(row), -line, separator, row)
        for separator in _SEPARATORS
        for line, row in islice(_rows(text, separator, strict=False), _HEADER_WITHIN_ROWS)
        if is_header(row)
    ]
    if not headers:
        return None
    _, above, separator, header = max(headers, key=lambda found: found[:2])
    rows = {}
    for line, row in _rows(text, separator, strict=True):
        if any(row[len(header) :]) and line > -above:
            raise InputError(f"line {line}: {len(row)} values under {len(header)} column names")
        if line > -above and row != header:
            rows[line] = (row + [""] * len(header))[: len(header)]
    return Table(header, rows, separator)


def _rows(text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for row in reader:
            if strict and reader.line_num > start and row[-1].endswith("\n"):
                raise InputError(f"line {start}: a quote is never closed")
            cells = [cell.strip(" \t\n\xa0\x1a\ufeff\u200b\0") for cell in row]
            if any(cells) and not cells[0].startswith("# "):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"line {start}: {error}") from None


_CLOCK = re.compile(r"(-?)(?:(\d+):)?(\d+):(\d\d?(?:[.,]\d+)?)")
_NUMBER = re.compile(r"([-+]?[\d.,]*\d[.,]?(?:e[-+]?\d+)?)(ms|s|sec|secs|seconds|min)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_UNITS = {"ms": 0.001, "min": 60.0}


def read_seconds(cells: dict[int, str], separator: str, unit: float = 1.0) -> dict[int, float]:
    """A column of times in any usual spelling, by line. Bare numbers count `unit` seconds each."""
    texts = {
        line: re.sub(r"[\s'’]", "", cell.lower()).replace("−", "-") for line, cell in cells.items()
    }
    numbers = {line: match for line, text in texts.items() if (match := _NUMBER.fullmatch(text))}
    decimal = _decimal_mark({line: match[1] for line, match in numbers.items()}, separator)
    seconds = {}
    for line, text in texts.items():
        try:
            if clock := _CLOCK.fullmatch(text):
                sign, hours, minutes, rest = clock.groups("0")
                value = int(hours) * 3600 + int(minutes) * 60 + float(rest.replace(",", "."))
                seconds[line] = -value if sign else value
            else:
                digits, written_unit = numbers[line].groups()
                plain = digits.replace("." if decimal == "," else ",", "").replace(",", ".")
                seconds[line] = float(plain) * (
                    _UNITS.get(written_unit, 1) if written_unit else unit
                )
        except (KeyError, ValueError):
            raise InputError(f"line {line}: {quoted(cells[line])} is not a time") from None
    return seconds


def _decimal_mark(numbers: dict[int, str], separator: str) -> str:
    """Whether a column's decimal mark is a point or a comma, from the values that can tell."""
    evidence = {}
    for line, number in numbers.items():
        mark = number[max(number.rfind("."), number.rfind(","))]
        if mark in ".," and number.count(mark) == 1 and not _THOUSANDS.fullmatch(number):
            evidence[mark] = line
    if len(evidence) == 2:
        raise InputError(
            f"line {evidence[',']} has a decimal comma, but line {evidence['.']} a decimal point"
        )
    unclear = [line for line, number in numbers.items() if number.count(",") == 1]
    if evidence or not unclear:
        return next(iter(evidence), ".")
    # Spreadsheets use semicolons exactly where the comma is the decimal mark.
    if separator == ";":
        return ","
    raise InputError(
        f"line {unclear[0]}: the comma in {quoted(numbers[unclear[0]])} may mark decimals or "
        "thousands; use a decimal point and no thousands separator"
    )
