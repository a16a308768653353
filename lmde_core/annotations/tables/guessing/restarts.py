"""Columns whose value changes where the times start again, as a session's name does."""

import re
from dataclasses import dataclass

import numpy as np

from lmde_core.annotations.tables.columns import (
    GENERIC_LABELS,
    TableLayout,
    core_name,
    is_comment_column,
)
from lmde_core.annotations.tables.ditto import filled_down
from lmde_core.annotations.tables.guessing.cells import rough_times
from lmde_core.annotations.tables.numbers import header_words
from lmde_core.annotations.tables.table import Table
from lmde_core.annotations.tiers import normalise
from lmde_core.errors import InputError
from lmde_core.wording import quoted

# These may also name a stimulus or an adjacency pair, so the times have to agree.
_SESSION = re.compile(
    r"(video|vid|clip|movie|media|audio|tape|pair|couple|interview|meeting|interaction|call|"
    r"observation|obs|conv|convo|sess|rec|session|recording|conversation|dyad|file)"
    r" ?(id|name|no|nr|num|number|code|file|filename)?"
)
_LABEL = re.compile(r"(\w+ )?(label|code|behaviou?r|category|type|event|action|gesture|act)s?")
_BEHAVIOUR = re.compile(r"(head ?)?(nod|shake|smile|laugh|gaze|blink|backchannel)s?")


@dataclass(frozen=True)
class _Steps:
    """From each row to the next one of the same session, speaker and tier."""

    table: Table
    rows: list[tuple[int, int]]
    restarts: list[tuple[int, int]]

    def changes(self, name: str) -> tuple[int, int]:
        """How often a column's value changes, and how often the times then start again."""
        cells = filled_down(self.table.column(name))
        return (
            sum(cells[a] != cells[b] for a, b in self.rows),
            sum(cells[a] != cells[b] for a, b in self.restarts),
        )

    def restart_with(self, name: str) -> bool:
        index, cells = self.table.header.index(name), self.table.rows
        if any(cells[b][index] in ("", cells[a][index]) for a, b in self.restarts):
            return False
        changes, restarts = self.changes(name)
        return changes <= 2 * restarts and 2 * changes <= len(self.rows)


def _steps(table: Table, layout: TableLayout) -> _Steps:
    times = rough_times(table, layout.time_columns[0])
    if (np.diff(times) > 0).all():
        return _Steps(table, [], [])
    owners = [filled_down(table.column(name)) for name in layout.owner_columns] or [
        [""] * len(times)
    ]
    latest: dict[tuple[str, ...], int] = {}
    rows = []
    for row, owner in enumerate(zip(*owners, strict=True)):
        if owner in latest:
            rows.append((latest[owner], row))
        latest[owner] = row
    return _Steps(table, rows, [(a, b) for a, b in rows if times[b] < times[a]])


def session_column(table: Table, layout: TableLayout) -> str | None:
    """A free column named like `video` or `pair`, whose values share a stretch of time."""
    taken = layout.uses()
    for name in table.header:
        if name in taken or not _SESSION.fullmatch(core_name(name)):
            continue
        changes, restarts = _steps(table, layout).changes(name)
        if restarts and changes <= 2 * restarts:
            return name
        cells = table.column(name)
        runs = 1 + sum(cells[row] != cells[row - 1] for row in range(1, len(cells)))
        if "id" in header_words(name) and "" not in cells and runs > len(set(cells)) > 1:
            return name  # sorted by time, so that the sessions take turns
    return None


def check_restarts(table: Table, layout: TableLayout, given: TableLayout) -> None:
    """A table that is sorted by its labels starts again too, and is no cause for a question."""
    uses = layout.uses()
    free = [name for name in table.header if uses.get(name) in (None, "labels", "series")]
    steps = _steps(table, layout)
    if not steps.restarts:
        return
    columns = [name for name in free if steps.restart_with(name)]
    codes = [name for name in layout.label_columns if not is_comment_column(name)]
    if any(name in given.uses() or _holds_labels(table, name) for name in columns):
        return
    for name in columns:
        if (codes != [name] or layout.time) and not is_comment_column(name):
            raise InputError(
                f"the times start again where {quoted(name)} changes; does it name the session, "
                "the speaker or a tier, or hold labels?"
            )


def _holds_labels(table: Table, name: str) -> bool:
    if core_name(name) in GENERIC_LABELS or _LABEL.fullmatch(core_name(name)):
        return True
    return any(_BEHAVIOUR.fullmatch(normalise(cell)) for cell in set(table.column(name)))
