from django.db import models
from django.urls import reverse

from lmde_core.annotations.arrangement import Arrangement
from lmde_core.annotations.corpus import Corpus
from lmde_core.annotations.entries import Entry
from lmde_core.annotations.mapping import TierMapping
from webapp.jobs.models import Run
from webapp.teams.models import Project


class Dataset(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="datasets")
    name = models.CharField(max_length=120, blank=True)
    mapping = models.TextField(blank=True)  # JSON; empty until someone has confirmed it
    arrangement = models.TextField(default="{}")  # JSON: what was set on the pages
    imports = models.ManyToManyField(Run, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    # Copied from the files, for lists.
    session_count = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(default=0.0)
    simulated = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name or "New dataset"

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])

    def corpus(self) -> Corpus:
        entries = map(Entry.model_validate_json, self.files.values_list("entry", flat=True))
        return Corpus(entries, self.edits())

    def edits(self) -> Arrangement:
        return Arrangement.model_validate_json(self.arrangement)

    def tier_mapping(self) -> TierMapping | None:
        return TierMapping.model_validate_json(self.mapping) if self.mapping else None

    def is_being_read(self) -> bool:
        return self.imports.filter(state__in=Run.ACTIVE).exists()


class Upload(models.Model):
    """A file exactly as it was sent."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="uploads")
    run = models.ForeignKey(Run, models.CASCADE, related_name="uploads")
    name = models.TextField()
    digest = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.name


class SourceFile(models.Model):
    """An upload, or a member of an uploaded ZIP, with what reading it showed."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="files")
    name = models.TextField()
    digest = models.CharField(max_length=64, blank=True)
    usable = models.BooleanField()
    entry = models.TextField()  # JSON

    def __str__(self) -> str:
        return self.name
