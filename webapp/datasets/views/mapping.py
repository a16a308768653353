"""Saying which tier is what."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from webapp.common.forms import posted
from webapp.common.storage import ProjectStorage
from webapp.datasets.access import get_dataset
from webapp.datasets.mapping_form import MappingForm


def mapping_page(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    corpus = dataset.corpus()
    is_being_read = dataset.is_being_read()
    if not corpus.included or (is_being_read and request.method != "POST"):
        return redirect(dataset)
    store = ProjectStorage(dataset.project_id).workspace()
    form = MappingForm(corpus, store, dataset.tier_mapping(), posted(request))
    if form.is_valid() and is_being_read:
        form.add_error(None, "New files are being read. Send this again in a moment.")
    if form.is_valid():
        dataset.mapping = form.mapping.model_dump_json()
        dataset.save(update_fields=["mapping"])
        return redirect("new-experiment", dataset.pk)
    context = {"dataset": dataset, "corpus": corpus, "form": form, "tab": "mapping"}
    if not corpus.arrangement.pattern:
        context["pattern"] = corpus.likely_pattern()
    return render(request, "datasets/mapping.html", context)
