"""Reads an annotation file, and keeps a table's first rows for the page that asks about them."""

from pathlib import Path
from typing import Any

from lmde_core.annotations.columns import TableLayout, choose_layout, guess_layout
from lmde_core.annotations.entries import TablePreview
from lmde_core.annotations.formats.timetable import open_timetable, table_document
from lmde_core.annotations.readers import check_size, is_plain_table, read_document
from lmde_core.annotations.tiers import Document
from lmde_core.errors import InputError

_PREVIEW_ROWS = 8


def read_with_preview(path: Path, name: str, given: TableLayout, found: dict[str, Any]) -> Document:
    """A table's preview goes into `found` as early as possible, so that a refusal can show it."""
    if not is_plain_table(path, name):
        return read_document(path, name)
    check_size(path.stat().st_size)
    found["table"] = TablePreview(given=given)
    table = open_timetable(path, given)
    rows = tuple(tuple(cell[:60] for cell in row) for row in table.rows[:_PREVIEW_ROWS])
    found["table"] = preview = TablePreview(given=given, header=tuple(table.header), rows=rows)
    try:
        taken = choose_layout(table, given)
    except InputError:
        found["table"] = preview.model_copy(update={"guess": guess_layout(table)})
        raise
    found["table"] = preview.model_copy(update={"taken": taken})
    return table_document(table, taken)
