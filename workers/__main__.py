"""One worker process. It runs until its standard input closes.

Its standard output tells the supervisor that it is ready, or why it failed.
"""

import logging
import os
import signal
import socket
import sys
import threading
import uuid
import warnings
from collections.abc import Callable
from contextlib import suppress

from workers import READY, SECONDS_TO_STOP


def load_solvers() -> None:
    """Import numba and the chain's kernels now, and not when someone has just pressed Run."""
    import lmde_core.models.crf  # noqa: F401


def work(report: Callable[[str], None]) -> None:
    import django
    from celery.exceptions import SecurityWarning
    from celery.signals import setup_logging, worker_ready

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
    django.setup()
    from webapp.jobs.broker import QUEUE, QUICK_QUEUE, app
    from workers import tasks

    def stop_with_parent() -> None:
        try:
            os.read(sys.stdin.fileno(), 1)  # a buffered read would hold a lock that exiting needs
            signal.alarm(SECONDS_TO_STOP)  # even if the database does not answer
            tasks.heartbeat.hand_back()
        finally:
            os._exit(0)

    tasks.heartbeat.trains = "--uploads-only" not in sys.argv
    tasks.heartbeat.database.share()
    threading.Thread(target=stop_with_parent, daemon=True).start()
    if tasks.heartbeat.trains:
        load_solvers()
    tasks.heartbeat.start()
    setup_logging.connect(lambda **_: None, weak=False)  # or Celery would replace our level
    worker_ready.connect(lambda **_: report(READY), weak=False)
    # Celery warns whoever runs as root, for fear of pickled messages, which are never accepted.
    warnings.simplefilter("ignore", SecurityWarning)
    worker = app.Worker(
        hostname=f"{uuid.uuid4().hex[:8]}@{socket.gethostname()}",
        pool_cls="solo",  # the other pools add a second to each task on the SQLite broker
        queues=[QUICK_QUEUE, QUEUE] if tasks.heartbeat.trains else [QUICK_QUEUE],
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    sys.exit(worker.exitcode)


def main() -> None:
    supervisor = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what libraries print goes to the log

    def report(line: str) -> None:
        with suppress(BrokenPipeError):
            os.write(supervisor, f"{line}\n".encode(errors="replace"))

    try:
        work(report)
    except Exception as error:
        logging.getLogger("workers").info("the worker failed", exc_info=True)
        report(" ".join(f"{type(error).__name__}: {error}".split())[:1000])
        sys.exit(1)


if __name__ == "__main__":
    main()
