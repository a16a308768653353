"""One bound for every text, list and number in settings, whichever field holds it.

They apply where settings come in and not in the records, so what is already stored always opens.
"""

from collections.abc import Iterable
from typing import Any

from lmde_core import limits
from lmde_core.errors import InputError
from lmde_core.record import Record


def check_bounds(
    value: Any, most_items: int = limits.LIST_ITEMS, place: tuple[str, ...] = ()
) -> None:
    """`value` is as JSON or TOML gives it. Raises `InputError`, naming the place."""
    if excess := _excess(value, most_items, len(place)):
        where = ".".join(part[:40] for part in place)
        raise InputError(f"{where}: {excess}" if where else excess)
    inner: Iterable[tuple[Any, Any]] = ()
    if isinstance(value, dict):
        check_bounds(max(map(str, value), key=len, default=""), most_items, place)
        inner = value.items()
    elif isinstance(value, list | tuple):
        inner = enumerate(value)
    for key, item in inner:
        check_bounds(item, most_items, (*place, str(key)))


def _excess(value: Any, most_items: int, depth: int) -> str:
    if depth > limits.NESTING_LEVELS:
        return f"nested more than {limits.NESTING_LEVELS} deep"
    if isinstance(value, str) and len(value) > limits.TEXT_CHARACTERS:
        return f"a text of {len(value):,} characters, and the limit is {limits.TEXT_CHARACTERS:,}"
    if isinstance(value, dict | list | tuple) and len(value) > most_items:
        return f"{len(value):,} items, and the limit is {most_items:,}"
    if isinstance(value, int | float) and abs(value) > limits.NUMBER_SIZE:
        return f"a number beyond ±{limits.NUMBER_SIZE:.0e}"
    return ""


def bounded_json(record: Record) -> str:
    text = record.model_dump_json()
    if (size := len(text.encode())) > limits.SPEC_BYTES:
        raise InputError(
            f"the settings come to {size / 1024:,.0f} KB, "
            f"and the limit is {limits.SPEC_BYTES // 1024} KB"
        )
    return text


def check_record(record: Record) -> None:
    """For a spec or a mapping that is about to be stored."""
    check_bounds(record.model_dump())
    bounded_json(record)
