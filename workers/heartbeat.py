"""The thread that shows a worker to be alive, and looks for work that was lost."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.conf import settings
from django.db import connection
from django.utils import timezone

from lmde_core.errors import InputError
from lmde_core.interruption import reporting_to, stopping_on
from webapp.jobs import queue
from webapp.jobs.broker import tidy_broker
from webapp.jobs.models import Job, Worker
from webapp.operations.installation import check_version
from webapp.teams.models import Project
from workers import OTHER_VERSION
from workers.cache import trim_cache
from workers.database import Database
from workers.progress import ProgressWriter

_BEAT_SECONDS = 0.5  # also how soon a cancelled step stops
_TRIM_SECONDS = 600
logger = logging.getLogger(__name__)


class _RunningJob(NamedTuple):
    job: Job
    stop: threading.Event


class Heartbeat(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.name = f"{socket.gethostname()} {os.getpid()}"
        self.trains = True
        self._current: _RunningJob | None = None
        self._next: dict[str, float] = {}
        self.database = Database()

    @contextmanager
    def running(self, job: Job) -> Iterator[None]:
        """Keep the job's claim alive, record its progress, and stop it if the claim is lost."""
        stop = threading.Event()
        self._current = _RunningJob(job, stop)
        try:
            with stopping_on(stop), reporting_to(ProgressWriter(job, self.database)):
                yield
        finally:
            self._current = None

    def hand_back(self) -> None:
        with self.database.turn():
            if current := self._current:
                queue.hand_back(current.job)
            Worker.objects.filter(name=self.name).delete()

    def run(self) -> None:
        while True:
            try:
                with self.database.turn():
                    self._report()
                    self._recover()
                if not self.trains:
                    self._trim()
            except InputError as error:
                logger.error("%s", error)
                os._exit(OTHER_VERSION)
            except Exception as error:  # the database may be restarting; this thread must go on
                logger.warning("no heartbeat: %s", error)
                with self.database.turn():
                    connection.close()
            time.sleep(_BEAT_SECONDS)

    def _is_due(self, chore: str, every: float) -> bool:
        if time.monotonic() < self._next.get(chore, 0.0):
            return False
        self._next[chore] = time.monotonic() + every
        return True

    def _report(self) -> None:
        current = self._current
        if current and not queue.beat(current.job):
            current.stop.set()
        if self._is_due("report", min(settings.JOB_TIMEOUT_SECONDS / 4, 2)):
            check_version()
            state = {"trains": self.trains, "busy": bool(current), "seen": timezone.now()}
            Worker.objects.update_or_create(name=self.name, defaults=state)

    def _recover(self) -> None:
        if self._is_due("recover", settings.JOB_TIMEOUT_SECONDS / 4):
            queue.recover()
            if not self.trains:
                tidy_broker()

    def _trim(self) -> None:
        if self._is_due("trim", _TRIM_SECONDS):
            for project in list(Project.objects.values_list("pk", flat=True)):
                trim_cache(project)
