"""CSV made a column at a time, which is several times as quick as a row at a time."""

import csv
import io
from collections.abc import Iterable, Sequence

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.study.results import SessionInfo
from lmde_core.wording import spreadsheet_text

WHO = ("session", "group", "speaker", "listener")
_LINE_END = "\r\n"


def who(session: SessionInfo) -> tuple[str, int, str, str]:
    """The values of `WHO`. Independent groups are numbered from 1."""
    speaker = session.columns.get("speaker", "")
    return session.name, (session.group or 0) + 1, speaker, session.listener


def fields(*cells: object) -> str:
    """Two or more cells of one row."""
    text = io.StringIO()
    csv.writer(text).writerow(spreadsheet_text(str(cell)) for cell in cells)
    return text.getvalue().removesuffix(_LINE_END)


def header(*names: str) -> str:
    return fields(*WHO, *names) + _LINE_END


def numbers(values: Floats) -> list[str]:
    """To the microsecond. An unknown is empty."""
    distinct, places = np.unique(np.round(values, 6) + 0.0, return_inverse=True)
    texts = [f"{value:.12g}" for value in distinct.tolist()]
    written = np.where(np.isnan(distinct), "", np.array(texts, object))
    return list(written[places])


def rows(session: SessionInfo, columns: Sequence[Iterable[str]]) -> str:
    first = fields(*who(session))
    return "".join(f"{first},{','.join(row)}{_LINE_END}" for row in zip(*columns, strict=True))
