"""The one Celery task."""

import errno
import logging

from django.db import InterfaceError, OperationalError, close_old_connections

from lmde_core.errors import InputError
from lmde_core.interruption import Interrupted
from lmde_core.pipeline.workspace import MOST_REPAIRS, LostOutput
from webapp.jobs import queue
from webapp.jobs.broker import TASK, app
from webapp.jobs.models import Job
from webapp.operations.installation import check_version, plan_again
from workers.handlers import handle, load_handlers
from workers.heartbeat import Heartbeat

logger = logging.getLogger(__name__)
heartbeat = Heartbeat()
load_handlers()


def run_job(pk: int) -> None:
    with heartbeat.database.turn():
        job = queue.claim(pk)
    if job is None:
        return
    logger.info("%s started, attempt %d", job, job.attempts)
    try:
        with heartbeat.running(job):
            commit = handle(job)
            with heartbeat.database.turn():
                queue.finish(job, commit)
        logger.info("%s ended", job)
    except Interrupted:
        logger.info("%s was cancelled or given to another worker", job)
    except (OperationalError, InterfaceError):
        logger.exception("%s lost the database, and will be tried again", job)
    except Exception as error:
        with heartbeat.database.turn():
            _give_up(job, error)


def _give_up(job: Job, error: Exception) -> None:
    if isinstance(error, InputError):
        logger.info("%s was refused: %s", job, error)
        queue.fail(job, str(error))
    elif isinstance(error, LostOutput) and job.run.repairs < MOST_REPAIRS:
        logger.warning("%s needs a damaged or missing cache file, which is computed again", job)
        queue.repair(job, plan_again)
    else:
        logger.error("%s failed", job, exc_info=error)
        queue.fail(job, f"The step “{job.title}” failed: {_in_plain_words(error)}")


@app.task(name=TASK)
def _task(pk: int) -> None:
    try:
        with heartbeat.database.turn():
            close_old_connections()
            check_version()
        run_job(pk)
    except (InputError, OperationalError, InterfaceError) as error:
        logger.warning("job %s is left to be sent again: %s", pk, error)


def _in_plain_words(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "the worker ran out of memory."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full."
    if isinstance(error, LostOutput):
        return f"{error}."
    if isinstance(error, FileNotFoundError):
        return "a stored file is missing. Run it again; if that fails, upload the files again."
    return f"a fault in LMDE ({type(error).__name__}). The worker’s log has the details."
