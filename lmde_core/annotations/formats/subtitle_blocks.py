"""The subtitles of a WebVTT or SRT file. The two are often saved under each other's name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from lmde_core.errors import InputError
from lmde_core.wording import quoted

Line = tuple[int, str]

CLOCK = r"(?:\d{1,4}:)?\d{1,4}:[0-5]?\d(?:[.,]\d{1,9}|:\d{3})?"
_TIMING = re.compile(rf"\s*+({CLOCK})\s*+(?:[-–—]{{1,3}} ?>|→)\s*+({CLOCK})(?:\s.*)?")
_LIKE_TIMING = re.compile(
    r"\s*+(?:\S{0,16}\s*+-->.{0,9}\d[:.,]\d"  # an arrow and a time
    r"|-?\d++:(?:\d++:)?\d++[.,]\d++\s*+(?:[-–—]*+>|[-–—]*+\s*+\d++:\d)"  # a time and more
    r"|\d++:\d++:\d++[.,]\d++[\s-]*+$)"  # a file that is cut off
)
_PARTS = re.compile(r"(?:(\d+):)?(\d+):(\d\d?)(?:[.,:](\d+))?")
_NO_SUBTITLE = re.compile(r"\s*+(WEBVTT|NOTE|STYLE|REGION)(\s|$)")


@dataclass
class Subtitle:
    """`lines` are as written. `at_top` says that no blank line lies between times and text."""

    number: int  # of the line with its times
    start: float
    end: float
    identifier: str = ""
    lines: list[str] = field(default_factory=list)
    at_top: bool = True


def seconds(clock: str, whole_milliseconds: bool = False) -> float:
    hours, minutes, whole, fraction = _PARTS.findall(clock)[0]
    if whole_milliseconds:
        fraction = fraction.zfill(3)
    return float(f"{int(hours or 0) * 3600 + int(minutes) * 60 + int(whole)}.{fraction}")


def _counts_milliseconds(clocks: Sequence[str]) -> bool:
    """Older Teams pads nothing: beside `0:0:5.320`, `0:0:9.70` is 9 s and 70 ms."""
    unpadded = [clock for clock in clocks if re.match(r"\d:\d:", clock)]
    return any(re.search(r"\.\d\d0$", clock) for clock in unpadded)


def split_subtitles(lines: Sequence[Line]) -> tuple[list[Subtitle], list[int]]:
    """The subtitles, and the numbers of the lines whose text is in none."""
    timings = []
    between: list[list[Line]] = [[]]  # the lines before the first times, and after each
    for number, text in lines:
        if timing := _TIMING.fullmatch(text):
            timings.append((number, timing[1], timing[2]))
            between.append([])
        elif _LIKE_TIMING.match(text):
            raise InputError(
                f"line {number}: {quoted(text.strip())} is not two times such as "
                "00:01:02.500 --> 00:01:04.000"
            )
        else:
            between[-1].append((number, text))
    unpadded = _counts_milliseconds([clock for _, *clocks in timings for clock in clocks])
    subtitles: list[Subtitle] = []
    for index, (number, start, end) in enumerate(timings):
        identifier = _take_identifier(between[index], subtitles[-1] if subtitles else None)
        subtitles.append(
            Subtitle(number, seconds(start, unpadded), seconds(end, unpadded), identifier)
        )
        if subtitles[-1].end < subtitles[-1].start:
            raise InputError(f"line {number}: the end is before the start")
    padded = all(text for _, text in lines[:-1])
    stray = [number for block in _blocks(between[0], padded) for number, _ in block]
    for subtitle, following in zip(subtitles, between[1:], strict=True):
        blocks = _blocks(following, padded, subtitle.number + 1)
        if blocks:
            subtitle.lines = [text for _, text in blocks[0]]
            subtitle.at_top = blocks[0][0][0] == subtitle.number + 1
        stray += [number for block in blocks[1:] for number, _ in block]
    return subtitles, stray


def _take_identifier(before: list[Line], previous: Subtitle | None) -> str:
    """Remove the line that names a subtitle from the lines before its times."""
    filled = [index for index, (_, text) in enumerate(before) if text.strip()]
    if not filled:
        return ""
    last = filled[-1]
    text = before[last][1].strip()
    follows_blank = last > 0 and not before[last - 1][1].strip()
    set_apart = follows_blank or (last == 0 and previous is None)
    count = previous.identifier if previous else "0"
    next_number = count.isdecimal() and len(count) < 10 and text == str(int(count) + 1)
    if next_number or (set_apart and last == len(before) - 1):
        del before[last]
        return text
    return ""


def _blocks(lines: list[Line], padded: bool, text_at: int = 0) -> list[list[Line]]:
    """Runs of lines between empty ones, without the header, comments and styles.

    A line of spaces is part of a subtitle, unless the file is `padded` and has none emptier.
    """
    blocks = []
    for _, run in groupby(lines, lambda line: bool(line[1].strip() if padded else line[1])):
        block = [(number, text) for number, text in run if text.strip()]
        if not block:
            continue
        number, text = block[0]
        if number == text_at or not _NO_SUBTITLE.match(text):
            blocks.append(block)
    return blocks
