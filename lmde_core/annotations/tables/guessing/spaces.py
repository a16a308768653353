"""Tables whose cells are separated by spaces, and whose last cell holds spaces too."""

from lmde_core.annotations.tables.columns import TableLayout
from lmde_core.annotations.tables.guessing.positions import holds_speakers
from lmde_core.annotations.tables.guessing.programs import (
    SWITCHBOARD,
    SWITCHBOARD_LINE,
    known_layout,
)
from lmde_core.annotations.tables.numbers import looks_numeric
from lmde_core.annotations.tables.table import Table


def spaced_layout(table: Table) -> TableLayout | None:
    """Where the text begins, given the table as it reads when every space separates."""
    if table.headed or not table.rows or not table.separator:
        return None
    if table.separator in " \t" and SWITCHBOARD_LINE.match(" ".join(table.rows[0])):
        return SWITCHBOARD
    widths = {sum(map(bool, row)) for row in table.rows}
    if table.separator != " " or len(widths) == 1 or known_layout(table):
        return None
    numeric = [all(map(looks_numeric, table.sample().column(name))) for name in table.header[:10]]
    if True not in numeric or False not in numeric[numeric.index(True) :]:
        return None
    first = numeric.index(False, numeric.index(True))
    texts = [" ".join(row[first + 1 :]).strip() for row in table.rows]
    has_speaker = all(texts) and holds_speakers(table.column(table.header[first]), texts)
    return TableLayout(text_column=first + 2 if has_speaker else first + 1)
