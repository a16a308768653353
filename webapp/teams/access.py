"""The one gate to projects. Everything else is reached through its project."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest

from webapp.teams.models import Membership, Project, Role, User

PROJECT_ARCHIVED = (
    "This project is archived, so nothing in it can be run, uploaded or changed. "
    "An owner can restore it under “Team and settings”."
)


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # the middleware has turned anyone else away
    return request.user


def visible_projects(request: HttpRequest) -> QuerySet[Project]:
    return Project.objects.filter(members__user=user_of(request))


def get_project(
    request: HttpRequest, project_id: int, least: Role | None = None, *, even_archived: bool = False
) -> Project:
    """404 for outsiders, who should not learn that it exists; 403 for too low a role.

    Unless `least` says otherwise, viewers may read, and any change takes an editor. An archived
    project admits only what a viewer may do, and what is asked for `even_archived`.

    Templates send a control only if the gate has set its flag on the request: `can_edit`, or for
    what archiving leaves open, `is_editor` and `is_owner`.
    """
    memberships = Membership.objects.select_related("project").filter(user=user_of(request))
    membership = memberships.filter(project__pk=project_id).first()
    if membership is None:
        raise Http404
    least = role_needed(request, least)
    if membership.role < least:
        raise PermissionDenied(f"That takes the role of {least.label.lower()} in this project.")
    is_editor = membership.role >= Role.EDITOR
    vars(request).update(
        can_edit=is_editor, is_editor=is_editor, is_owner=membership.role == Role.OWNER
    )
    if membership.project.archived:
        make_read_only(request, PROJECT_ARCHIVED, least, even_archived)
    return membership.project


def role_needed(request: HttpRequest, least: Role | None) -> Role:
    return least or (Role.VIEWER if request.method in ("GET", "HEAD") else Role.EDITOR)


def make_read_only(request: HttpRequest, reason: str, needed: Role, exempt: bool) -> None:
    """Refuse a change, and let the page say why it has no controls."""
    if needed > Role.VIEWER and not exempt:
        raise PermissionDenied(reason)
    vars(request).update(can_edit=False, read_only=reason)


def require_staff(request: HttpRequest) -> None:
    if not user_of(request).is_staff:
        raise PermissionDenied("That is for whoever runs this server.")
