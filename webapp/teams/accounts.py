"""Accounts start without a password; a one-time link lets their owner in."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from lmde_core.errors import InputError
from webapp.teams.models import SignInAttempt, SignInLink, User

LINK_LIFETIME = timedelta(hours=24)
ATTEMPT_WINDOW = timedelta(minutes=15)
_ATTEMPTS_A_NAME, _ATTEMPTS_AN_ADDRESS = 10, 100


def first_account() -> User:
    """The oldest that can sign in, of those that run the server."""
    active = User.objects.filter(is_active=True).order_by("-is_staff", "pk")
    return active.first() or named_account("researcher")


def find_account(name: str) -> User | None:
    return User.objects.filter(username__iexact=name).first()


def named_account(name: str) -> User:
    user = find_account(name)
    if user is None:
        user = User(username=name, is_staff=not User.objects.exists())
        user.set_unusable_password()
        user.full_clean()
        user.save()
    return user


def enable(user: User) -> str:
    User.objects.filter(pk=user.pk).update(is_active=True)
    return f"Enabled {user}, with the same password and projects. What was ended stays ended."


def make_staff(user: User) -> str:
    User.objects.filter(pk=user.pk).update(is_staff=True)
    return f"{user} now has the Server and People pages."


def sign_in_path(user: User) -> str:
    """A new link, which replaces the user's earlier ones."""
    if not user.is_active:
        raise InputError(f"the account {user} is disabled; enable it first")
    SignInLink.objects.filter(user=user).delete()
    token = SignInLink.issue(user=user, expires=timezone.now() + LINK_LIFETIME)
    return reverse("sign-in-link", args=[token])


def redeem(token: str) -> User | None:
    links = SignInLink.matching(token)
    link = links.filter(user__is_active=True).first()
    # Of two requests at once, only one deletes the row.
    return link.user if link and links.delete()[0] else None


def may_try(name: str, address: str) -> bool:
    """Counts the attempt first, so that many at once cannot all slip under the limit."""
    attempts = SignInAttempt.objects
    attempts.filter(time__lt=timezone.now() - ATTEMPT_WINDOW).delete()
    attempt = attempts.create(name=_counted_name(name), address=address[:64])
    within = (
        attempts.filter(name=attempt.name).count() <= _ATTEMPTS_A_NAME
        and attempts.filter(address=attempt.address).count() <= _ATTEMPTS_AN_ADDRESS
    )
    if not within:
        attempt.delete()
    return within


def forget_attempts(name: str) -> None:
    SignInAttempt.objects.filter(name=_counted_name(name)).delete()


def _counted_name(name: str) -> str:
    return User.normalize_username(name).strip().casefold().replace("\0", "")[:150]
