"""Any report as HTML: a fragment for the dashboard, or a page that stands alone."""

from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from lmde_core.report import tables
from lmde_core.report.glossary import key_to
from lmde_core.report.sections import Section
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
    environment.globals.update(key_to=key_to)
    return environment


def render(template: str, **context: object) -> str:
    return _templates().get_template(template).render(context)


def sections_fragment(shown: Iterable[Section], exports: str = "", query: str = "") -> str:
    """With a menu and a key. `exports` is where the CSV and LaTeX files are served, if they are."""
    return render("keyed_sections.html", shown=list(shown), exports=exports, query=query)


def standalone_page(title: str, fragment: str) -> str:
    """A fragment of HTML as a page that needs no other file."""
    assets = {
        "style": STATIC / "lmde.css",
        "plotly": plotly_folder() / "plotly.min.js",
        "plots": STATIC / "plots.js",
    }
    texts = {name: path.read_text(encoding="utf-8") for name, path in assets.items()}
    return render("report.html", fragment=fragment, title=title, **texts)
