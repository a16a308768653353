"""One session's timeline."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.gzip import gzip_page

from lmde_core import limits
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.sessions import Session
from lmde_core.errors import InputError
from lmde_core.media.beeps import find_beep
from lmde_core.report.timeline import extracted_rows, file_rows
from lmde_core.study.planning.timeline import timeline_plan
from lmde_core.study.steps.timeline_outputs import load_timeline_outputs
from lmde_core.study.timeline import load_streams
from webapp.common.forms import posted
from webapp.common.storage import ProjectStorage
from webapp.datasets.access import get_dataset
from webapp.datasets.arranging import rearrange
from webapp.datasets.file_forms import FilesForm
from webapp.datasets.views.agreement import compared_rows
from webapp.jobs.plans import ensure_computed
from webapp.teams.access import user_of


def _named(request: HttpRequest, corpus: Corpus) -> Session:
    """Names may hold any character, so they travel in the query."""
    for session in corpus.sessions:
        if session.name == request.GET.get("name", corpus.sessions[0].name):
            return session
    raise Http404


def session_page(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    corpus = dataset.corpus()
    session = _named(request, corpus)
    form = FilesForm([(session, file) for file in session.files], posted(request))
    if form.is_valid():
        rearrange(dataset, user_of(request), form.apply)
        messages.success(request, "Saved the offsets.")
        return redirect(request.get_full_path())
    names = [None, *(other.name for other in corpus.sessions), None]
    place = names.index(session.name)
    context = {
        "dataset": dataset,
        "session": session,
        "media": session.playable(),
        "form": form,
        "previous": names[place - 1],
        "next": names[place + 1],
    }
    return render(request, "datasets/session.html", context)


@gzip_page
def timeline_rows(request: HttpRequest, dataset_id: int) -> HttpResponse:
    """The files' own rows at once; with `extracted`, the workers' rows, or 202 until they exist."""
    dataset = get_dataset(request, dataset_id)
    session, mapping = _named(request, dataset.corpus()), dataset.tier_mapping()
    workspace = ProjectStorage(dataset.project_id).workspace()
    try:
        if "extracted" not in request.GET:
            compared = compared_rows(request, dataset, session) if "first" in request.GET else []
            if compared is None:
                return HttpResponse(status=202)
            own = file_rows(load_streams(session, mapping, workspace))
            return JsonResponse({"rows": compared + own})
        plan = timeline_plan(session, mapping)
        if not ensure_computed(dataset.project, user_of(request), plan):
            return HttpResponse(status=202)
        outputs = load_timeline_outputs(session, plan, workspace)
        return JsonResponse({"rows": extracted_rows(session, outputs), "notes": plan.notes})
    except InputError as error:
        return JsonResponse({"rows": [], "notes": [str(error)]})


def beep_after(request: HttpRequest, dataset_id: int, digest: str) -> HttpResponse:
    """The first beep or other sudden sound after the time `since` in a recording."""
    dataset = get_dataset(request, dataset_id)
    if not dataset.files.filter(digest=digest, usable=True).exists():
        raise Http404
    try:
        since = min(max(0.0, float(request.GET.get("since", 0))), limits.SESSION_SECONDS)
        beep = find_beep(ProjectStorage(dataset.project_id).locate(digest), since, True)
    except (ValueError, IndexError):  # not a time, or not a file with sound
        beep = None
    return JsonResponse({"beep": beep})
