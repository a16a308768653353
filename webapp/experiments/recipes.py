"""The recipes that a project can start from: the built-in ones, and those that it saved."""

from typing import NamedTuple

from django.db import transaction

from lmde_core.study.recipes import RECIPES
from lmde_core.study.spec import Spec
from webapp.experiments.models import SavedRecipe
from webapp.teams.models import Project


class RecipeCard(NamedTuple):
    title: str
    summary: str
    spec: Spec
    grid: dict[str, str]  # the fields of a batch's grid


def recipes_of(project: Project) -> dict[str, RecipeCard]:
    cards = {key: RecipeCard(*recipe, {}) for key, recipe in RECIPES.items()}
    for saved in project.recipes.order_by("name"):
        summary = "A batch, saved in this project." if saved.grid else "Saved in this project."
        spec = Spec.model_validate_json(saved.spec)
        cards[key_of(saved)] = RecipeCard(saved.name, summary, spec, saved.grid)
    return cards


def key_of(saved: SavedRecipe) -> str:
    return f"saved-{saved.pk}"


@transaction.atomic
def save_recipe(
    project: Project, name: str, spec: Spec, grid: dict[str, str], replace: str
) -> SavedRecipe | None:
    """None if the name is taken, unless `replace` gives that name too."""
    Project.objects.select_for_update().get(pk=project.pk)
    namesakes = (r for r in project.recipes.all() if r.name.casefold() == name.casefold())
    saved = next(namesakes, SavedRecipe(project=project))
    if saved.pk and replace != name:
        return None
    saved.name, saved.spec, saved.grid = name, spec.model_dump_json(), grid
    saved.save()
    return saved
