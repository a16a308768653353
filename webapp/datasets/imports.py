"""Takes uploads in, for the workers to read."""

from collections.abc import Sequence

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from lmde_core.errors import InputError
from webapp.datasets.models import Dataset, Upload
from webapp.datasets.receiving import ReceivedFile
from webapp.jobs import queue
from webapp.jobs.models import Job, Run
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
    job = Job(kind=Job.Kind.IMPORT, title="Read the uploaded files", payload=str(dataset.pk))
    run = queue.submit(dataset.project, user, [job])
    dataset.imports.add(run)
    Upload.objects.bulk_create(
        Upload(dataset=dataset, run=run, name=name, digest=digest) for name, digest in files
    )
    return run


@transaction.atomic
def queue_demo(user: User) -> Project:
    User.objects.filter(pk=user.pk).update(has_had_demo=True)
    project = Project.start(user, "Demo (simulated)")
    dataset = Dataset.objects.create(project=project, name="Storytelling demo", simulated=True)
    job = Job(kind=Job.Kind.DEMO, title="Simulate the demo corpus", payload=str(dataset.pk))
    dataset.imports.add(queue.submit(project, user, [job]))
    return project
