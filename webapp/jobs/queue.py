"""Every change of a job's state.

Each is one conditional UPDATE, so a lost, late or doubled message does no harm. A change that
touches several jobs locks their run first.
"""

import logging
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Least
from django.utils import timezone

from webapp.jobs.broker import QUEUE, QUICK_QUEUE, TASK, app, waiting_tasks
from webapp.jobs.models import Job, Run, Worker
from webapp.jobs.registry import quick_kinds
from webapp.teams.models import Project, User

MOST_ATTEMPTS = 3
logger = logging.getLogger(__name__)


@transaction.atomic
def submit(project: Project, user: User, jobs: Sequence[Job], **fields: Any) -> Run:
    fields.setdefault("work", sum(job.cost for job in jobs))
    run = Run.objects.create(project=project, user=user, **fields)
    add_jobs(run, jobs)
    transaction.on_commit(dispatch)
    return run


def add_jobs(run: Run, jobs: Sequence[Job]) -> None:
    for job in jobs:
        job.run = run
        if job.state == Job.State.WAITING and not job.needs:
            job.state = Job.State.READY
    Job.objects.bulk_create(jobs)


def dispatch() -> None:
    """Hand Celery every ready import, and a few steps a user, so that nobody waits for long."""
    ready = Job.objects.filter(state=Job.State.READY).order_by("run__priority", "run", "pk")
    quick = list(ready.filter(kind__in=quick_kinds()).values_list("pk", flat=True))
    _send((pk for pk in quick if _mark_sent(pk)), QUICK_QUEUE)
    _send_in_turns(ready.exclude(kind__in=quick_kinds()))


def _send_in_turns(ready: QuerySet[Job]) -> None:
    held = list(_taking_turns().values_list("run__user", "run__project", "key"))
    held_by = Counter(user for user, _, _ in held)
    # A step that two runs share waits for its twin, and then finds the output in the cache.
    twins = {(project, key) for _, project, key in held if key}
    share = max(settings.STEPS_PER_USER or live_workers().filter(trains=True).count() + 1, 2)
    for user in ready.order_by().values_list("run__user", flat=True).distinct():
        room = share - held_by[user]
        chosen: list[int] = []
        theirs = ready.filter(run__user=user).values_list("pk", "run__project", "key")
        for pk, project, key in theirs[: 20 * max(room, 0)]:
            if len(chosen) < room and (not key or (project, key) not in twins):
                chosen.append(pk)
                twins.add((project, key))
        _send((pk for pk in chosen if _take_turn(pk, user, share)), QUEUE)


def _taking_turns() -> QuerySet[Job]:
    return Job.objects.filter(state__in=Job.UNDER_WAY).exclude(kind__in=quick_kinds())


@transaction.atomic
def _take_turn(pk: int, user: int, share: int) -> bool:
    """Several workers dispatch at once, so the count that decides is made under a lock."""
    list(User.objects.select_for_update(no_key=True).filter(pk=user).values_list("pk"))
    return _taking_turns().filter(run__user=user).count() < share and _mark_sent(pk)


def _mark_sent(pk: int) -> bool:
    still_ready = Job.objects.filter(pk=pk, state=Job.State.READY)
    return bool(still_ready.update(state=Job.State.SENT, touched=timezone.now()))


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen__gte=_deadline())


def _deadline() -> datetime:
    return timezone.now() - timedelta(seconds=settings.JOB_TIMEOUT_SECONDS)


def _send(jobs: Iterable[int], queue: str) -> None:
    for pk in jobs:
        try:
            app.send_task(TASK, [pk], task_id=str(pk), queue=queue, retry=False)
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


@transaction.atomic
def report_progress(job: Job, share: float) -> None:
    """Count this share of the job's cost as done, in place of what any attempt reported before."""
    if _lock(job.run_id) and _held(job).update(progress=share):
        _count_as_done(job, share)


def _count_as_done(job: Job, share: float) -> None:
    gain = job.cost * (share - job.progress)
    Run.objects.filter(pk=job.run_id).update(work_done=Least(F("work_done") + gain, "work"))
    job.progress = share


