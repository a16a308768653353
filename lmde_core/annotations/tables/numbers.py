"""Columns of times and numbers, however they are spelt."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

import numpy as np

from lmde_core.annotations.tiers import normalise
from lmde_core.arrays import Floats
from lmde_core.errors import InputError
from lmde_core.wording import quoted

Spelling = Literal["whole", "decimal", "clock", "timecode"]

NTSC_RATE = 29.97
NOT_GIVEN = {"", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "--undefined--", *"-–—?"}
UNITS = {"s": 1.0, "ms": 0.001, "min": 60.0, "days": 86400.0}
_UNIT_WORDS = {
    **dict.fromkeys(("s", "sec", "secs", "seconds"), "s"),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), "ms"),
    **dict.fromkeys(("min", "minutes"), "min"),
}
_NO_TIME = 1e100  # sums of larger numbers could overflow
_CLOCK = re.compile(r"(?:0days)?(-?)(?:(\d{1,4}):)?(\d{1,6}):(\d\d?(?:[.,]\d+)?)")
_TIMECODE = re.compile(r"(\d\d?):(\d\d):(\d\d)[:;](\d{1,3})")
_NUMBER = re.compile(rf"([-+]?[.,]?\d[\d.,]*+(?:e[-+]?\d+)?)({'|'.join(_UNIT_WORDS)})?")
DATE_AND_TIME = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[ T]\d\d?:\d\d")
NO_DATES = (
    "is a date and a time of day, but times count from the start of the recording. Subtract "
    "that moment from each, and save them as seconds"
)
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def header_words(header: str) -> list[str]:
    """`startTime_ms` as start, time, ms."""
    return re.findall(r"[^\W_]+", normalise(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)))


def header_unit(header: str) -> str | None:
    """The unit that a column's name states. ELAN's "ss.msec" and "hh:mm:ss.ms" are seconds."""
    words = header_words(header)
    stated = [_UNIT_WORDS[word] for word in words if word in _UNIT_WORDS]
    return "s" if "ss" in words else next(iter(stated), None)


def lone_unit(cell: str) -> str | None:
    """The unit of a cell that says nothing else, such as `[ms]`, `in seconds` or `mm:ss`."""
    words = set(header_words(cell)) - {"in", "h", "hh", "m", "mm", "ss"}
    return header_unit(cell) if words <= _UNIT_WORDS.keys() else None


def read_numbers(
    cells: Sequence[str],
    lines: Sequence[int],
    separator: str,
    unit: float | None = None,
    frame_rate: float | None = None,
) -> Floats:
    """A column's values, with NaN where none is given.

    With a `unit` they are times, returned in seconds: bare numbers count `unit` seconds each, and
    clock times, written units and, given the `frame_rate`, timecodes are understood.
    """
    try:
        values: Floats = np.array([cell or "nan" for cell in cells], float)
        if unit is None or not (abs(values) > _NO_TIME).any():
            return values * (unit or 1.0)
    except ValueError:
        pass
    plain = {
        cell: re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", cell).lower()).replace("−", "-")
        for cell in cells
    }
    texts = [plain[cell] for cell in cells]
    matches = map(_NUMBER.fullmatch, texts)
    numbers = {row: match for row, match in enumerate(matches) if match}
    decimal = _decimal_mark({match[1]: lines[row] for row, match in numbers.items()}, separator)
    thousands = "." if decimal == "," else ","
    values = np.full(len(cells), np.nan)
    for row, text in enumerate(texts):
        try:
            if row in numbers:
                digits, written = numbers[row].groups()
                number = float(digits.replace(thousands, "").replace(",", "."))
                if unit and abs(number) > _NO_TIME:
                    raise ValueError(text)
                values[row] = number * (UNITS[_UNIT_WORDS[written]] if written else unit or 1.0)
            elif unit and (clock := _CLOCK.fullmatch(text)):
                sign, hours, minutes, rest = clock.groups("0")
                seconds = int(hours) * 3600 + int(minutes) * 60 + float(rest.replace(",", "."))
                values[row] = -seconds if sign else seconds
            elif unit and (timecode := _TIMECODE.fullmatch(text)):
                values[row] = _timecode_seconds(timecode, frame_rate)
            elif text not in NOT_GIVEN:
                raise ValueError(text)
        except InputError as error:
            raise InputError(f"line {lines[row]}: {error}") from None
        except ValueError:
            if unit and DATE_AND_TIME.match(cells[row]):
                raise InputError(f"line {lines[row]}: {quoted(cells[row])} {NO_DATES}") from None
            kind = "a time" if unit else "a number"
            raise InputError(f"line {lines[row]}: {quoted(cells[row])} is not {kind}") from None
    return values


def _timecode_seconds(timecode: re.Match[str], frame_rate: float | None) -> float:
    hours, minutes, seconds, frame = map(int, timecode.groups())
    minutes += 60 * hours
    seconds += 60 * minutes
    if len(timecode[4]) == 3:  # Datavyu puts a colon before the milliseconds
        return seconds + frame / 1000
    if not frame_rate:
        raise InputError(f"{quoted(timecode[0])} is a timecode; what is the frame rate?")
    if frame >= frame_rate:
        raise InputError(
            f"{quoted(timecode[0])} is no timecode at {frame_rate:g} frames a second; "
            "what is the frame rate?"
        )
    if round(frame_rate, 2) == NTSC_RATE:
        # Drop-frame: two frame numbers are skipped in nine minutes of every ten.
        return (30 * seconds + frame - 2 * (minutes - minutes // 10)) / frame_rate
    return seconds + frame / frame_rate


def spelling(cell: str) -> Spelling | None:
    """How a number or a time is written, or None if the cell is neither."""
    text = "".join(cell.lower().split()).replace("−", "-")
    if _NUMBER.fullmatch(text):
        return "whole" if text.isdecimal() else "decimal"
    if _CLOCK.fullmatch(text):
        return "clock"
    return "timecode" if _TIMECODE.fullmatch(text) else None


def looks_numeric(cell: str) -> bool:
    return spelling(cell) is not None


def _decimal_mark(lines: dict[str, int], separator: str) -> str:
    """Whether the decimal mark is a point or a comma, given a line for each number of a column."""
    evidence = {}
    for number, line in lines.items():
        mark = number[max(number.rfind("."), number.rfind(","))]
        if mark in ".," and number.count(mark) == 1 and not THOUSANDS.fullmatch(number):
            evidence[mark] = line
    if len(evidence) == 2:
        raise InputError(
            f"line {evidence[',']} has a decimal comma, but line {evidence['.']} a decimal point"
        )
    unclear = [number for number in lines if number.count(",") == 1]
    if evidence or not unclear:
        return next(iter(evidence), ".")
    # Spreadsheets use semicolons exactly where the comma is the decimal mark. With tabs, a
    # comma in every value, small ones too, cannot be grouping thousands.
    if separator == ";" or (separator == "\t" and all(n.count(",") for n in lines)):
        return ","
    raise InputError(
        f"line {lines[unclear[0]]}: the comma in {quoted(unclear[0])} may mark decimals or "
        "thousands; use a decimal point and no thousands separator"
    )
