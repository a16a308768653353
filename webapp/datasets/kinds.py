"""The kinds of job that read a dataset's files."""

from collections.abc import Sequence

from django.db.models import F

from lmde_core.record import Record
from webapp.datasets.models import Dataset
from webapp.jobs.broker import QUICK_QUEUE
from webapp.jobs.registry import JobKind, Link, Listing


class DatasetPayload(Record):
    dataset_id: int


def _datasets(runs: Sequence[int]) -> dict[int, Link]:
    datasets = Dataset.objects.filter(imports__in=runs).annotate(run=F("imports")).only("name")
    return {dataset.run: Link(str(dataset), dataset.get_absolute_url()) for dataset in datasets}


_UPLOAD = Listing("Reading files", _datasets)
# A dataset whose settings have changed is of no use until its files are read again.
_REQUIRED = Listing("Reading files", _datasets, can_be_cancelled=False)

IMPORT = JobKind("import", DatasetPayload, "Read the uploaded files", QUICK_QUEUE, _UPLOAD)
DEMO = JobKind("demo", DatasetPayload, "Simulate the demo corpus", QUICK_QUEUE, _REQUIRED)
# Tables whose columns were chosen.
REREAD = JobKind("reread", DatasetPayload, "Read the files again", QUICK_QUEUE, _REQUIRED)
# Files that an earlier version read.
RENEW = JobKind("renew", DatasetPayload, "Read the files again", QUICK_QUEUE, _REQUIRED)
