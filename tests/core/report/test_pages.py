import re
from html import unescape

import pytest

from lmde_core.report.comparison import comparison_sections
from lmde_core.report.experiment.page import results_fragment, sections
from lmde_core.report.glossary import glossary
from lmde_core.report.labels import SETTINGS, choices_of
from lmde_core.report.pages import sections_fragment
from lmde_core.study.recipes import RECIPES
from tests.core.report.page_text import text_of
from tests.stored_results import released, with_every_model, with_spec


def compared():
    other = with_spec(released(), RECIPES["toolbox"].spec)
    return [*comparison_sections({"one": released(), "other": other}, "one")]


PAGES = {
    "released": lambda: results_fragment(released()),
    "every model": lambda: results_fragment(with_every_model(released())),
    "comparison": lambda: sections_fragment(compared()),
}
PLAIN_HEADINGS = {
    "Model", "Pair", "Difference", "Listener", "Order", "Setting", "Value", "Here", "Experiment",
    "one", "other", "speaker", "Tested on",
}  # fmt: skip


@pytest.mark.parametrize("name", PAGES)
def test_the_key_has_every_abbreviation_model_and_heading_on_the_page(name):
    page, _, key = PAGES[name]().partition('id="to-key"')
    names = {unescape(term) for term in re.findall("<dt>(.*?)</dt>", key)}
    patterns = [words for term, words in glossary().items() if term.name in names]
    abbreviations = set(re.findall(r"\b[A-Z][A-Z\d]+\b|\b[A-Z][a-z]+\d+\b", text_of(page)))
    people = {name for session in released().setup.sessions for name in session.columns.values()}
    tags = set(re.findall(r"(?:pos|dependency): ([A-Z]+)", page))
    distances = set(re.findall(r"head distance: (\w+)", page))
    headings = {unescape(h) for h in re.findall('<th scope="col"[^>]*>(.*?)</th>', page)}
    scores = page.partition('aria-label="Scores"')[2].partition("</table>")[0]
    models = {unescape(title) for title in re.findall('<th scope="row">(.*?)</th>', scores)}
    shown = (abbreviations - people - tags - distances) | headings | models
    assert {"UPA", "LMDE"} <= shown
    unexplained = {s for s in shown - PLAIN_HEADINGS if not any(p.search(s) for p in patterns)}
    assert unexplained == set()
    assert {tag for tag in tags if not re.search(rf"[:;] {tag}\$?, ", key)} == set()


def test_the_key_has_only_what_the_page_shows():
    few, many = (PAGES[name]().partition('id="to-key"')[2] for name in ("released", "every model"))
    for term in ("LDCRF", "HMM", "LMDE5 and the like", "Ward’s rule"):
        assert (f"<dt>{term}</dt>" in few, f"<dt>{term}</dt>" in many) == (False, True)


@pytest.mark.parametrize("name", PAGES)
def test_every_link_within_a_page_leads_to_one_place(name):
    page = PAGES[name]()
    targets = set(re.findall('href="#(.*?)"', page))
    assert {"to-scores", "to-settings", "to-key"} <= targets
    assert {page.count(f' id="{target}"') for target in targets} == {1}


@pytest.mark.parametrize("name", PAGES)
def test_no_page_shows_internal_keys_or_values(name):
    text = text_of(PAGES[name]())
    keys = {path for path in SETTINGS if "_" in path or "." in path}
    assert {key for key in [*keys, "mapping.", "True", "False"] if key in text} == set()
    values = {value for path in SETTINGS for value in choices_of(path) if value}
    assert values & set(re.split(r"\n|; ", text)) <= {"pos"}  # a tier has that name


def test_rates_are_rounded_to_one_decimal():
    rate = released().models["lmde"].scores.predictions_per_minute
    assert f">{rate:.1f}</td></tr>" in results_fragment(released())


def test_hidden_states_are_named_in_words():
    [mixing] = [s for s in sections(released()) if s.title == "How the experts are mixed"]
    assert mixing.exhibits[0].content["data"][0]["x"] == [
        f"{label}, state {n}" for label in ("no backchannel", "backchannel") for n in (1, 2)
    ]
