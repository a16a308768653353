from django.contrib.auth.models import AbstractUser
from django.db import models
from django.urls import reverse


class User(AbstractUser):
    has_had_demo = models.BooleanField(default=False)


class SignInLink(models.Model):
    """A link that signs in once. Only its hash is stored."""

    user = models.ForeignKey(User, models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"link for {self.user}"


class Project(models.Model):
    name = models.CharField(max_length=120)
    owner = models.ForeignKey(User, models.PROTECT, related_name="projects")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])
