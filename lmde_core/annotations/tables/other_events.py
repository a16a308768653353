"""Rows that hold several events, each in columns that begin with its name.

CANDOR puts `backchannel_start` beside `start`, and Datavyu `nod.onset` beside `gaze.onset`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lmde_core.annotations.tables.columns import TableLayout, core_name, role_of
from lmde_core.annotations.tables.numbers import NOT_GIVEN
from lmde_core.annotations.tables.table import Table
from lmde_core.errors import InputError
from lmde_core.wording import quoted

_ROLES = ("start", "end", "duration", "speaker")


def events_among(names: Sequence[str]) -> dict[str, TableLayout]:
    """The layout of each event that has a start column, by the event's name."""
    cores = {name: core_name(name).split() for name in names}
    events: dict[tuple[str, ...], list[str]] = {
        tuple(words[:-1]): []
        for words in cores.values()
        if len(words) > 1 and role_of(words[-1]) == "start"
    }
    roles: dict[tuple[str, ...], dict[str, str]] = {event: {} for event in events}
    for name, words in cores.items():
        beginnings = (tuple(words[:length]) for length in range(len(words), 0, -1))
        event = next((beginning for beginning in beginnings if beginning in events), None)
        if event:
            role = role_of(words[-1]) if len(words) == len(event) + 1 else None
            if role in _ROLES and role not in roles[event]:
                roles[event][role] = name
            else:
                events[event].append(name)
    return {
        " ".join(event): TableLayout.model_validate(roles[event] | {"labels": labels})
        for event, labels in events.items()
    }


def split_events(table: Table, layout: TableLayout) -> Iterator[tuple[Table, TableLayout]]:
    """Each kind of event as a table of its own, the row's main event first."""
    if layout.time_columns:
        yield table, layout
    events = events_among(layout.other_events or ())
    claimed = {name for event in events.values() for name in event.uses()}
    for name in layout.other_events or ():
        if name not in claimed:
            raise InputError(
                f"{quoted(name)} is part of another event, but no start column begins like it"
            )
    for name, event in events.items():
        own = event.model_copy(
            update={
                "session": layout.session,
                "speaker": event.speaker or layout.speaker,
                "unit": layout.unit,
                "frame_rate": layout.frame_rate,
            }
        )
        rows = _rows_with(table, event, own)
        if not event.labels:  # an empty column gives the tier its name
            name = f"{name} events" if name in rows.header else name
            rows = replace(rows, header=[*rows.header, name], rows=[[*r, ""] for r in rows.rows])
            own = own.model_copy(update={"labels": (name,)})
        yield rows, own


def _rows_with(table: Table, event: TableLayout, whole: TableLayout) -> Table:
    """An event that spans several rows is written in each of them, and counts once."""
    needed = [table.header.index(name) for name in (*event.time_columns, *event.label_columns)]
    used = [table.header.index(name) for name in whole.uses()]
    firsts: dict[tuple[str, ...], int] = {}
    for number, row in enumerate(table.rows):
        if any(row[index].lower() not in NOT_GIVEN for index in needed):
            firsts.setdefault(tuple(row[index] for index in used), number)
    return table.only(list(firsts.values()))
