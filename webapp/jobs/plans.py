"""Plans as jobs."""

import hashlib
from datetime import timedelta

from django.utils import timezone

from lmde_core.errors import InputError
from lmde_core.study.graph import Plan
from webapp.jobs import queue
from webapp.jobs.models import Job, Run
from webapp.storage import ProjectStorage
from webapp.teams.models import Project, User

_RETRY_AFTER = timedelta(minutes=1)


def submit_plan(project: Project, user: User, plan: Plan, purpose: str = "") -> Run:
    jobs = [
        Job(
            kind=Job.Kind.STEP,
            key=key,
            needs=list(planned.needs),
            payload=planned.step.model_dump_json(),
            title=planned.title,
            cost=planned.cost,
        )
        for key, planned in plan.steps.items()
    ]
    return queue.submit(project, user, jobs, purpose)


def ensure_computed(project: Project, user: User, plan: Plan) -> bool:
    """Whether a plan's outputs are in the cache. If not, the workers are asked for them, once.

    Raises `InputError` if they have just failed at it.
    """
    workspace = ProjectStorage(project.pk).workspace()
    if all(workspace.path(key).exists() for key in plan.steps):
        return True
    purpose = hashlib.sha256("".join(plan.steps).encode()).hexdigest()
    last = project.runs.filter(purpose=purpose).order_by("pk").last()
    if last and last.error and last.ended and timezone.now() - last.ended < _RETRY_AFTER:
        raise InputError(last.error)
    if not (last and last.active):
        submit_plan(project, user, plan, purpose)
    return False
