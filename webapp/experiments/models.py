from django.db import models
from django.urls import reverse

from webapp.datasets.models import Dataset
from webapp.jobs.models import Run
from webapp.teams.models import Project


class Experiment(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="experiments")
    dataset = models.ForeignKey(Dataset, models.RESTRICT, related_name="experiments")
    run = models.OneToOneField(Run, models.CASCADE, related_name="experiment")
    name = models.CharField(max_length=120)
    # JSON is kept as text, because PostgreSQL's JSON type would reorder the models.
    spec = models.TextField()
    results = models.TextField(blank=True)
    model_digest = models.CharField(max_length=64, blank=True)
    # Copied from the results, for lists.
    upa = models.FloatField(null=True)
    chance_upa = models.FloatField(null=True)
    f1 = models.FloatField(null=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("experiment", args=[self.pk])
