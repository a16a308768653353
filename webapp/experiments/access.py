"""The one gate to experiments."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from webapp.experiments.models import Experiment
from webapp.teams.access import get_project
from webapp.teams.models import Role


def get_experiment(
    request: HttpRequest,
    experiment_id: int,
    least: Role | None = None,
    *,
    even_archived: bool = False,
) -> Experiment:
    experiments = Experiment.objects.select_related("dataset", "run", "batch")
    experiment = get_object_or_404(experiments, pk=experiment_id)
    experiment.project = get_project(
        request, experiment.project_id, least, even_archived=even_archived
    )
    return experiment
