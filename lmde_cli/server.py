"""`lmde up` and `lmde worker`."""

import os
import signal
import threading
from argparse import Namespace

import django
from django.core.management import call_command
from django.db import OperationalError, connection, connections

from lmde_cli.supervisor import Supervisor
from lmde_core.errors import InputError
from lmde_core.pipeline.local import ONE_THREAD, core_count

LOOPBACK = "127.0.0.1"


def set_up(migrate: bool = True) -> None:
    os.environ.update(ONE_THREAD, DJANGO_SETTINGS_MODULE="webapp.settings")
    django.setup()
    try:
        connection.ensure_connection()
        if migrate:
            call_command("migrate", verbosity=0)
    except OperationalError as error:
        raise InputError(f"cannot use the database: {error}") from None


def require_current_schema() -> None:
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise InputError("the database is not set up for this version; first run “lmde up”")


def up(arguments: Namespace) -> None:
    set_up()
    from django.conf import settings
    from django.core.wsgi import get_wsgi_application

    from lmde_cli.http_server import listen
    from webapp.common.storage import discard_unfinished_uploads, prepare_storage
    from webapp.datasets.imports import queue_demo
    from webapp.jobs.broker import check_broker, tidy_broker
    from webapp.operations.installation import announce
    from webapp.teams.accounts import first_account

    check_broker()
    tidy_broker()
    try:
        prepare_storage()
    except OSError as error:
        raise InputError(
            f"{settings.MEDIA_ROOT}: {error.strerror}; mount it, or correct LMDE_STORAGE_DIR"
        ) from None
    try:
        serve = listen(get_wsgi_application(), arguments.host, arguments.port, settings.HTTPS)
    except OSError as error:
        raise InputError(f"port {arguments.port}: {error.strerror}; try another --port") from None
    discard_unfinished_uploads()
    announce()
    user = first_account()
    if arguments.demo and not user.has_had_demo:
        queue_demo(user)
    greeting = f"LMDE is running, with its data in {settings.DATA_DIR}. Ctrl-C stops it.\n"
    # A server's log is no place for a way in, once there is another.
    if arguments.host == LOOPBACK or not user.has_usable_password():
        link = sign_in_link(user.username, arguments.port)
        greeting += f"Sign in with this one-time link:\n\n    {link}\n"
    connections.close_all()
    threading.Thread(target=serve, daemon=True).start()
    _supervise(core_count() if arguments.workers is None else arguments.workers, greeting)


def worker(arguments: Namespace) -> None:
    """Never migrates: that is the site's job, and this may be another version."""
    set_up(migrate=False)
    from webapp.jobs.broker import check_broker
    from webapp.operations.installation import check_version

    require_current_schema()
    check_version()
    check_broker()
    connections.close_all()
    _supervise(arguments.workers or core_count(), "Workers are running. Ctrl-C stops them.")


def _supervise(workers: int, greeting: str) -> None:
    stop = threading.Event()
    for name in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(name, lambda *_: stop.set())
    with Supervisor(workers) as supervisor:
        print(greeting, flush=True)
        while not stop.wait(1.0):
            supervisor.replace_dead()


def sign_in_link(name: str, port: int) -> str:
    from django.conf import settings

    from webapp.teams.accounts import named_account, sign_in_path

    site = f"https://{settings.ALLOWED_HOSTS[0]}" if settings.HTTPS else f"http://{LOOPBACK}:{port}"
    return site + sign_in_path(named_account(name))
