"""What applies to every request."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django_htmx.http import HttpResponseClientRefresh

View = Callable[[HttpRequest], HttpResponse]

# Plotly styles its drawings inline, and exports them through data: and blob: images.
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def private_pages(view: View) -> View:
    def with_headers(request: HttpRequest) -> HttpResponse:
        response = view(request)
        response.setdefault("Content-Security-Policy", _POLICY)
        response.setdefault("Cache-Control", "private, no-cache")
        return response

    return with_headers


def end_polling(view: View) -> View:
    """A page that polls is loaded afresh once its session, its access or its subject has ended."""

    def polled(request: HttpRequest) -> HttpResponse:
        response = view(request)
        if "HX-Request" in request.headers and 300 <= response.status_code < 500:
            return HttpResponseClientRefresh()
        return response

    return polled


class SignInRequired(LoginRequiredMiddleware):
    def process_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """The API asks for its own tokens."""
        if request.path_info.startswith("/api/"):
            return None
        refusal = super().process_view(request, *args, **kwargs)
        if refusal is None or request.method != "POST":
            return refusal
        if request.resolver_match and request.resolver_match.url_name == "sign-out":
            return redirect_to_login("/")
        messages.error(
            request,
            "You had been signed out, so that form was not acted on. Sign in, and send it again.",
        )
        # Many addresses take only posts, so the way back is to the page that had the form.
        page = urlsplit(request.headers.get("Referer", ""))._replace(scheme="", netloc="")
        return redirect_to_login(page.geturl() or "/")
