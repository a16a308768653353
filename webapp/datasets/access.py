"""The one gate to datasets."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from webapp.datasets.models import Dataset
from webapp.teams.access import visible_projects


def get_dataset(request: HttpRequest, dataset_id: int) -> Dataset:
    datasets = Dataset.objects.select_related("project")
    return get_object_or_404(datasets, pk=dataset_id, project__in=visible_projects(request))
