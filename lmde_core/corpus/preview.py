"""Reads an annotation file, and keeps a table's first rows for the page that asks about them."""

from pathlib import Path
from typing import Any

from lmde_core.annotations.formats.openface import OPENFACE, NoTimestamps
from lmde_core.annotations.formats.timetable import open_timetable, table_document
from lmde_core.annotations.readers import TABLES, check_size, is_plain_table, read_document, suffix
from lmde_core.annotations.tables.columns import TableLayout
from lmde_core.annotations.tables.guessing.choice import choose_layout, guess_layout
from lmde_core.annotations.tables.workbook import WhichSheet
from lmde_core.annotations.tiers import Document
from lmde_core.corpus.entries import TablePreview
from lmde_core.errors import InputError

_PREVIEW_ROWS = 8


def read_with_preview(path: Path, name: str, given: TableLayout, found: dict[str, Any]) -> Document:
    """A table's preview goes into `found` as early as possible, so that a refusal can show it."""
    if not is_plain_table(path, name):
        return _read_other_format(path, name, given, found)
    check_size(path.stat().st_size)
    found["table"] = TablePreview(given=given)
    try:
        table, opened = open_timetable(path, given)
    except WhichSheet as question:
        guess = given.model_copy(update={"sheets": question.sheets})
        found["table"] = TablePreview(given=given, guess=guess)
        raise
    rows = tuple(tuple(cell[:60] for cell in row) for row in table.rows[:_PREVIEW_ROWS])
    found["table"] = preview = TablePreview(given=given, header=tuple(table.header), rows=rows)
    try:
        taken = choose_layout(table, opened)
    except InputError:
        found["table"] = preview.model_copy(update={"guess": guess_layout(table, opened)})
        raise
    found["table"] = preview.model_copy(update={"taken": taken})
    return table_document(table, taken)


def _read_other_format(
    path: Path, name: str, given: TableLayout, found: dict[str, Any]
) -> Document:
    """Of these only OpenFace has a question, and a preview only once that has come up."""
    layout = TableLayout(program=OPENFACE, frame_rate=given.frame_rate)
    if given != TableLayout() and suffix(name) in TABLES:
        found["table"] = TablePreview(given=given, taken=layout, header=("frame",))
    try:
        return read_document(path, name, layout)
    except NoTimestamps:
        found["table"] = TablePreview(given=given, guess=layout, header=("frame",))
        raise
