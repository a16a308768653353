"""Jobs that plan an experiment, or run one step of its plan."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from lmde_core.corpus.checks.copies import with_sketches
from lmde_core.pipeline.execution import run_step
from lmde_core.pipeline.step import parse_step
from lmde_core.study.planning.experiment import TestData, make_plan
from lmde_core.study.results import Results
from lmde_core.study.spec import Spec
from lmde_core.study.steps.collect import Collect
from webapp.common.storage import ProjectStorage
from webapp.experiments.models import Experiment
from webapp.jobs import queue
from webapp.jobs.models import Job, Run
from webapp.jobs.plans import step_jobs
from workers.cache import trim_cache


def plan_experiment(job: Job) -> Callable[[], None]:
    experiment = Experiment.objects.get(run=job.run)
    other, store = experiment.test_data, ProjectStorage(job.run.project_id).workspace()
    test = TestData(with_sketches(other.corpus(), store), str(other.dataset)) if other else None
    spec = Spec.model_validate_json(experiment.spec)
    corpus = with_sketches(experiment.data.corpus(), store)
    plan = make_plan(corpus, spec, str(experiment.dataset), test)
    jobs = step_jobs(job.run.project_id, plan)

    def commit() -> None:
        done = sum(step.cost for step in jobs if step.state == Job.State.DONE)
        Run.objects.filter(pk=job.run_id).update(
            work=sum(step.cost for step in jobs), work_done=done
        )
        queue.add_jobs(job.run, jobs)

    return commit


def perform_step(job: Job) -> Callable[[], None]:
    storage, step = ProjectStorage(job.run.project_id), parse_step(job.payload)
    run_step(job.key, step, storage.workspace())
    if not isinstance(step, Collect):
        return lambda: None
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
