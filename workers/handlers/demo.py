"""Simulates the demo corpus, reads it as an upload, and starts a first experiment."""

import shutil
import tempfile
from pathlib import Path

from lmde_core.demo.files import write_demo
from lmde_core.study.recipes import recipe
from webapp.common.storage import ProjectStorage
from webapp.datasets.kinds import DEMO, DatasetPayload
from webapp.datasets.models import Upload
from webapp.datasets.versions import record_uploads
from webapp.experiments.launch import launch
from webapp.jobs.models import Job
from webapp.teams.models import Role
from workers.handlers import Commit, handles
from workers.handlers.uploads import survey_uploads


@handles(DEMO)
def import_demo(job: Job, payload: DatasetPayload) -> Commit:
    storage = ProjectStorage(job.run.project_id)
    with tempfile.TemporaryDirectory() as folder:
        write_demo(Path(folder, "demo"))
        archive = Path(shutil.make_archive(f"{folder}/demo", "zip", folder, "demo"))
        digest = storage.keep([archive.read_bytes()]).name
    upload = Upload(dataset_id=payload.dataset_id, run=job.run, name="demo.zip", digest=digest)
    [entries] = survey_uploads([upload], storage)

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
