"""Small pieces of messages."""

import re
from collections.abc import Sequence

_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(names: Sequence[str], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def quoted(text: str, most: int = 60) -> str:
    return f"“{text[:most]}{'…' if len(text) > most else ''}”"


def listed(items: Sequence[str], last: str = "and") -> str:
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {last} {items[-1]}"


def spreadsheet_text(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    if _NEGATIVE_NUMBER.fullmatch(text):
        return text
    return f"'{text}" if re.match(r"\s*[=+\-@]|[\t\r]", text) else text
