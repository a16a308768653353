"""Tables and figures as CSV and LaTeX, in which users' text stays text."""

import csv
import io
from collections.abc import Mapping
from html import unescape
from math import isnan
from typing import Any

from lmde_core.report.figures import Figure
from lmde_core.report.latex import as_latex
from lmde_core.report.tables import Cell, Numbers, ResultTable, show
from lmde_core.wording import spreadsheet_text


def _headings(table: ResultTable) -> list[str]:
    return [
        f"{group}: {name}" if group else name
        for group, name in zip(table.column_groups(), table.columns, strict=True)
    ]


def _parts(cell: Cell) -> Mapping[str, Cell]:
    if isinstance(cell, Numbers):
        return cell.parts
    return {} if cell in (None, "", "–") else {"": cell}


def csv_field(cell: Cell) -> Cell:
    """An unknown is empty."""
    if isinstance(cell, str):
        return spreadsheet_text(cell.replace("\n", ", ").replace("\xa0", " "))
    return None if cell is None or isnan(cell) else cell


def as_csv(table: ResultTable) -> str:
    """Every number has a column of its own."""
    columns: list[list[Cell]] = []
    for place, heading in enumerate(_headings(table)):
        cells = [_parts(row[place]) for row in table.rows]
        names = list(dict.fromkeys(name for parts in cells for name in parts))
        for name in names or [""]:
            title = f"{heading} {name}" if name else heading
            columns.append([title, *(parts.get(name) for parts in cells)])
    text = io.StringIO()
    csv.writer(text).writerows(map(csv_field, row) for row in zip(*columns, strict=True))
    return text.getvalue()


def _coordinates(trace: Mapping[str, Any], axis: str) -> list[Cell]:
    """A trace's values along one axis, each with the ends of its error bar if it has one."""
    values = [unescape(value) if isinstance(value, str) else value for value in trace[axis]]
    bars = trace.get(f"error_{axis}")
    if not bars:
        return values
    cells: list[Cell] = []
    above = bars["array"]
    for value, down, up in zip(values, bars.get("arrayminus", above), above, strict=True):
        low = None if value is None or down is None else value - down
        high = None if value is None or up is None else value + up
        cells.append(Numbers(show(value), {"": value, "low": low, "high": high}))
    return cells


def figure_table(figure: Figure) -> ResultTable:
    """The points that a figure draws."""

    def plain(value: Cell) -> Cell:
        return unescape(value) if isinstance(value, str) else value

    x, y = (unescape(figure["layout"][axis]["title"]["text"]) for axis in ("xaxis", "yaxis"))
    rows: list[list[Cell]] = []
    for trace in figure["data"]:
        if "z" in trace:
            cells = [[name, *row] for name, row in zip(trace["y"], trace["z"], strict=True)]
            columns = [y, *map(unescape, trace["x"])]
            return ResultTable(columns, [[plain(cell) for cell in row] for row in cells])
        for point in zip(_coordinates(trace, "x"), _coordinates(trace, "y"), strict=True):
            rows.append([plain(trace["name"]), *point])
    return ResultTable(["Series", x, y], rows)


def exported(content: ResultTable | Figure, extension: str) -> str:
    table = content if isinstance(content, ResultTable) else figure_table(content)
    return as_latex(table) if extension == "tex" else as_csv(table)
