"""Exported tables, set by pdflatex."""

import re
import subprocess

import pytest

from lmde_core.report.batch import BatchRun, batch_sections
from lmde_core.report.comparison import comparison_sections
from lmde_core.report.experiment.page import sections
from lmde_core.report.export import exported
from lmde_core.report.latex import as_latex
from lmde_core.report.tables import ResultTable
from tests.stored_results import released, with_every_model, with_hits, with_spec
from tests.system.processes import program

LONG = "Écoute & regard_2024, WWW MMM 100% of the “long” sessions #{} " * 3


@pytest.fixture(scope="module")
def tables():
    experiments = {LONG.format(n, n, n): with_spec(released(), seed=n) for n in range(8)}
    points = [
        BatchRun(n, (("dataset", LONG),), ((LONG, f"{LONG} {n}"),), 0, "", 0.5, 0.5)
        for n in range(9)
    ]
    shown = [
        *sections(with_every_model(with_spec(released(), beta=2))),
        *sections(with_hits([20] * 120, name="a_listener_with_a_very_long_name_indeed_{}")),
        *comparison_sections(experiments, ""),
        *batch_sections(points, [LONG]),
    ]
    characters = [chr(code) for code in range(33, 127)] + [*"é’“”…·×↑±−–ßØÆ"]
    extremes = [
        ResultTable(
            ["Name", "Text"], [[character * 90, character * 90] for character in characters]
        ),
        ResultTable(["Fold", "Tested on"], [["1", ", ".join(f"session {n}" for n in range(900))]]),
        ResultTable(["Name", *["W" * 200] * 30], [["x", *[0.5] * 30]], (("", 1), (LONG, 30))),
    ]
    exhibits = [exhibit for section in shown for exhibit in section.exhibits]
    return [*(exported(e.content, "tex") for e in exhibits), *map(as_latex, extremes)]


@pytest.mark.parametrize("size", ["10pt", "11pt", "12pt"])
def test_every_table_fits_an_article_page(tables, tmp_path, size):
    opening = rf"\documentclass[{size}]{{article}}\usepackage{{booktabs}}\begin{{document}}"
    (tmp_path / "paper.tex").write_text("\n".join([opening, *tables, r"\end{document}"]), "utf-8")
    command = [program("pdflatex"), "-draftmode", "-interaction=batchmode", "paper.tex"]
    finished = subprocess.run(command, cwd=tmp_path, capture_output=True)
    log = (tmp_path / "paper.log").read_text("latin-1")
    assert re.findall(r"^(?:Overfull|!).*", log, re.M) == []
    assert finished.returncode == 0


def test_a_table_in_pieces_keeps_every_number_beside_its_name():
    rows = [[f"row {row}", *range(row * 20, row * 20 + 20)] for row in range(49)]
    text = as_latex(ResultTable(["Name", *["Backchannels"] * 20], rows))
    assert text.count(r"\begin{tabular}") > 4
    for name, *numbers in rows:
        lines = re.findall(rf"^{name} & (.*) \\\\$", text, re.M)
        assert [int(cell) for line in lines for cell in line.split(" & ")] == numbers
