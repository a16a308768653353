"""Tells a supervisor or a script that the site is ready."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse

from webapp.jobs.models import Job


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    Job.objects.exists()  # fails unless the database is reachable and migrated
    return HttpResponse("ok", content_type="text/plain")
