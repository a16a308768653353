"""Takes uploads in, and records what the workers found in them."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet

from lmde_core.annotations.arrangement import Arrangement, tails
from lmde_core.annotations.entries import Entry
from lmde_core.annotations.survey import needs_other_columns
from lmde_core.annotations.tiers import fold
from lmde_core.errors import InputError
from webapp.datasets.models import Dataset, SourceFile, Upload
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.storage import ProjectStorage
from webapp.teams.models import Project, User


def accept_uploads(dataset: Dataset, user: User, files: Sequence["UploadedFile[bytes]"]) -> None:
    """Store the files, and have the workers read them. Raises `InputError` if the disk is full."""
    storage = ProjectStorage(dataset.project_id)
    try:
        stored = [(file.name or "", storage.keep(file.chunks()).name) for file in files]
    except OSError as error:
        raise InputError(f"the files could not be stored: {error.strerror}") from None
    _queue_import(dataset, user, stored)


@transaction.atomic
def _queue_import(dataset: Dataset, user: User, files: Sequence[tuple[str, str]]) -> None:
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
    project = Project.start(user, "Demo (simulated)")
    dataset = Dataset.objects.create(project=project, name="Storytelling demo", simulated=True)
    job = Job(kind=Job.Kind.DEMO, title="Simulate the demo corpus", payload=str(dataset.pk))
    dataset.imports.add(queue.submit(project, user, [job]))
    return project


@transaction.atomic
def record_entries(dataset_id: int, user: User, entries: Sequence[Entry]) -> Dataset:
    """Add files. A good one replaces its earlier version; a bad one never displaces a good one."""
    dataset = Dataset.objects.select_for_update().get(pk=dataset_id)
    earlier = defaultdict(list)
    for file in dataset.files.defer("entry"):
        earlier[fold(PurePosixPath(file.name).name)].append(file)
    outdated, files = [], []
    for entry in entries:
        versions = _earlier_versions(entry, earlier)
        outdated += [file.pk for file in versions if not (entry.problem and file.usable)]
        # It takes its predecessor's place, so that its folder and its settings still apply.
        placed = entry.model_copy(update={"name": versions[0].name}) if versions else entry
        files.append(
            SourceFile(dataset=dataset, name=placed.name, digest=placed.digest, **_findings(placed))
        )
    dataset.files.filter(pk__in=outdated).delete()
    SourceFile.objects.bulk_create(files)
    if listed := {fold(name) for entry in entries for name in entry.offsets}:
        edits = dataset.edits()  # an uploaded offset replaces one that was set on a page
        for name in [name for name in edits.files if not listed.isdisjoint(tails(name))]:
            edits.files[name] = edits.files[name].model_copy(update={"offset": None})
        dataset.arrangement = edits.model_dump_json(exclude_defaults=True)
        dataset.save(update_fields=["arrangement"])
    refresh(dataset, user)
    return dataset


@transaction.atomic
def record_rereadings(dataset_id: int, user: User, entries: Sequence[Entry]) -> None:
    """Update tables that were read with other columns, unless they were replaced meanwhile."""
    dataset = Dataset.objects.select_for_update().get(pk=dataset_id)
    for entry in entries:
        same_name = dataset.files.filter(name=entry.name)
        file = same_name.filter(digest=entry.digest).order_by("pk").last()
        if file:
            dataset.files.filter(pk=file.pk).update(**_findings(entry))
            if not entry.problem:
                same_name.filter(pk__lt=file.pk).delete()
    refresh(dataset, user)


def _findings(entry: Entry) -> dict[str, object]:
    return {"usable": not entry.problem, "entry": entry.model_dump_json(exclude_defaults=True)}


@transaction.atomic
def rearrange(dataset: Dataset, user: User, change: Callable[[Arrangement], Arrangement]) -> None:
    """Apply `change` to the latest edits, so that two people's changes both hold."""
    edits = Dataset.objects.select_for_update().get(pk=dataset.pk).edits()
    dataset.arrangement = change(edits).model_dump_json(exclude_defaults=True)
    dataset.save(update_fields=["arrangement"])
    refresh(dataset, user)


def _earlier_versions(entry: Entry, earlier: Mapping[str, list[SourceFile]]) -> list[SourceFile]:
    namesakes = earlier.get(entry.base_name, [])
    # Browsers send no folders, so a corrected file arrives without the one it had in its ZIP.
    if "/" not in entry.name and len({file.name for file in namesakes if "/" in file.name}) == 1:
        return namesakes
    same_name = [file for file in namesakes if fold(file.name) == fold(entry.name)]
    if same_name or "/" in entry.name or not entry.parts:
        return same_name
    alike = [
        f
        for f in namesakes
        if _tier_names(Entry.model_validate_json(f.entry)) == _tier_names(entry)
    ]
    return alike if len(alike) == 1 else []


def _tier_names(entry: Entry) -> set[str]:
    return {fold(stream.name) for part in entry.parts.values() for stream in part.streams}


def refresh(dataset: Dataset, user: User) -> None:
    """Bring everything that follows from the files and their arrangement up to date."""
    Dataset.objects.filter(pk=dataset.pk).update(revision=uuid.uuid4())
    corpus = dataset.corpus()
    if any(needs_other_columns(entry, corpus.arrangement) for entry in corpus.entries):
        job = Job(kind=Job.Kind.REREAD, title="Read the tables again", payload=str(dataset.pk))
        dataset.imports.add(queue.submit(dataset.project, user, [job]))
    dataset.session_count = len(corpus.included)
    dataset.seconds = sum(session.duration for session in corpus.included)
    dataset.simulated = corpus.settings.simulated
    uploads = list(dataset.uploads.values_list("name", flat=True)[:2])
    fallback = PurePosixPath(uploads[0]).stem if len(uploads) == 1 else f"Dataset {dataset.pk}"
    dataset.name = dataset.name or (corpus.settings.name or fallback).replace("\0", "")[:120]
    dataset.save(update_fields=["session_count", "seconds", "simulated", "name"])


def remove_files(dataset: Dataset, files: QuerySet[SourceFile]) -> int:
    """With the uploads that they were. A ZIP stays as long as its dataset."""
    gone = set(files.values_list("digest", flat=True))
    count, _ = files.delete()
    dataset.uploads.filter(digest__in=gone).exclude(
        digest__in=dataset.files.values("digest")
    ).delete()
    return count