def hand_back(job: Job) -> None:
    """For a worker that is told to stop: the attempt does not count."""
    _held(job).update(state=Job.State.READY, claim=None, attempts=F("attempts") - 1)


def _lock(run_id: int) -> bool:
    return bool(Run.objects.select_for_update().filter(pk=run_id, state__in=Run.ACTIVE))


@transaction.atomic
def finish(job: Job, commit: Callable[[], None]) -> None:
    """Mark the job done and call `commit`, both or neither, if the claim still holds."""
    seconds = (timezone.now() - job.touched).total_seconds() if job.touched else 0.0
    if not _lock(job.run_id) or not _held(job).update(state=Job.State.DONE, seconds=seconds):
        return
    _count_as_done(job, 1.0)
    commit()
    jobs = Job.objects.filter(run=job.run_id)
    open_jobs = list(jobs.exclude(state=Job.State.DONE).values_list("pk", "key", "needs"))
    open_keys = {key for _, key, _ in open_jobs}
    free = [pk for pk, _, needs in open_jobs if open_keys.isdisjoint(needs)]
    jobs.filter(pk__in=free, state=Job.State.WAITING).update(state=Job.State.READY)
    if not open_jobs:
        Run.objects.filter(pk=job.run_id).update(work_done=F("work"))  # whatever was rounded off
        _end([job.run_id], Run.State.FINISHED)
    transaction.on_commit(dispatch)


@transaction.atomic
def fail(job: Job, cause: str) -> None:
    if _lock(job.run_id) and _held(job).exists():
        _end([job.run_id], Run.State.FAILED, cause.replace("\0", ""))


@transaction.atomic
def repair(job: Job, plan_again: Callable[[QuerySet[Run]], None]) -> None:
    """Have the job's run planned again, and count that, if the claim still holds."""
    if _lock(job.run_id) and _held(job).exists():
        run = Run.objects.filter(pk=job.run_id)
        run.update(repairs=F("repairs") + 1)
        plan_again(run)


def cancel(run: Run) -> None:
    cancel_all(Run.objects.filter(pk=run.pk))


@transaction.atomic
def cancel_all(runs: QuerySet[Run]) -> None:
    active = Run.objects.filter(pk__in=runs.values("pk"), state__in=Run.ACTIVE)
    locked = active.select_for_update().order_by("pk").values_list("pk", flat=True)
    _end(list(locked), Run.State.CANCELLED)


@transaction.atomic
def restart(run: Run, job: Job) -> None:
    """Start a run afresh from one job. Attempts that are under way lose their claim."""
    Run.objects.filter(pk=run.pk).update(
        state=Run.State.QUEUED, error="", work_done=0.0, started=None, ended=None
    )
    run.jobs.all().delete()
    add_jobs(run, [job])


def _end(runs: list[int], state: Run.State, error: str = "") -> None:
    Run.objects.filter(pk__in=runs).update(
        state=state, error=error, ended=timezone.now(), repairs=0
    )
    jobs = Job.objects.filter(run__in=runs)
    jobs.exclude(state=Job.State.DONE).update(state=Job.State.DROPPED)
    jobs.update(payload="", needs=[])
    transaction.on_commit(dispatch)


def recover() -> None:
    """Requeue the jobs whose worker or message was lost. One that waits in the broker is not."""
    Worker.objects.filter(seen__lt=_deadline()).delete()
    silent = Job.objects.filter(state__in=Job.UNDER_WAY, touched__lt=_deadline())
    if sent := list(silent.filter(state=Job.State.SENT).values_list("pk", flat=True)):
        waiting = waiting_tasks()
        patient = silent.filter(pk__in=[pk for pk in sent if str(pk) in waiting])
        patient.filter(state=Job.State.SENT).update(touched=timezone.now())
    for job in silent.filter(state=Job.State.RUNNING, attempts__gte=MOST_ATTEMPTS):
        fail(
            job,
            f"The step “{job.title}” stopped its worker {MOST_ATTEMPTS} times. "
            "The usual cause is too little memory.",
        )
    silent.filter(attempts__lt=MOST_ATTEMPTS).update(state=Job.State.READY, claim=None)
    dispatch()
