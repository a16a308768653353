"""Every change of a job's state.

Each is one conditional UPDATE, so a lost, late or doubled message does no harm. A change that
touches several jobs locks their run first.
"""

import logging
import uuid
from collections.abc import Callable, Sequence
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from webapp.jobs.broker import TASK, app
from webapp.jobs.models import Job, Run
from webapp.teams.models import Project, User

MOST_ATTEMPTS = 3
logger = logging.getLogger(__name__)


@transaction.atomic
def submit(project: Project, user: User, jobs: Sequence[Job], purpose: str = "") -> Run:
    run = Run.objects.create(project=project, user=user, purpose=purpose)
    for job in jobs:
        job.run, job.state = run, Job.State.WAITING if job.needs else Job.State.READY
    Job.objects.bulk_create(jobs)
    transaction.on_commit(dispatch)
    return run


def dispatch() -> None:
    """Hand Celery every ready import, and a few steps a user, so that nobody waits for long."""
    ready = Job.objects.filter(state=Job.State.READY).order_by("pk")
    _send(ready.exclude(kind=Job.Kind.STEP))
    under_way = Job.objects.filter(
        kind=Job.Kind.STEP, state__in=[Job.State.SENT, Job.State.RUNNING]
    )
    # A step that two runs share waits for its twin, and then finds the output in the cache.
    twins = under_way.filter(key=OuterRef("key"), run__project=OuterRef("run__project"))
    steps = ready.filter(~Exists(twins), kind=Job.Kind.STEP)
    for user in steps.order_by().values_list("run__user", flat=True).distinct():
        room = settings.STEPS_PER_USER - under_way.filter(run__user=user).count()
        _send(steps.filter(run__user=user)[: max(room, 0)])


def _send(jobs: QuerySet[Job]) -> None:
    for pk in list(jobs.values_list("pk", flat=True)):
        still_ready = Job.objects.filter(pk=pk, state=Job.State.READY)
        if still_ready.update(state=Job.State.SENT, touched=timezone.now()):
            try:
                app.send_task(TASK, [pk], retry=False)
            except Exception as error:  # each broker has its own errors; `recover` sends again
                logger.warning("job %s could not be sent: %s", pk, error)
                return


def claim(pk: int) -> Job | None:
    """The job, if nobody else has it. Only the holder of the claim can end it."""
    token, now = uuid.uuid4(), timezone.now()
    Job.objects.filter(pk=pk, state__in=[Job.State.READY, Job.State.SENT]).update(
        state=Job.State.RUNNING, claim=token, touched=now, attempts=F("attempts") + 1
    )
    job = Job.objects.select_related("run").filter(pk=pk, claim=token).first()
    if job:
        queued = Run.objects.filter(pk=job.run_id, state=Run.State.QUEUED)
        queued.update(state=Run.State.RUNNING, started=now)
    return job


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, claim=job.claim, state=Job.State.RUNNING)


def beat(job: Job) -> bool:
    """False once the job was cancelled or given to another worker."""
    return bool(_held(job).update(touched=timezone.now()))


def hand_back(job: Job) -> None:
    """For a worker that is told to stop: the attempt does not count."""
    _held(job).update(state=Job.State.READY, claim=None, attempts=F("attempts") - 1)


def _lock(run_id: int) -> bool:
    return bool(Run.objects.select_for_update().filter(pk=run_id, state__in=Run.ACTIVE))


@transaction.atomic
def finish(job: Job, commit: Callable[[], None]) -> None:
    """Mark the job done and call `commit`, both or neither, if the claim still holds."""
    if not _lock(job.run_id) or not _held(job).update(state=Job.State.DONE):
        return
    commit()
    jobs = Job.objects.filter(run=job.run_id)
    open_jobs = list(jobs.exclude(state=Job.State.DONE).values_list("pk", "key", "needs"))
    open_keys = {key for _, key, _ in open_jobs}
    free = [pk for pk, _, needs in open_jobs if open_keys.isdisjoint(needs)]
    jobs.filter(pk__in=free, state=Job.State.WAITING).update(state=Job.State.READY)
    if not open_jobs:
        _end(job.run_id, Run.State.FINISHED)
    transaction.on_commit(dispatch)


@transaction.atomic
def fail(job: Job, cause: str) -> None:
    if _lock(job.run_id) and _held(job).exists():
        _end(job.run_id, Run.State.FAILED, cause)


@transaction.atomic
def cancel(run: Run) -> None:
    if _lock(run.pk):
        _end(run.pk, Run.State.CANCELLED)


def _end(run_id: int, state: Run.State, error: str = "") -> None:
    Run.objects.filter(pk=run_id).update(state=state, error=error, ended=timezone.now())
    jobs = Job.objects.filter(run=run_id)
    jobs.exclude(state=Job.State.DONE).update(state=Job.State.DROPPED)
    jobs.update(payload="", needs=[])
    transaction.on_commit(dispatch)


def recover() -> None:
    """Requeue the jobs whose worker or message was lost."""
    deadline = timezone.now() - timedelta(seconds=settings.JOB_TIMEOUT_SECONDS)
    silent = Job.objects.filter(state__in=[Job.State.SENT, Job.State.RUNNING], touched__lt=deadline)
    for job in silent.filter(state=Job.State.RUNNING, attempts__gte=MOST_ATTEMPTS):
        fail(
            job,
            f"The step “{job.title}” stopped its worker {MOST_ATTEMPTS} times. "
            "The usual cause is too little memory.",
        )
    silent.filter(attempts__lt=MOST_ATTEMPTS).update(state=Job.State.READY, claim=None)
    dispatch()
