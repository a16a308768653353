"""Which column of a table is which."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from lmde_core.annotations.tables.columns import (
    LISTS,
    NAMED_ROLES,
    OWNER_ROLES,
    ROLES,
    TIME_ROLES,
    TableLayout,
    core_name,
    role_of,
)
from lmde_core.annotations.tables.delimited import EVERY_SHEET, SHEET_COLUMN
from lmde_core.annotations.tables.ditto import ditto_columns, with_dittos
from lmde_core.annotations.tables.guessing.cells import holds_measurements, holds_times, same_times
from lmde_core.annotations.tables.guessing.doubts import check_columns, no_times
from lmde_core.annotations.tables.guessing.positions import layout_by_position
from lmde_core.annotations.tables.guessing.programs import known_layout, status_column, statuses_in
from lmde_core.annotations.tables.guessing.restarts import session_column
from lmde_core.annotations.tables.guessing.units import with_unit
from lmde_core.annotations.tables.numbers import header_words, lone_unit
from lmde_core.annotations.tables.other_events import events_among
from lmde_core.annotations.tables.table import Table
from lmde_core.annotations.tiers import normalise
from lmde_core.errors import InputError
from lmde_core.wording import quoted

_COUNTER = re.compile(r"|frame|index|frame (index|number)|row|no|line|unnamed 0|(.* )?ordinal")
_ROW_NAMES = ("column 1", "X", "...1")  # as R writes them, and reads them back
_WORDS = ("label", "value", "annotation", "text", "word")


def choose_layout(table: Table, given: TableLayout) -> TableLayout:
    """Complete `given`. Where the table can be read in two ways, the error asks which."""
    given = _spelt_as_in(table, given)
    layout = given if given.names_every_column else _with_columns(table, given)
    if not layout.time_columns and not layout.other_events:
        raise no_times(table)
    if not given.names_every_column or given.unit == "auto":
        layout = with_unit(table, layout)
        check_columns(with_dittos(table, layout), layout, given)
    return layout.model_copy(update={"sheets": table.sheets})


def guess_layout(table: Table, given: TableLayout) -> TableLayout:
    """A start for the answer to a question. Roles with several candidates are left open."""
    try:
        layout = _with_columns(table, _spelt_as_in(table, given))
    except InputError:
        roles = {name: role_of(name) for name in table.header}
        uses = Counter(roles.values())
        plain = [name for name, role in roles.items() if not role]
        update: dict[str, Any] = dict.fromkeys((*ROLES, *LISTS))
        update |= {role: name for name, role in roles.items() if role and uses[role] == 1}
        update["labels"] = tuple(name for name in plain if not _is_bookkeeping(table, name))
        layout = given.model_copy(update=update)
    return layout.model_copy(update={"sheets": table.sheets})


def _spelt_as_in(table: Table, given: TableLayout) -> TableLayout:
    # A row of units adds them to the names.
    names = {
        normalise(name.rsplit(" (", 1)[0]): name
        for name in table.header
        if lone_unit(name.rpartition(" (")[2])
    }
    names |= {normalise(name): name for name in table.header}
    names |= {name: name for name in table.header}

    def find(name: str) -> str:
        if name and normalise(name) not in names:
            raise InputError(f"no column is named {quoted(name)}")
        return names.get(name) or names.get(normalise(name), "")

    roles = {role: find(getattr(given, role)) for role in ROLES if getattr(given, role)}
    lists = {
        use: tuple(map(find, getattr(given, use)))
        for use in (*LISTS, "ditto")
        if getattr(given, use)
    }
    return given.model_copy(update=roles | lists)


def filled_from(given: TableLayout, known: TableLayout) -> TableLayout:
    """`given`, with what it leaves open taken from `known`, unless it has another use for that."""
    claimed = given.uses()
    update: dict[str, Any] = {}
    for field, value in known.model_dump(exclude_defaults=True).items():
        if getattr(given, field) is not None or (field in ROLES and value in claimed):
            continue
        if given.time and field in (*TIME_ROLES, "status"):
            continue
        if (given.duration and field == "end") or (given.labels and field == "main_label"):
            continue
        update[field] = tuple(n for n in value if n not in claimed) if field in LISTS else value
    return given.model_copy(update=update)


def _with_columns(table: Table, given: TableLayout) -> TableLayout:
    if given.names_every_column:
        return given
    known, spare = known_layout(table), list[str]()
    if not known and not table.headed and not given.time:
        known, spare = layout_by_position(table)
    layout = filled_from(given, known) if known else given
    if table.headed:
        layout = filled_from(layout, _other_events(table, layout))
        layout, spare = _by_name(table, layout)
    by_sheet = layout.sheet == EVERY_SHEET and table.sheets and SHEET_COLUMN not in layout.uses()
    if by_sheet and given.session is None and not layout.session:
        layout = layout.model_copy(update={"session": SHEET_COLUMN})
    if table.headed and layout.time_columns and not layout.program:
        if given.session is None and not layout.session:
            layout = layout.model_copy(update={"session": session_column(table, layout)})
        if layout.ditto is None:
            layout = layout.model_copy(update={"ditto": ditto_columns(table, layout) or None})
    layout = filled_from(layout, _labels_and_series(table, layout, spare))
    return layout.model_copy(update={role: getattr(layout, role) or "" for role in NAMED_ROLES})


def _labels_and_series(table: Table, layout: TableLayout, spare: list[str]) -> TableLayout:
    """The columns that have no role, sorted into the two."""
    taken = {*layout.uses(), *spare}
    undecided = layout.time_columns and (layout.labels is None or layout.series is None)
    labels, series = [], []
    for name in table.header:
        if name in taken or _is_bookkeeping(table, name):
            continue
        may_be_series = undecided and (layout.time or core_name(name) not in _WORDS)
        if may_be_series and holds_measurements(table, name):
            series.append(name)
        else:
            labels.append(name)
    return TableLayout(labels=tuple(labels), series=tuple(series))


def _other_events(table: Table, layout: TableLayout) -> TableLayout:
    """Columns named after an event are one only if it has an end and labels of its own.

    Otherwise `video_start` is as likely to be the row's start by another clock.
    """
    free = [name for name in table.header if name not in layout.uses()]
    names = [name for name in free if not core_name(name).endswith("ordinal")]
    events = [
        event
        for name, event in events_among(names).items()
        if event.end and (event.labels or layout.program) and name != "frame"
    ]
    columns = {name for event in events for name in event.uses()}
    others = [name for name in names if name not in columns and not _is_bookkeeping(table, name)]
    roles = {role_of(name) for name in others}
    has_main_event = layout.start or layout.time or "start" in roles
    side_by_side = (len(events) > 1 or layout.program) and roles <= set(OWNER_ROLES)
    if columns and (has_main_event or side_by_side):
        return TableLayout(other_events=tuple(name for name in names if name in columns))
    return TableLayout()


def _by_name(table: Table, layout: TableLayout) -> tuple[TableLayout, list[str]]:
    """The layout with the roles that the header gives, and every column named like a time."""
    sample, taken = table.sample(), layout.uses()
    named = {name: role_of(name) for name in table.header if name not in taken}
    candidates = {role: [name for name in named if named[name] == role] for role in NAMED_ROLES}
    for role in TIME_ROLES:
        empty = [name for name in candidates[role] if not sample.spellings(name)]
        candidates[role] = [name for name in candidates[role] if holds_times(sample, name)] or empty
    chosen = {role: getattr(layout, role) for role in (*NAMED_ROLES, "status")}

    def choose(role: str, among: str = "") -> None:
        if chosen[role] is None:
            chosen[role] = _only(sample, role, candidates[among or role])

    for role in OWNER_ROLES:
        choose(role)
    if not chosen["time"]:
        choose("start")
    if not chosen["start"] and chosen["time"] is None and layout.start is None:
        status = layout.status or (status_column(table) if layout.status is None else "")
        logged = bool(layout.status) or statuses_in(table, status) >= {"start", "stop"}
        if logged or chosen["end"] or any(holds_times(sample, n) for n in candidates["end"]):
            chosen["start"] = None
            chosen["status"] = status if logged else layout.status
            choose("start", among="time")
    if not chosen["start"]:
        choose("time")
    if not chosen["time"]:
        choose("end")
        if not (chosen["start"] and chosen["end"]):
            choose("duration")
    layout = layout.model_copy(update=chosen)
    if not layout.time_columns and not layout.other_events:
        frames = [name for name in table.header if core_name(name) in ("frame", "frame number")]
        layout = layout.model_copy(update={"time": frames[0] if frames else ""})
    return layout, [name for role in TIME_ROLES for name in candidates[role]]


def _is_bookkeeping(table: Table, name: str) -> bool:
    """Row numbers, paths and the like. A column called `name`, `line` or `S` may hold labels."""
    if core_name(name) == "file path" or (name == SHEET_COLUMN and table.sheets):
        return True
    if (
        table.headed
        and name in _ROW_NAMES
        and name in table.header[:2]
        and _numbers_rows(table.column(name))
    ):
        return True
    if re.fullmatch(r"column \d+", name):
        return not any(table.column(name))
    if not _COUNTER.fullmatch(core_name(name)):
        return False
    if "id" in header_words(name):
        return True
    # openSMILE repeats its input's name in every frame.
    framed = any(role_of(other) == "time" for other in table.header)
    is_numeric = None not in table.sample().spellings(name)
    return is_numeric or (framed and len(set(table.column(name))) < 2)


def _numbers_rows(cells: list[str]) -> bool:
    """Rows keep their numbers when sorted or filtered. In joined tables, pandas starts again."""
    if not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    counting = all(int(b) in (0, int(a) + 1) for a, b in pairwise(cells))
    return counting or len(set(cells)) == len(cells)


def _only(table: Table, role: str, candidates: Sequence[str]) -> str:
    if role in TIME_ROLES:  # frame numbers and timecodes beside real times are no second opinion
        exact = [name for name in candidates if "timecode" not in table.spellings(name)]
        candidates = exact or candidates
        candidates = [n for n in candidates if "frame" not in header_words(n)] or candidates
    for other in candidates[1:]:
        if role not in TIME_ROLES or not same_times(table, candidates[0], other):
            raise InputError(
                f"both {quoted(candidates[0])} and {quoted(other)} could be the {role} column; "
                "which is it?"
            )
    return next(iter(candidates), "")
