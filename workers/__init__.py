"""Celery workers: claim a job, do its work, store the result."""

OTHER_VERSION = 3  # the exit status of a worker that must not be started again
