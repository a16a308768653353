"""Tables and figures as CSV and LaTeX, in which users' text stays text."""

import csv
import io
import re
from html import unescape
from typing import Any

from lmde_core.report.figures import Figure
from lmde_core.report.latex import as_latex
from lmde_core.report.tables import Cell, ResultTable


def spreadsheet_text(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{text}" if re.match(r"\s*[=+\-@]|[\t\r]", text) else text


def _headings(table: ResultTable) -> list[str]:
    return [
        f"{group}: {name}" if group else name
        for group, name in zip(table.column_groups(), table.columns, strict=True)
    ]


def as_csv(table: ResultTable) -> str:
    def plain(cell: Cell) -> Cell:
        if not isinstance(cell, str):
            return cell
        return spreadsheet_text(cell.replace("\n", ", ").replace("\xa0", " "))

    text = io.StringIO()
    rows: list[list[Any]] = [_headings(table), *table.rows]
    csv.writer(text).writerows([plain(cell) for cell in row] for row in rows)
    return text.getvalue()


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
        for point in zip(trace["x"], trace["y"], strict=True):
            rows.append([plain(cell) for cell in (trace["name"], *point)])
    return ResultTable(["Series", x, y], rows)


def exported(content: ResultTable | Figure, extension: str) -> str:
    table = content if isinstance(content, ResultTable) else figure_table(content)
    return as_latex(table) if extension == "tex" else as_csv(table)
