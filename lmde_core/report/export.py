"""Tables and figures as CSV and LaTeX, in which users' text stays text."""

import csv
import io
import re
from html import unescape
from typing import Any

from lmde_core.report.figures import Figure
from lmde_core.report.tables import Cell, Table, show

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After a row's end these would be read as its options.
    "[": "{[}",
    "*": "{*}",
    "\n": ", ",
    "\r": "",
    "\xa0": "~",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "±": r"$\pm$",
    "−": "$-$",
    "–": "--",
}


def spreadsheet_text(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{text}" if re.match(r"\s*[=+\-@]|[\t\r]", text) else text


def _headings(table: Table) -> list[str]:
    above = [title for title, span in table.groups for _ in range(span)] or [""] * len(
        table.columns
    )
    return [
        f"{group}: {name}" if group else name
        for group, name in zip(above, table.columns, strict=True)
    ]


def as_csv(table: Table) -> str:
    def plain(cell: Cell) -> Cell:
        return (
            spreadsheet_text(cell.replace("\n", ", ").replace("\xa0", " "))
            if isinstance(cell, str)
            else cell
        )

    text = io.StringIO()
    rows: list[list[Any]] = [_headings(table), *table.rows]
    csv.writer(text).writerows([plain(cell) for cell in row] for row in rows)
    return text.getvalue()


def as_latex(table: Table) -> str:
    """A `tabular` for the booktabs package."""

    def text(cell: Cell) -> str:
        return show(cell).translate(str.maketrans(_LATEX))

    groups = [rf"\multicolumn{{{span}}}{{c}}{{{text(title)}}}" for title, span in table.groups]
    head = [*filter(None, [groups]), [*map(text, table.columns)]]
    alignment = "".join("r" if table.numeric(n) else "l" for n in range(len(table.columns)))
    return "\n".join(
        [
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            *(" & ".join(row) + r" \\" for row in head),
            r"\midrule",
            *(" & ".join(map(text, row)) + r" \\" for row in table.rows),
            r"\bottomrule",
            "\\end{tabular}\n",
        ]
    )


def figure_table(figure: Figure) -> Table:
    """The points that a figure draws."""

    def plain(value: Cell) -> Cell:
        return unescape(value) if isinstance(value, str) else value

    x, y = (unescape(figure["layout"][axis]["title"]["text"]) for axis in ("xaxis", "yaxis"))
    rows: list[list[Cell]] = []
    for trace in figure["data"]:
        if "z" in trace:
            cells = [[name, *row] for name, row in zip(trace["y"], trace["z"], strict=True)]
            return Table([y, *map(unescape, trace["x"])], [[*map(plain, row)] for row in cells])
        rows += [
            [*map(plain, (trace["name"], *point))]
            for point in zip(trace["x"], trace["y"], strict=True)
        ]
    return Table(["Series", x, y], rows)


def exported(content: Table | Figure, extension: str) -> str:
    table = content if isinstance(content, Table) else figure_table(content)
    return as_latex(table) if extension == "tex" else as_csv(table)
