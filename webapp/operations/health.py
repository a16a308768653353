"""Whether the installation works: for a supervisor, and for whoever runs the server."""

import shutil
import time
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import filesizeformat
from django.utils.deprecation import MiddlewareMixin

from lmde_core import limits
from lmde_core.errors import InputError
from lmde_core.wording import counted
from webapp.common.refusals import refusal
from webapp.common.storage import StorageGone, check_storage, is_gone
from webapp.jobs.broker import check_broker
from webapp.jobs.models import Job, Run
from webapp.jobs.queue import live_workers
from webapp.teams.access import require_staff


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    """Anyone may ask, so a failure names its cause and no path or address."""
    try:
        Job.objects.exists()  # fails unless the database is reachable and migrated
        _storage()
    except DatabaseError:
        return HttpResponse("The database does not answer", "text/plain", status=503)
    except InputError as error:
        return HttpResponse(str(error), "text/plain", status=503)
    return HttpResponse("ok", "text/plain")


class NameLostStorage(MiddlewareMixin):
    """Without the storage folder most pages fail. They say why."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, OSError) and is_gone():
            return refusal(request, 503, f"The server has a fault: {StorageGone().strerror}.")
        return None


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
    training = sum(worker.trains for worker in workers)
    if not training:
        raise InputError("No worker is running. Start some with “lmde worker”.")
    busy = sum(worker.busy for worker in workers)
    return f"{training} for training, {len(workers) - training} for uploads alone; {busy} busy"


def _storage() -> str:
    try:
        check_storage()
    except OSError as error:
        raise InputError(f"Files cannot be stored: {error.strerror}") from None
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
