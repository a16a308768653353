"""The queue page."""

from collections.abc import Sequence
from typing import NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from webapp.common.forms import back_path
from webapp.jobs import forecast, queue
from webapp.jobs.models import Job, Run
from webapp.jobs.registry import all_kinds
from webapp.teams.access import get_project, user_of, visible_projects
from webapp.teams.models import Membership, Role

_PAGE_SIZE = 50


class Subject(NamedTuple):
    """What a run is for."""

    kind: str
    name: str
    url: str
    can_be_cancelled: bool


def _subjects(runs: Sequence[int]) -> dict[int, Subject]:
    subjects = {}
    for kind in all_kinds().values():
        if listing := kind.listing:
            own = Job.objects.filter(run__in=runs, kind=kind.name).values_list("run", flat=True)
            for run, link in listing.links(list(own)).items():
                subjects[run] = Subject(listing.label, *link, listing.can_be_cancelled)
    return subjects


def queue_page(request: HttpRequest) -> HttpResponse:
    workers = list(queue.live_workers().filter(trains=True).order_by("name"))
    everything = [*forecast.readings(), *forecast.turns(len(workers))]
    visible = set(visible_projects(request).values_list("pk", flat=True))
    mine = sorted((f for f in everything if f.project in visible), key=lambda f: f.position)
    page = Paginator(mine, _PAGE_SIZE).get_page(request.GET.get("page"))
    shown = [each.run for each in page]
    runs = Run.objects.select_related("user", "project").in_bulk(shown)
    subjects = _subjects(shown)
    editing = Membership.objects.filter(
        user=user_of(request), role__gte=Role.EDITOR, project__archived=False
    )
    context = {
        "page": page,
        "rows": [
            (runs[each.run], subjects[each.run], each)
            for each in page
            if each.run in runs and each.run in subjects  # unless it was just deleted
        ],
        "editable": set(editing.values_list("project", flat=True)),
        "workers": workers,
        "others": len(everything) - len(mine),
    }
    return render(request, "jobs/queue.html", context)


@require_POST
def cancel_run(request: HttpRequest) -> HttpResponse:
    """Cancel the run `run`, and return to the path `back`."""
    try:
        run = get_object_or_404(Run, pk=int(request.POST.get("run", "")))
    except ValueError:
        raise Http404 from None
    get_project(request, run.project_id)
    subject = _subjects([run.pk]).get(run.pk)
    if not subject or not subject.can_be_cancelled:
        raise Http404
    queue.cancel(run)
    if Run.objects.filter(pk=run.pk, state=Run.State.CANCELLED).exists():
        messages.success(request, f"Cancelled: {subject.kind.lower()} “{subject.name}”.")
    else:
        messages.info(request, f"“{subject.name}” had already ended.")
    return redirect(back_path(request) or "queue")
