"""Files that are made on request."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header


def attachment(name: str, content: str | bytes) -> HttpResponse:
    """Never shown as a page. CSV gets the mark by which Excel knows UTF-8."""
    if isinstance(content, str):
        content = content.encode("utf-8-sig" if name.endswith(".csv") else "utf-8", "replace")
    disposition = content_disposition_header(True, "".join(filter(str.isprintable, name)))
    headers = {"Content-Disposition": disposition or "attachment"}
    return HttpResponse(content, "application/octet-stream", headers=headers)
