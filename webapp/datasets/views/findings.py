"""The Findings tab, and its files."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from lmde_core.errors import InputError
from lmde_core.report.findings.page import findings_fragment
from lmde_core.report.findings.site import Site
from webapp.datasets.access import get_dataset
from webapp.datasets.findings import findings_file, findings_of, plan_of
from webapp.datasets.models import Dataset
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
        )
        context["findings"] = findings_fragment(findings, site)
    return render(request, "datasets/findings.html", context)


def _progress(dataset: Dataset) -> dict[str, object]:
    plan = plan_of(dataset)
    run = latest_run(dataset.project, plan)
    return {
        "steps": len(plan.steps),
        "steps_done": run.jobs.filter(state=Job.State.DONE).count() if run else 0,
        "workers": live_workers().filter(trains=True).exists(),
    }


def download(request: HttpRequest, dataset_id: int, name: str) -> HttpResponse:
    """If the dataset has changed since the link was shown, the tab says how things stand."""
    dataset = get_dataset(request, dataset_id)
    try:
        response = findings_file(dataset, user_of(request), name)
    except InputError:
        response = None
    return response or redirect("findings", dataset.pk)
