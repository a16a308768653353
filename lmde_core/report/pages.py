"""Results as HTML: a fragment for the dashboard, and a report that needs no other file."""

from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from lmde_core.report import figures, tables
from lmde_core.report.glossary import key_to
from lmde_core.report.methods import methods_paragraph
from lmde_core.report.sections import Section, sections
from lmde_core.report.settings import labelled_settings, nearest_recipe
from lmde_core.report.summary import summary
from lmde_core.report.tables import ResultTable
from lmde_core.study.catalogue import title_of
from lmde_core.study.results import Results
from lmde_core.study.steps.describe import Description
from lmde_core.wording import counted

STATIC = Path(__file__).parent / "static"


def plotly_folder() -> Path:
    """Where the plotly wheel keeps its JavaScript; found without importing the package."""
    spec = find_spec("plotly")
    assert spec is not None
    assert spec.origin is not None
    return Path(spec.origin).parent / "package_data"


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("lmde_core.report"), autoescape=True, undefined=StrictUndefined
    )
    environment.filters.update(show=tables.show, counted=counted, between=tables.between)
    environment.globals.update(figures=figures, title_of=title_of, key_to=key_to)
    return environment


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
    return _templates().get_template("results.html").render(context, exports=exports, query="")


def sections_fragment(shown: Iterable[Section], exports: str = "", query: str = "") -> str:
    template = _templates().get_template("keyed_sections.html")
    return template.render(shown=list(shown), exports=exports, query=query)


def histograms_fragment(description: Description) -> str:
    return _templates().get_template("histograms.html").render(description=description)


def standalone_report(results: Results, title: str) -> str:
    assets = {
        "style": STATIC / "lmde.css",
        "plotly": plotly_folder() / "plotly.min.js",
        "plots": STATIC / "plots.js",
    }
    texts = {name: path.read_text(encoding="utf-8") for name, path in assets.items()}
    template = _templates().get_template("report.html")
    return template.render(results=results_fragment(results), title=title, **texts)
