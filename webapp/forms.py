"""What every form view needs."""

from django.http import HttpRequest, QueryDict


def posted(request: HttpRequest) -> QueryDict | None:
    """The data to bind a form to. A post may be empty and still be a post."""
    return request.POST if request.method == "POST" else None
