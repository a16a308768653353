"""The one gate to projects. Everything else is reached through its project."""

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from webapp.teams.models import Project, User


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # the middleware has turned anyone else away
    return request.user


def visible_projects(request: HttpRequest) -> QuerySet[Project]:
    return Project.objects.filter(owner=user_of(request))


def get_project(request: HttpRequest, project_id: int) -> Project:
    """404 for outsiders, who should not learn that the project exists."""
    return get_object_or_404(visible_projects(request), pk=project_id)
