"""Writes uploaded files into a project's storage as they arrive, so that none is ever copied."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest
from django.http.multipartparser import MultiPartParserError

from webapp.common.storage import UPLOAD_PREFIX, Draft, ProjectStorage


class ReceivedFile(UploadedFile):  # type: ignore[type-arg]
    """Django closes it with the request, which discards the draft unless a view has kept it."""

    def __init__(self, draft: Draft, name: str | None, size: int) -> None:
        super().__init__(draft.stream, name, size=size)
        self.draft, self.digest = draft, draft.digest

    def close(self) -> None:
        self.draft.close()


class _IntoStorage(FileUploadHandler):
    def __init__(self, storage: ProjectStorage) -> None:
        super().__init__()
        self._storage = storage
        self.drafts: list[Draft] = []

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self.drafts.append(Draft(self._storage, UPLOAD_PREFIX))

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.drafts[-1].write(raw_data)

    def file_complete(self, file_size: int) -> ReceivedFile:
        self.drafts[-1].stream.seek(0)
        return ReceivedFile(self.drafts[-1], self.file_name, file_size)

    def upload_interrupted(self) -> None:
        raise MultiPartParserError("it ends in the middle of a file")


def receive_files(request: HttpRequest, project_id: int) -> None:
    """Read the body into `request.POST` and `request.FILES`. A failure leaves nothing behind."""
    handler = _IntoStorage(ProjectStorage(project_id))
    request.upload_handlers = [handler]
    try:
        request.FILES  # noqa: B018
    except Exception:
        for draft in handler.drafts:
            draft.close()
        raise
