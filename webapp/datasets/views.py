from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from lmde_core import limits
from webapp.datasets.imports import queue_import, refresh_totals
from webapp.datasets.mapping_form import MappingForm
from webapp.datasets.models import Dataset
from webapp.forms import posted
from webapp.jobs.models import Run
from webapp.storage import ProjectStorage
from webapp.teams.access import get_project, user_of, visible_projects

_PAGE_SIZE = 100


class UploadForm(forms.Form):
    name = forms.CharField(
        label="Dataset name",
        max_length=120,
        required=False,
        help_text="Optional. Left empty, it comes from dataset.toml or the ZIP’s name.",
    )


def get_dataset(request: HttpRequest, dataset_id: int) -> Dataset:
    datasets = Dataset.objects.select_related("project")
    return get_object_or_404(datasets, pk=dataset_id, project__in=visible_projects(request))


def new_dataset(request: HttpRequest, project_id: int) -> HttpResponse:
    return _upload(request, Dataset(project=get_project(request, project_id)))


def add_files(request: HttpRequest, dataset_id: int) -> HttpResponse:
    return _upload(request, get_dataset(request, dataset_id))


def _upload(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    form = UploadForm(posted(request))
    files = request.FILES.getlist("files")
    if form.is_valid() and not files:
        form.add_error(None, "Choose at least one file.")
    if not form.is_valid():
        context = {"dataset": dataset, "form": form, "limit": limits.UPLOAD_BYTES}
        return render(request, "datasets/upload.html", context)
    storage = ProjectStorage(dataset.project_id)
    stored = [(file.name or "", storage.keep(file.chunks()).name) for file in files]
    dataset.name = dataset.name or form.cleaned_data["name"]
    queue_import(dataset, user_of(request), stored)
    urls = {
        "more": reverse("add-files", args=[dataset.pk]),
        "next": reverse("reading", args=[dataset.pk]),
    }
    return redirect(urls["next"]) if request.accepts("text/html") else JsonResponse(urls)


def reading(request: HttpRequest, dataset_id: int) -> HttpResponse:
    """Waits for the workers to read the uploads, then leads on to the next thing to do."""
    dataset = get_dataset(request, dataset_id)
    polled = "HX-Request" in request.headers
    if dataset.is_being_read():
        context = {"dataset": dataset}
        return (
            HttpResponse(status=204)
            if polled
            else render(request, "datasets/reading.html", context)
        )
    unmapped = dataset.session_count and not dataset.mapping
    onward = reverse("mapping" if unmapped else "dataset", args=[dataset.pk])
    return HttpResponse(headers={"HX-Redirect": onward}) if polled else redirect(onward)


def dataset_page(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    if dataset.is_being_read():
        return redirect("reading", dataset.pk)
    corpus = dataset.corpus()
    context = {
        "dataset": dataset,
        "corpus": corpus,
        "mapping": dataset.tier_mapping(),
        "page": Paginator(corpus.sessions, _PAGE_SIZE).get_page(request.GET.get("page")),
        "failures": dataset.imports.filter(state=Run.State.FAILED).prefetch_related("uploads"),
    }
    return render(request, "datasets/dataset.html", context)


@require_POST
def remove_file(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    name, usable = request.POST.get("name", ""), "bad" not in request.POST
    with transaction.atomic():
        if dataset.files.filter(name=name, usable=usable).delete()[0]:
            refresh_totals(dataset)
            messages.success(request, f"Removed {name}. Finished experiments are not affected.")
    return redirect(dataset)


def mapping_page(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    corpus = dataset.corpus()
    if not corpus.tiers or dataset.is_being_read():
        return redirect(dataset)
    form = MappingForm(corpus, dataset.tier_mapping(), posted(request))
    if form.is_valid():
        dataset.mapping = form.mapping.model_dump_json()
        dataset.save(update_fields=["mapping"])
        return redirect("new-experiment", dataset.pk)
    context = {"dataset": dataset, "corpus": corpus, "form": form}
    return render(request, "datasets/mapping.html", context)
