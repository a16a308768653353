"""Runs one step of a plan. An experiment's last step also stores its results."""

import tempfile
from pathlib import Path

from lmde_core.pipeline.execution import run_step
from lmde_core.pipeline.step import parse_step
from lmde_core.study.results import Results
from lmde_core.study.steps.collect import Collect
from webapp.common.storage import ProjectStorage
from webapp.experiments.models import Experiment
from webapp.jobs.kinds import STEP, StepPayload
from webapp.jobs.models import Job
from workers.cache import trim_cache
from workers.handlers import Commit, handles


@handles(STEP)
def perform_step(job: Job, payload: StepPayload) -> Commit:
    storage = ProjectStorage(job.run.project_id)
    step = parse_step(payload.step)
    run_step(job.key, step, storage.workspace())
    if isinstance(step, Collect):
        return _store_results(job, storage)
    return lambda: None


def _store_results(job: Job, storage: ProjectStorage) -> Commit:
    """Out of the cache, which is disposable, into the experiment's own files."""
    collected = storage.workspace().load(job.key)
    results = Results.of_bundle(collected)
    files = {"results_digest": storage.keep([results.model_dump_json().encode()]).name}
    for name in ("model", "curves"):
        with tempfile.TemporaryDirectory() as folder:
            collected.get_bundle(name).save(Path(folder, name), compressed=name == "curves")
            files[f"{name}_digest"] = storage.keep([Path(folder, name).read_bytes()]).name
    trim_cache(job.run.project_id)
    main, spec = results.models[results.main], results.setup.spec

    def commit() -> None:
        Experiment.objects.filter(run=job.run).update(
            **files,
            model_title=main.title,
            test_basis=results.test_basis,
            validation_basis=f"{results.data_basis} {spec.criterion} {spec.beta:g}",
            validation=results.validation_score(),
            upa=main.scores.upa,
            chance_upa=results.models["chance"].scores.upa,
            f1=main.scores.pooled_f1,
        )

    return commit
