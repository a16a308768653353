"""A project's members and invitations."""

from datetime import timedelta

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from webapp.forms import number, posted
from webapp.secret_page import show_once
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
    }
    return render(request, "teams/team.html", context)


@require_POST
def change_invitations(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.OWNER)
    if (role := number(request.POST.get("role"))) not in Role.values or "revoke" in request.POST:
        project.invitations.filter(pk=number(request.POST.get("revoke"))).delete()
        return redirect("team", project.pk)
    inviter, expires = (
        project.members.get(user=user_of(request)),
        timezone.now() + INVITATION_LIFETIME,
    )
    token = Invitation.issue(project=project, inviter=inviter, role=role, expires=expires)
    link = request.build_absolute_uri(reverse("invitation", args=[token]))
    about = f"One person can use it within 7 days to join as {Role(role).label.lower()}."
    return show_once(
        request, f"An invitation to {project}", link, about, reverse("team", args=[project.pk])
    )


@require_POST
@transaction.atomic
def change_member(request: HttpRequest, project_id: int) -> HttpResponse:
    """Owners change anyone. Anyone may leave."""
    leaving = "leave" in request.POST
    project = get_project(request, project_id, Role.VIEWER if leaving else Role.OWNER)
    Project.objects.select_for_update().get(pk=project.pk)  # two owners must not both step down
    who = user_of(request).pk if leaving else number(request.POST.get("user"))
    member, role = get_object_or_404(project.members, user=who), number(request.POST.get("role"))
    removed = leaving or "remove" in request.POST
    if (removed or role != Role.OWNER) and not project.members.filter(role=Role.OWNER).exclude(
        user=who
    ):
        messages.error(request, "A project needs an owner. Make someone else one first.")
    elif removed:
        member.delete()
        if member.user == request.user:
            return redirect("projects")
    elif role in Role.values:
        project.members.filter(user=who).update(role=role)
        if role != Role.OWNER:
            project.invitations.filter(inviter=member).delete()
    return redirect("team", project.pk)


@login_not_required
def invitation_page(request: HttpRequest, token: str) -> HttpResponse:
    invitations = Invitation.matching(token)
    if not (invitation := invitations.first()):
        return render(request, "gone.html", status=404)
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
