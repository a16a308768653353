"""Decides on a request's body before any of it is read. Only an admitted upload may be large."""

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied, TooManyFilesSent
from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse, UnreadablePostError
from django.http.multipartparser import MultiPartParserError
from django.urls import Resolver404, resolve

from lmde_core import limits
from webapp.api.routes import Token
from webapp.common.middleware import View
from webapp.common.refusals import is_for_api, refusal
from webapp.datasets.access import get_dataset
from webapp.datasets.receiving import receive_files
from webapp.teams.access import get_project

_UPLOAD_ROUTES = ("new-dataset", "add-files", "api:upload_dataset", "api:add_files")


def bounded_bodies(view: View) -> View:
    def bounded(request: HttpRequest) -> HttpResponse:
        size = int(request.META.get("CONTENT_LENGTH") or 0)
        if target := _upload_target(request):
            return _take_upload(request, target, size) or view(request)
        if size > limits.REQUEST_BYTES:
            most = limits.REQUEST_BYTES / limits.MEGABYTE
            return refusal(request, 413, f"Only an upload may be larger than {most:g} MB.")
        return view(request)

    return bounded


def _upload_target(request: HttpRequest) -> dict[str, int] | None:
    """The project or dataset that the request sends files to, if it does."""
    if request.method != "POST" or request.content_type != "multipart/form-data":
        return None
    try:
        route = resolve(request.path_info)
    except Resolver404:
        return None
    return route.kwargs if route.view_name in _UPLOAD_ROUTES else None


def _take_upload(request: HttpRequest, target: dict[str, int], size: int) -> HttpResponse | None:
    """Returns the refusal, or None once the files are in `request.FILES`."""
    if is_for_api(request):
        if not Token()(request):
            return refusal(request, 401, "Unauthorized")
    elif not request.user.is_authenticated:
        if request.accepts("text/html"):
            return redirect_to_login(request.get_full_path())
        return refusal(request, 401, "You are no longer signed in. Reload the page to sign in.")
    try:
        if "dataset_id" in target:
            project_id = get_dataset(request, target["dataset_id"]).project_id
        else:
            project_id = get_project(request, target["project_id"]).pk
    except Http404:
        return refusal(request, 404, "Not found.")
    except PermissionDenied as error:
        return refusal(request, 403, str(error))
    if size > limits.UPLOAD_REQUEST_BYTES:
        most = limits.UPLOAD_BYTES // limits.GIGABYTE
        return refusal(request, 413, f"An upload may have up to {most} GB.")
    return _receive(request, project_id)


def _receive(request: HttpRequest, project_id: int) -> HttpResponse | None:
    connection.close()  # the body may take hours, and the database's connections are few
    try:
        receive_files(request, project_id)
    except TooManyFilesSent:
        most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
        return refusal(request, 400, f"Send up to {most} files at a time, or a ZIP.")
    except (MultiPartParserError, UnreadablePostError) as error:
        return refusal(request, 400, f"The upload did not arrive whole: {error}")
    except OSError as error:
        return refusal(request, 422, f"The files could not be stored: {error.strerror}.")
    return None
