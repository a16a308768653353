"""Whether the installation works: for a supervisor, and for whoever runs the server."""

import shutil
import tempfile
import time
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import filesizeformat

from lmde_core import limits
from lmde_core.errors import InputError
from lmde_core.wording import counted
from webapp.jobs.broker import check_broker
from webapp.jobs.models import Job, Run
from webapp.jobs.queue import live_workers
from webapp.teams.access import require_staff


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    Job.objects.exists()  # fails unless the database is reachable and migrated
    return HttpResponse("ok", content_type="text/plain")


def _database() -> str:
    started = time.perf_counter()
    active = Run.objects.filter(state__in=Run.ACTIVE).count()
    taken = 1000 * (time.perf_counter() - started)
    return f"{connection.display_name} answers in {taken:.0f} ms; {counted(active, 'active run')}"


def _broker() -> str:
    check_broker()
    return "Redis answers" if settings.REDIS_URL else "The SQLite broker answers"


def _workers() -> str:
    workers = list(live_workers())
    if not (training := sum(worker.trains for worker in workers)):
        raise InputError("No worker is running. Start some with “lmde worker”.")
    busy = sum(worker.busy for worker in workers)
    return f"{training} for training, {len(workers) - training} for uploads alone; {busy} busy"


def _storage() -> str:
    settings.MEDIA_ROOT.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=settings.MEDIA_ROOT) as probe:
        probe.write(b"probe")
    return f"{settings.MEDIA_ROOT} can be written to"


def _disk() -> str:
    usage = shutil.disk_usage(settings.MEDIA_ROOT)
    found = f"{filesizeformat(usage.free)} of {filesizeformat(usage.total)} free"
    if usage.free < limits.GIGABYTE:
        raise InputError(f"Only {found}")
    return found


def status_page(request: HttpRequest) -> HttpResponse:
    require_staff(request)
    checks: dict[str, Callable[[], str]] = {
        "Database": _database,
        "Broker": _broker,
        "Workers": _workers,
        "Storage": _storage,
        "Disk": _disk,
    }
    rows = []
    for name, check in checks.items():
        try:
            rows.append((name, True, check()))
        except (InputError, OSError) as error:
            rows.append((name, False, str(error)))
    return render(
        request, "status.html", {"rows": rows, "workers": live_workers().order_by("name")}
    )
