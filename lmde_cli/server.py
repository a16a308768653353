"""`lmde up`, `lmde worker` and `lmde account`."""

import os
import signal
import threading
from argparse import Namespace

import django
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import OperationalError, connections

from lmde_cli.supervisor import Supervisor
from lmde_core import limits
from lmde_core.errors import InputError
from lmde_core.study.local import ONE_THREAD, core_count

_HOST = "127.0.0.1"


def _set_up(workers: int | None = None) -> None:
    os.environ.update(ONE_THREAD, DJANGO_SETTINGS_MODULE="webapp.settings")
    if workers:
        # One step more than there are workers, so that none waits for the next message.
        os.environ.setdefault("LMDE_STEPS_PER_USER", str(workers + 1))
    django.setup()
    try:
        call_command("migrate", verbosity=0)
    except OperationalError as error:
        raise InputError(f"cannot use the database: {error}") from None


def up(arguments: Namespace) -> None:
    workers = arguments.workers or core_count()
    _set_up(workers)
    from django.conf import settings
    from django.core.wsgi import get_wsgi_application
    from waitress import create_server

    from webapp.datasets.imports import queue_demo
    from webapp.jobs.broker import check_broker
    from webapp.teams.accounts import first_account, sign_in_path

    check_broker()
    try:
        server = create_server(
            get_wsgi_application(),
            host=_HOST,
            port=arguments.port,
            threads=8,
            max_request_body_size=limits.UPLOAD_BYTES + limits.MEGABYTE,
        )
    except OSError as error:
        raise InputError(f"port {arguments.port}: {error.strerror}; try another --port") from None
    user = first_account()
    if arguments.demo and not user.has_had_demo:
        queue_demo(user)
    link = f"http://{_HOST}:{arguments.port}{sign_in_path(user)}"
    connections.close_all()
    threading.Thread(target=server.run, daemon=True).start()
    _supervise(
        workers,
        f"LMDE is running, with its data in {settings.DATA_DIR}. Ctrl-C stops it.\n"
        f"Sign in with this one-time link:\n\n    {link}\n",
    )


def worker(arguments: Namespace) -> None:
    _set_up()
    from webapp.jobs.broker import check_broker

    check_broker()
    _supervise(arguments.workers or core_count(), "Workers are running. Ctrl-C stops them.")


def _supervise(workers: int, greeting: str) -> None:
    stop = threading.Event()
    for name in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(name, lambda *_: stop.set())
    with Supervisor(workers) as supervisor:
        print(greeting, flush=True)
        while not stop.wait(1.0):
            supervisor.replace_dead()


def account(arguments: Namespace) -> None:
    _set_up()
    from webapp.teams.accounts import named_account, sign_in_path

    try:
        user = named_account(arguments.name)
    except ValidationError as error:
        raise InputError(f"{arguments.name}: {error.messages[0]}") from None
    print(f"http://{_HOST}:{arguments.port}{sign_in_path(user)}")
