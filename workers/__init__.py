"""Celery workers: claim a job, do its work, store the result."""
