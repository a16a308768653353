from functools import lru_cache

from django.db import models
from django.urls import reverse

from lmde_core.applying.outcome import Outcome
from lmde_core.study.results import Results
from webapp.common.storage import ProjectStorage
from webapp.datasets.models import Dataset, Snapshot
from webapp.jobs.models import Run
from webapp.teams.models import Membership, Project, Secret


class Batch(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    name = models.CharField(max_length=120)
    grid = models.JSONField()  # [setting, [value, ...]] pairs, in words
    paths = models.JSONField(default=dict)  # each of those settings' dotted name in a spec

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("batch", args=[self.pk])


class Experiment(models.Model):
    FILES = ("results_digest", "model_digest", "curves_digest")

    project = models.ForeignKey(Project, models.CASCADE, related_name="experiments")
    dataset = models.ForeignKey(Dataset, models.RESTRICT, related_name="experiments")
    data = models.ForeignKey(Snapshot, models.RESTRICT, related_name="experiments")
    test_data = models.ForeignKey(
        Snapshot, models.RESTRICT, null=True, related_name="test_experiments"
    )
    run = models.OneToOneField(Run, models.CASCADE, related_name="experiment")
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, related_name="experiments")
    varied = models.JSONField(default=dict)  # its value of each of the batch's settings
    # The experiment of which this is a further analysis, and the setting that makes it one.
    follows = models.ForeignKey("self", models.SET_NULL, null=True, related_name="follow_ups")
    analysis = models.CharField(max_length=20, blank=True)
    name = models.CharField(max_length=200)
    notes = models.TextField(blank=True)
    tags = models.CharField(max_length=500, blank=True)  # each between commas: ",pilot,final,"
    starred = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)
    results_digest = models.CharField(max_length=64, blank=True)
    model_digest = models.CharField(max_length=64, blank=True)
    curves_digest = models.CharField(max_length=64, blank=True)
    # Copied from the results, for lists.
    model_title = models.CharField(max_length=100, blank=True)
    test_basis = models.CharField(max_length=16, blank=True)
    validation_basis = models.CharField(max_length=60, blank=True)
    validation = models.FloatField(null=True)
    upa = models.FloatField(null=True)
    chance_upa = models.FloatField(null=True)
    f1 = models.FloatField(null=True)
    spec = models.TextField()  # JSON. It is last because SQLite reads a row from the front.

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("experiment", args=[self.pk])

    def tag_list(self) -> list[str]:
        return [tag for tag in self.tags.split(",") if tag]

    def results(self) -> Results:
        """They are shared between requests, and must not be changed."""
        return _stored_results(self.project_id, self.results_digest)


@lru_cache(maxsize=16)
def _stored_results(project_id: int, digest: str) -> Results:
    return Results.model_validate_json(ProjectStorage(project_id).locate(digest).read_bytes())


class SavedRecipe(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="recipes")
    name = models.CharField(max_length=120)
    spec = models.TextField()
    grid = models.JSONField(default=dict)  # the fields of the form's batch grid, as filled in

    def __str__(self) -> str:
        return self.name


class ShareLink(Secret):
    """Shows one experiment's results to anyone who has it."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="links")
    maker = models.ForeignKey(Membership, models.CASCADE, null=True)  # release 0.1.0 kept none

    def __str__(self) -> str:
        return f"link to {self.experiment}"

    @classmethod
    def working_in(cls, project: Project) -> "models.QuerySet[ShareLink]":
        links = cls.unexpired().filter(experiment__project=project).order_by("pk")
        return links.select_related("maker__user", "experiment").defer("experiment__spec")


class Application(models.Model):
    """A trained model's predictions for a dataset, as a ZIP for each format."""

    FILES = ("elan", "textgrid", "csv")

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="applications")
    data = models.ForeignKey(Snapshot, models.RESTRICT, related_name="applications")
    run = models.OneToOneField(Run, models.CASCADE, related_name="application")
    mapping = models.TextField(blank=True)  # the dataset's own
    tiers = models.JSONField()  # the dataset's name for each of the model's inputs
    expressiveness = models.FloatField(default=1.0)
    notes = models.JSONField(default=list)
    result = models.TextField(blank=True)  # JSON; release 0.1.0 kept none
    elan = models.CharField(max_length=64, blank=True)
    textgrid = models.CharField(max_length=64, blank=True)
    csv = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return f"{self.experiment} on {self.data.dataset}"

    def outcome(self) -> Outcome | None:
        return Outcome.model_validate_json(self.result) if self.result else None
