import pytest

from lmde_core.report.settings import labelled_settings, nearest_recipe
from lmde_core.study.recipes import RECIPES
from tests.stored_results import released, with_spec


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
