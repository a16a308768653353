from itertools import combinations

from lmde_core.report import figures
from lmde_core.report.experiment.page import sections
from tests.stored_results import released, with_every_model


def strokes(figure):
    return [(t["line"]["color"], t["line"]["dash"]) for t in figure["data"] if "line" in t]


def test_no_two_curves_share_colour_and_dash():
    results = with_every_model(released())
    names = [*results.models, *(f"own expert {n}" for n in range(40))]
    for chosen in [names, names[::-1], [""] * 8, *combinations(results.models, 3)]:
        styles = figures.model_styles(chosen)
        assert len({(style.colour, style.dash) for style in styles}) == len(chosen), chosen
    exhibits = [e for section in sections(results) for e in section.exhibits if not e.is_table]
    many = figures.lines({str(n): ([0], [0]) for n in range(200)}, "x", "y")
    for figure in [many, *(exhibit.content for exhibit in exhibits)]:
        assert len(set(strokes(figure))) == len(strokes(figure))
