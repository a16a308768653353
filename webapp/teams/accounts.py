"""Accounts start without a password; a one-time link lets their owner in."""

import hashlib
import secrets
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from webapp.teams.models import SignInLink, User

LINK_LIFETIME = timedelta(hours=24)


def first_account() -> User:
    return User.objects.order_by("pk").first() or named_account("researcher")


def named_account(name: str) -> User:
    user = User.objects.filter(username__iexact=name).first()
    if user is None:
        user = User(username=name)
        user.set_unusable_password()
        user.full_clean()
        user.save()
    return user


def sign_in_path(user: User) -> str:
    """A new link, which replaces the user's earlier ones."""
    token = secrets.token_urlsafe(32)
    SignInLink.objects.filter(user=user).delete()
    SignInLink.objects.create(
        user=user, digest=_digest(token), expires=timezone.now() + LINK_LIFETIME
    )
    return reverse("sign-in-link", args=[token])


def redeem(token: str) -> User | None:
    links = SignInLink.objects.filter(digest=_digest(token), expires__gt=timezone.now())
    link = links.filter(user__is_active=True).first()
    # Of two requests at once, only one deletes the row.
    return link.user if link and links.delete()[0] else None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
