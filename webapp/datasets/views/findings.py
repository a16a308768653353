"""The Findings tab, and its files."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from lmde_core.errors import InputError
from lmde_core.report.findings.page import findings_fragment
from lmde_core.report.findings.site import Site
from lmde_core.study.tidy.tables import TIDY_TABLES
from webapp.datasets.access import get_dataset
from webapp.datasets.findings import findings_file, findings_of, plan_of, tidy_table
from webapp.datasets.models import Dataset
from webapp.datasets.views.fixes import offered_fixes
from webapp.jobs.models import Job
from webapp.jobs.plans import latest_run
from webapp.jobs.queue import live_workers
from webapp.teams.access import user_of


def findings_page(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    if dataset.is_being_read():
        return redirect("reading", dataset.pk)
    context: dict[str, object] = {"dataset": dataset, "corpus": dataset.corpus(), "tab": "findings"}
    findings = None
    try:
        findings = findings_of(dataset, user_of(request))
        if findings is None:
            context |= _progress(dataset)
    except InputError as error:
        context["trouble"] = str(error)
    if "HX-Request" in request.headers:
        if "steps" not in context:
            return HttpResponseClientRefresh()
        return render(request, "datasets/findings_progress.html", context)
    if findings:
        site = Site(
            files=reverse("findings-file", args=[dataset.pk, "_"])[:-1],
            timeline=reverse("session", args=[dataset.pk]),
            curve=request.GET.get("curve", ""),
            tables=tuple(TIDY_TABLES),
        )
        context["findings"] = findings_fragment(findings, site)
        context["fixes"] = offered_fixes(findings)
    return render(request, "datasets/findings.html", context)


def _progress(dataset: Dataset) -> dict[str, object]:
    plan = plan_of(dataset)
    run = latest_run(dataset.project, plan)
    return {
        "steps": len(plan.steps),
        "steps_done": run.jobs.filter(state=Job.State.DONE).count() if run else 0,
        "workers": live_workers().filter(trains=True).exists(),
    }


def download(request: HttpRequest, dataset_id: int, name: str) -> HttpResponseBase:
    """If the dataset has changed since the link was shown, the tab says how things stand."""
    dataset = get_dataset(request, dataset_id)
    if name in TIDY_TABLES:
        return _download_table(request, dataset, name)
    try:
        response = findings_file(dataset, user_of(request), name)
    except InputError:
        response = None
    return response or redirect("findings", dataset.pk)


def _download_table(request: HttpRequest, dataset: Dataset, name: str) -> HttpResponseBase:
    try:
        if table := tidy_table(dataset, user_of(request), name):
            return table
    except InputError as error:
        messages.error(request, f"There is no {name}. {error}")
        return redirect("findings", dataset.pk)
    context = {"dataset": dataset, "corpus": dataset.corpus(), "tab": "findings", "name": name}
    waiting = render(request, "datasets/findings_table.html", context, status=202)
    waiting["Refresh"] = "1"
    return waiting
