"""Jobs that read uploads."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from lmde_core.annotations.entries import Entry
from lmde_core.annotations.readers import suffix
from lmde_core.annotations.survey import (
    needs_other_columns,
    survey_archive,
    survey_file,
    with_chosen_columns,
)
from lmde_core.demo.files import write_demo
from lmde_core.interruption import checkpoint
from lmde_core.study.recipes import recipe
from webapp.datasets.imports import record_entries, record_rereadings
from webapp.datasets.models import Dataset, Upload
from webapp.experiments.launch import launch
from webapp.jobs.models import Job
from webapp.storage import ProjectStorage


def _survey(uploads: list[Upload], storage: ProjectStorage) -> Iterator[Entry]:
    for upload in uploads:
        checkpoint()
        path = storage.locate(upload.digest)
        if suffix(upload.name) == ".zip":
            yield from survey_archive(upload.name, path, storage.keep, storage.workspace())
        else:
            yield survey_file(upload.name, path.absolute, storage.workspace())


def import_uploads(job: Job) -> Callable[[], None]:
    uploads = list(job.run.uploads.order_by("pk"))
    entries = list(_survey(uploads, ProjectStorage(job.run.project_id)))

    def commit() -> None:
        record_entries(int(job.payload), job.run.user, entries)

    return commit


def reread_tables(job: Job) -> Callable[[], None]:
    corpus = Dataset.objects.get(pk=job.payload).corpus()
    stale = [entry for entry in corpus.entries if needs_other_columns(entry, corpus.arrangement)]
    store = ProjectStorage(job.run.project_id).workspace()
    entries = with_chosen_columns(stale, corpus.arrangement, store)
    return lambda: record_rereadings(int(job.payload), job.run.user, entries)


def import_demo(job: Job) -> Callable[[], None]:
    storage = ProjectStorage(job.run.project_id)
    with tempfile.TemporaryDirectory() as folder:
        write_demo(Path(folder, "demo"))
        archive = Path(shutil.make_archive(f"{folder}/demo", "zip", folder, "demo"))
        digest = storage.keep([archive.read_bytes()]).name
    upload = Upload(dataset_id=int(job.payload), run=job.run, name="demo.zip", digest=digest)
    entries = list(_survey([upload], storage))

    def commit() -> None:
        upload.save()
        dataset = record_entries(upload.dataset_id, job.run.user, entries)
        mapping = dataset.corpus().settings.mapping
        assert mapping is not None
        dataset.mapping = mapping.model_dump_json()
        dataset.save(update_fields=["mapping"])
        launch(dataset, job.run.user, recipe("default"), "First experiment")

    return commit
