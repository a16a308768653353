"""Celery workers: claim a job, do its work, store the result."""

OTHER_VERSION = 3  # the exit status of a worker that must not be started again
READY = "ready"  # what a worker tells its supervisor once it takes jobs
SECONDS_TO_STOP = 5
