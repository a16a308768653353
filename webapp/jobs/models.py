from django.db import models

from webapp.teams.models import Project, User


class Run(models.Model):
    """Jobs that succeed or fail together: an import, or an experiment's plan."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        FINISHED = "finished"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Priority(models.IntegerChoices):
        """Among one user's runs."""

        PAGE = 0
        SINGLE = 1
        BATCH = 2

    ACTIVE = (State.QUEUED, State.RUNNING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    user = models.ForeignKey(User, models.PROTECT)
    state = models.CharField(max_length=12, choices=State, default=State.QUEUED, db_index=True)
    error = models.TextField(blank=True)
    # For work that a page needs, a hash of its steps, so that a reload does not queue it again.
    purpose = models.CharField(max_length=64, blank=True, db_index=True)
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.SINGLE)
    work = models.FloatField(default=0.0)  # its jobs' costs, or before planning, an estimate
    work_done = models.FloatField(default=0.0)
    repairs = models.PositiveSmallIntegerField(default=0)  # of damaged cache files, while active
    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    ended = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"run {self.pk}"

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def percent(self) -> int:
        return int(100 * self.work_done / self.work) if self.work else 0

    @property
    def seconds(self) -> float:
        return (self.ended - self.started).total_seconds() if self.started and self.ended else 0.0


class Job(models.Model):
    """What one worker does at a time. `webapp.jobs.registry` has its kinds."""

    class State(models.TextChoices):
        WAITING = "waiting"  # for other jobs
        READY = "ready"
        SENT = "sent"  # handed to Celery
        RUNNING = "running"
        DONE = "done"
        DROPPED = "dropped"  # its run failed or was cancelled

    UNDER_WAY = (State.SENT, State.RUNNING)

    run = models.ForeignKey(Run, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=40)
    key = models.CharField(max_length=64, blank=True)
    needs = models.JSONField(default=list)  # keys of jobs in the same run
    payload = models.TextField(blank=True)  # JSON, until its run ends
    title = models.CharField(max_length=200)
    cost = models.FloatField(default=1.0)
    progress = models.FloatField(default=0.0)  # the share of its cost that it has reported as done
    state = models.CharField(max_length=12, choices=State, default=State.WAITING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    seconds = models.FloatField(default=0.0)  # that it took
    claim = models.UUIDField(null=True)
    touched = models.DateTimeField(null=True)  # when it was last known to be under way

    def __str__(self) -> str:
        return f"job {self.pk} ({self.title})"


class Worker(models.Model):
    """A worker process, as of its last heartbeat."""

    name = models.CharField(max_length=200, unique=True)
    trains = models.BooleanField()
    busy = models.BooleanField()
    seen = models.DateTimeField()

    def __str__(self) -> str:
        return self.name


class Installation(models.Model):
    """The one row that says which code the site runs."""

    version = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.version
