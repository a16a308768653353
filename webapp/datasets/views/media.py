"""A stored file, to download or to play."""

import io
import re
from pathlib import Path, PurePosixPath

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header, quote_etag

from lmde_core.annotations.readers import suffix
from lmde_core.corpus.entries import FileEntry
from lmde_core.media.sound import MEDIA_TYPES
from webapp.common.forms import number
from webapp.common.storage import ProjectStorage
from webapp.datasets.access import get_dataset
from webapp.datasets.models import Dataset


class _Part(io.FileIO):
    """It can seek, so the server’s event loop sends it, and a paused player holds no thread."""

    def __init__(self, path: Path, span: range) -> None:
        super().__init__(path)
        self.seek(span.start)
        self._stop = span.stop

    def read(self, size: int | None = -1) -> bytes:
        left = self._stop - self.tell()
        return super().read(left if size is None or size < 0 else min(size, left))


def _wanted(header: str, size: int) -> range | None:
    """The bytes that a Range header asks for. None if it is one that RFC 9110 lets us ignore."""
    if not (found := re.fullmatch(r"bytes=(\d{0,20})-(\d{0,20})", header.strip().lower())):
        return None
    first, last = found.groups()
    if not first:
        return range(max(size - int(last), 0), size) if last else None
    if not last:
        return range(int(first), size)
    return range(int(first), min(int(last) + 1, size)) if int(first) <= int(last) else None


def _send(request: HttpRequest, path: Path, headers: dict[str, str]) -> HttpResponseBase:
    size, etag = path.stat().st_size, quote_etag(path.name)
    if unchanged := get_conditional_response(request, etag):
        return unchanged
    span = _wanted(request.headers.get("Range", ""), size)
    if span is None:
        span, status = range(size), 200
    elif span:
        status = 206
        headers = headers | {"Content-Range": f"bytes {span.start}-{span.stop - 1}/{size}"}
    else:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    response = HttpResponse() if request.method == "HEAD" else FileResponse(_Part(path, span))
    response.status_code = status
    del response["Content-Disposition"]  # Django's names the digest
    about = {"Accept-Ranges": "bytes", "ETag": etag, "Content-Length": str(len(span))}
    for name, value in (headers | about).items():
        response[name] = value
    return response


def _stored(request: HttpRequest, dataset: Dataset, digest: str) -> FileEntry:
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
    if "play" in request.GET and file.media:
        return _send(request, path, {"Content-Type": MEDIA_TYPES[suffix(file.name)]})
    name = re.sub(r"[\0-\x1f]", " ", PurePosixPath(file.name).name)
    headers = {
        "Content-Type": "application/octet-stream",
        "Content-Disposition": content_disposition_header(True, name) or "attachment",
    }
    return _send(request, path, headers)
