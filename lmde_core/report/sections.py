"""What any report is made of: sections of tables and figures."""

import re
from dataclasses import dataclass

from lmde_core.report.figures import Figure
from lmde_core.report.tables import ResultTable


@dataclass(frozen=True)
class Exhibit:
    """`name` identifies it in the page and in exports. `folded` ones open on request."""

    name: str
    title: str
    content: ResultTable | Figure
    folded: bool = False
    lead: bool = False  # its first row is the main one
    values: ResultTable | None = None  # what a figure exports, if more than its points

    @property
    def is_table(self) -> bool:
        return isinstance(self.content, ResultTable)


@dataclass(frozen=True)
class Section:
    """`menu` is the text of the page's link to it, if any. A `folded` one opens on request."""

    title: str
    hint: str
    exhibits: list[Exhibit]
    side_by_side: bool = False
    menu: str = ""
    folded: bool = False
    html: str = ""  # rendered from a template, and shown above the exhibits

    @property
    def anchor(self) -> str:
        return f"to-{slug(self.menu)}"


def slug(text: str) -> str:
    return re.sub(r"\W+", "-", text.lower())
