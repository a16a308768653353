"""The one gate to projects. Everything else is reached through its project."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest

from webapp.teams.models import Membership, Project, Role, User


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # the middleware has turned anyone else away
    return request.user


def visible_projects(request: HttpRequest) -> QuerySet[Project]:
    return Project.objects.filter(members__user=user_of(request))


def get_project(request: HttpRequest, project_id: int, least: Role | None = None) -> Project:
    """404 for outsiders, who should not learn that it exists; 403 for too low a role.

    Unless `least` says otherwise, viewers may read, and any change takes an editor.
    """
    memberships = Membership.objects.select_related("project").filter(user=user_of(request))
    if not (membership := memberships.filter(project__pk=project_id).first()):
        raise Http404
    least = least or (Role.VIEWER if request.method in ("GET", "HEAD") else Role.EDITOR)
    if membership.role < least:
        raise PermissionDenied(f"That takes the role of {least.label.lower()} in this project.")
    vars(request).update(
        can_edit=membership.role >= Role.EDITOR, is_owner=membership.role == Role.OWNER
    )
    return membership.project


def require_staff(request: HttpRequest) -> None:
    if not user_of(request).is_staff:
        raise PermissionDenied("That is for whoever runs this server.")
