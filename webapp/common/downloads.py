"""Files that are made on request."""

import codecs
import re
from collections.abc import Iterable
from itertools import chain

from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from lmde_core.report.export import exported
from lmde_core.report.sections import Section


def attachment(name: str, content: str | bytes) -> HttpResponse:
    """Never shown as a page. CSV gets the mark by which Excel knows UTF-8."""
    if isinstance(content, str):
        content = content.encode("utf-8-sig" if name.endswith(".csv") else "utf-8", "replace")
    return HttpResponse(content, "application/octet-stream", headers=_headers(name))


def streamed_csv(name: str, pieces: Iterable[bytes]) -> StreamingHttpResponse:
    """The same, for one that may be too large to hold."""
    content = chain([codecs.BOM_UTF8], pieces)
    return StreamingHttpResponse(content, "application/octet-stream", headers=_headers(name))


def _headers(name: str) -> dict[str, str]:
    disposition = content_disposition_header(True, "".join(filter(str.isprintable, name)))
    return {"Content-Disposition": disposition or "attachment"}


def exhibit_file(shown: Iterable[Section], name: str) -> HttpResponse:
    """A figure's or table's data, as NAME.csv or NAME.tex."""
    if parts := re.fullmatch(r"(.+)\.(csv|tex)", name):
        for exhibit in (exhibit for section in shown for exhibit in section.exhibits):
            if exhibit.name == parts[1]:
                return attachment(name, exported(exhibit.content, parts[2]))
    raise Http404("There is no such file.")
