"""Tables of results, apart from any one way of showing them."""

from collections.abc import Sequence
from dataclasses import dataclass

from lmde_core.evaluation.significance import Interval

Cell = str | int | float | None


class Rate(float):
    """Events per minute, which are shown to one decimal."""


class ChosenValue(float):
    """A value that validation chose, which is shown to three digits at most."""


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
        return not any(isinstance(row[column], str) for row in self.rows)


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


def between(interval: Interval | None) -> str:
    return "–" if interval is None else f"{interval[0]:.3f}\xa0to\xa0{interval[1]:.3f}"


def p_value(p: float | None) -> str:
    if p is None:
        return "–"
    if p < 0.001:
        return "<\xa00.001"
    return f"{p:.3f}" if p < 0.1 else f"{p:.2f}"
