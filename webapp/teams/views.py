"""Signing in, and one's own account."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from webapp.common.forms import number, posted
from webapp.common.secret_page import show_once
from webapp.teams.access import user_of
from webapp.teams.accounts import ATTEMPT_WINDOW, forget_attempts, may_try, redeem
from webapp.teams.models import ApiToken

_CAME_BY_LINK = "came_by_link"


class SignIn(LoginView):
    template_name = "teams/sign_in.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        name = request.POST.get("username", "")
        if not may_try(name, request.META.get("REMOTE_ADDR", "")):
            messages.error(request, "Too many attempts. Try again in a quarter of an hour.")
            response = render(
                request, self.template_name, {"form": self.get_form_class()()}, status=429
            )
            response["Retry-After"] = ATTEMPT_WINDOW.seconds
            return response
        response = super().post(request, *args, **kwargs)
        if response.status_code == 302:
            forget_attempts(name)
        return response


@login_not_required
@require_GET
def use_link(request: HttpRequest, token: str) -> HttpResponse:
    if user := redeem(token):
        login(request, user)
        forget_attempts(user.username)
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
    return render(
        request, "teams/account.html", {"form": form, "tokens": user.tokens.order_by("pk")}
    )


@require_POST
def change_tokens(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if "revoke" in request.POST:
        user.tokens.filter(pk=number(request.POST["revoke"])).delete()
        return redirect("account")
    name = request.POST.get("name", "").replace("\0", "").strip()[:80] or "Token"
    token = ApiToken.issue(user=user, name=name)
    return show_once(
        request,
        "Your API token",
        token,
        "It acts as you, in all your projects.",
        reverse("account"),
    )
