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

    ACTIVE = (State.QUEUED, State.RUNNING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    user = models.ForeignKey(User, models.PROTECT)
    state = models.CharField(max_length=12, choices=State, default=State.QUEUED, db_index=True)
    error = models.TextField(blank=True)
    # For work that a page needs, a hash of its steps, so that a reload does not queue it again.
    purpose = models.CharField(max_length=64, blank=True, db_index=True)
    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    ended = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"run {self.pk}"

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def seconds(self) -> float:
        return (self.ended - self.started).total_seconds() if self.started and self.ended else 0.0


class Job(models.Model):
    class Kind(models.TextChoices):
        IMPORT = "import"
        REREAD = "reread"
        DEMO = "demo"
        STEP = "step"

    class State(models.TextChoices):
        WAITING = "waiting"  # for other jobs
        READY = "ready"
        SENT = "sent"  # handed to Celery
        RUNNING = "running"
        DONE = "done"
        DROPPED = "dropped"  # its run failed or was cancelled

    run = models.ForeignKey(Run, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=12, choices=Kind)
    key = models.CharField(max_length=64, blank=True)
    needs = models.JSONField(default=list)  # keys of jobs in the same run
    payload = models.TextField(blank=True)
    title = models.CharField(max_length=200)
    cost = models.FloatField(default=1.0)
    state = models.CharField(max_length=12, choices=State, default=State.WAITING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    claim = models.UUIDField(null=True)
    touched = models.DateTimeField(null=True)  # when it was sent, or its last heartbeat

    def __str__(self) -> str:
        return f"job {self.pk} ({self.title})"
