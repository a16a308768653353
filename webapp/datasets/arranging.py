"""Every change of a dataset's files or their arrangement, and what must follow from it."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.db import transaction

from lmde_core.corpus.arrangement import Arrangement
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.entries import FileEntry
from lmde_core.corpus.survey import needs_other_columns
from lmde_core.corpus.uploads.following import follow_change
from webapp.datasets.imports import queue_reading
from webapp.datasets.kinds import REREAD
from webapp.datasets.models import Dataset
from webapp.teams.models import User


@dataclass
class DatasetChange:
    """`dataset` is locked. Its mapping and name, and `edits`, are saved when the change ends."""

    dataset: Dataset
    before: Corpus
    edits: Arrangement

    def corpus(self) -> Corpus:
        """As the change has left it so far."""
        self.dataset.arrangement = self.edits.model_dump_json(exclude_defaults=True)
        self.dataset.revision = uuid.uuid4()
        self.dataset.save(update_fields=["arrangement", "revision"])
        return self.dataset.corpus()


@contextmanager
def changing(dataset_id: int, user: User) -> Iterator[DatasetChange]:
    """Starts from the latest state, so that two people's changes both hold."""
    with transaction.atomic():
        dataset = Dataset.objects.select_for_update().get(pk=dataset_id)
        before = dataset.corpus()
        change = DatasetChange(dataset, before, follow_change(dataset.edits(), before, before))
        yield change
        corpus = change.corpus()
        followed = follow_change(change.edits, before, corpus)
        if followed != change.edits:
            change.edits = followed
            corpus = change.corpus()
        if tables_to_reread(corpus):
            queue_reading(REREAD, dataset, user)
        _copy_summary(dataset, corpus)


def rearrange(dataset: Dataset, user: User, edit: Callable[[Arrangement], Arrangement]) -> None:
    with changing(dataset.pk, user) as change:
        change.edits = edit(change.edits)
    dataset.refresh_from_db()


def tables_to_reread(corpus: Corpus) -> list[FileEntry]:
    """A readable version is left as it is while a newer one waits for its columns."""
    newest = {entry.name: entry for entry in corpus.entries}
    return [entry for entry in newest.values() if needs_other_columns(entry, corpus.arrangement)]


def _copy_summary(dataset: Dataset, corpus: Corpus) -> None:
    dataset.session_count = len(corpus.included)
    dataset.seconds = sum(session.duration for session in corpus.included)
    dataset.simulated = corpus.settings.simulated
    uploads = list(dataset.uploads.values_list("name", flat=True)[:2])
    fallback = PurePosixPath(uploads[0]).stem if len(uploads) == 1 else f"Dataset {dataset.pk}"
    dataset.name = (dataset.name or corpus.settings.name or fallback).replace("\0", "")[:120]
    dataset.save(update_fields=["session_count", "seconds", "simulated", "name", "mapping"])
