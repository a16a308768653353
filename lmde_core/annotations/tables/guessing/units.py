"""What a table's times are counted in. Where the obvious reading is nonsense, this asks."""

import re

import numpy as np

from lmde_core.annotations.tables.columns import TableLayout, Unit, is_whole_minute
from lmde_core.annotations.tables.guessing.cells import rough_times
from lmde_core.annotations.tables.numbers import NTSC_RATE, THOUSANDS, header_unit, header_words
from lmde_core.annotations.tables.other_events import split_events
from lmde_core.annotations.tables.table import Table
from lmde_core.annotations.tiers import normalise
from lmde_core.arrays import Floats
from lmde_core.errors import InputError
from lmde_core.wording import quoted

# Whole numbers this far apart are more likely milliseconds than seconds.
_LONG_INTERVAL, _LONG_FRAME, _LONG_PAUSE = 40, 4, 1000
_LONG_SESSION = 3 * 3600
_BRIEF = re.compile(r"(head ?)?(nod|shake)s?|blinks?|backchannels?|bc|words?")
_LONG_FOR_BRIEF = 8  # seconds; a nod of a third of a second lasts this many frames
_MANY, _ABSURD_FOR_BRIEF = 4, 100  # fewer events than that may well be long ones
_UNITS = "are the times seconds or milliseconds, or frames?"


def with_unit(table: Table, layout: TableLayout) -> TableLayout:
    """The layout with its unit and frame rate, where it leaves them open."""
    if layout.unit == "auto":
        layout = layout.model_copy(update={"unit": None})
    rows, event = next(split_events(table, layout))
    if not rows.rows:
        return layout
    update: dict[str, object] = {"frame_rate": layout.frame_rate or _named_rate(rows, event)}
    if not layout.unit:
        _check_thousands(rows, event.time_columns[0])
        update["unit"] = _unit(rows, event)
    event = event.model_copy(update=update)
    if not event.unit and not all(map(header_unit, event.time_columns)):
        _check_bare_numbers(rows, event)
    if not layout.unit and (event.unit != "frames" or event.frame_rate):
        _check_seconds(rows, event)
    return layout.model_copy(update=update)


def _named_rate(table: Table, layout: TableLayout) -> float | None:
    """ELAN names its timecodes' standard in the header."""
    column = layout.time_columns[0]
    words = header_words(column)
    if "timecode" not in table.sample().spellings(column):
        return None
    if "pal" in words:
        return 50 if "50" in words else 25
    return NTSC_RATE if "ntsc" in words else None


def _is_whole(table: Table, column: str) -> bool:
    return all(cell.isdecimal() or not cell for cell in table.column(column))


def _lengths(starts: Floats, ends: Floats) -> Floats:
    lengths = ends - starts
    return lengths[lengths > 0]


def _median(values: Floats) -> float:
    return float(np.median(values)) if len(values) else 0.0


def _unit(table: Table, layout: TableLayout) -> Unit | None:
    columns = layout.time_columns
    words = header_words(columns[0])
    stated = [header_unit(name) for name in columns]
    if not stated[0] and not {"frame", "frames"}.isdisjoint(words):
        timed = any(word.startswith("time") for word in words)
        if not timed and not (rough_times(table, columns[0]) % 1 > 0).any():
            return "frames"
    if not any(stated) and all(_is_whole(table, name) for name in columns):
        if layout.frame_rate:
            return "frames"
        like_elan = not table.headed and layout.tier and (layout.program or table.separator == "\t")
        if like_elan and not 0 < _median(_lengths(*layout.spans(table))) < _LONG_INTERVAL:
            return "ms"  # ELAN writes its seconds with decimals
    if set(stated) == {"ms", None} and _both_in_milliseconds(table, layout, stated.index(None)):
        return "ms"
    return None


def _both_in_milliseconds(table: Table, layout: TableLayout, unstated: int) -> bool:
    """One of two time columns says that it holds milliseconds, and the `unstated` one nothing."""
    columns = layout.time_columns
    if not table.sample().spellings(columns[unstated]) <= {"whole", "decimal"}:
        return False
    first, second = (rough_times(table, name) for name in columns)
    if layout.end and layout.start:
        # In one unit a start and its end are close; in two, a thousand times apart.
        return bool(np.nansum(first) <= np.nansum(second) < 100 * np.nansum(first))
    return unstated == 1 and _median(second[second > 0]) >= _LONG_INTERVAL


