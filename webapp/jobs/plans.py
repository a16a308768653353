"""Plans as jobs."""

import hashlib
from datetime import timedelta

from django.utils import timezone

from lmde_core.errors import InputError
from lmde_core.pipeline.graph import Plan
from webapp.common.storage import ProjectStorage
from webapp.jobs import queue
from webapp.jobs.kinds import STEP, StepPayload
from webapp.jobs.models import Job, Run
from webapp.teams.models import Project, User

_RETRY_AFTER = timedelta(minutes=1)


def step_jobs(project_id: int, plan: Plan) -> list[Job]:
    """A step whose output is in the cache is done already. The last one always runs."""
    workspace = ProjectStorage(project_id).workspace()
    last = next(reversed(plan.steps))
    jobs, waiting = [], set()
    for key, planned in plan.steps.items():
        fields = {"key": key, "title": planned.title[:200], "cost": planned.cost}
        if key != last and workspace.refresh(key):
            jobs.append(Job(kind=STEP.name, state=Job.State.DONE, **fields))
        else:
            needs = [need for need in planned.needs if need in waiting]
            jobs.append(STEP.job(StepPayload(step=planned.step.as_text()), needs=needs, **fields))
            waiting.add(key)
    return jobs


def _purpose(plan: Plan) -> str:
    return hashlib.sha256("".join(plan.steps).encode()).hexdigest()


def latest_run(project: Project, plan: Plan) -> Run | None:
    """Of those that `ensure_computed` submitted."""
    return project.runs.filter(purpose=_purpose(plan)).order_by("pk").last()


def ensure_computed(project: Project, user: User, plan: Plan) -> bool:
    """Whether a plan's outputs are in the cache. If not, the workers are asked for them, once.

    Raises `InputError` if they have just failed at it.
    """
    workspace = ProjectStorage(project.pk).workspace()
    if all(workspace.has(key) for key in plan.steps):
        return True
    last = latest_run(project, plan)
    if last and last.error and last.ended and timezone.now() - last.ended < _RETRY_AFTER:
        raise InputError(last.error)
    if not (last and last.active):
        jobs = step_jobs(project.pk, plan)
        queue.submit(project, user, jobs, purpose=_purpose(plan), priority=Run.Priority.PAGE)
    return False
