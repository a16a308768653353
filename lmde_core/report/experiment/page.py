"""An experiment's sections in reading order: for its page, its report and its exports."""

from collections.abc import Iterator
from dataclasses import replace

from lmde_core.report.experiment.certainty import certainty_section
from lmde_core.report.experiment.curves import curve_sections
from lmde_core.report.experiment.follow_ups import follow_up_sections
from lmde_core.report.experiment.fusion import fusion_section
from lmde_core.report.experiment.listeners import listener_section
from lmde_core.report.experiment.methods import methods_paragraph
from lmde_core.report.experiment.rankings import ranking_sections, top_cue_sections
from lmde_core.report.experiment.scores import duration_sections, gesture_sections, score_section
from lmde_core.report.experiment.selection import selection_sections
from lmde_core.report.experiment.splits import split_section
from lmde_core.report.experiment.summary import summary
from lmde_core.report.pages import render, standalone_page
from lmde_core.report.sections import Section
from lmde_core.report.settings import labelled_settings, nearest_recipe
from lmde_core.report.tables import ResultTable
from lmde_core.study.results import Results


def sections(results: Results) -> Iterator[Section]:
    """What most readers want comes first and is open. The rest is folded."""
    curves, *more_curves = curve_sections(results)
    yield from follow_up_sections(results)
    yield score_section(results)
    yield replace(curves, menu="Curves")
    yield from top_cue_sections(results)
    experts = list(ranking_sections(results))
    if results.fusions:
        experts.append(fusion_section(results.fusions["Final model"], "the final model"))
    details = {
        "Certainty": [certainty_section(results)],
        "Listeners": [listener_section(results)],
        "More curves": more_curves,
        "Label duration": duration_sections(results),
        "Gestures": gesture_sections(results),
        "Experts": experts,
        "Selection": selection_sections(results),
        "Splits": [split_section(results)],
    }
    for menu, found in details.items():
        for place, section in enumerate(found):
            yield replace(section, menu=menu if place == 0 else "", folded=True)


def results_fragment(results: Results, exports: str = "") -> str:
    """`exports` is the address under which the CSV and LaTeX files are served, if they are."""
    recipe = nearest_recipe(results.setup)
    settings = labelled_settings(results).items()
    context = {
        "results": results,
        "summary": summary(results),
        "recipe": recipe,
        "changes": ResultTable(
            ["Setting", "Here", "In the recipe"], [[*row] for row in recipe.changes]
        ),
        "settings": ResultTable(["Setting", "Value"], [[*row] for row in settings]),
        "methods": methods_paragraph(results),
        "shown": list(sections(results)),
    }
    return render("results.html", **context, exports=exports, query="")


def standalone_report(results: Results, title: str) -> str:
    return standalone_page(title, results_fragment(results))
