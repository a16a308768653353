"""The job that applies a trained model to a dataset."""

import tempfile
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from lmde_core import limits
from lmde_core.annotations.formats.elan import with_added_tiers, write_elan
from lmde_core.annotations.formats.textgrid import write_textgrid
from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.readers import suffix
from lmde_core.features.recording import Loader
from lmde_core.report.predictions import file_stem, prediction_csv, prediction_tiers
from lmde_core.study.application import applicable_views
from webapp.experiments.models import Application
from webapp.jobs.models import Job
from webapp.storage import ProjectStorage


def apply_model(job: Job) -> Callable[[], None]:
    from lmde_core.study.predictor import Predictor  # a worker for uploads never loads numba

    application, storage = Application.objects.get(run=job.run), ProjectStorage(job.run.project_id)
    predictor = Predictor.load(storage.locate(application.experiment.model_digest))
    corpus, header, notes = application.data.corpus(), predictor.header, list[str]()
    own = TierMapping.model_validate_json(application.mapping) if application.mapping else None
    loader = Loader.direct(storage.workspace(), header.cues)
    sessions = {session.name: session for session in corpus.sessions}
    with tempfile.TemporaryDirectory() as folder:
        with ExitStack() as stack:
            archives = {
                form: stack.enter_context(
                    zipfile.ZipFile(Path(folder, form), "w", zipfile.ZIP_DEFLATED)
                )
                for form in Application.FILES
            }
            for view in applicable_views(corpus, header.mapping, own, application.tiers, notes):
                prediction, stem = predictor.predict(loader.recording(view)), file_stem(view.name)
                tiers, draft = (
                    prediction_tiers(prediction, header.label_duration),
                    Path(folder, "draft"),
                )
                archives["csv"].writestr(f"{stem}.csv", prediction_csv(prediction))
                write_textgrid(draft, tiers, view.duration + header.label_duration)
                archives["textgrid"].write(draft, f"{stem}.TextGrid")
                theirs = [
                    f for f in sessions[view.recording].files if suffix(f.entry.name) == ".eaf"
                ]
                if theirs:
                    shifted = prediction_tiers(prediction, header.label_duration, theirs[0].offset)
                    draft.write_bytes(
                        with_added_tiers(storage.locate(theirs[0].entry.digest), shifted)
                    )
                else:
                    write_elan(draft, tiers)
                archives["elan"].write(draft, f"{stem}.eaf")
        files = {}
        for form in Application.FILES:
            with Path(folder, form).open("rb") as stream:
                files[form] = storage.keep(iter(partial(stream.read, limits.MEGABYTE), b"")).name

    def commit() -> None:
        Application.objects.filter(pk=application.pk).update(notes=notes, **files)

    return commit
