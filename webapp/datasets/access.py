"""The one gate to datasets."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from webapp.datasets.models import Dataset
from webapp.teams.access import get_project, make_read_only, role_needed
from webapp.teams.models import Role

_ARCHIVED = (
    "This dataset is archived, so it cannot be changed and takes no new experiments. "
    "An editor can restore it at the foot of its “Sessions” tab."
)


def get_dataset(
    request: HttpRequest, dataset_id: int, least: Role | None = None, *, even_archived: bool = False
) -> Dataset:
    """An archived dataset is read-only. `even_archived` lifts that, but not the project's."""
    dataset = get_object_or_404(Dataset, pk=dataset_id)
    dataset.project = get_project(request, dataset.project_id, least)
    if dataset.archived and not dataset.project.archived:
        make_read_only(request, _ARCHIVED, role_needed(request, least), even_archived)
    return dataset
