"""Jobs that read uploads."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.entries import FileEntry
from lmde_core.corpus.survey import survey_again, survey_archive, survey_file
from lmde_core.demo.files import write_demo
from lmde_core.study.recipes import recipe
from webapp.common.storage import ProjectStorage
from webapp.datasets.arranging import tables_to_reread
from webapp.datasets.models import Dataset, Upload
from webapp.datasets.versions import record_rereadings, record_uploads
from webapp.experiments.launch import launch
from webapp.jobs.models import Job
from webapp.teams.models import Role


def _survey(upload: Upload, storage: ProjectStorage) -> list[FileEntry]:
    path = storage.locate(upload.digest)
    if upload.is_archive:
        return list(survey_archive(upload.name, path, storage.keep, storage.workspace()))
    return [survey_file(upload.name, path.absolute, storage.workspace())]


def import_uploads(job: Job) -> Callable[[], None]:
    storage = ProjectStorage(job.run.project_id)
    found = {upload: _survey(upload, storage) for upload in job.run.uploads.order_by("pk")}

    def commit() -> None:
        record_uploads(int(job.payload), job.run.user, found)

    return commit


def reread_tables(job: Job) -> Callable[[], None]:
    return _read_again(job, tables_to_reread)


def renew_readings(job: Job) -> Callable[[], None]:
    return _read_again(job, lambda corpus: corpus.read_by_older_readers)


def _read_again(job: Job, choose: Callable[[Corpus], list[FileEntry]]) -> Callable[[], None]:
    corpus = Dataset.objects.get(pk=job.payload).corpus()
    store = ProjectStorage(job.run.project_id).workspace()
    entries = [survey_again(entry, corpus.arrangement, store) for entry in choose(corpus)]
    return lambda: record_rereadings(int(job.payload), job.run.user, entries)


def import_demo(job: Job) -> Callable[[], None]:
    storage = ProjectStorage(job.run.project_id)
    with tempfile.TemporaryDirectory() as folder:
        write_demo(Path(folder, "demo"))
        archive = Path(shutil.make_archive(f"{folder}/demo", "zip", folder, "demo"))
        digest = storage.keep([archive.read_bytes()]).name
    upload = Upload(dataset_id=int(job.payload), run=job.run, name="demo.zip", digest=digest)
    entries = _survey(upload, storage)

    def commit() -> None:
        upload.save()
        dataset = record_uploads(upload.dataset_id, job.run.user, {upload: entries})
        mapping = dataset.corpus().settings.mapping
        assert mapping is not None
        dataset.mapping = mapping.model_dump_json()
        dataset.save(update_fields=["mapping"])
        editors = dataset.project.members.filter(role__gte=Role.EDITOR, user__is_active=True)
        if editors.filter(user=job.run.user, project__archived=False) and not dataset.archived:
            launch(dataset, job.run.user, recipe("default"), "First experiment")

    return commit
