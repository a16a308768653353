"""Errors in the form that their reader can use: JSON for a program, and a page for a person."""

import json

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from webapp.common.middleware import View

_DETAILS = {
    400: "The request is malformed, or for a host name that this server does not answer to.",
    404: "No such route; none ends in a slash. /api/docs lists them.",
    405: "This route does not take that method. The Allow header lists those that it does.",
    500: "The server could not finish this request. Its log has the cause.",
}


def is_for_api(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/")


def refusal(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    if is_for_api(request) or not request.accepts("text/html"):
        return JsonResponse({"detail": detail}, status=status)
    return render(request, "refused.html", {"detail": detail}, status=status)


def json_errors(view: View) -> View:
    """For the errors that Django answers before or after the API's own handlers."""

    def in_json(request: HttpRequest) -> HttpResponse:
        response = view(request)
        failed = is_for_api(request) and response.status_code >= 400
        if failed and "json" not in response.get("Content-Type", ""):
            detail = _DETAILS.get(response.status_code, response.reason_phrase)
            response.content = json.dumps({"detail": detail})
            response["Content-Type"] = "application/json"
            response["Content-Length"] = len(response.content)
        return response

    return in_json
