"""What a result says to its reader: the summary, the key, the settings and the figures."""

import re
from html import unescape
from itertools import combinations

import pytest

from lmde_core.report import figures
from lmde_core.report.comparison import comparison_sections
from lmde_core.report.experiment.page import results_fragment, sections
from lmde_core.report.experiment.summary import summary
from lmde_core.report.glossary import glossary
from lmde_core.report.labels import SETTINGS, choices_of
from lmde_core.report.pages import sections_fragment
from lmde_core.report.settings import labelled_settings, nearest_recipe
from lmde_core.study.recipes import RECIPES
from tests.stored_results import released, with_every_model, with_hits, with_spec


def text_of(html):
    html = re.sub(
        r'<script.*?</script>|<p class="(exports|hint versions)".*?</p>', "", html, flags=re.S
    )
    return unescape(re.sub(r"<[^>]*>", "\n", html))


def test_the_page_opens_with_what_the_counts_say():
    results = with_hits([38, 42, 40, 39, 41, 40], predictions=50)
    first, second, _ = summary(results)
    assert "about 8 hit a real one (within 0.5\xa0s)" in first
    assert first.endswith("of every 10 real ones it found about 4.")
    assert "it hits 40% of the time and random guessing 10%" in second
    assert second.endswith("+29 to +31 points).")
    assert text_of(results_fragment(released())).strip().startswith(summary(released())[0])


@pytest.mark.parametrize(
    ("hits", "verdict"),
    [
        ([38, 42, 40, 39, 41], "It is clearly better than chance:"),
        ([12, 20, 14, 22, 17], "It is probably better than chance:"),
        ([5, 40, 8, 35, 20], "Its lead is uncertain, so it may be no better than chance:"),
        ([8, 13, 10, 12, 9], "As far as these data show, it is no better than chance:"),
        ([8, 11, 7, 12, 9], "As far as these data show, it is no better than chance:"),
        ([2, 3, 2, 1, 2], "It is no better than chance, and even worse:"),
        ([90, 91, 92, 93], "It may be no better than chance:"),
        ([9, 9, 9], "It did no better than chance:"),
    ],
)
def test_the_verdict_is_true_to_the_interval(hits, verdict):
    assert summary(with_hits(hits))[1].startswith(verdict)


def test_rare_hits_and_silence_are_not_rounded_into_something_else():
    assert "fewer than 1 hit" in summary(with_hits([2] * 5))[0]
    assert "predicted no backchannel" in summary(with_hits([2] * 5, predictions=0))[0]


def test_a_released_result_claims_nothing_from_its_narrow_intervals():
    assert released().against_chance().intervals is not None
    _, second, third = summary(released())
    assert "with 4 independent groups tested, and 5 needed" in second
    assert third == "Its cues were not tested against chance, so none is named here."


def test_only_supported_cues_are_named():
    def supporting(*chosen):
        rankings = {}
        for expert, ranking in released().rankings.items():
            top = [f.model_copy(update={"supported": f in chosen}) for f in ranking.top]
            rankings[expert] = ranking.model_copy(update={"top": top})
        return summary(released().model_copy(update={"rankings": rankings}))[2]

    assert supporting() == "No cue goes with backchannels more than chance would explain."
    feature = released().rankings["visual"].top[2]
    effect = "likelier" if feature.raises else "less likely"
    assert supporting(feature).endswith(f"is {effect} with “{feature.cue}” ({feature.timing}).")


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


def test_settings_are_in_the_forms_words():
    settings = labelled_settings(released())
    assert settings["Testing"] == "Folds of equally many sessions"
    assert settings["A rate for each session"] == "Yes"
    assert settings["Listener: backchannels"] == "listener head"
    assert settings["Models"].startswith("LMDE; LMDE from past input only; Each expert alone")


@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_a_recipe_is_named_with_what_differs_from_it(recipe):
    as_ticked = sorted(recipe.spec.models)
    same = with_spec(released(), recipe.spec, models=as_ticked, test_share=0.4)  # without a say
    assert nearest_recipe(same.setup) == (recipe.title, [])
    other = with_spec(released(), recipe.spec, seed=7, cues={"shortest_pause": 0.2})
    changes = [("Seed", "7", "0"), ("Shortest pause", "0.2", "0.1")]
    assert nearest_recipe(other.setup) == (recipe.title, changes)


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


def test_rates_are_rounded_to_one_decimal():
    rate = released().models["lmde"].scores.predictions_per_minute
    assert f">{rate:.1f}</td></tr>" in results_fragment(released())


def test_hidden_states_are_named_in_words():
    [mixing] = [s for s in sections(released()) if s.title == "How the experts are mixed"]
    assert mixing.exhibits[0].content["data"][0]["x"] == [
        f"{label}, state {n}" for label in ("no backchannel", "backchannel") for n in (1, 2)
    ]
