"""The tables that particular programs and corpora write. Each gives what it knows of a layout."""

import re

import numpy as np

from lmde_core import limits
from lmde_core.annotations.formats import rttm
from lmde_core.annotations.tables.columns import TableLayout, is_comment_column, role_of
from lmde_core.annotations.tables.numbers import header_words
from lmde_core.annotations.tables.status_rows import STATUSES
from lmde_core.annotations.tables.table import Table
from lmde_core.annotations.tiers import normalise

SWITCHBOARD_LINE = re.compile(r"sw\d{4}[AB]-\S+\s+[\d.]+\s+[\d.]+\s")
SWITCHBOARD = TableLayout(
    program="Switchboard",
    start="column 2",
    end="column 3",
    tier="",
    labels=("column 4",),
    unit="s",
    text_column=4,
)


def known_layout(table: Table) -> TableLayout | None:
    if not table.headed:
        return _rttm(table)
    names = {" ".join(header_words(name)): name for name in table.header}
    for recognise in (_behaviour_log, _candor, _aligner, _whisper, _datavyu):
        if layout := recognise(table, names):
            return layout
    return None


def status_column(table: Table) -> str:
    """It is found by its values, since some versions of BORIS write its name a column too early."""
    for name, first in zip(table.header, table.rows[0] if table.rows else (), strict=False):
        if normalise(first) in STATUSES:
            cells = table.column(name)
            if 2 * sum(normalise(cell) in STATUSES for cell in cells) > len(cells):
                return name
    return ""


def statuses_in(table: Table, column: str) -> set[str | None]:
    if not column:
        return set()
    return {STATUSES.get(normalise(cell)) for cell in set(table.column(column))}


def _first(names: dict[str, str], *wanted: str) -> str:
    return next((names[name] for name in wanted if name in names), "")


def _if_several(table: Table, column: str) -> str:
    """A file of one observation is paired by its own name, like any other."""
    return column if column and len(set(table.column(column))) > 1 else ""


def _behaviour_log(table: Table, names: dict[str, str]) -> TableLayout | None:
    """BORIS's tabular and aggregated events, and The Observer's event logs."""
    behaviour = _first(names, "behavior", "behaviour")
    if not behaviour and {"subject", "status"} <= names.keys():
        behaviour = _first(names, "code")
    relative = _first(
        names,
        "time relative sf",
        "time relative hmsf",
        "relative time seconds",
        "time relative hms",
    )
    from_boris = _first(names, "observation id", "behavior type", "media file path")
    if not behaviour or not (relative or from_boris or {"subject", "status"} <= names.keys()):
        return None
    status = status_column(table)
    start, end = _first(names, "start s", "start"), _first(names, "stop s", "stop")
    duration = ""
    if relative or (status and not statuses_in(table, status).isdisjoint({"start", "stop"})):
        start, end = relative or _first(names, "time", "time s"), ""
        if relative and "stop" not in statuses_in(table, status):
            duration = _first(names, "duration sf")
    elif not (start and end):
        start, end = _first(names, "time"), ""
        if not start or (table.rows and statuses_in(table, status) != {"point"}):
            return None
    details = [
        n for n in table.header if normalise(n).startswith("modifier") or is_comment_column(n)
    ]
    observation = _first(names, "observation id", "observation", "observation name")
    return TableLayout(
        program="The Observer" if relative else "BORIS",
        start=start or None,
        end=end,
        duration=duration,
        status=status,
        session=_if_several(table, observation) or None,
        speaker=_first(names, "subject"),
        tier="",
        main_label=behaviour,
        labels=tuple(name for name in details if name != status and any(table.column(name))),
        series=(),
        unit="s",
    )


def _candor(table: Table, names: dict[str, str]) -> TableLayout | None:
    """Its Audiophile, Cliffhanger and Backbiter turns. The other columns are counts and gaps."""
    if not {"turn id", "speaker", "start", "stop", "utterance"} <= names.keys():
        return None
    backchannel = ("backchannel", "backchannel speaker", "backchannel start", "backchannel stop")
    other_events: tuple[str, ...] = ()
    if names.keys() >= set(backchannel):
        other_events = tuple(names[name] for name in backchannel)
    return TableLayout(
        program="CANDOR",
        start=names["start"],
        end=names["stop"],
        labels=(names["utterance"],),
        series=(),
        other_events=other_events,
    )


def _aligner(table: Table, names: dict[str, str]) -> TableLayout | None:
    if names.keys() != {"begin", "end", "label", "type", "speaker"}:
        return None
    if not set(map(normalise, table.column(names["type"]))) <= {"words", "phones", "utterances"}:
        return None
    return TableLayout(program="Montreal Forced Aligner", tier=names["type"])


def _whisper(table: Table, names: dict[str, str]) -> TableLayout | None:
    """Whole milliseconds. The same header over a session's phases in seconds is not Whisper's."""
    if names.keys() - {"speaker"} != {"start", "end", "text"} or not table.rows:
        return None
    if table.spellings(names["start"]) | table.spellings(names["end"]) != {"whole"}:
        return None
    starts, ends = table.numbers(names["start"], 1.0), table.numbers(names["end"], 1.0)
    if np.median(ends - starts) >= 1000 and (
        ends.max() > limits.SESSION_SECONDS or (table.separator == "\t" and (ends % 60).any())
    ):
        return TableLayout(program="Whisper", unit="ms")
    return None


def _datavyu(table: Table, names: dict[str, str]) -> TableLayout | None:
    if not any(name.endswith("ordinal") for name in names):
        return None
    onsets = [name for name in names.values() if header_words(name)[-1:] == ["onset"]]
    if not onsets or "decimal" in table.spellings(onsets[0]):
        return None
    tier = names.get("column") if role_of(onsets[0]) == "start" else None
    return TableLayout(program="Datavyu", unit="ms", tier=tier)


def _rttm(table: Table) -> TableLayout | None:
    columns = table.header
    if len(columns) <= rttm.SPEAKER:
        return None
    types = set(map(str.upper, table.column(columns[rttm.TYPE])))
    if "SPEAKER" not in types or not types <= rttm.RECORD_TYPES:
        return None
    return TableLayout(
        program="RTTM",
        start=columns[rttm.START],
        end="",
        duration=columns[rttm.DURATION],
        session=_if_several(table, columns[rttm.RECORDING]),
        speaker=columns[rttm.SPEAKER],
        tier=columns[rttm.TYPE] if len(types) > 1 else "",
        labels=(columns[rttm.WORD],) if len(types) > 1 else (),
        series=(),
        unit="s",
    )
