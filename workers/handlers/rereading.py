"""Reads some of a dataset's stored files again."""

from collections.abc import Callable

from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.entries import FileEntry
from lmde_core.corpus.survey import survey_again
from lmde_core.interruption import checkpoint
from webapp.common.storage import ProjectStorage
from webapp.datasets.arranging import tables_to_reread
from webapp.datasets.kinds import RENEW, REREAD, DatasetPayload
from webapp.datasets.models import Dataset
from webapp.datasets.versions import record_rereadings
from webapp.jobs.models import Job
from workers.handlers import Commit, handles


@handles(REREAD)
def reread_tables(job: Job, payload: DatasetPayload) -> Commit:
    return _read_again(job, payload.dataset_id, tables_to_reread)


@handles(RENEW)
def renew_readings(job: Job, payload: DatasetPayload) -> Commit:
    return _read_again(job, payload.dataset_id, lambda corpus: corpus.read_by_older_readers)


def _read_again(job: Job, dataset_id: int, choose: Callable[[Corpus], list[FileEntry]]) -> Commit:
    corpus = Dataset.objects.get(pk=dataset_id).corpus()
    store = ProjectStorage(job.run.project_id).workspace()
    chosen = choose(corpus)
    entries = []
    for entry in chosen:
        entries.append(survey_again(entry, corpus.arrangement, store))
        checkpoint(len(entries) / len(chosen))
    return lambda: record_rereadings(dataset_id, job.run.user, entries)
