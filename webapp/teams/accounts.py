"""Accounts start without a password; a one-time link lets their owner in."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from webapp.teams.models import SignInAttempt, SignInLink, User

LINK_LIFETIME = timedelta(hours=24)
ATTEMPT_WINDOW = timedelta(minutes=15)
_ATTEMPTS_A_NAME, _ATTEMPTS_AN_ADDRESS = 10, 100


def first_account() -> User:
    return User.objects.order_by("pk").first() or named_account("researcher")


def named_account(name: str) -> User:
    user = User.objects.filter(username__iexact=name).first()
    if user is None:
        user = User(username=name, is_staff=not User.objects.exists())
        user.set_unusable_password()
        user.full_clean()
        user.save()
    return user


def sign_in_path(user: User) -> str:
    """A new link, which replaces the user's earlier ones."""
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
