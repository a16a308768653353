"""Keeps each project's cache of step outputs within its limit."""

import time
from contextlib import suppress

from django.conf import settings

from webapp.common.storage import ProjectStorage
from webapp.jobs.models import Job, Run

_FRESH_SECONDS = 600


def trim_cache(project_id: int) -> None:
    """Delete the least recently used step outputs past the limit, except those still needed."""
    active = Job.objects.filter(run__project=project_id, run__state__in=Run.ACTIVE)
    needed = set(active.values_list("key", flat=True))
    with suppress(FileNotFoundError):  # another worker is trimming too
        outputs = ProjectStorage(project_id).workspace().cache.glob("[!.]*")
        total = 0
        for path in sorted(outputs, key=lambda path: -path.stat().st_mtime):
            status = path.stat()
            total += status.st_size
            # A run queued a moment ago may just have found this output.
            fresh = time.time() - status.st_mtime < _FRESH_SECONDS
            if total > settings.CACHE_BYTES and path.stem not in needed and not fresh:
                path.unlink()
