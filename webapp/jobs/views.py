"""The queue page."""

from collections import defaultdict
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from webapp.experiments.models import Experiment
from webapp.jobs.models import Job, Run
from webapp.jobs.queue import live_workers
from webapp.teams.access import visible_projects

_PAGE_SIZE = 50
_RECENT_JOBS = 500


def seconds_a_unit() -> float | None:
    """How long a unit of cost has lately taken one worker."""
    latest = Job.objects.filter(kind=Job.Kind.STEP, seconds__gt=0).order_by("-pk")[:_RECENT_JOBS]
    totals = latest.aggregate(seconds=Sum("seconds"), cost=Sum("cost"))
    return float(totals["seconds"] / totals["cost"]) if totals["cost"] else None


def queue_page(request: HttpRequest) -> HttpResponse:
    workers, rate = list(live_workers().filter(trains=True).order_by("name")), seconds_a_unit()
    active = Run.objects.filter(state__in=Run.ACTIVE, experiment__isnull=False)
    mine = set(visible_projects(request).values_list("pk", flat=True))
    ahead: dict[int, list[float]] = defaultdict(lambda: [0.0])  # each user's work up to each run
    rows: list[dict[str, Any]] = []
    fields = ("pk", "user", "project", "work", "work_done")
    for pk, user, project, work, done in active.order_by("priority", "pk").values_list(*fields):
        ahead[user].append(ahead[user][-1] + max(work - done, 0.0))
        if project in mine:
            rows.append({"run": pk, "position": len(ahead[user]) - 1, "work": ahead[user][-1]})
    page = Paginator(sorted(rows, key=lambda row: row["position"]), _PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    shown = Experiment.objects.filter(run__in=[row["run"] for row in page])
    experiments = {e.run_id: e for e in shown.select_related("run__user", "project").defer("spec")}
    for row in page:
        # Users take turns, so everyone else gets as much done meanwhile, if they have that much.
        work = sum(min(theirs[-1], row["work"]) for theirs in ahead.values())
        row["seconds"] = work * rate / len(workers) if rate and workers else None
        row["experiment"] = experiments.get(row["run"])
    others = sum(len(theirs) - 1 for theirs in ahead.values()) - len(rows)
    return render(request, "jobs/queue.html", {"page": page, "workers": workers, "others": others})
