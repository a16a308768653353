"""A dataset's files: their sessions, people and offsets, and their content."""

import posixpath
import re
from pathlib import PurePosixPath

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import StaticFile

from lmde_core import limits
from lmde_core.annotations.alignment import beep_offsets, likely_clocks
from lmde_core.annotations.arrangement import Arrangement, FileSettings
from lmde_core.annotations.formats.media import MEDIA_TYPES
from lmde_core.annotations.pairing import suggest_pattern
from lmde_core.annotations.readers import suffix
from lmde_core.wording import counted, some
from webapp.datasets.access import get_dataset
from webapp.datasets.file_forms import FilesForm, PatternForm
from webapp.datasets.imports import rearrange, remove_files
from webapp.downloads import attachment
from webapp.housekeeping import Freeing
from webapp.storage import ProjectStorage
from webapp.teams.access import user_of

_PAGE_SIZE = 100
# A paused player keeps its connection open, and would hold a server thread with it.
_MEDIA_PIECE = 4 * limits.MEGABYTE


def files_page(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset, user = get_dataset(request, dataset_id), user_of(request)
    corpus = dataset.corpus()
    files = {file.entry.name: (s, file) for s in corpus.sessions for file in s.files}
    page = Paginator(list(files.values()), _PAGE_SIZE).get_page(request.GET.get("page"))
    sent = request.POST.get("form")
    pattern = PatternForm(
        request.POST if sent == "pattern" else None, initial={"pattern": corpus.arrangement.pattern}
    )
    form = FilesForm(list(page), request.POST if sent == "files" else None)
    if pattern.is_valid():
        rearrange(dataset, user, lambda edits: edits.model_copy(update=pattern.cleaned_data))
        messages.success(
            request, f"The files now make {counted(dataset.session_count, 'session')}."
        )
        return redirect("files" if dataset.mapping else "reading", dataset.pk)
    if form.is_valid():
        rearrange(dataset, user, form.apply)
        messages.success(request, "Saved.")
        return redirect(request.get_full_path())
    media = [entry for entry in corpus.entries if entry.media and entry.media.channels]
    context = {
        "dataset": dataset,
        "corpus": corpus,
        "tab": "files",
        "page": page,
        "form": form,
        "pattern": pattern,
        "suggested": suggest_pattern(list(files)),
        "others": [e for e in corpus.entries if not e.problem and e.name not in files],
        "clocks": likely_clocks(corpus),
        "media_kinds": sorted({suffix(entry.name) for entry in media}),
        "media_count": len(media),
        "beep_count": sum(1 for entry in media if entry.media and entry.media.beep is not None),
    }
    return render(request, "datasets/files.html", context)


@require_POST
def align_on_beeps(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    corpus = dataset.corpus()
    clocks = {kind: request.POST.get(kind, "") for kind in likely_clocks(corpus)}
    offsets, left = beep_offsets(corpus, clocks)
    change = Arrangement(files={name: FileSettings(offset=at) for name, at in offsets.items()})
    rearrange(dataset, user_of(request), lambda edits: edits.under(change))
    messages.success(request, f"Aligned {counted(len(corpus.sessions) - len(left), 'session')}.")
    if left:
        messages.warning(
            request,
            f"Left as they were, since not every file has a beep to go by: {some(left, 12)}. "
            "Align them on their timelines.",
        )
    return redirect("files", dataset.pk)


@require_POST
def remove_file(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    name, usable = request.POST.get("name", ""), "bad" not in request.POST
    with Freeing(dataset.project_id), transaction.atomic():
        if remove_files(dataset, dataset.files.filter(name=name.replace("\0", ""), usable=usable)):
            rearrange(dataset, user_of(request), lambda edits: edits.without([name] * usable))
            removed = name if usable else f"the unreadable {name}"
            messages.success(request, f"Removed {removed}. Finished experiments are not affected.")
    return redirect("files" if usable else "reading", dataset.pk)


def original(request: HttpRequest, dataset_id: int, digest: str) -> HttpResponseBase:
    """A file as it was uploaded. Only media that has been probed is ever served inline."""
    dataset = get_dataset(request, dataset_id)
    if not (file := dataset.files.filter(digest=digest).first()):
        raise Http404
    path = ProjectStorage(dataset.project_id).locate(digest)
    if "play" not in request.GET or not (file.usable and suffix(file.name) in MEDIA_TYPES):
        return FileResponse(
            path.open("rb"),
            as_attachment=True,
            filename=re.sub(r"[\0-\x1f]", " ", PurePosixPath(file.name).name),
            content_type="application/octet-stream",
        )
    if wanted := re.fullmatch(r"bytes=(\d{1,15})-", request.headers.get("Range", "")):
        request.META["HTTP_RANGE"] += str(int(wanted[1]) + _MEDIA_PIECE - 1)
    headers = [("Content-Type", MEDIA_TYPES[suffix(file.name)]), ("Accept-Ranges", "bytes")]
    response: HttpResponseBase = WhiteNoiseMiddleware.serve(StaticFile(str(path), headers), request)
    return response


def settings_file(request: HttpRequest, dataset_id: int) -> HttpResponse:
    """The `dataset.toml` with which `lmde run` reads the same files in the same way."""
    dataset = get_dataset(request, dataset_id)
    corpus = dataset.corpus()
    mapping = dataset.known_mapping()
    # The file will be put beside the others, inside whatever folder their ZIP had around them.
    top = posixpath.commonprefix([e.name for e in corpus.entries if "/" in e.name and e.parts])
    arrangement = corpus.arrangement.inside(top[: top.find("/") + 1])
    changes = {"name": dataset.name, "mapping": mapping, "arrangement": arrangement}
    text = corpus.settings.model_copy(update=changes).as_toml()
    return attachment("dataset.toml", text)
