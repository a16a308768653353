"""Sending files, and waiting for them to be read."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from lmde_core import limits
from lmde_core.errors import InputError
from webapp.common.forms import Form, number, posted
from webapp.datasets.access import get_dataset
from webapp.datasets.history import UploadResult
from webapp.datasets.imports import accept_uploads
from webapp.datasets.models import Dataset
from webapp.jobs.models import Run
from webapp.teams.access import get_project, user_of
from webapp.teams.models import Role


class UploadForm(Form):
    name = forms.CharField(
        label="Dataset name",
        max_length=120,
        required=False,
        help_text="Optional. Left empty, it comes from dataset.toml or the ZIP’s name.",
    )


def new_dataset(request: HttpRequest, project_id: int) -> HttpResponse:
    return _upload(request, Dataset(project=get_project(request, project_id, Role.EDITOR)))


def add_files(request: HttpRequest, dataset_id: int) -> HttpResponse:
    return _upload(request, get_dataset(request, dataset_id, Role.EDITOR))


def _upload(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    form = UploadForm(posted(request))
    files = request.FILES.getlist("files")
    if form.is_valid() and not files:
        form.add_error(None, "Choose at least one file.")
    if form.is_valid():
        dataset.name = dataset.name or form.cleaned_data["name"]
        try:
            run = accept_uploads(dataset, user_of(request), files)
        except InputError as error:
            form.add_error(None, f"Nothing was kept: {error}.")
    if not form.is_valid():
        if form.is_bound and not request.accepts("text/html"):
            return JsonResponse({"detail": " ".join(map(str, form.non_field_errors()))}, status=400)
        context = {"dataset": dataset, "form": form, "limit": limits.UPLOAD_BYTES}
        return render(request, "datasets/upload.html", context)
    # The page sends many files in several requests, which are reported on together.
    since = f"?since={number(request.GET.get('since')) or run.pk}"
    urls = {
        "more": reverse("add-files", args=[dataset.pk]) + since,
        "next": reverse("reading", args=[dataset.pk]) + since,
    }
    return redirect(urls["next"]) if request.accepts("text/html") else JsonResponse(urls)


def _percent_read(dataset: Dataset) -> int:
    runs = dataset.imports.filter(state__in=Run.ACTIVE)
    return sum(run.percent for run in runs) // max(len(runs), 1)


def reading(request: HttpRequest, dataset_id: int) -> HttpResponse:
    """Waits for the workers to read the uploads, then leads on to the next thing to do."""
    dataset = get_dataset(request, dataset_id)
    polled = "HX-Request" in request.headers
    if dataset.is_being_read():
        template = "datasets/reading_progress.html" if polled else "datasets/reading.html"
        return render(request, template, {"dataset": dataset, "percent": _percent_read(dataset)})
    dataset.refresh_from_db()  # the reading may have ended since it was loaded
    page = "mapping" if dataset.session_count and not dataset.mapping else "dataset"
    if since := number(request.GET.get("since")):
        runs = dataset.imports.filter(pk__gte=since, user=user_of(request))
        outcome = UploadResult.of(dataset, list(runs))
        if summary := outcome.summary():
            messages.info(request, summary)
        if outcome.waiting or outcome.replacing:
            page = "uploads"
    onward = reverse(page, args=[dataset.pk])
    return HttpResponse(headers={"HX-Redirect": onward}) if polled else redirect(onward)
