"""The one gate to datasets."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from webapp.datasets.models import Dataset
from webapp.teams.access import get_project
from webapp.teams.models import Role


def get_dataset(request: HttpRequest, dataset_id: int, least: Role | None = None) -> Dataset:
    dataset = get_object_or_404(Dataset, pk=dataset_id)
    dataset.project = get_project(request, dataset.project_id, least)
    return dataset
