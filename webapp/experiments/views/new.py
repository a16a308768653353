"""Starting experiments: from a recipe, from the form, or as edited clones."""

from functools import lru_cache

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from lmde_core.annotations.corpus import Corpus
from lmde_core.annotations.mapping import TierMapping
from lmde_core.errors import InputError
from lmde_core.features.parsers import installed_version
from lmde_core.study.plan import make_plan
from lmde_core.study.recipes import RECIPES, Recipe
from lmde_core.study.spec import Spec
from webapp.datasets.access import get_dataset
from webapp.experiments.forms import ExperimentForm, GridForm
from webapp.experiments.launch import Order, Start
from webapp.forms import number, posted
from webapp.teams.access import get_project, user_of
from webapp.teams.models import Project, Role


def recipes_of(project: Project) -> dict[str, Recipe]:
    saved = {
        f"saved-{recipe.pk}": Recipe(
            recipe.name, "Saved in this project.", Spec.model_validate_json(recipe.spec)
        )
        for recipe in project.recipes.order_by("name")
    }
    return RECIPES | saved


def new_experiment(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id, Role.EDITOR)
    project, mapping = dataset.project, dataset.tier_mapping()
    if mapping is None or dataset.is_being_read():
        return redirect("mapping", dataset.pk)
    recipes = recipes_of(project)
    if recipe := recipes.get(request.POST.get("run", "")):
        try:
            order = Order([Start(dataset, recipe.spec)])
            return _queued(request, order, f"{recipe.title} on {dataset}"[:120])
        except InputError as error:
            messages.error(request, f"This cannot run yet: {error}.")
            return redirect(request.get_full_path())
    if "forget" in request.POST:
        project.recipes.filter(pk=number(request.POST["forget"].removeprefix("saved-"))).delete()
        return redirect("new-experiment", dataset.pk)

    chosen, test = request.GET.get("recipe", "default"), None
    start = recipes.get(chosen, RECIPES["default"]).spec
    if "like" in request.GET:
        like = get_object_or_404(project.experiments, pk=number(request.GET["like"]))
        chosen, start = "", Spec.model_validate_json(like.spec)
        test = like.test_data.dataset if like.test_data else None
    form = ExperimentForm(dataset, start, posted(request), test)
    context = {
        "dataset": dataset,
        "mapping": mapping,
        "form": form,
        "recipes": recipes,
        "chosen": chosen,
        "unused": dataset.corpus().unused_notes(),
    }
    if not form.is_bound:
        parser = installed_version(mapping.language)
        context |= _outlook(dataset.corpus(), dataset.mapping, parser)
    elif form.is_valid() and "save" in request.POST:
        if name := form.cleaned_data["name"]:
            saved, _ = project.recipes.update_or_create(
                name=name, defaults={"spec": form.spec.model_dump_json()}
            )
            rest = " A recipe holds no test dataset: choose one each time."
            messages.success(
                request, f"Saved the recipe {name}.{rest * (form.spec.protocol == 'transfer')}"
            )
            return redirect(f"{request.path}?recipe=saved-{saved.pk}")
        form.add_error("name", "A recipe needs a name.")
    elif form.is_valid() and (response := _confirmed(request, form, form.starts(), context)):
        return response
    return render(request, "experiments/new.html", context)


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
    if form.is_valid():
        starts = [
            Start(
                e.dataset,
                Spec.model_validate_json(e.spec),
                e.test_data.dataset if e.test_data else None,
                e.name,
            )
            for e in experiments
        ]
        if response := _confirmed(request, form, starts, context):
            return response
    return render(request, "experiments/clone.html", context)


def _confirmed(
    request: HttpRequest, form: GridForm, starts: list[Start], context: dict[str, object]
) -> HttpResponse | None:
    """A batch is queued only once the user has seen how many runs it has."""
    try:
        order = Order(starts, form.axes)
    except InputError as error:
        form.add_error(None, f"This cannot run yet: {error}.")
        return None
    if len(order.runs) in (1, number(request.POST.get("confirmed"))):
        return _queued(request, order, form.cleaned_data["name"])
    context["runs"] = len(order.runs)
    return None


def _queued(request: HttpRequest, order: Order, name: str) -> HttpResponse:
    first, *_ = order.queue(user_of(request), name)
    return redirect(first.batch or first)
