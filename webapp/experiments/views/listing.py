"""A project's page: its datasets, its list of experiments, and what is done to several at once."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F, Max, Q, QuerySet, Window
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from lmde_core.wording import counted
from webapp import housekeeping
from webapp.experiments.launch import retry
from webapp.experiments.models import Experiment
from webapp.experiments.tags import TagsField, joined
from webapp.forms import number
from webapp.jobs import queue
from webapp.jobs.models import Run
from webapp.teams.access import get_project
from webapp.teams.models import Project, Role

_PAGE_SIZE = 50
_COLUMNS = {
    "name": "Experiment",
    "dataset__name": "Dataset",
    "run__state": "State",
    "validation": "Validation",
    "upa": "UPA",
    "f1": "Pooled F1",
    "pk": "Queued",
}
# A score is ranked only among the runs that agree on this.
_BASES = {
    "validation": ("test_basis", "validation_basis"),
    "upa": ("test_basis",),
    "f1": ("test_basis",),
}
_FLAGS = {
    "star": {"starred": True},
    "unstar": {"starred": False},
    "archive": {"archived": True},
    "restore": {"archived": False},
}


def filtered(project: Project, query: QueryDict) -> QuerySet[Experiment]:
    show, words = query.get("show", ""), query.get("q", "").replace("\0", "").split()[:10]
    experiments = project.experiments.filter(archived=show == "archived")
    for word in words:
        experiments = experiments.filter(
            Q(name__icontains=word) | Q(notes__icontains=word) | Q(tags__icontains=word)
        )
    if tag := query.get("tag", "").replace("\0", ""):
        experiments = experiments.filter(tags__contains=joined([tag]))
    if show == "starred":
        experiments = experiments.filter(starred=True)
    if show in Run.State.values:
        experiments = experiments.filter(run__state=show)
    return experiments.filter(
        **{key: number(query.get(key)) for key in ("dataset", "batch") if query.get(key)}
    )


def listing(project: Project, query: QueryDict, default_sort: str = "-pk") -> dict[str, Any]:
    sort = query.get("sort", "")
    sort = sort if sort.removeprefix("-") in _COLUMNS else default_sort
    column = sort.removeprefix("-")
    order = [F(column).desc(nulls_last=True) if sort[0] == "-" else F(column).asc(nulls_last=True)]
    if basis := _BASES.get(column, ()):
        newest = Window(Max("pk", filter=~Q(test_basis="")), partition_by=[*map(F, basis)])
        order.insert(0, newest.desc(nulls_last=True))
    ids = filtered(project, query).order_by(*order, "-pk").values_list("pk", flat=True)
    page = Paginator(ids, _PAGE_SIZE).get_page(query.get("page"))
    found = Experiment.objects.select_related("run", "dataset").defer("spec").in_bulk(list(page))
    rows = [
        {"experiment": found[pk], "set": "".join(getattr(found[pk], name) for name in basis)}
        for pk in page
        if pk in found
    ]
    return {
        "project": project,
        "page": page,
        "rows": rows,
        "query": query,
        "states": Run.State.values,
        "several_sets": len({row["set"] for row in rows} - {""}) > 1,
        "busy": any(experiment.run.active for experiment in found.values()),
        "columns": [
            {"title": title, "sort": key if sort == f"-{key}" else f"-{key}", "number": n > 2}
            | {"order": key == column and ("descending" if sort[0] == "-" else "ascending")}
            for n, (key, title) in enumerate(_COLUMNS.items())
        ],
    }


def project_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    context = listing(project, request.GET) | {
        "tab": "work",
        "datasets": project.datasets.order_by("archived", "-created"),
        "batches": project.batches.order_by("-pk")[:8],
        "reading": project.datasets.filter(imports__state__in=Run.ACTIVE).exists(),
    }
    return render(request, "experiments/project.html", context)


@require_POST
def act(request: HttpRequest, project_id: int) -> HttpResponse:
    """On the ticked experiments, or on all that the list's filter shows."""
    action = request.POST.get("action", "")
    project = get_project(request, project_id, Role.VIEWER if action == "compare" else Role.EDITOR)
    chosen = project.experiments.filter(pk__in=[*map(number, request.POST.getlist("e"))])
    if "everything" in request.POST:
        chosen = filtered(project, QueryDict(request.POST["everything"]))
    ids = list(chosen.order_by("pk").values_list("pk", flat=True))
    chosen, back = Experiment.objects.filter(pk__in=ids), request.POST.get("back", "")
    if not ids:
        messages.error(request, "Tick the experiments first.")
    elif action in ("compare", "clone"):
        return redirect(reverse(action, args=[project.pk], query={"e": ids}))
    elif action == "cancel":
        queue.cancel_all(Run.objects.filter(experiment__in=chosen))
    elif action == "retry":
        messages.success(
            request, f"Queued {counted(retry(chosen), 'failed or cancelled run')} again."
        )
    elif action == "delete":
        housekeeping.delete_experiments(project, chosen)
        messages.success(request, f"Deleted {counted(len(ids), 'experiment')}.")
        back = back if back.startswith(project.get_absolute_url()) else ""
    elif action == "tag":
        _tag(request, chosen)
    elif action in _FLAGS:
        chosen.update(**_FLAGS[action])
    return redirect(
        back if back[:1] == "/" and url_has_allowed_host_and_scheme(back, None) else project
    )


def _tag(request: HttpRequest, chosen: QuerySet[Experiment]) -> None:
    try:
        tags = TagsField().clean(request.POST.get("tags"))
    except forms.ValidationError as error:
        messages.error(request, error.messages[0])
        return
    for earlier in set(chosen.values_list("tags", flat=True)):
        chosen.filter(tags=earlier).update(tags=joined([*filter(None, earlier.split(",")), *tags]))
