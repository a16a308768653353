"""The one Celery task."""

import errno
import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError, close_old_connections

from lmde_core.errors import InputError
from lmde_core.interruption import Interrupted
from webapp.jobs import queue
from webapp.jobs.broker import TASK, app
from webapp.jobs.installation import check_version
from webapp.jobs.models import Job
from workers.importing import import_demo, import_uploads, renew_readings, reread_tables
from workers.predicting import apply_model
from workers.stepping import perform_step, plan_experiment
from workers.watch import Watch

logger = logging.getLogger(__name__)
watch = Watch()

# Each does the slow work, and returns what must be committed together with the job's end.
_WORK: dict[str, Callable[[Job], Callable[[], None]]] = {
    Job.Kind.IMPORT: import_uploads,
    Job.Kind.REREAD: reread_tables,
    Job.Kind.RENEW: renew_readings,
    Job.Kind.DEMO: import_demo,
    Job.Kind.PLAN: plan_experiment,
    Job.Kind.PREDICT: apply_model,
    Job.Kind.STEP: perform_step,
}


def run_job(pk: int) -> None:
    job = queue.claim(pk)
    if job is None:
        return
    logger.info("%s started, attempt %d", job, job.attempts)
    try:
        with watch.over(job):
            queue.finish(job, _WORK[job.kind](job))
        logger.info("%s ended", job)
    except Interrupted:
        logger.info("%s was cancelled or given to another worker", job)
    except InputError as error:
        logger.info("%s was refused: %s", job, error)
        queue.fail(job, str(error))
    except (OperationalError, InterfaceError):
        logger.exception("%s lost the database, and will be tried again", job)
    except Exception as error:
        logger.exception("%s failed", job)
        queue.fail(job, f"The step “{job.title}” failed: {_in_plain_words(error)}")


@app.task(name=TASK)
def _task(pk: int) -> None:
    try:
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
    if isinstance(error, FileNotFoundError):
        return "a stored file is missing. Run it again; if that fails, upload the files again."
    return f"a fault in LMDE ({type(error).__name__}). The worker’s log has the details."
