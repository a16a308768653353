"""The job that applies a trained model to a dataset."""

import tempfile
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from lmde_core import limits
from lmde_core.annotations.mapping import TierMapping
from lmde_core.applying.export import PredictionFiles
from lmde_core.interruption import checkpoint
from webapp.common.storage import ProjectStorage
from webapp.experiments.models import Application
from webapp.jobs import queue
from webapp.jobs.models import Job


def apply_model(job: Job) -> Callable[[], None]:
    from lmde_core.applying.corpus import CorpusPredictor  # a worker for uploads never loads numba

    application, storage = Application.objects.get(run=job.run), ProjectStorage(job.run.project_id)
    predictor = CorpusPredictor(storage.locate(application.experiment.model_digest))
    own = TierMapping.model_validate_json(application.mapping) if application.mapping else None
    corpus, sessions = application.data.corpus(), set[str]()
    with tempfile.TemporaryDirectory() as folder:
        with ExitStack() as stack:
            archives = {
                form: stack.enter_context(
                    zipfile.ZipFile(Path(folder, form), "w", zipfile.ZIP_DEFLATED)
                )
                for form in Application.FILES
            }

            def write(stem: str, files: PredictionFiles) -> None:
                draft = Path(folder, "draft")
                files.write_csv(draft)
                archives["csv"].write(draft, f"{stem}.csv")
                files.write_textgrid(draft)
                archives["textgrid"].write(draft, f"{stem}.TextGrid")
                files.write_elan(draft, with_own_tiers=True)
                archives["elan"].write(draft, f"{stem}.eaf")
                sessions.add(files.session.name)
                queue.report_progress(job, len(sessions) / len(corpus.sessions))
                checkpoint()

            outcome = predictor.apply(
                corpus,
                storage.workspace(),
                own,
                application.tiers,
                application.expressiveness,
                write,
            )
        digests = {}
        for form in Application.FILES:
            with Path(folder, form).open("rb") as stream:
                digests[form] = storage.keep(iter(partial(stream.read, limits.MEGABYTE), b"")).name

    def commit() -> None:
        Application.objects.filter(pk=application.pk).update(
            notes=outcome.notes, result=outcome.model_dump_json(), **digests
        )

    return commit
