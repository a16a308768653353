import hashlib
import secrets
from typing import Any, ClassVar, Self

from django.contrib.auth.models import AbstractUser
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone


class User(AbstractUser):
    """Staff run the server: they see its status, make sign-in links and disable accounts."""

    has_had_demo = models.BooleanField(default=False)


class Secret(models.Model):
    """A token that is shown once. Only its hash is stored, and deleting the row revokes it."""

    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    expires = models.DateTimeField(null=True)

    objects: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True

    @classmethod
    def issue(cls, **fields: Any) -> str:
        token = secrets.token_urlsafe(32)
        cls.objects.create(digest=_digest(token), **fields)
        return token

    @classmethod
    def unexpired(cls) -> models.QuerySet[Self]:
        return cls.objects.exclude(expires__lte=timezone.now())

    @classmethod
    def matching(cls, token: str) -> models.QuerySet[Self]:
        return cls.unexpired().filter(digest=_digest(token))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class SignInLink(Secret):
    user = models.ForeignKey(User, models.CASCADE)

    def __str__(self) -> str:
        return f"link for {self.user}"


class ApiToken(Secret):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=80)

    def __str__(self) -> str:
        return self.name


class SignInAttempt(models.Model):
    """One that failed or is still being checked."""

    name = models.CharField(max_length=150, db_index=True)
    address = models.CharField(max_length=64, db_index=True)
    time = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"attempt as {self.name}"


class Role(models.IntegerChoices):
    VIEWER = 1, "Viewer"
    EDITOR = 2, "Editor"
    OWNER = 3, "Owner"


class Project(models.Model):
    name = models.CharField(max_length=120)
    archived = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])

    @classmethod
    @transaction.atomic
    def start(cls, owner: User, name: str) -> "Project":
        project = cls.objects.create(name=name)
        project.members.create(user=owner, role=Role.OWNER)
        return project

    def active_owners(self) -> "models.QuerySet[Membership]":
        return self.members.filter(role=Role.OWNER, user__is_active=True)

    @classmethod
    def without_owner(cls) -> "models.QuerySet[Project]":
        """Those whose owners are all disabled."""
        owners = Membership.objects.filter(role=Role.OWNER, user__is_active=True)
        return cls.objects.exclude(members__in=owners).order_by("pk")


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class Invitation(Secret):
    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    inviter = models.ForeignKey(Membership, models.CASCADE)  # it goes when they do
    role = models.PositiveSmallIntegerField(choices=Role)

    def __str__(self) -> str:
        return f"invitation to {self.project}"
