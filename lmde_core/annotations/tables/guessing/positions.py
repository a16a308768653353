"""The columns of a table without a header, from their order and their values."""

import numpy as np

from lmde_core.annotations.tables.columns import TableLayout
from lmde_core.annotations.tables.delimited import SHEET_COLUMN
from lmde_core.annotations.tables.guessing.cells import (
    holds_measurements,
    holds_times,
    rough_times,
    same_times,
)
from lmde_core.annotations.tables.table import Table

_MOST_SPEAKERS, _MOST_TIERS = 8, 20


def layout_by_position(table: Table) -> tuple[TableLayout, list[str]]:
    """The layout, and the columns that only repeat what it takes.

    ELAN writes tier, participant, start, end, duration and label, with each time in up to four
    spellings. Audacity writes start, end and label. People add a speaker, or put the word first.
    """
    sample = table.sample()
    names = [name for name in table.header if name != SHEET_COLUMN]
    times = _time_columns(sample, names)
    if not times:
        return TableLayout(), []
    before, after = names[: names.index(times[0])], names[names.index(times[-1]) + 1 :]
    count = _spellings(sample, times)
    roles = {"start": times[0], "end": "", "duration": ""}
    if len(times) > count:
        role = "duration" if _is_duration(sample, times[0], times[count]) else "end"
        roles[role] = times[count]
    spare = times + [name for name in before if _is_row_number(sample, name)]
    before = [name for name in before if name not in spare]
    # ELAN's export of several files ends each row with the file's name, its path, or both.
    files = [n for n in after if all(cell.endswith(".eaf") for cell in sample.column(n))]
    if files and len(set(table.column(files[0]))) > 1:
        roles["session"] = files[0]
    texts = [
        name
        for name in after
        if name not in files and any(table.column(name)) and not holds_measurements(sample, name)
    ]
    from_elan = len(times) > 2 or (len(before) > 1 and bool(after))
    roles |= _owner_roles(table, before, texts, from_elan)
    program = "ELAN" if from_elan and roles.get("tier") else None
    return TableLayout.model_validate(roles | {"program": program}), spare + files


def _owner_roles(
    table: Table, before: list[str], texts: list[str], from_elan: bool
) -> dict[str, str]:
    """The tier and the speaker, among the columns `before` the times and the `texts` after them."""
    roles = {}
    if len(before) == 2 and not from_elan and _holds_words(table, before[1]):
        roles = {"tier": "", "speaker": ""}
        pair = before
    elif before and (from_elan or texts or not _holds_words(table, before[0])):
        roles = {"tier": before[0], "speaker": before[1] if len(before) > 1 else ""}
        pair = texts
    else:
        pair = before + texts
    if len(pair) < 2 or roles.get("speaker"):
        return roles
    alone = len(pair) == 2 and not roles.get("tier")
    for speaker, text in ((pair[0], pair[1]), (pair[1], pair[0])):
        said = table.column(text)
        # Among several short codes, one that repeats is no sign of a speaker.
        spoken = alone or any(" " in cell for cell in said)
        if spoken and holds_speakers(table.column(speaker), said):
            return roles | {"speaker": speaker, "main_label": text}
    return roles


def holds_speakers(cells: list[str], texts: list[str]) -> bool:
    speakers = set(cells)
    if 10 * texts.count("") > len(texts):  # remarks on a code, rather than what someone said
        return False
    if "" in speakers or len(speakers) > min(_MOST_SPEAKERS, len(set(texts))):
        return False
    phrases = any(" " in text for text in texts) and not any(" " in name for name in speakers)
    return len(speakers) < len(cells) or phrases


def _time_columns(table: Table, names: list[str]) -> list[str]:
    """The first run of numeric columns. One that ends the row may end in a numeric label."""
    timed = [holds_times(table, name) for name in names]
    first = next((n for n in range(len(names) - 1) if timed[n] and timed[n + 1]), None)
    if first is None:
        return []
    stop = next((n for n in range(first, len(names)) if not timed[n]), len(names))
    while stop - first > 2 and _numbers_something(table, names[first : first + 3]):
        first += 1
    if stop == len(names) and not (stop - first == 3 and _is_span(table, names[first:])):
        stop = max(stop - 1, first + 2)
    return names[first:stop]


def _numbers_something(table: Table, names: list[str]) -> bool:
    """Whether the first of three numeric columns counts rows, channels or speakers."""
    if table.spellings(names[0]) != {"whole"} or "timecode" in table.spellings(names[1]):
        return False
    if _is_span(table, names):
        return False
    first, second = (rough_times(table, name) for name in names[:2])
    repeated = len(set(first)) <= min(_MOST_SPEAKERS, len(first) / 2) and len(set(second)) > 1
    return repeated or _is_row_number(table, names[0])


def _is_span(table: Table, names: list[str]) -> bool:
    starts, ends, durations = (rough_times(table, name) for name in names)
    return np.allclose(ends - starts, durations, rtol=0, atol=0.011)


def _is_row_number(table: Table, name: str) -> bool:
    cells = table.column(name)
    counts = [str(number) for number in range(len(cells) + 1)]
    return len(cells) > 1 and cells in (counts[1:], counts[:-1])


def _spellings(table: Table, times: list[str]) -> int:
    """How many columns give the start. In a table of points, the end differs only by its place."""
    seen = [table.spellings(times[0])]
    for name in times[1:]:
        spelt = table.spellings(name)
        if spelt in seen or not same_times(table, times[0], name):
            break
        seen.append(spelt)
    return len(seen)


def _is_duration(table: Table, start: str, following: str) -> bool:
    """One end before its start is a slip, and gets reported."""
    earlier = int((rough_times(table, following) < rough_times(table, start)).sum())
    return earlier > 1 and 2 * earlier >= len(table.rows)


def _holds_words(table: Table, name: str) -> bool:
    distinct = len(set(table.column(name)))
    return distinct > _MOST_TIERS or (distinct > 2 and 3 * distinct > 2 * len(table.rows))
