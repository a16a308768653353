"""Expands an experiment into steps, and adds them to its run."""

from lmde_core.corpus.checks.copies import with_sketches
from lmde_core.study.planning.experiment import TestData, make_plan
from lmde_core.study.spec import Spec
from webapp.common.storage import ProjectStorage
from webapp.experiments.kinds import PLAN
from webapp.experiments.models import Experiment
from webapp.jobs import queue
from webapp.jobs.models import Job, Run
from webapp.jobs.plans import step_jobs
from webapp.jobs.registry import NoPayload
from workers.handlers import Commit, handles


@handles(PLAN)
def plan_experiment(job: Job, payload: NoPayload) -> Commit:
    experiment = Experiment.objects.get(run=job.run)
    store = ProjectStorage(job.run.project_id).workspace()
    test = None
    if other := experiment.test_data:
        test = TestData(with_sketches(other.corpus(), store), str(other.dataset))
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
