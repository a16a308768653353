"""A dataset's sessions, their backchannels and the cues around them."""

from functools import lru_cache
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from lmde_core.annotations.mapping import TierMapping
from lmde_core.corpus.arrangement import Arrangement, SessionSettings
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.directions import check_mapping, directions_of
from lmde_core.corpus.sessions import Session
from lmde_core.corpus.tier_names import listeners_tiers
from lmde_core.errors import InputError
from lmde_core.features.words.parsers import installed_version
from lmde_core.pipeline.graph import Plan
from lmde_core.report.export import exported
from lmde_core.report.figures import co_occurrence
from lmde_core.report.pages import histograms_fragment
from lmde_core.study.planning.preparation import description_plan
from lmde_core.study.steps.describe import Description
from lmde_core.wording import counted, some
from webapp import housekeeping
from webapp.datasets.access import get_dataset
from webapp.datasets.arranging import changing, rearrange
from webapp.datasets.models import Dataset
from webapp.datasets.versions import remove_files
from webapp.downloads import attachment
from webapp.jobs.plans import ensure_computed
from webapp.renaming import rename
from webapp.storage import ProjectStorage
from webapp.teams.access import user_of

_PAGE_SIZE = 100
_CHANGES = {
    "exclude": ("Excluded", SessionSettings(exclude=True)),
    "include": ("Included", SessionSettings(exclude=False)),
    "swap": ("Swapped the roles in", SessionSettings(swap=True)),
    "unswap": ("Restored the roles in", SessionSettings(swap=False)),
}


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


@require_POST
def change_sessions(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset, action = get_dataset(request, dataset_id), request.POST.get("action", "")
    names = set(request.POST.getlist("session"))
    chosen = [session for session in dataset.corpus().sessions if session.name in names]
    try:
        with housekeeping.Freeing(dataset.project_id), transaction.atomic():
            if gone := names - {session.name for session in chosen}:
                raise InputError(f"{some(sorted(gone))} has since been renamed or removed")
            if not chosen:
                raise InputError("tick the sessions first")
            if action == "delete":
                _delete(request, dataset, chosen)
            elif action in _CHANGES:
                done, setting = _CHANGES[action]
                change = Arrangement(sessions=dict.fromkeys(names, setting))
                rearrange(dataset, user_of(request), lambda edits: edits.under(change))
                if action == "swap" and (mapping := dataset.tier_mapping()):
                    check_mapping(dataset.corpus(), mapping)
                messages.success(request, f"{done} {counted(len(chosen), 'session')}.")
    except InputError as error:
        messages.error(request, f"Nothing was changed: {error}.")
    return redirect(dataset)


def _delete(request: HttpRequest, dataset: Dataset, sessions: list[Session]) -> None:
    names = {session.name for session in sessions}
    files = {file.entry.name for session in sessions for file in session.files}
    others = (s for s in dataset.corpus().sessions if s.name not in names)
    if shared := files & {file.entry.name for session in others for file in session.files}:
        raise InputError(f"{some(sorted(shared))} holds other sessions too; exclude these instead")
    digests = {file.entry.digest for session in sessions for file in session.files}
    copies = {file.entry.base_name for session in sessions for file in session.files}
    # A session lists only one of a file's identical copies.
    files |= {
        e.name for e in dataset.corpus().entries if e.digest in digests and e.base_name in copies
    }
    with changing(dataset.pk, user_of(request)) as change:
        remove_files(change, dataset.files.filter(name__in=files, usable=False))
        remove_files(change, dataset.files.filter(name__in=files))
    messages.success(
        request, f"Deleted {counted(len(names), 'session')}. Finished experiments are not affected."
    )


@require_POST
def change_dataset(request: HttpRequest, dataset_id: int) -> HttpResponse:
    is_renaming = request.POST.keys().isdisjoint(["delete", "archive"])
    dataset = get_dataset(request, dataset_id, even_archived=not is_renaming)
    if is_renaming:
        rename(request, dataset)
    elif "delete" in request.POST:
        messages.success(request, f"Deleted {dataset}.")
        housekeeping.delete_dataset(dataset)
        return redirect(dataset.project)
    elif request.POST["archive"] == "yes":
        Dataset.objects.filter(pk=dataset.pk).update(archived=True)
        messages.success(request, f"Archived {dataset}. Runs that were already queued go on.")
    else:
        Dataset.objects.filter(pk=dataset.pk).update(archived=False)
        messages.success(request, f"Restored {dataset}.")
    return redirect(dataset)
