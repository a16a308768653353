"""Applies a trained model to a dataset, and stores a ZIP for each format."""

import tempfile
import zipfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from lmde_core import limits
from lmde_core.annotations.mapping import TierMapping
from lmde_core.applying.export import PredictionFiles, file_name
from lmde_core.applying.outcome import Outcome
from webapp.common.storage import ProjectStorage
from webapp.experiments.kinds import PREDICT
from webapp.experiments.models import Application
from webapp.jobs.models import Job
from webapp.jobs.registry import NoPayload
from workers.handlers import Commit, handles


@handles(PREDICT)
def apply_model(job: Job, payload: NoPayload) -> Commit:
    application = Application.objects.get(run=job.run)
    storage = ProjectStorage(job.run.project_id)
    digests = {}
    with tempfile.TemporaryDirectory() as folder:
        outcome = _write_archives(application, storage, Path(folder))
        for file_format in Application.FILES:
            with Path(folder, file_format).open("rb") as stream:
                chunks = iter(partial(stream.read, limits.MEGABYTE), b"")
                digests[file_format] = storage.keep(chunks).name

    def commit() -> None:
        Application.objects.filter(pk=application.pk).update(
            notes=outcome.notes, result=outcome.model_dump_json(), **digests
        )

    return commit


def _write_archives(application: Application, storage: ProjectStorage, folder: Path) -> Outcome:
    from lmde_core.applying.corpus import CorpusPredictor  # a worker for uploads never loads numba

    predictor = CorpusPredictor(storage.locate(application.experiment.model_digest))
    own = TierMapping.model_validate_json(application.mapping) if application.mapping else None
    with ExitStack() as stack:
        archives = {}
        for file_format in Application.FILES:
            archive = zipfile.ZipFile(folder / file_format, "w", zipfile.ZIP_DEFLATED)
            archives[file_format] = stack.enter_context(archive)

        def write(stem: str, files: PredictionFiles) -> None:
            for file_format, archive in archives.items():
                files.write(file_format, folder / "draft", with_own_tiers=True)
                archive.write(folder / "draft", file_name(stem, file_format))

        return predictor.apply(
            application.data.corpus(),
            storage.workspace(),
            own,
            application.tiers,
            application.expressiveness,
            write,
        )
