import uuid
from functools import cached_property, lru_cache

from django.db import models
from django.urls import reverse

from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.readers import suffix
from lmde_core.annotations.tiers import normalise
from lmde_core.corpus.arrangement import Arrangement, DatasetSettings
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.entries import FileEntry
from lmde_core.corpus.uploads.identity import Arrival
from lmde_core.errors import InputError
from lmde_core.wording import counted
from webapp.common.storage import ProjectStorage
from webapp.jobs.models import Job, Run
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

    @property
    def files(self) -> "models.QuerySet[SourceFile]":
        return self.file_versions.filter(state=SourceFile.State.CURRENT)

    @property
    def questions(self) -> "models.QuerySet[SourceFile]":
        """The files that wait for someone to say where they belong."""
        return self.file_versions.filter(state=SourceFile.State.WAITING).order_by("pk")

    def failed_uploads(self) -> list["Upload"]:
        """Those whose reading failed as a whole, unless they were sent again since."""
        if not self.imports.filter(state=Run.State.FAILED).exists():
            return []
        latest = {normalise(u.name): u for u in self.uploads.select_related("run").order_by("pk")}
        return [upload for upload in latest.values() if upload.run.state == Run.State.FAILED]

    def check_settled(self) -> None:
        """Whether new work may start on it, without missing a file that was sent for it."""
        if self.archived:
            raise InputError(f"{self} is archived; restore it first")
        if self.is_being_read():
            raise InputError(f"the files of {self} are still being read")
        if waiting := self.questions.count():
            raise InputError(
                f"say where {counted(waiting, 'uploaded file')} should go, under Uploads in {self}"
            )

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
    entries = Dataset(pk=dataset_id).files.order_by("pk").values_list("entry", flat=True)
    return Corpus(
        map(FileEntry.model_validate_json, entries), Arrangement.model_validate_json(arrangement)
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
        map(FileEntry.model_validate_json, entries), Arrangement.model_validate_json(arrangement)
    )


class Upload(models.Model):
    """A file exactly as it was sent."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="uploads")
    run = models.ForeignKey(Run, models.CASCADE, related_name="uploads")
    name = models.TextField()
    digest = models.CharField(max_length=64)
    unchanged = models.PositiveIntegerField(default=0)  # its files that the dataset already had

    def __str__(self) -> str:
        return self.name

    @property
    def is_archive(self) -> bool:
        return suffix(self.name) == ".zip"


class SourceFile(models.Model):
    """An upload, or a member of an uploaded ZIP, with what reading it showed.

    A name has at most two current versions: a readable one, and a newer one that is not.
    """

    class State(models.TextChoices):
        CURRENT = "current"
        WAITING = "waiting"  # for someone to say where it belongs
        REPLACED = "replaced"
        SET_ASIDE = "set aside"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="file_versions")
    name = models.TextField()
    digest = models.CharField(max_length=64, blank=True)
    usable = models.BooleanField()
    entry = models.TextField()  # JSON
    state = models.CharField(max_length=12, choices=State, default=State.CURRENT)
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="+")
    sent_as = models.TextField(blank=True)
    candidates = models.JSONField(default=list)  # while it waits, the names that it may replace
    replaced_by = models.ForeignKey("self", models.CASCADE, null=True, related_name="earlier")
    overruled = models.TextField(blank=True)  # JSON: the pages' settings that it displaced

    has_replaced = False  # set by `UploadResult`

    def __str__(self) -> str:
        return self.name

    @cached_property
    def content(self) -> FileEntry:
        return FileEntry.model_validate_json(self.entry)

    def describe(self, entry: FileEntry) -> None:
        self.name, self.digest, self.usable = entry.name, entry.digest, not entry.problem
        self.entry = entry.model_dump_json(exclude_defaults=True)
        self.content = entry

    def arrival(self) -> Arrival:
        if self.upload is None:
            return Arrival(self.content)
        archive = self.upload.name if self.upload.is_archive else ""
        return Arrival(self.content, self.upload.run_id, archive)

    def overruled_parts(self) -> list[str]:
        overruled = DatasetSettings.model_validate_json(self.overruled)
        parts = {
            "the tier mapping": overruled.mapping,
            "the dataset’s name": overruled.name,
            "the name pattern": overruled.arrangement.pattern,
            "files’ sessions, people or offsets": overruled.arrangement.files,
            "excluded or swapped sessions": overruled.arrangement.sessions,
            "tables’ columns": overruled.arrangement.tables,
        }
        return [part for part, value in parts.items() if value]
