"""The record of background work. The database is the truth; Celery only delivers."""
