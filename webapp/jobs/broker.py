"""The Celery app. The web process only sends on it; `workers` registers the task."""

import json
import logging
from typing import Any

from celery import Celery
from celery.loaders.app import AppLoader
from django.conf import settings
from kombu.exceptions import OperationalError

from lmde_core.errors import InputError
from webapp.jobs import embedded_broker

TASK = "lmde.run_job"
QUEUE, QUICK_QUEUE = "lmde", "lmde-quick"
_EMBEDDED = settings.DATA_DIR / "broker.sqlite3"

logger = logging.getLogger(__name__)

# Celery's fix-up for Django, and a loader given by name, put the current folder on `sys.path`.
app = Celery(
    "lmde", broker=settings.REDIS_URL or f"sqla+sqlite:///{_EMBEDDED}", fixups=[], loader=AppLoader
)
app.conf.update(
    task_default_queue=QUEUE,
    accept_content=["json"],
    task_ignore_result=True,
    # A busy worker must leave the next message to an idle one.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)
if not settings.REDIS_URL:
    app.conf.broker_transport = "webapp.jobs.embedded_broker:Transport"
    app.conf.broker_transport_options = {"connect_args": {"timeout": 30}}
else:
    app.conf.broker_transport_options = {
        "visibility_timeout": settings.VISIBILITY_SECONDS,
        "socket_connect_timeout": 5,
        "max_retries": 1,  # a page must not hang on a dead broker; `recover` sends again
    }


def check_broker() -> None:
    """Also creates the SQLite broker's tables, before several processes race to."""
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            for name in (QUEUE, QUICK_QUEUE):
                app.amqp.queues[name](connection.default_channel).declare()
    except OperationalError as error:
        raise InputError(f"cannot reach the broker at REDIS_URL: {error}") from None


def waiting_tasks() -> set[str]:
    """The ids of the messages that no worker has taken yet; none if the broker does not answer."""
    try:
        messages = _redis_messages() if settings.REDIS_URL else embedded_broker.messages(_EMBEDDED)
        return {json.loads(message)["headers"]["id"] for message in messages}
    except Exception as error:  # each broker has its own errors
        logger.warning("the broker's queues could not be read: %s", error)
        return set()


def _redis_messages() -> list[bytes]:
    """kombu keeps each queue as a list of that name."""
    with app.connection_for_read() as connection:
        channel: Any = connection.default_channel
        return [*channel.client.lrange(QUEUE, 0, -1), *channel.client.lrange(QUICK_QUEUE, 0, -1)]


def tidy_broker() -> None:
    if not settings.REDIS_URL:
        embedded_broker.tidy(_EMBEDDED)
