import uuid
from functools import lru_cache

from django.db import models
from django.urls import reverse

from lmde_core.annotations.arrangement import Arrangement
from lmde_core.annotations.corpus import Corpus
from lmde_core.annotations.entries import Entry
from lmde_core.annotations.mapping import TierMapping
from webapp.jobs.models import Job, Run
from webapp.storage import ProjectStorage
from webapp.teams.models import Project


class Dataset(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="datasets")
    name = models.CharField(max_length=120, blank=True)
    mapping = models.TextField(blank=True)  # JSON; empty until someone has confirmed it
    arrangement = models.TextField(default="{}")  # JSON: what was set on the pages
    revision = models.UUIDField(default=uuid.uuid4)  # new with every change of files or arrangement
    archived = models.BooleanField(default=False)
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
        """As it is now. It is shared between requests, and must not be changed."""
        return _corpus(
            *Dataset.objects.values_list("pk", "revision", "arrangement").get(pk=self.pk)
        )

    def snapshot(self) -> "Snapshot":
        """Its present state, for work that must not notice later changes."""
        revision = Dataset.objects.values_list("revision", flat=True).get(pk=self.pk)
        if known := self.snapshots.filter(revision=revision).first():
            return known
        corpus = self.corpus()
        lines = [
            record.model_dump_json(exclude_defaults=True)
            for record in (corpus.arrangement, *corpus.entries)
        ]
        stored = ProjectStorage(self.project_id).keep(["\n".join(lines).encode()])
        files = sorted({entry.digest for entry in corpus.entries})
        return self.snapshots.create(revision=revision, digest=stored.name, files=files)

    def edits(self) -> Arrangement:
        return Arrangement.model_validate_json(self.arrangement)

    def tier_mapping(self) -> TierMapping | None:
        return TierMapping.model_validate_json(self.mapping) if self.mapping else None

    def known_mapping(self) -> TierMapping | None:
        """The saved one, or else that of its dataset.toml."""
        return self.tier_mapping() or self.corpus().settings.mapping

    def is_being_read(self) -> bool:
        # By its jobs, since an import that is being committed may itself start an experiment.
        jobs = Job.objects.filter(run__in=self.imports.filter(state__in=Run.ACTIVE))
        return jobs.exclude(state=Job.State.DONE).exists()


@lru_cache(maxsize=8)
def _corpus(dataset_id: int, revision: uuid.UUID, arrangement: str) -> Corpus:
    entries = SourceFile.objects.filter(dataset=dataset_id).values_list("entry", flat=True)
    return Corpus(
        map(Entry.model_validate_json, entries), Arrangement.model_validate_json(arrangement)
    )


class Snapshot(models.Model):
    """A version of a dataset. Its file has a line of JSON for the arrangement, and one an entry."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="snapshots")
    revision = models.UUIDField()
    digest = models.CharField(max_length=64)
    files = models.JSONField()  # the digests that must stay in storage

    def __str__(self) -> str:
        return f"{self.dataset} at {self.digest[:8]}"

    def corpus(self) -> Corpus:
        return _stored_corpus(self.dataset.project_id, self.digest)


@lru_cache(maxsize=8)
def _stored_corpus(project_id: int, digest: str) -> Corpus:
    arrangement, *entries = ProjectStorage(project_id).locate(digest).read_bytes().split(b"\n")
    return Corpus(
        map(Entry.model_validate_json, entries), Arrangement.model_validate_json(arrangement)
    )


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
