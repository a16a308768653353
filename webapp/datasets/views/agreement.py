"""How well two coders of a dataset agree."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from lmde_core.corpus.coder_pairs import likely_pairs
from lmde_core.corpus.sessions import Session
from lmde_core.errors import InputError
from lmde_core.features.recording import Loader
from lmde_core.report.agreement.page import agreement_fragment, agreement_rows
from lmde_core.report.timeline import Row
from lmde_core.study.agreement import TierAgreement
from webapp.common.storage import ProjectStorage
from webapp.datasets.access import get_dataset
from webapp.datasets.agreement import AgreementForm, agreement_file
from webapp.datasets.models import Dataset

_PAGE_SIZE = 100


def agreement_page(request: HttpRequest, dataset_id: int, name: str = "") -> HttpResponse:
    """With `name`, one of its files, or the page until that is ready."""
    dataset = get_dataset(request, dataset_id)
    if dataset.is_being_read():
        return redirect("reading", dataset.pk)
    corpus = dataset.corpus()
    pairs = [] if "first" in request.GET else likely_pairs(corpus, dataset.known_mapping())
    form = AgreementForm(corpus, request.GET, pairs[0] if pairs else None)
    context: dict[str, Any] = {"dataset": dataset, "corpus": corpus, "tab": "findings"}
    result, is_waiting = None, False
    if form.is_valid():
        try:
            result = form.result(request, dataset)
            is_waiting = result is None
        except InputError as error:
            context["trouble"] = str(error)
    if "HX-Request" in request.headers:
        return HttpResponse(status=204) if is_waiting else HttpResponseClientRefresh()
    if result and name:
        return agreement_file(result, name)
    if result:
        context |= _shown(request, dataset, result, form.query())
    context |= {"form": form, "pairs": pairs, "is_waiting": is_waiting}
    return render(request, "datasets/agreement.html", context)


def _shown(
    request: HttpRequest, dataset: Dataset, result: TierAgreement, query: str
) -> dict[str, Any]:
    page = Paginator(result.agreement.disagreements, _PAGE_SIZE).get_page(request.GET.get("page"))
    here, timeline = (reverse(route, args=[dataset.pk]) for route in ("agreement", "session"))
    fragment = agreement_fragment(result, list(page), here, query, timeline)
    return {"page": page, "query": query, "fragment": fragment}


def compared_rows(request: HttpRequest, dataset: Dataset, session: Session) -> list[Row] | None:
    """For a timeline whose query names two tiers. None until the workers have compared them."""
    form = AgreementForm(dataset.corpus(), request.GET)
    if not form.is_valid():
        return []
    result = form.result(request, dataset)
    if result is None:
        return None
    if all(each.name != session.name for each in result.setup.sessions):
        return []
    loader = Loader(ProjectStorage(dataset.project_id).workspace(), None)
    streams = [session.find(name) for name in (result.setup.first, result.setup.second)]
    tiers = {stream.name: loader.tier(stream.source()) for stream in streams if stream}
    return agreement_rows(result, session.name, tiers)
