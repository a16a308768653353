"""Jobs that run one step of an experiment's plan."""

import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from lmde_core.study.execution import run_step
from lmde_core.study.results import Results
from lmde_core.study.steps import Conclude, parse_step
from webapp.experiments.models import Experiment
from webapp.jobs.models import Job, Run
from webapp.storage import ProjectStorage

_FRESH_SECONDS = 600


def perform_step(job: Job) -> Callable[[], None]:
    storage, step = ProjectStorage(job.run.project_id), parse_step(job.payload)
    run_step(job.key, step, storage.workspace())
    if not isinstance(step, Conclude):
        return lambda: None
    conclusion = storage.workspace().load(job.key)
    results = Results.of_conclusion(conclusion)
    with tempfile.TemporaryDirectory() as folder:
        conclusion.get_bundle("model").save(Path(folder, "model"))
        model = storage.keep([Path(folder, "model").read_bytes()])
    trim_cache(job.run.project_id)

    def commit() -> None:
        Experiment.objects.filter(run=job.run).update(
            results=results.model_dump_json(),
            model_digest=model.name,
            upa=results.models["lmde"].scores.upa,
            chance_upa=results.models["chance"].scores.upa,
            f1=results.models["lmde"].scores.pooled_f1,
        )

    return commit


def trim_cache(project_id: int) -> None:
    """Delete the least recently used step outputs past the limit, except those still needed."""
    active = Job.objects.filter(run__project=project_id, run__state__in=Run.ACTIVE)
    needed = set(active.values_list("key", flat=True))
    with suppress(FileNotFoundError):  # another worker is trimming too
        outputs = ProjectStorage(project_id).workspace().cache.glob("[!.]*")
        total = 0
        for path in sorted(outputs, key=lambda path: -path.stat().st_mtime):
            status = path.stat()
            total += status.st_size
            # A run queued a moment ago may just have found this output.
            fresh = time.time() - status.st_mtime < _FRESH_SECONDS
            if total > settings.CACHE_BYTES and path.stem not in needed and not fresh:
                path.unlink()
