"""Deleting things, and freeing the disk that nothing else needs."""

import shutil
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q, QuerySet

from webapp.common.storage import ProjectStorage
from webapp.datasets.kinds import IMPORT
from webapp.datasets.models import Dataset, Snapshot, SourceFile, Upload
from webapp.experiments.models import Application, Batch, Experiment
from webapp.jobs import queue
from webapp.jobs.models import Job, Run
from webapp.teams.models import Project


def files_in_use(project_id: int) -> set[str]:
    """The digest of every stored file that some row refers to."""
    columns = [
        Upload.objects.filter(dataset__project=project_id).values_list("digest"),
        SourceFile.objects.filter(dataset__project=project_id).values_list("digest"),
        Application.objects.filter(run__project=project_id).values_list(*Application.FILES),
        Experiment.objects.filter(project=project_id).values_list(*Experiment.FILES),
    ]
    used = {digest for rows in columns for row in rows for digest in row}
    for digest, files in Snapshot.objects.filter(dataset__project=project_id).values_list(
        "digest", "files"
    ):
        used |= {digest, *files}
    return used - {""}


class Freeing:
    """Deletes the files that are in use when its block starts and not when it ends.

    A file that no row knows yet, because it is just being stored, is therefore never touched.
    """

    def __init__(self, project_id: int) -> None:
        self._project, self._storage = project_id, ProjectStorage(project_id)

    def __enter__(self) -> None:
        self._before, self._keys = files_in_use(self._project), self._step_keys()

    def __exit__(self, *_: object) -> None:
        Batch.objects.filter(project=self._project, experiments=None).delete()
        unused = {"experiments": None, "test_experiments": None, "applications": None}
        Snapshot.objects.filter(dataset__project=self._project, **unused).delete()
        # An import may have just unpacked the same content. `lmde check --clean` gets those later.
        importing = Job.objects.filter(
            run__project=self._project, run__state__in=Run.ACTIVE, kind=IMPORT.name
        )
        if not importing.exists():
            for digest in self._before - files_in_use(self._project):
                self._storage.locate(digest).unlink(missing_ok=True)
        workspace, keys = self._storage.workspace(), self._step_keys()
        unneeded = self._keys - keys
        # Some steps also cache fits that no job names, and need them while they run.
        if not Run.objects.filter(project=self._project, state__in=Run.ACTIVE).exists():
            unneeded = {path.stem for path in workspace.cache.glob("*.npz")} - keys
        for key in unneeded:
            workspace.path(key).unlink(missing_ok=True)

    def _step_keys(self) -> set[str]:
        return set(
            Job.objects.filter(run__project=self._project).values_list("key", flat=True).distinct()
        )


def _delete_runs(runs: Iterable[int]) -> None:
    doomed = Run.objects.filter(pk__in=list(runs))
    queue.cancel_all(doomed)
    doomed.delete()


def _delete_experiments(experiments: QuerySet[Experiment]) -> None:
    applications = Application.objects.filter(experiment__in=experiments)
    _delete_runs(
        [*applications.values_list("run", flat=True), *experiments.values_list("run", flat=True)]
    )


def delete_experiments(project: Project, experiments: QuerySet[Experiment]) -> None:
    with Freeing(project.pk), transaction.atomic():
        _delete_experiments(experiments)


def delete_dataset(dataset: Dataset) -> None:
    """With every experiment that was trained or tested on it."""
    project, storage = dataset.project, ProjectStorage(dataset.project_id)
    with Freeing(project.pk), transaction.atomic():
        _delete_experiments(
            Experiment.objects.filter(Q(dataset=dataset) | Q(test_data__dataset=dataset))
        )
        _delete_runs(
            Application.objects.filter(data__dataset=dataset).values_list("run", flat=True)
        )
        _delete_runs(dataset.imports.values_list("pk", flat=True))
        _delete_runs(project.runs.exclude(purpose="").values_list("pk", flat=True))
        dataset.delete()
    for copy in storage.workspace().cache.glob("*.tiers"):  # they hold its annotations
        copy.unlink(missing_ok=True)


def delete_project(project: Project) -> None:
    storage = ProjectStorage(project.pk)
    with transaction.atomic():
        _delete_runs(project.runs.values_list("pk", flat=True))
        Project.objects.filter(pk=project.pk).delete()
    shutil.rmtree(storage.root, ignore_errors=True)
