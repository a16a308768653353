"""Takes uploads in, and records what the workers found in them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from django.db import transaction

from lmde_core.annotations.survey import Entry
from lmde_core.annotations.tiers import fold
from webapp.datasets.models import Dataset, SourceFile, Upload
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.teams.models import Project, User


@transaction.atomic
def queue_import(dataset: Dataset, user: User, files: Sequence[tuple[str, str]]) -> None:
    """Have the workers read stored files, given as (name, digest)."""
    if dataset.pk is None:
        dataset.save()
    job = Job(kind=Job.Kind.IMPORT, title="Read the uploaded files", payload=str(dataset.pk))
    run = queue.submit(dataset.project, user, [job])
    dataset.imports.add(run)
    Upload.objects.bulk_create(
        Upload(dataset=dataset, run=run, name=name, digest=digest) for name, digest in files
    )


@transaction.atomic
def queue_demo(user: User) -> Project:
    User.objects.filter(pk=user.pk).update(has_had_demo=True)
    project = Project.objects.create(owner=user, name="Demo (simulated)")
    dataset = Dataset.objects.create(project=project, name="Storytelling demo", simulated=True)
    job = Job(kind=Job.Kind.DEMO, title="Simulate the demo corpus", payload=str(dataset.pk))
    dataset.imports.add(queue.submit(project, user, [job]))
    return project


@transaction.atomic
def record_entries(dataset_id: int, entries: Sequence[Entry]) -> Dataset:
    """Add files. A good one replaces its earlier version; a bad one never displaces a good one."""
    dataset = Dataset.objects.select_for_update().get(pk=dataset_id)
    earlier = defaultdict(list)
    for file in dataset.files.defer("entry"):
        earlier[_base_name(file.name)].append(file)
    outdated = [
        file.pk
        for entry in entries
        for file in _earlier_versions(entry, earlier)
        if not (entry.problem and file.usable)
    ]
    dataset.files.filter(pk__in=outdated).delete()
    SourceFile.objects.bulk_create(
        SourceFile(
            dataset=dataset,
            name=entry.name,
            usable=not entry.problem,
            entry=entry.model_dump_json(exclude_defaults=True),
        )
        for entry in entries
    )
    refresh_totals(dataset)
    return dataset


def _base_name(name: str) -> str:
    return fold(PurePosixPath(name).name)


def _earlier_versions(entry: Entry, earlier: Mapping[str, list[SourceFile]]) -> list[SourceFile]:
    namesakes = earlier.get(_base_name(entry.name), [])
    # Browsers send no folders, so a corrected file arrives without the one it had in its ZIP.
    if "/" not in entry.name and len({file.name for file in namesakes if "/" in file.name}) == 1:
        return namesakes
    return [file for file in namesakes if fold(file.name) == fold(entry.name)]


def refresh_totals(dataset: Dataset) -> None:
    corpus = dataset.corpus()
    dataset.session_count = len(corpus.sessions)
    dataset.seconds = sum(session.duration for session in corpus.sessions)
    dataset.simulated = corpus.settings.simulated
    uploads = list(dataset.uploads.values_list("name", flat=True)[:2])
    fallback = PurePosixPath(uploads[0]).stem if len(uploads) == 1 else f"Dataset {dataset.pk}"
    dataset.name = dataset.name or (corpus.settings.name or fallback).replace("\0", "")[:120]
    dataset.save(update_fields=["session_count", "seconds", "simulated", "name"])
