"""A dataset's sessions, their backchannels and the cues around them."""

from functools import lru_cache
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh

from lmde_core.annotations.mapping import TierMapping
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.directions import directions_of
from lmde_core.corpus.sessions import Session
from lmde_core.corpus.tier_names import listeners_tiers
from lmde_core.errors import InputError
from lmde_core.features.words.parsers import installed_version
from lmde_core.pipeline.graph import Plan
from lmde_core.report.export import exported
from lmde_core.report.histograms import co_occurrence, histograms_fragment
from lmde_core.study.description import Description
from lmde_core.study.planning.preparation import description_plan
from webapp.common.downloads import attachment
from webapp.common.storage import ProjectStorage
from webapp.datasets.access import get_dataset
from webapp.datasets.models import Dataset
from webapp.jobs.plans import ensure_computed
from webapp.teams.access import user_of

_PAGE_SIZE = 100


def dataset_page(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    if dataset.is_being_read():
        return redirect("reading", dataset.pk)
    corpus, mapping = dataset.corpus(), dataset.tier_mapping()
    context = _described(request, dataset, corpus, mapping) if mapping and corpus.included else {}
    if "HX-Request" in request.headers:
        return HttpResponse(status=204) if "counting" in context else HttpResponseClientRefresh()
    if (number := request.GET.get("histogram")) and "description" in context:
        for place, histogram in enumerate(context["description"].histograms, 1):
            if str(place) == number:
                return attachment(f"around-{place}.csv", exported(co_occurrence(histogram), "csv"))
    page = Paginator(corpus.sessions, _PAGE_SIZE).get_page(request.GET.get("page"))
    context |= {
        "dataset": dataset,
        "corpus": corpus,
        "mapping": mapping,
        "tab": "overview",
        "page": page,
        "rows": [_row(session, mapping, context.get("description")) for session in page],
        "failures": dataset.failed_uploads(),
    }
    return render(request, "datasets/dataset.html", context)


@lru_cache(maxsize=8)
def _plan(corpus: Corpus, mapping: str, parser: str | None) -> Plan:
    return description_plan(corpus, TierMapping.model_validate_json(mapping))


def _described(
    request: HttpRequest, dataset: Dataset, corpus: Corpus, mapping: TierMapping
) -> dict[str, Any]:
    try:
        plan = _plan(corpus, mapping.model_dump_json(), installed_version(mapping.language))
        if not ensure_computed(dataset.project, user_of(request), plan):
            return {"counting": True, "notes": plan.notes}
    except InputError as error:
        return {"trouble": str(error)}
    output = ProjectStorage(dataset.project_id).workspace().load([*plan.steps][-1])
    description = Description.model_validate(output.facts)
    return {
        "description": description,
        "total": description.total(),
        "histograms": histograms_fragment(description),
        "notes": plan.notes,
    }


def _row(
    session: Session, mapping: TierMapping | None, description: Description | None
) -> dict[str, Any]:
    if mapping is None:
        return {"session": session, "directions": [{}]}
    wanted = [*mapping.target.tier, *mapping.speaker.tiers(), *mapping.conditions()]
    directions = [
        {
            "listener": listeners_tiers(session, direction, mapping),
            "lacks": [name for name in wanted if name not in direction.sources],
            "count": description and description.sessions.get(direction.name),
        }
        for direction in directions_of(session, mapping)
    ]
    return {"session": session, "directions": directions}
