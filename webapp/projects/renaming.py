"""Renaming a project or a dataset."""

from django.contrib import messages
from django.http import HttpRequest

from webapp.common.forms import NameForm
from webapp.common.stale import has_changed_since_shown
from webapp.datasets.models import Dataset
from webapp.teams.models import Project


def rename(request: HttpRequest, subject: Project | Dataset) -> None:
    form = NameForm(request.POST)
    if has_changed_since_shown(request.POST, "former-name", subject.name):
        messages.error(request, f"Nothing was renamed: its name had since become {subject}.")
    elif form.is_valid():
        subject.name = form.cleaned_data["name"]
        subject.save(update_fields=["name"])
        messages.success(request, f"Renamed to {subject}.")
    else:
        messages.error(request, "Nothing was renamed: a name has 1 to 120 printable characters.")
