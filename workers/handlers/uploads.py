"""Reads uploaded files into their dataset."""

from collections.abc import Iterator, Sequence

from lmde_core.annotations.archive import members, open_archive
from lmde_core.corpus.entries import FileEntry
from lmde_core.corpus.survey import survey_archive, survey_file
from lmde_core.errors import InputError
from lmde_core.interruption import checkpoint
from webapp.common.storage import ProjectStorage
from webapp.datasets.kinds import IMPORT, DatasetPayload
from webapp.datasets.models import Upload
from webapp.datasets.versions import record_uploads
from webapp.jobs.models import Job
from workers.handlers import Commit, handles


@handles(IMPORT)
def import_uploads(job: Job, payload: DatasetPayload) -> Commit:
    uploads = list(job.run.uploads.order_by("pk"))
    found = survey_uploads(uploads, ProjectStorage(job.run.project_id))

    def commit() -> None:
        record_uploads(payload.dataset_id, job.run.user, dict(zip(uploads, found, strict=True)))

    return commit


def survey_uploads(uploads: Sequence[Upload], storage: ProjectStorage) -> list[list[FileEntry]]:
    """The files that each upload holds."""
    total = sum(_file_count(upload, storage) for upload in uploads)
    found = []
    done = 0
    for upload in uploads:
        entries = []
        for entry in _survey(upload, storage):
            entries.append(entry)
            done += 1
            checkpoint(done / total)
        found.append(entries)
    return found


def _survey(upload: Upload, storage: ProjectStorage) -> Iterator[FileEntry]:
    path = storage.locate(upload.digest)
    if upload.is_archive:
        yield from survey_archive(upload.name, path, storage.keep, storage.workspace())
    else:
        yield survey_file(upload.name, path.absolute, storage.workspace())


def _file_count(upload: Upload, storage: ProjectStorage) -> int:
    if not upload.is_archive:
        return 1
    try:
        with open_archive(storage.locate(upload.digest)) as archive:
            return len(members(archive))
    except InputError:  # the survey then describes the ZIP itself
        return 1
