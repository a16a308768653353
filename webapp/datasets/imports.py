"""Takes uploads in, and has the workers read a dataset's files."""

from collections.abc import Sequence

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from lmde_core.errors import InputError
from webapp.datasets.kinds import DEMO, IMPORT, DatasetPayload
from webapp.datasets.models import Dataset, Upload
from webapp.datasets.receiving import ReceivedFile
from webapp.jobs import queue
from webapp.jobs.models import Run
from webapp.jobs.registry import JobKind
from webapp.teams.models import Project, User


def accept_uploads(dataset: Dataset, user: User, files: Sequence["UploadedFile[bytes]"]) -> Run:
    """Store the files, and have the workers read them. Raises `InputError` if the disk is full."""
    try:
        stored = [(file.name or "", _keep(file)) for file in files]
    except OSError as error:
        raise InputError(f"the files could not be stored: {error.strerror}") from None
    return _queue_import(dataset, user, stored)


def _keep(file: "UploadedFile[bytes]") -> str:
    assert isinstance(file, ReceivedFile)  # as on every route that `webapp.bodies` lists
    return file.draft.keep().name


@transaction.atomic
def _queue_import(dataset: Dataset, user: User, files: Sequence[tuple[str, str]]) -> Run:
    if dataset.pk is None:
        dataset.save()
    run = queue_reading(IMPORT, dataset, user)
    Upload.objects.bulk_create(
        Upload(dataset=dataset, run=run, name=name, digest=digest) for name, digest in files
    )
    return run


@transaction.atomic
def queue_demo(user: User) -> Project:
    User.objects.filter(pk=user.pk).update(has_had_demo=True)
    project = Project.start(user, "Demo (simulated)")
    dataset = Dataset.objects.create(project=project, name="Storytelling demo", simulated=True)
    queue_reading(DEMO, dataset, user)
    return project


def queue_reading(kind: JobKind[DatasetPayload], dataset: Dataset, user: User) -> Run:
    """The dataset's pages wait until it has ended."""
    run = queue.submit(dataset.project, user, [kind.job(DatasetPayload(dataset_id=dataset.pk))])
    dataset.imports.add(run)
    return run
