"""A form that is sent twice, as by a double click, is acted on once.

Django masks the CSRF token anew for each page that it draws, so a post with the same token and
content is the same form again. It gets the first one's answer. Answers are kept in memory, since
some hold a secret that is never stored, and the site is one process.
"""

import hashlib
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils.deprecation import MiddlewareMixin

View = Callable[[HttpRequest], HttpResponseBase]

_REMEMBERED_SECONDS = 600
_DOUBLE_CLICK_SECONDS = 5
_MOST_REMEMBERED = 2000


@dataclass
class _Submission:
    key: str
    users: set[int | None]  # before it and after it, since it may sign someone in
    answered: threading.Event = field(default_factory=threading.Event)
    answered_at: float = 0.0
    answer: HttpResponse | None = None


_lock = threading.Lock()
_submissions: dict[str, _Submission] = {}


def remember_answers(view: View) -> View:
    """It stands outside the session and message middleware, so that answers have their cookies."""

    def remembering(request: HttpRequest) -> HttpResponseBase:
        response = None
        try:
            response = view(request)
            return response
        finally:
            if submission := getattr(request, "submission", None):
                _record(submission, request, response)

    return remembering


class RepeatAnswers(MiddlewareMixin):
    """It stands before the CSRF check, which the repeat of a form that signed in would fail."""

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        if request.method != "POST" or request.path_info.startswith("/api/"):
            return None
        if len(request.POST.get("csrfmiddlewaretoken", "")) != CSRF_TOKEN_LENGTH:
            return None
        own = _Submission(_fingerprint(request), {request.user.pk})
        while (first := _first_like(own)) is not own:
            first.answered.wait()
            if first.answer is None:  # it was refused, so this one has its own try
                continue
            if request.user.pk not in first.users:
                return None
            if time.monotonic() - first.answered_at > _DOUBLE_CLICK_SECONDS:
                messages.info(request, "That form had been sent before, so nothing was done again.")
            return _copy(first.answer)
        vars(request)["submission"] = own
        return None


def _fingerprint(request: HttpRequest) -> str:
    # Only an admitted upload has its files read, and so has their digests.
    files = []
    for _, sent in request.FILES.lists():
        files += [(file.name, getattr(file, "digest", "")) for file in sent]
    content = (request.get_full_path(), list(request.POST.lists()), files)
    return hashlib.sha256(ascii(content).encode()).hexdigest()


def _first_like(submission: _Submission) -> _Submission:
    with _lock:
        for old in [each for each in _submissions.values() if each.answered.is_set()]:
            expired = time.monotonic() - old.answered_at > _REMEMBERED_SECONDS
            if expired or len(_submissions) > _MOST_REMEMBERED:
                del _submissions[old.key]
        return _submissions.setdefault(submission.key, submission)


def _record(
    submission: _Submission, request: HttpRequest, response: HttpResponseBase | None
) -> None:
    with _lock:
        if isinstance(response, HttpResponse) and _was_accepted(request, response):
            _forget_answers_to(request.user.pk)
            submission.users.add(request.user.pk)
            submission.answer, submission.answered_at = _copy(response), time.monotonic()
        else:
            del _submissions[submission.key]
        submission.answered.set()


def _forget_answers_to(user: int | None) -> None:
    """Once a user has done something else, an earlier form may be meant again: on, off, on."""
    for old in [each for each in _submissions.values() if each.answered.is_set()]:
        if user is not None and user in old.users:
            del _submissions[old.key]


def _was_accepted(request: HttpRequest, response: HttpResponse) -> bool:
    """A form that is refused comes back as a page, or leaves an error message."""
    queued = getattr(messages.get_messages(request), "_queued_messages", [])
    if response.status_code >= 400 or any(message.level == messages.ERROR for message in queued):
        return False
    is_page = response.status_code == 200 and response["Content-Type"].startswith("text/html")
    return not is_page or response.get("Cache-Control") == "no-store"  # a secret, shown once


def _copy(response: HttpResponse) -> HttpResponse:
    copy = HttpResponse(response.content, status=response.status_code, headers=response.headers)
    copy.cookies.update({name: cookie.copy() for name, cookie in response.cookies.items()})
    return copy
