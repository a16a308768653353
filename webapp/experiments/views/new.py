"""Starting experiments: from a recipe, from the form, or as edited clones."""

from functools import lru_cache

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from lmde_core.annotations.mapping import TierMapping
from lmde_core.corpus.corpus import Corpus
from lmde_core.errors import InputError
from lmde_core.features.words.parsers import installed_version
from lmde_core.study.planning.experiment import make_plan
from lmde_core.study.recipes import RECIPES
from lmde_core.study.spec import Spec
from webapp.common.forms import number, posted
from webapp.common.stale import has_changed_since_shown
from webapp.datasets.access import get_dataset
from webapp.datasets.models import Dataset
from webapp.experiments.forms import NEWER_MAPPING, ExperimentForm, GridForm
from webapp.experiments.launch import ExperimentGrid, StartingPoint
from webapp.experiments.models import Experiment
from webapp.experiments.recipes import RecipeCard, key_of, recipes_of, save_recipe
from webapp.teams.access import get_project, user_of
from webapp.teams.models import Project, Role


def new_experiment(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id, Role.EDITOR)
    project, mapping = dataset.project, dataset.tier_mapping()
    if mapping is None or (dataset.is_being_read() and request.method != "POST"):
        return redirect("mapping", dataset.pk)
    if "forget" in request.POST:
        project.recipes.filter(pk=number(request.POST["forget"].removeprefix("saved-"))).delete()
        return redirect("new-experiment", dataset.pk)
    recipes = recipes_of(project)
    if "run" in request.POST:
        return _start_recipe(request, dataset, recipes)

    chosen = request.GET.get("recipe", "default")
    chosen = chosen if chosen in recipes else "default"
    start, grid = recipes[chosen].spec, recipes[chosen].grid
    test = None
    if "like" in request.GET:
        like = project.experiments.filter(pk=number(request.GET["like"])).first()
        if like:
            start, grid = Spec.model_validate_json(like.spec), {}
            test = like.test_data.dataset if like.test_data else None
        elif request.method != "POST":  # a form that is sent holds all its settings
            raise Http404
        chosen = ""
    form = ExperimentForm(dataset, start, posted(request), test, grid)
    context = {
        "dataset": dataset,
        "mapping": mapping,
        "form": form,
        "recipes": recipes,
        "chosen": chosen,
        "unused": dataset.corpus().unused_notes(),
    }
    response = None
    if not form.is_bound:
        parser = installed_version(mapping.language)
        context |= _outlook(dataset.corpus(), dataset.mapping, parser)
    elif form.is_valid() and ("save" in request.POST or "replace" in request.POST):
        response = _saved(request, project, form, context)
    elif form.is_valid():
        is_recipe = chosen and form.spec == start and form.written_grid() == grid
        if is_recipe and "start" in request.POST and not form.cleaned_data["name"]:
            form.cleaned_data["name"] = _run_name(recipes[chosen], dataset)
        response = _confirmed(request, form, form.starts(), context)
    return response or render(request, "experiments/new.html", context)


def _run_name(recipe: RecipeCard, dataset: Dataset) -> str:
    return f"{recipe.title} on {dataset}"[:120]


def _start_recipe(
    request: HttpRequest, dataset: Dataset, recipes: dict[str, RecipeCard]
) -> HttpResponse:
    """From a card whose settings are not in the form."""
    key = request.POST["run"]
    recipe = recipes.get(key)
    if recipe is None:
        messages.error(request, "That recipe has been deleted.")
    elif has_changed_since_shown(request.POST, "mapping", dataset.mapping):
        messages.error(request, NEWER_MAPPING)
    elif recipe.grid:
        messages.info(request, f"{recipe.title} is a batch. Check its grid below, and start it.")
        return redirect(f"{request.path}?recipe={key}")
    else:
        try:
            grid = ExperimentGrid([StartingPoint(dataset, recipe.spec)])
            return _queued(request, grid, _run_name(recipe, dataset))
        except InputError as error:
            messages.error(request, f"This cannot run yet: {error}.")
    return redirect(request.get_full_path())


def _saved(
    request: HttpRequest, project: Project, form: ExperimentForm, context: dict[str, object]
) -> HttpResponse | None:
    """A recipe is replaced only once the user has been told that its name is taken."""
    name, replace = form.cleaned_data["name"], request.POST.get("replace", "")
    if not name:
        form.add_error("name", "A recipe needs a name.")
        return None
    if name.casefold() in (recipe.title.casefold() for recipe in RECIPES.values()):
        form.add_error("name", "A built-in recipe has that name.")
        return None
    saved = save_recipe(project, name, form.spec, form.written_grid(), replace)
    if saved is None:
        context["taken"] = name
        return None
    message = f"Saved the recipe {name}."
    if form.spec.protocol == "transfer" or form.cleaned_data["datasets"]:
        message += " A recipe holds no other datasets: choose those each time."
    messages.success(request, message)
    return redirect(f"{request.path}?recipe={key_of(saved)}")


@lru_cache(maxsize=8)
def _outlook(corpus: Corpus, mapping: str, parser: str | None) -> dict[str, object]:
    try:
        spec = Spec(mapping=TierMapping.model_validate_json(mapping))
        return {"notes": make_plan(corpus, spec, "").notes}
    except InputError as error:
        return {"blocker": str(error)}


def clone(request: HttpRequest, project_id: int) -> HttpResponse:
    """Several experiments again, on their present files, with some settings changed."""
    project = get_project(request, project_id, Role.EDITOR)
    chosen = project.experiments.filter(pk__in=[*map(number, request.GET.getlist("e"))])
    experiments = list(chosen.select_related("dataset", "test_data__dataset").order_by("pk"))
    form = GridForm(posted(request))
    context: dict[str, object] = {"project": project, "experiments": experiments, "form": form}
    context["deleted"] = len(set(request.GET.getlist("e"))) - len(experiments)
    if form.is_valid() and has_changed_since_shown(request.POST, "cloned", len(experiments)):
        form.add_error(None, "Some were deleted after your page was opened. Check what is left.")
    if form.is_valid():
        starts = [_clone_of(experiment) for experiment in experiments]
        if response := _confirmed(request, form, starts, context):
            return response
    return render(request, "experiments/clone.html", context)


def _clone_of(experiment: Experiment) -> StartingPoint:
    test = experiment.test_data.dataset if experiment.test_data else None
    spec = Spec.model_validate_json(experiment.spec)
    return StartingPoint(experiment.dataset, spec, test, experiment.name)


def _confirmed(
    request: HttpRequest, form: GridForm, starts: list[StartingPoint], context: dict[str, object]
) -> HttpResponse | None:
    """A batch is queued only once the user has seen how many runs it has."""
    try:
        grid = ExperimentGrid(starts, form.axes)
    except InputError as error:
        form.add_error(None, f"This cannot run yet: {error}.")
        return None
    if len(grid.runs) in (1, number(request.POST.get("confirmed"))):
        return _queued(request, grid, form.cleaned_data["name"])
    context["runs"] = len(grid.runs)
    return None


def _queued(request: HttpRequest, grid: ExperimentGrid, name: str) -> HttpResponse:
    first, *_ = grid.queue(user_of(request), name)
    return redirect(first.batch or first)
