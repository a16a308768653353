"""OpenFace's CSV. It is read line by line, and its hundreds of landmark columns are dropped."""

import re
from array import array
from collections.abc import Generator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lmde_core.annotations.tables.columns import TableLayout
from lmde_core.annotations.tiers import Document
from lmde_core.errors import InputError
from lmde_core.wording import quoted

OPENFACE = "OpenFace"
_KEPT = re.compile(r"frame|timestamp|success|face_id|confidence|gaze_\w+|pose_\w+|au\d+_[rc]", re.I)
_HEADER_WITHIN_LINES = 30
_LONGEST_LINE = 100_000
_PADDING = " \n\xa0\xc2\xef\xbb\xbf\xfe\xff"  # the bytes of spaces and byte order marks


class NoTimestamps(InputError):
    """OpenFace was run on a folder of images, and no frame rate is given."""


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def _cells(line: str, separator: str) -> list[str]:
    return line.replace('"', "").split(separator)


def _lines(path: Path) -> Generator[str]:
    """OpenFace writes only ASCII. Saved again in any encoding, that gains at most zero bytes."""
    with path.open(encoding="latin-1") as stream:
        while line := stream.readline(_LONGEST_LINE):
            if line != "\0\n":  # the second half of a Windows line end in UTF-16
                yield line.replace("\0", "")


def _header(path: Path) -> _Header | None:
    with closing(_lines(path)) as lines:
        for number, line in enumerate(islice(lines, _HEADER_WITHIN_LINES), 1):
            for separator in ",;\t|":
                names = [name.strip(_PADDING) for name in _cells(line, separator)]
                if {"timestamp", "success", "confidence"} <= {name.lower() for name in names}:
                    return _Header(number, separator, names)
    return None


def is_openface(path: Path) -> bool:
    return _header(path) is not None


def read_openface(path: Path, layout: TableLayout | None = None) -> Document:
    """Where `success` is 0 the face was not found, so every value there is missing.

    If the file has no times, the `layout` must have a frame rate. Without one they stay at 0.
    """
    header = _header(path)
    assert header is not None
    _, separator, names = header
    kept = [index for index, name in enumerate(names) if _KEPT.fullmatch(name)]
    flat = array("d")
    with closing(_lines(path)) as lines:
        for number, line in enumerate(islice(lines, header.line, None), header.line + 1):
            cells = _cells(line if separator == "," else line.replace(",", "."), separator)
            if not line.strip(f'{separator} "\n\x1a'):
                continue
            if len(cells) != len(names):
                comma = "; were decimal commas used?" if len(cells) > len(names) else ""
                raise InputError(
                    f"line {number}: {len(cells)} values under {len(names)} column names{comma}"
                )
            try:
                flat.extend([float(cells[index]) for index in kept])
            except ValueError:
                flat.extend([_unusual(cells[index], number) for index in kept])
    columns = dict(zip((names[i] for i in kept), np.reshape(flat, (-1, len(kept))).T, strict=True))
    special = {
        name.lower(): columns.pop(name)
        for name in list(columns)
        if name.lower() in ("frame", "timestamp", "success", "face_id")
    }
    if len(np.unique(special.get("face_id", []))) > 1:
        raise InputError("it tracks several faces; keep the rows of one face_id")
    times = special["timestamp"]
    if layout and len(times) > 1 and not times.any():
        if not layout.frame_rate:
            raise NoTimestamps(
                "every timestamp is 0, as when OpenFace reads a folder of images; "
                "what is the frame rate?"
            )
        frames = special.get("frame", times)  # counted from 1
        times = (frames - 1 if frames.all() else np.arange(len(times))) / layout.frame_rate
    document = Document(face=True)
    for name, values in columns.items():
        document.add_series(name, times, np.where(special["success"] == 1, values, np.nan))
    return document


def _unusual(cell: str, line: int) -> float:
    try:
        # Windows builds write NaN as "-nan(ind)".
        return float(cell.strip(_PADDING).removesuffix("(ind)") or "nan")
    except ValueError:
        raise InputError(f"line {line}: {quoted(cell.strip())} is not a number") from None
