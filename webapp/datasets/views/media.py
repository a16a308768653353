"""A stored file, to download or to play."""

import re
from pathlib import PurePosixPath

from django.http import FileResponse, Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import StaticFile

from lmde_core import limits
from lmde_core.annotations.entries import Entry
from lmde_core.annotations.formats.media import MEDIA_TYPES
from lmde_core.annotations.readers import suffix
from webapp.datasets.access import get_dataset
from webapp.datasets.models import Dataset
from webapp.forms import number
from webapp.storage import ProjectStorage

# A paused player keeps its connection open, and would hold a server thread with it.
_MEDIA_PIECE = 4 * limits.MEGABYTE


def _stored(request: HttpRequest, dataset: Dataset, digest: str) -> Entry:
    """With `version`, a file as an experiment has it, even if the dataset no longer does."""
    if "version" in request.GET:
        snapshot = get_object_or_404(dataset.snapshots, pk=number(request.GET["version"]))
        entries = [entry for entry in snapshot.corpus().entries if entry.digest == digest]
    else:
        files = dataset.file_versions.filter(digest=digest).order_by("-usable", "state")
        entries = [file.content for file in files[:1]]
    if not entries:
        raise Http404
    return entries[0]


def original(request: HttpRequest, dataset_id: int, digest: str) -> HttpResponseBase:
    """A file as it was uploaded. Only media that has been probed is ever served inline."""
    dataset = get_dataset(request, dataset_id)
    file = _stored(request, dataset, digest)
    path = ProjectStorage(dataset.project_id).locate(digest)
    if "play" not in request.GET or not file.media:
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
