"""What a column's values say about it."""

import numpy as np

from lmde_core.annotations.tables.numbers import NOT_GIVEN, looks_numeric
from lmde_core.annotations.tables.table import Table
from lmde_core.arrays import Floats

_ANY_RATE = 1000  # at which a timecode is right to the second


def holds_times(table: Table, name: str) -> bool:
    """A few bad cells do not disqualify a column, and get reported."""
    filled = {cell for cell in table.column(name) if cell.lower() not in NOT_GIVEN}
    return bool(filled) and 2 * sum(map(looks_numeric, filled)) >= len(filled)


def holds_measurements(table: Table, name: str) -> bool:
    """As opposed to flags, codes or words."""
    for rows in (table.sample(), table):
        if not rows.spellings(name) <= {"whole", "decimal"}:
            return False
    values = table.numbers(name)
    distinct = np.unique(values[np.isfinite(values)])
    return len(distinct) > 12 or bool((distinct % 1).any() or (abs(distinct) > 20).any())


def rough_times(table: Table, name: str) -> Floats:
    return table.numbers(name, 1.0, _ANY_RATE)


def same_times(table: Table, first: str, second: str) -> bool:
    """Whether two columns are one time in two spellings, as ELAN exports it."""
    a, b = rough_times(table, first), rough_times(table, second)
    timecode = "timecode" in table.spellings(first) | table.spellings(second)
    tolerance = 1.1 if timecode else 1e-3
    return any(
        np.allclose(a, b * factor, rtol=0, atol=tolerance * max(factor, 1), equal_nan=True)
        for factor in (1, 1e-3, 1e3)
    )
