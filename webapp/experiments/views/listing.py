"""The list of experiments on a project's or a batch's page: filtered, sorted and paged."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import F, Max, Q, QuerySet, Window
from django.http import QueryDict

from webapp.common.forms import number
from webapp.experiments.models import Experiment
from webapp.experiments.searching import matching_ids
from webapp.jobs.models import Run
from webapp.teams.models import Project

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
_NUMERIC = ("validation", "upa", "f1", "pk")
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
    is_descending = sort.startswith("-")
    order = [F(column).desc(nulls_last=True) if is_descending else F(column).asc(nulls_last=True)]
    basis = _BASES.get(column, ())
    if basis:
        newest = Window(Max("pk", filter=~Q(test_basis="")), partition_by=[*map(F, basis)])
        order.insert(0, newest.desc(nulls_last=True))
    words = query.get("q", "").split()[:10]
    tag = query.get("tag", "").strip()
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
        "columns": _column_heads(sort),
    }


def _column_heads(sort: str) -> list[dict[str, Any]]:
    """`order` is how the list is sorted now, and `sort` is what a click asks for."""
    heads = []
    for key, title in _COLUMNS.items():
        head = {"title": title, "number": key in _NUMERIC, "order": "", "sort": f"-{key}"}
        if sort == key:
            head["order"] = "ascending"
        elif sort == f"-{key}":
            head |= {"order": "descending", "sort": key}
        heads.append(head)
    return heads
