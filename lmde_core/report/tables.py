"""Tables of results, apart from any one way of showing them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from lmde_core.evaluation.significance import Interval

Cell = str | int | float | None


class Rate(float):
    """Events per minute, which are shown to one decimal."""


class ChosenValue(float):
    """A value that validation chose, which is shown to three digits at most."""


class Numbers(str):
    """Text that knows the numbers in it. Pages and LaTeX show the text, and CSV has the `parts`.

    Each part gets a column, named by the table's heading and then its own name, which may be "".
    """

    parts: Mapping[str, Cell]

    def __new__(cls, text: str, parts: Mapping[str, Cell]) -> Self:
        cell = super().__new__(cls, text)
        cell.parts = parts
        return cell


@dataclass(frozen=True)
class ResultTable:
    """The first column names the rows. `groups` are headings over the columns, with their spans."""

    columns: list[str]
    rows: list[list[Cell]]
    groups: tuple[tuple[str, int], ...] = ()

    def column_groups(self) -> list[str]:
        """The heading over each column."""
        groups = self.groups or (("", len(self.columns)),)
        return [title for title, span in groups for _ in range(span)]

    def with_columns(self, kept: Sequence[int]) -> "ResultTable":
        """Of a table without `groups`."""
        rows = [[row[column] for column in kept] for row in self.rows]
        return ResultTable([self.columns[column] for column in kept], rows)

    def numeric(self, column: int) -> bool:
        return all(_is_number(row[column]) for row in self.rows)


def _is_number(cell: Cell) -> bool:
    if isinstance(cell, Numbers):
        return not any(letter.isalpha() for letter in cell)
    return not isinstance(cell, str)


def show(cell: Cell) -> str:
    if isinstance(cell, Rate):
        return f"{cell:.1f}"
    if isinstance(cell, ChosenValue):
        return f"{cell:.3g}"
    if isinstance(cell, float):
        return f"{cell:.3f}"
    if isinstance(cell, int):
        return f"{cell:,}"
    return "–" if cell is None else cell


def between(interval: Interval | None, digits: int = 3, unknown: str = "–") -> Numbers:
    if interval is None:
        return Numbers(unknown, {"low": None, "high": None})
    low, high = interval
    return Numbers(f"{low:.{digits}f}\xa0to\xa0{high:.{digits}f}", {"low": low, "high": high})


def p_value(p: float | None) -> Numbers:
    if p is None:
        text = "–"
    elif p < 0.001:
        text = "<\xa00.001"
    else:
        text = f"{p:.3f}" if p < 0.1 else f"{p:.2f}"
    return Numbers(text, {"": p})


def formatted(value: float | None, form: str) -> Numbers:
    """Shown in a format such as ".1f" or ".0%", and exported as it is."""
    return Numbers("–" if value is None else format(value, form), {"": value})


def mean_and_spread(mean: float | None, deviation: float | None, digits: int = 3) -> Numbers:
    text = "–" if mean is None else f"{mean:.{digits}f}"
    if deviation is not None:
        text += f"\xa0±\xa0{deviation:.{digits}f}"
    return Numbers(text, {"mean": mean, "sd": deviation})
