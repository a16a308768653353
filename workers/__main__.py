"""One worker process. It runs until its standard input closes."""

import os
import sys
import threading
import uuid
import warnings
from importlib import import_module

import django
from celery.exceptions import SecurityWarning
from celery.signals import setup_logging


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
    django.setup()
    from webapp.jobs.broker import QUEUE, QUICK_QUEUE, app
    from workers import tasks

    def stop_with_parent() -> None:
        try:
            sys.stdin.buffer.read()
            tasks.watch.hand_back()
        finally:
            os._exit(0)

    threading.Thread(target=stop_with_parent, daemon=True).start()
    tasks.watch.trains = "--uploads-only" not in sys.argv
    tasks.watch.start()
    if tasks.watch.trains:  # now, and not when someone has just pressed Run
        import_module("lmde_core.study.execution")
    setup_logging.connect(lambda **_: None, weak=False)  # or Celery would replace our level
    # Celery warns whoever runs as root, for fear of pickled messages, which are never accepted.
    warnings.simplefilter("ignore", SecurityWarning)
    # The other pools add a second to each task on the SQLite broker.
    options = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    options.append(f"--queues={QUICK_QUEUE}{f',{QUEUE}' * tasks.watch.trains}")
    app.worker_main(["--quiet", "worker", *options, f"--hostname={uuid.uuid4().hex[:8]}@%h"])


if __name__ == "__main__":
    main()
