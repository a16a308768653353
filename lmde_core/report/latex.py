"""Tables as LaTeX that fits a page of the `article` class, and needs only booktabs.

Long cells are wrapped. A table that is still too wide or too long continues in further tabulars,
which repeat its first column and its headings. Widths are in em.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, zip_longest
from typing import NamedTuple

from lmde_core.report.tables import ResultTable, show

# What the page holds in \footnotesize, for a class option of 10, 11 or 12 pt.
_PAGE_WIDTH, _PAGE_LINES = 38.5, 42
_GAP = 0.8  # between columns
_WRAP_WIDTHS = (30, 24, 18, 14, 11)  # the widest at which the table is in one piece is used
_WRAP_WIDTH_IN_PIECES = 12
_MOST_HEADING_LINES = 20
_ESCAPES = str.maketrans(
    {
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
        "\xa0": "~",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "±": r"$\pm$",
        "−": "$-$",
        "–": "--",
    }
)
_NO_CONTROLS = dict.fromkeys(range(32), " ")
# Upper bounds in Computer Modern. Any other character counts as the widest letter.
_WIDTHS = {
    character: width
    for width, characters in {
        0.31: "il.,'’[]|f",
        0.4: "jrstI()-",
        0.45: "cez \xa0:;!",
        0.51: '0123456789ag/*$"“”{}\\↑↓',
        0.57: "bdhknopquvxyJS",
        0.79: "wABCDEFGHKLNOPQRTUVXYZ+=<>&_±−–?@",
        0.85: "m%#",
        1.35: "…",
    }.items()
    for character in characters
}
_WIDEST = 1.05


class _Column(NamedTuple):
    group: str
    heading: str
    cells: list[str]
    alignment: str

    def width(self, most: float) -> float:
        """Headings wrap between words rather than widen their column."""
        words = [*self.heading.split(" "), *self.group.split(" ")]
        needed = max(map(_width, [*words, *self.cells]))
        return min(max(needed, _width(f"{self.group} {self.heading}") / 3, _WIDEST), most)


def as_latex(table: ResultTable) -> str:
    columns = _columns(table)
    fitting = (most for most in _WRAP_WIDTHS if _total_width(columns, most) <= _PAGE_WIDTH)
    most = next(fitting, _WRAP_WIDTH_IN_PIECES)
    tabulars = [text for piece in _pieces(columns, most) for text in _tabulars(piece, most)]
    opening = r"\begingroup\footnotesize\setlength{\tabcolsep}{" + f"{_GAP / 2}em}}"
    body = "\n\\par\\bigskip\n".join(tabulars)
    return f"% Needs \\usepackage{{booktabs}}.\n{opening}\n{body}\n\\par\\endgroup\n"


def _columns(table: ResultTable) -> list[_Column]:
    def one_line(text: str) -> str:
        words = text.replace("\n", ", ").translate(_NO_CONTROLS).split(" ")
        return " ".join(word for word in words if word)

    return [
        _Column(
            one_line(group),
            one_line(heading),
            [one_line(show(row[n])) for row in table.rows],
            "r" if table.numeric(n) else "l",
        )
        for n, (group, heading) in enumerate(zip(table.column_groups(), table.columns, strict=True))
    ]


def _width(text: str) -> float:
    letters = (c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    return sum(_WIDTHS.get(letter, _WIDEST) for letter in letters)


def _total_width(columns: Sequence[_Column], most: float) -> float:
    return sum(column.width(most) for column in columns) + _GAP * (len(columns) - 1)


def _pieces(columns: Sequence[_Column], most: float) -> Iterator[list[_Column]]:
    """The columns of each piece. Those under one heading stay together if they can."""
    names, *others = columns
    units: list[list[_Column]] = []
    for title, members in groupby(others, key=lambda column: column.group):
        group = list(members)
        if title and _total_width([names, *group], most) <= _PAGE_WIDTH:
            units.append(group)
        else:
            units += [[column] for column in group]
    piece = [names]
    for unit in units:
        if _total_width([*piece, *unit], most) > _PAGE_WIDTH:
            yield piece
            piece = [names]
        piece += unit
    yield piece


def _wrap(text: str, width: float) -> list[str]:
    lines = [""]
    for word in text.split(" "):
        for part in _cut(word, width):
            longer = f"{lines[-1]} {part}" if lines[-1] else part
            if lines[-1] and _width(longer) > width:
                lines.append(part)
            else:
                lines[-1] = longer
    return lines


def _cut(word: str, width: float) -> Iterator[str]:
    """A word that is wider than its column, in parts."""
    start, before, previous = 0, 0.0, 0.0
    for place, reached in enumerate(accumulate(map(_width, word))):
        if reached - before > width + 1e-6:
            yield word[start:place]
            start, before = place, previous
        previous = reached
    yield word[start:]


def _lines(cells: Sequence[Sequence[str]]) -> list[list[str]]:
    """Wrapped cells that stand side by side, line by line."""
    return [
        [text.translate(_ESCAPES) for text in line] for line in zip_longest(*cells, fillvalue="")
    ]


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _head(columns: Sequence[_Column], most: float) -> list[str]:
    rows = []
    groups = [(title, list(own)) for title, own in groupby(columns, lambda column: column.group)]
    if any(title for title, _ in groups):
        for line in _lines([_wrap(title, _total_width(own, most)) for title, own in groups]):
            spans = zip((len(own) for _, own in groups), line, strict=True)
            rows.append(_row([rf"\multicolumn{{{n}}}{{c}}{{{text}}}" for n, text in spans]))
        ends = accumulate(len(own) for _, own in groups)
        rules = [
            rf"\cmidrule(lr){{{end - len(own) + 1}-{end}}}"
            for (title, own), end in zip(groups, ends, strict=True)
            if title
        ]
        rows.append(" ".join(rules))
    # Upside down, so that the headings' last lines are level.
    headings = [_wrap(c.heading, c.width(most))[:_MOST_HEADING_LINES][::-1] for c in columns]
    return [*rows, *map(_row, reversed(_lines(headings)))]


def _tabulars(columns: Sequence[_Column], most: float) -> Iterator[str]:
    head = _head(columns, most)
    widths = [column.width(most) for column in columns]
    rows = []
    for cells in zip(*(column.cells for column in columns), strict=True):
        wrapped = [_wrap(cell, width) for cell, width in zip(cells, widths, strict=True)]
        rows.append([_row(line) for line in _lines(wrapped)])
    alignment = "".join(column.alignment for column in columns)
    opening = [rf"\noindent\begin{{tabular}}{{@{{}}{alignment}@{{}}}}", r"\toprule"]
    for body in _pages(rows, _PAGE_LINES - len(head)):
        yield "\n".join([*opening, *head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"])


def _pages(rows: Sequence[list[str]], room: int) -> Iterator[list[str]]:
    """The lines of each page. Only a row that is longer than a page is parted."""
    spaced = any(len(row) > 1 for row in rows)
    page: list[str] = []
    for row in rows:
        if page and len(page) + len(row) >= room:
            yield page
            page = []
        if page and spaced:
            page.append(r"\addlinespace")
        page += row
        while len(page) > room:
            yield page[:room]
            page = page[room:]
    yield page
