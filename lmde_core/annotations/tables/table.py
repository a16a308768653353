"""A table's cells, once a file has been split into them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from lmde_core.annotations.tables.numbers import NOT_GIVEN, Spelling, read_numbers, spelling
from lmde_core.arrays import Floats
from lmde_core.wording import some

_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Table:
    """Rows are as long as the header. Where the file has none, columns are named by number.

    Attributes:
        notes: what the file holds besides these rows.
        sheets: a workbook's filled sheets, if it has several or every one was asked for.
    """

    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    separator: str
    headed: bool
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    _numbers: dict[object, Floats] = field(default_factory=dict, init=False, repr=False)

    def column(self, name: str) -> list[str]:
        index = self.header.index(name)
        return [row[index] for row in self.rows]

    def numbers(
        self, name: str, unit: float | None = None, frame_rate: float | None = None
    ) -> Floats:
        key = (name, unit, frame_rate)
        if key not in self._numbers:
            cells = self.column(name)
            self._numbers[key] = read_numbers(cells, self.lines, self.separator, unit, frame_rate)
        return self._numbers[key]

    def spellings(self, name: str) -> set[Spelling | None]:
        """The ways in which a column's filled cells are written. None stands for text."""
        return {spelling(cell) for cell in set(self.column(name)) if cell.lower() not in NOT_GIVEN}

    def only(self, rows: Sequence[int]) -> "Table":
        return replace(self, rows=[self.rows[n] for n in rows], lines=[self.lines[n] for n in rows])

    def sample(self) -> "Table":
        return self.only(range(min(len(self.rows), _SAMPLE_ROWS)))


def note_on(lines: Sequence[int], what: str) -> list[str]:
    """The note that says `what` of these lines, if there are any."""
    if not lines:
        return []
    return [f"{'line' if len(lines) == 1 else 'lines'} {some([*map(str, lines)])}: {what}"]
