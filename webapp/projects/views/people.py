"""What staff do to other people's accounts."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from lmde_core.errors import InputError
from webapp.common.forms import number
from webapp.common.secret_page import show_once
from webapp.projects.ending import disable
from webapp.teams.access import require_staff
from webapp.teams.accounts import enable, sign_in_path
from webapp.teams.models import Project, Role, User


def people(request: HttpRequest) -> HttpResponse:
    require_staff(request)
    if request.method == "POST":
        try:
            return _act(request, get_object_or_404(User, pk=number(request.POST.get("user"))))
        except InputError as error:
            messages.error(request, f"Nothing was changed: {error}.")
            return redirect("people")
    active = User.objects.filter(is_active=True).order_by("username")
    ownerless = [
        {
            "project": project,
            "members": active.filter(memberships__project=project),
            "others": active.exclude(memberships__project=project),
        }
        for project in Project.without_owner()
    ]
    context = {"people": User.objects.order_by("-is_active", "username"), "ownerless": ownerless}
    return render(request, "teams/people.html", context)


def _act(request: HttpRequest, user: User) -> HttpResponse:
    if "disable" in request.POST:
        messages.success(request, " ".join(disable(user)))
    elif "enable" in request.POST:
        messages.success(request, enable(user))
    elif "project" in request.POST:
        messages.success(request, _appoint(user, number(request.POST["project"])))
    else:  # a forgotten password is reset without a mail server
        link = request.build_absolute_uri(sign_in_path(user))
        about = "It signs them in once within 24 hours, and lets them set a new password."
        return show_once(request, f"A sign-in link for {user}", link, about, reverse("people"))
    return redirect("people")


def _appoint(user: User, project_id: int) -> str:
    """Staff have no say in a project that has an owner."""
    project = Project.without_owner().filter(pk=project_id).first()
    if project is None:
        raise InputError("that project has an owner")
    if not user.is_active:
        raise InputError(f"the account {user} is disabled")
    project.members.update_or_create(user=user, defaults={"role": Role.OWNER})
    return f"{user} now owns {project}."
