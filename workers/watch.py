"""The thread that shows a worker to be alive, and looks for work that was lost."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from django.utils import timezone

from lmde_core.errors import InputError
from lmde_core.interruption import stopping_on
from webapp.jobs import queue
from webapp.jobs.broker import tidy_broker
from webapp.jobs.installation import check_version
from webapp.jobs.models import Job, Worker
from webapp.teams.models import Project
from workers import OTHER_VERSION
from workers.cache import trim_cache

_BEAT_SECONDS = 0.5  # also how soon a cancelled step stops
_TRIM_SECONDS = 600
logger = logging.getLogger(__name__)


class Watch(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.name, self.trains = f"{socket.gethostname()} {os.getpid()}", True
        self._current: tuple[Job, threading.Event] | None = None

    @contextmanager
    def over(self, job: Job) -> Iterator[None]:
        """Keep the job's claim alive, and interrupt the work if the claim is lost."""
        stop = threading.Event()
        self._current = (job, stop)
        try:
            with stopping_on(stop):
                yield
        finally:
            self._current = None

    def hand_back(self) -> None:
        if current := self._current:
            queue.hand_back(current[0])
        Worker.objects.filter(name=self.name).delete()

    def run(self) -> None:
        next_recovery = next_report = next_trim = 0.0
        while True:
            try:
                if (current := self._current) and not queue.beat(current[0]):
                    current[1].set()
                if time.monotonic() >= next_report:
                    next_report = time.monotonic() + min(settings.JOB_TIMEOUT_SECONDS / 4, 2)
                    check_version()
                    state = {"trains": self.trains, "busy": bool(current), "seen": timezone.now()}
                    Worker.objects.update_or_create(name=self.name, defaults=state)
                if time.monotonic() >= next_recovery:
                    next_recovery = time.monotonic() + settings.JOB_TIMEOUT_SECONDS / 4
                    queue.recover()
                    if not self.trains:
                        tidy_broker()
                if not self.trains and time.monotonic() >= next_trim:
                    next_trim = time.monotonic() + _TRIM_SECONDS
                    for project in list(Project.objects.values_list("pk", flat=True)):
                        trim_cache(project)
            except InputError as error:
                logger.error("%s", error)
                os._exit(OTHER_VERSION)
            except Exception as error:  # the database may be restarting; this thread must go on
                logger.warning("no heartbeat: %s", error)
                connection.close()
            time.sleep(_BEAT_SECONDS)
