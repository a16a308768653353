"""The kinds of job that start an experiment and apply its model."""

from collections.abc import Sequence

from django.urls import reverse

from webapp.experiments.models import Application, Experiment
from webapp.jobs.registry import JobKind, Link, Listing, NoPayload


def _experiments(runs: Sequence[int]) -> dict[int, Link]:
    return {
        experiment.run_id: Link(str(experiment), experiment.get_absolute_url())
        for experiment in Experiment.objects.filter(run__in=runs).defer("spec")
    }


def _applications(runs: Sequence[int]) -> dict[int, Link]:
    links = {}
    applications = Application.objects.filter(run__in=runs)
    for application in applications.select_related("experiment", "data__dataset"):
        url = reverse("apply", args=[application.experiment_id])
        links[application.run_id] = Link(str(application), url)
    return links


PLAN = JobKind(
    "plan",
    NoPayload,
    "Plan the steps",
    listing=Listing("Experiment", _experiments),
    adds_steps=True,
)
PREDICT = JobKind(
    "predict", NoPayload, "Apply the model", listing=Listing("Prediction", _applications)
)