def _check_thousands(table: Table, column: str) -> None:
    """Were 1.500 a decimal, a whole column of milliseconds would lie within the first second."""
    if header_unit(column) != "ms":
        return
    marked = [cell for cell in table.column(column) if not cell.isdecimal()]
    if marked and all(map(THOUSANDS.fullmatch, marked)):
        raise InputError(
            f"{quoted(marked[0])} under {quoted(column)} may have a thousands separator; remove "
            "it, or choose what the times are in"
        )


def _check_bare_numbers(table: Table, layout: TableLayout) -> None:
    column = layout.time_columns[0]
    if header_unit(column) or not table.sample().spellings(column) <= {"whole", "decimal"}:
        return
    starts, ends = layout.spans(table)
    if len(layout.time_columns) > 1 and not header_unit(layout.time_columns[1]):
        lengths, least = _lengths(starts, ends), _LONG_INTERVAL
    else:
        lengths = np.diff(np.unique(starts))
        least = _LONG_FRAME if layout.time else _LONG_PAUSE
    whole = _is_whole(table, column) and not (lengths % 1).any()
    phases = starts.min() == 0 and not layout.time and not (np.append(starts, ends) % 60).any()
    long = (ends > _LONG_SESSION).any()
    if whole and (long or (_median(lengths) >= least and not phases)):
        raise InputError(f"{quoted(column)} holds large whole numbers; {_UNITS}")
    if long and _median(lengths) >= least:
        last = np.nanmax(ends)
        raise InputError(f"the times run to {last:,.0f}, or {last / 3600:,.0f} hours; {_UNITS}")
    if not layout.time and 0 < _median(lengths) < 0.001 and not (ends > 0.5).any():
        raise InputError(
            f"{quoted(column)} holds tiny numbers; are they days, as Excel counts times?"
        )


def _check_seconds(table: Table, layout: TableLayout) -> None:
    starts, ends = layout.spans(table)
    if np.isnan(starts + ends).any():
        return  # reported with its line
    last, usual = float(ends.max()), _median(_lengths(starts, ends))
    brief = _brief_behaviour(table, layout, ends - starts)
    if all(is_whole_minute(cell) for name in layout.time_columns for cell in table.column(name)):
        scattered = 0 < usual <= 180 and bool((starts[1:] > ends[:-1]).any())
        if brief or scattered or last > _LONG_SESSION:
            raise InputError(
                f"every time is a whole minute, up to {last / 3600:.1f} hours; did Excel take "
                "minutes and seconds for hours and minutes? Choose what the times are in"
            )
    if brief:
        raise InputError(f"{quoted(brief[0])} would usually last {brief[1]:,.0f} s; {_UNITS}")
    moments = np.unique(np.concatenate([[0], starts, ends]))
    if last > _LONG_SESSION and np.diff(moments).max() > last / 2:
        after = moments[np.diff(moments).argmax() + 1]
        line = table.lines[(ends >= after).argmax()]
        raise InputError(
            f"line {line}: the times leap by hours, to {after / 3600:.1f} hours. Are they "
            "times of day, or is one mistyped? If they are right, choose what they are in"
        )


def _brief_behaviour(
    table: Table, layout: TableLayout, lengths: Floats
) -> tuple[str, float] | None:
    """A brief behaviour that would last long three times in four, and for how long."""
    if not (lengths >= _LONG_FOR_BRIEF).any():
        return None
    columns = [layout.tier, *layout.label_columns] if layout.tier else layout.label_columns
    for column in columns:
        cells = [normalise(cell) for cell in table.column(column)]
        distinct = set(cells)
        kinds = {name: {name} for name in sorted(distinct) if _BRIEF.fullmatch(name)}
        if _BRIEF.fullmatch(normalise(column)) and not any(" " in cell for cell in distinct):
            kinds[column] = distinct - {"", "0", "n", "no", "none", "false", "na", "-"}
        for name, labels in kinds.items():
            own = np.sort(lengths[[cell in labels for cell in cells]])
            least = _LONG_FOR_BRIEF if len(own) >= _MANY else _ABSURD_FOR_BRIEF
            if len(own) and own[len(own) // 4] >= least:
                return name, _median(own)
    return None
