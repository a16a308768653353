"""The cells of an Excel workbook, as text."""

import re
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

from lmde_core import limits
from lmde_core.annotations.archive import open_archive
from lmde_core.errors import InputError
from lmde_core.wording import quoted, some

PADDING = " \t\n\xa0\x1a\ufeff\u200b\0"
NumberedRow = tuple[int, list[str]]  # a line number and its trimmed cells
_DAY_ZERO = datetime(1899, 12, 31)
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})""")


class WhichSheet(InputError):
    def __init__(self, sheets: tuple[str, ...]) -> None:
        super().__init__(
            f"which sheet holds the table? They are {some([*map(quoted, sheets)], 12)}"
        )
        self.sheets = sheets


def is_workbook(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) == b"PK\3\4"


def read_sheets(path: Path, merged: bool = False) -> dict[str, list[NumberedRow]]:
    """The filled rows of each sheet that has any. `merged` cells fill each of their rows."""
    import openpyxl  # slow to import, and seldom needed

    with open_archive(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_EXPANDED_BYTES:
            limit = limits.WORKBOOK_EXPANDED_BYTES // limits.MEGABYTE
            raise InputError(f"the workbook expands to more than {limit} MB; save it as CSV")
    sheets: dict[str, list[NumberedRow]] = {}
    try:
        with path.open("rb") as stream:
            for worksheet in openpyxl.load_workbook(stream, read_only=True, data_only=True):
                worksheet.reset_dimensions()  # often overstated
                for line, values in enumerate(worksheet.iter_rows(values_only=True), 1):
                    cells = list(map(_text, values))
                    if any(cells):
                        sheets.setdefault(worksheet.title, []).append((line, cells))
                if merged and worksheet.title in sheets:
                    # openpyxl tells of merged cells only if it holds every cell in memory.
                    with worksheet._get_source() as source:  # type: ignore[attr-defined]
                        _fill_merged(sheets[worksheet.title], source.read())
    except (KeyError, ValueError, TypeError, OSError, SyntaxError, zipfile.BadZipFile):
        raise InputError("not an Excel workbook, or a damaged one") from None
    return sheets


def _fill_merged(rows: list[NumberedRow], xml: bytes) -> None:
    from openpyxl.utils import column_index_from_string

    last_lines: dict[int, dict[int, int]] = {}  # by first line and column
    for letters, first, last in _MERGED.findall(xml):
        column = column_index_from_string(letters.decode()) - 1
        last_lines.setdefault(int(first), {})[column] = int(last)
    running: dict[int, tuple[int, str]] = {}
    for line, cells in rows:
        running = {column: merge for column, merge in running.items() if merge[0] >= line}
        for column, (_, value) in running.items():
            cells.extend([""] * (column + 1 - len(cells)))
            cells[column] = value
        for column, last in last_lines.get(line, {}).items():
            if column < len(cells):
                running[column] = last, cells[column]


def _text(value: object) -> str:
    # Excel holds 25:10 as ten past one on its first day, and shows it as 25:10:00.
    if isinstance(value, datetime) and value.year == 1900:
        value -= _DAY_ZERO
    if isinstance(value, timedelta) and value.days > 0:
        hours, rest = str(value - timedelta(value.days)).split(":", 1)
        return f"{24 * value.days + int(hours)}:{rest}"
    return "" if value is None else str(value).strip(PADDING)
