"""OpenFace's CSV. It is read line by line, and its hundreds of landmark columns are dropped."""

import re
from array import array
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lmde_core.annotations.text import open_text
from lmde_core.annotations.tiers import Document
from lmde_core.errors import InputError
from lmde_core.wording import quoted

_KEPT = re.compile(r"timestamp|success|face_id|confidence|gaze_\w+|pose_\w+|au\d+_[rc]", re.I)
_HEADER_WITHIN_LINES = 30
_LONGEST_LINE = 100_000


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def _cells(line: str, separator: str) -> list[str]:
    return line.replace('"', "").split(separator)


def _header(path: Path) -> _Header | None:
    with open_text(path) as stream:
        for number in range(1, _HEADER_WITHIN_LINES):
            line = stream.readline(_LONGEST_LINE)
            for separator in ",;\t|":
                names = [name.strip(" \n\ufeff\xa0") for name in _cells(line, separator)]
                if {"timestamp", "success", "confidence"} <= {name.lower() for name in names}:
                    return _Header(number, separator, names)
    return None


def is_openface(path: Path) -> bool:
    return _header(path) is not None


def read_openface(path: Path) -> Document:
    """Where `success` is 0 the face was not found, so every value there is missing."""
    header = _header(path)
    assert header is not None
    _, separator, names = header
    kept = [index for index, name in enumerate(names) if _KEPT.fullmatch(name)]
    flat = array("d")
    with open_text(path) as stream:
        for number, line in enumerate(islice(stream, header.line, None), header.line + 1):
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
        if name.lower() in ("timestamp", "success", "face_id")
    }
    if len(np.unique(special.get("face_id", []))) > 1:
        raise InputError("it tracks several faces; keep the rows of one face_id")
    document = Document(face=True)
    for name, values in columns.items():
        document.add_series(
            name, special["timestamp"], np.where(special["success"] == 1, values, np.nan)
        )
    return document


def _unusual(cell: str, line: int) -> float:
    try:
        # Windows builds write NaN as "-nan(ind)".
        return float(cell.strip().removesuffix("(ind)") or "nan")
    except ValueError:
        raise InputError(f"line {line}: {quoted(cell.strip())} is not a number") from None
