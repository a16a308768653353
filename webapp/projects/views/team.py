"""A project's members and invitations."""

from datetime import timedelta

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from lmde_core.errors import InputError
from webapp.common.forms import number, posted
from webapp.common.secret_page import show_once
from webapp.common.stale import has_changed_since_shown
from webapp.experiments.models import ShareLink
from webapp.projects.ending import change_role, unattributed_links
from webapp.teams.access import get_project, user_of
from webapp.teams.models import Invitation, Project, Role, User

INVITATION_LIFETIME = timedelta(days=7)


class SignUpForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ("username",)

    def __init__(self, data: QueryDict | None) -> None:
        super().__init__(data, label_suffix="")
        for field in self.fields.values():
            field.help_text = ""
        self.fields["password1"].help_text = "At least 8 characters, and not a common password."


def team_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    context = {
        "project": project,
        "tab": "team",
        "roles": Role.choices,
        "members": project.members.select_related("user").order_by("-role", "user__username"),
        "invitations": project.invitations.filter(expires__gt=timezone.now()).order_by("pk"),
        "links": ShareLink.working_in(project),
        "has_owner": project.active_owners().exists(),
    }
    return render(request, "teams/team.html", context)


@require_POST
def change_invitations(request: HttpRequest, project_id: int) -> HttpResponse:
    revoking = "revoke" in request.POST
    project = get_project(request, project_id, Role.OWNER, even_archived=revoking)
    if revoking:
        project.invitations.filter(pk=number(request.POST["revoke"])).delete()
        messages.success(request, "That invitation no longer works.")
        return redirect("team", project.pk)
    role = number(request.POST.get("role"))
    if role not in Role.values:
        messages.error(request, "Choose the role to invite as.")
        return redirect("team", project.pk)
    inviter = project.members.get(user=user_of(request))
    expires = timezone.now() + INVITATION_LIFETIME
    token = Invitation.issue(project=project, inviter=inviter, role=role, expires=expires)
    link = request.build_absolute_uri(reverse("invitation", args=[token]))
    about = f"One person can use it within 7 days to join as {Role(role).label.lower()}."
    return show_once(
        request, f"An invitation to {project}", link, about, reverse("team", args=[project.pk])
    )


@require_POST
def change_member(request: HttpRequest, project_id: int) -> HttpResponse:
    """Owners change anyone. Anyone may leave."""
    leaving = "leave" in request.POST
    least = Role.VIEWER if leaving else Role.OWNER
    project = get_project(request, project_id, least, even_archived=True)
    who = user_of(request).pk if leaving else number(request.POST.get("user"))
    try:
        member = project.members.filter(user=who).first()
        if member is None:
            raise InputError("that person is no longer in the project")
        role = None if leaving or "remove" in request.POST else _chosen_role(request)
        if role and has_changed_since_shown(request.POST, "role", member.role):
            raise InputError(f"{member.user} had since become {member.get_role_display().lower()}")
        ended = change_role(member, role)
    except InputError as error:
        messages.error(request, f"Nothing was changed: {error}.")
        return redirect("team", project.pk)
    done = f"is now {role.label.lower()} in" if role else "is no longer in"
    messages.success(request, " ".join([f"{member.user} {done} {project}.", *ended.sentences()]))
    if role is None and member.user == request.user:
        return redirect("projects")
    if role in (None, Role.VIEWER):
        for warning in unattributed_links(Project.objects.filter(pk=project.pk)):
            messages.warning(request, warning)
    return redirect("team", project.pk)


def _chosen_role(request: HttpRequest) -> Role:
    role = number(request.POST.get("role"))
    if role not in Role.values:
        raise InputError("choose a role")
    return Role(role)


@login_not_required
def invitation_page(request: HttpRequest, token: str) -> HttpResponse:
    invitations = Invitation.matching(token)
    invitation = invitations.first()
    if invitation is None:
        return render(request, "gone.html", status=404)
    if invitation.project.archived:
        raise PermissionDenied("This project is archived, so nobody can join it.")
    form = None if request.user.is_authenticated else SignUpForm(posted(request))
    if request.method == "POST" and (form is None or form.is_valid()):
        with transaction.atomic():
            if not invitations.delete()[0]:  # someone was quicker
                return render(request, "gone.html", status=404)
            if form:
                login(request, form.save())
            members = invitation.project.members
            members.get_or_create(user=user_of(request), defaults={"role": invitation.role})
            members.filter(user=user_of(request), role__lt=invitation.role).update(
                role=invitation.role
            )
        return redirect(invitation.project)
    return render(request, "teams/invitation.html", {"invitation": invitation, "form": form})
