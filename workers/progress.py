"""Passes a job's progress on to the database."""

import time

from webapp.jobs import queue
from webapp.jobs.models import Job
from workers.database import Database

_LEAST_GAIN = 0.05
_LEAST_SECONDS = 1.0


class ProgressWriter:
    """Writes only after some gain or some time, so that a tight loop may report."""

    def __init__(self, job: Job, database: Database) -> None:
        self._job, self._database = job, database
        self._written_at = time.monotonic()

    def __call__(self, share: float) -> None:
        has_gained = share - self._job.progress >= _LEAST_GAIN
        if has_gained or time.monotonic() - self._written_at >= _LEAST_SECONDS:
            with self._database.turn():
                queue.report_progress(self._job, share)
            self._written_at = time.monotonic()
