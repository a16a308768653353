"""A batch's overview."""

from collections import Counter, defaultdict
from statistics import mean
from typing import Any

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django_htmx.http import HttpResponseClientRefresh

from lmde_core.report.batch import Point, batch_sections
from lmde_core.report.pages import sections_fragment
from webapp.experiments.models import Batch
from webapp.experiments.outputs import exhibit_file
from webapp.experiments.views.listing import listing
from webapp.jobs.models import Run
from webapp.teams.access import get_project


def batch_page(request: HttpRequest, batch_id: int, name: str = "") -> HttpResponse:
    batch = get_object_or_404(Batch, pk=batch_id)
    project, runs = get_project(request, batch.project_id), batch.experiments
    fields = ("pk", "dataset__name", "validation_basis", "varied", "validation", "upa")
    finished = list(runs.exclude(validation=None).order_by("pk").values_list(*fields))
    series: dict[str, str] = {}
    for _, dataset, basis, *_ in finished:
        if basis not in series:
            series[basis] = (
                dataset if dataset not in series.values() else f"{dataset}, set {len(series) + 1}"
            )
    points = {
        pk: Point(series[basis], varied, score or 0.0, upa)
        for pk, _, basis, varied, score, upa in finished
    }
    shown = batch_sections([*points.values()], dict(batch.grid) if points else {})
    if name:
        return exhibit_file(shown, name)
    query = request.GET.copy()
    query["batch"] = str(batch.pk)
    counts = dict(runs.values_list("run__state").annotate(Count("pk")))
    active = sum(counts.get(state, 0) for state in Run.ACTIVE)
    if "HX-Request" in request.headers and not active:
        return HttpResponseClientRefresh()
    context = listing(project, query, "-validation") | {
        "batch": batch,
        "counts": counts,
        "total": sum(counts.values()),
        "active": active,
        "winners": _winners(points),
        "sections": sections_fragment(shown, request.path),
    }
    return render(request, "experiments/batch.html", context)


def _winners(points: dict[int, Point]) -> list[dict[str, Any]]:
    """Each series' best settings on validation. Seeds are averaged: the luckiest is no better."""
    runs: dict[tuple[str, str], list[int]] = defaultdict(list)
    for pk, point in points.items():
        settings = (
            f"{name} {value}" for name, value in sorted(point.settings.items()) if name != "Seed"
        )
        runs[point.series, ", ".join(settings)].append(pk)
    rivals = Counter(series for series, _ in runs)
    best: dict[str, dict[str, Any]] = {}
    for (series, words), ids in runs.items():
        score = mean(points[pk].validation for pk in ids)
        if rivals[series] > 1 and score > best.get(series, {}).get("validation", -1):
            upa = mean(points[pk].upa or 0.0 for pk in ids)
            best[series] = {
                "series": series,
                "settings": words,
                "validation": score,
                "upa": upa,
                "ids": ids,
            }
    return list(best.values())
