from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from webapp.forms import posted
from webapp.teams.access import user_of
from webapp.teams.accounts import redeem

_CAME_BY_LINK = "came_by_link"


@login_not_required
@require_GET
def use_link(request: HttpRequest, token: str) -> HttpResponse:
    if user := redeem(token):
        login(request, user)
        request.session[_CAME_BY_LINK] = True
    elif not request.user.is_authenticated:
        messages.error(request, "That sign-in link has been used or has expired.")
    return redirect("projects")


def account(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    # A link is also how someone who forgot their password gets back in.
    kind = SetPasswordForm if request.session.get(_CAME_BY_LINK) else PasswordChangeForm
    form = kind(user, posted(request))
    form.fields["new_password1"].help_text = "At least 8 characters, and not a common password."
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        request.session.pop(_CAME_BY_LINK, None)
        messages.success(request, f"Password saved. You can now sign in as {user.username}.")
        return redirect("projects")
    return render(request, "teams/account.html", {"form": form})
