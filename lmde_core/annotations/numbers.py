"""Columns of times and numbers, however they are spelt."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from lmde_core.annotations.tiers import fold
from lmde_core.arrays import Floats
from lmde_core.errors import InputError
from lmde_core.wording import quoted

NOT_GIVEN = {"", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "--undefined--", *"-–—?"}
UNITS = {"s": 1.0, "ms": 0.001, "min": 60.0}
_UNIT_WORDS = {
    **dict.fromkeys(("s", "sec", "secs", "seconds"), "s"),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), "ms"),
    **dict.fromkeys(("min", "minutes"), "min"),
}
_CLOCK = re.compile(r"(?:0days)?(-?)(?:(\d{1,4}):)?(\d{1,6}):(\d\d?(?:[.,]\d+)?)")
_NUMBER = re.compile(rf"([-+]?[.,]?\d[\d.,]*+(?:e[-+]?\d+)?)({'|'.join(_UNIT_WORDS)})?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def header_words(header: str) -> list[str]:
    """`startTime_ms` as start, time, ms."""
    return re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)))


def header_unit(header: str) -> str | None:
    """The unit that a column's name states. ELAN's "ss.msec" and "hh:mm:ss.ms" are seconds."""
    words = header_words(header)
    stated = [_UNIT_WORDS[word] for word in words if word in _UNIT_WORDS]
    return "s" if "ss" in words else next(iter(stated), None)


def read_numbers(
    cells: Sequence[str], lines: Sequence[int], separator: str, unit: float | None = None
) -> Floats:
    """A column's values, with NaN where none is given.

    With a `unit` they are times, returned in seconds: bare numbers count `unit` seconds each, and
    clock times and written units are understood.
    """
    try:
        values: Floats = np.array([cell or "nan" for cell in cells], float) * (unit or 1.0)
        if unit is None or not np.isinf(values).any():
            return values
    except ValueError:
        pass
    plain = {
        cell: re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", cell).lower()).replace("−", "-")
        for cell in cells
    }
    texts = {line: plain[cell] for line, cell in zip(lines, cells, strict=True)}
    numbers = {line: match for line, text in texts.items() if (match := _NUMBER.fullmatch(text))}
    decimal = _decimal_mark({line: match[1] for line, match in numbers.items()}, separator)
    values = np.full(len(cells), np.nan)
    for index, (line, text) in enumerate(texts.items()):
        try:
            if unit and (clock := _CLOCK.fullmatch(text)):
                sign, hours, minutes, rest = clock.groups("0")
                seconds = int(hours) * 3600 + int(minutes) * 60 + float(rest.replace(",", "."))
                values[index] = -seconds if sign else seconds
            elif text not in NOT_GIVEN:
                digits, written = numbers[line].groups()
                number = float(digits.replace("." if decimal == "," else ",", "").replace(",", "."))
                values[index] = number * (UNITS[_UNIT_WORDS[written]] if written else unit or 1.0)
        except (KeyError, ValueError):
            kind = "a time" if unit else "a number"
            raise InputError(f"line {line}: {quoted(cells[index])} is not {kind}") from None
    return values


def looks_numeric(cell: str) -> bool:
    text = cell.lower().replace(" ", "").replace("−", "-")
    return bool(_NUMBER.fullmatch(text) or _CLOCK.fullmatch(text))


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
    # Spreadsheets use semicolons exactly where the comma is the decimal mark. With tabs, a
    # comma in every value, small ones too, cannot be grouping thousands.
    if separator == ";" or (separator == "\t" and all(n.count(",") for n in numbers.values())):
        return ","
    raise InputError(
        f"line {unclear[0]}: the comma in {quoted(numbers[unclear[0]])} may mark decimals or "
        "thousands; use a decimal point and no thousands separator"
    )
