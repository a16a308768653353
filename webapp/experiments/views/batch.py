"""A batch's overview."""

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django_htmx.http import HttpResponseClientRefresh

from lmde_core.report.batch import batch_sections, best_settings
from lmde_core.report.pages import sections_fragment
from webapp.common.downloads import exhibit_file
from webapp.experiments.batches import batch_runs
from webapp.experiments.models import Batch
from webapp.experiments.views.listing import listing
from webapp.jobs.models import Run
from webapp.teams.access import get_project


def batch_page(request: HttpRequest, batch_id: int, name: str = "") -> HttpResponse:
    batch = get_object_or_404(Batch, pk=batch_id)
    project = get_project(request, batch.project_id)
    points, settings = batch_runs(batch)
    shown = batch_sections(points, settings)
    if name:
        return exhibit_file(shown, name)
    query = request.GET.copy()
    query["batch"] = str(batch.pk)
    counts = dict(batch.experiments.values_list("run__state").annotate(Count("pk")))
    active = sum(counts.get(state, 0) for state in Run.ACTIVE)
    if "HX-Request" in request.headers and not active:
        return HttpResponseClientRefresh()
    found = best_settings(points) if points else []
    context = listing(project, query, "-validation") | {
        "batch": batch,
        "counts": counts,
        "total": sum(counts.values()),
        "active": active,
        "winners": [v._asdict() | v.best[0]._asdict() for v in found if len(v.best) == 1],
        "ties": [verdict for verdict in found if len(verdict.best) > 1],
        "undecided": [verdict for verdict in found if not verdict.best],
        "sections": "" if active else sections_fragment(shown, request.path),
    }
    return render(request, "experiments/batch.html", context)
