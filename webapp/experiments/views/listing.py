"""A project's page: its datasets, its list of experiments, and what is done to several at once."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F, Max, Q, QuerySet, Window
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from lmde_core.errors import InputError
from lmde_core.wording import counted
from webapp import housekeeping
from webapp.experiments import bulk
from webapp.experiments.models import Experiment
from webapp.experiments.searching import matching_ids
from webapp.forms import number
from webapp.jobs.models import Run
from webapp.teams.access import get_project, user_of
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


def _filtered(project: Project, query: QueryDict) -> QuerySet[Experiment]:
    show = query.get("show", "")
    experiments = project.experiments.filter(archived=show == "archived")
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
    words, tag = query.get("q", "").split()[:10], query.get("tag", "").strip()
    ids = matching_ids(_filtered(project, query).order_by(*order, "-pk"), words, tag)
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
        "everything": " ".join(map(str, ids)),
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
    """On the ticked experiments, on all that the list held when it was drawn, or on a batch."""
    action, back = request.POST.get("action", ""), request.POST.get("back", "")
    project = get_project(request, project_id, Role.VIEWER if action == "compare" else Role.EDITOR)
    asked = _asked_for(project, request.POST)
    ids = sorted(asked.intersection(project.experiments.values_list("pk", flat=True)))
    chosen = Experiment.objects.filter(pk__in=ids)
    if gone := len(asked) - len(ids):
        messages.warning(request, f"{counted(gone, 'experiment')} had been deleted meanwhile.")
    try:
        if not asked:
            raise InputError("tick the experiments first")
        if action == "clone":
            bulk.check_not_archived(chosen)
        if ids and action in ("compare", "clone"):
            return redirect(reverse(action, args=[project.pk], query={"e": ids}))
        if ids:
            messages.success(request, _perform(request, project, action, chosen))
    except InputError as error:
        messages.error(request, f"Nothing was done: {error}.")
    if (action == "delete" or gone) and not back.startswith(project.get_absolute_url()):
        return redirect(project)  # the page that asked may be no more
    return redirect(
        back if back[:1] == "/" and url_has_allowed_host_and_scheme(back, None) else project
    )


def _asked_for(project: Project, sent: QueryDict) -> set[int]:
    if "batch" in sent:
        members = project.experiments.filter(batch=number(sent.get("batch")))
        return set(members.values_list("pk", flat=True))
    return set(map(number, [*sent.getlist("e"), *sent.get("everything", "").split()])) - {0}


def _perform(
    request: HttpRequest, project: Project, action: str, chosen: QuerySet[Experiment]
) -> str:
    if action == "cancel":
        return bulk.cancel(chosen)
    if action == "retry":
        return bulk.retry(chosen, user_of(request))
    if action == "tag":
        return bulk.tag(chosen, request.POST.get("tags", ""))
    if action == "delete":
        count = chosen.count()
        housekeeping.delete_experiments(project, chosen)
        return f"Deleted {counted(count, 'experiment')}."
    if action in bulk.FLAGS:
        return bulk.flag(chosen, action)
    raise InputError("press the button for what to do with them")
