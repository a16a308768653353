"""Turns a spec into queued jobs."""

from django.db import transaction

from lmde_core.study.plan import make_plan
from lmde_core.study.spec import Spec
from webapp.datasets.models import Dataset
from webapp.experiments.models import Experiment
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.teams.models import User


def launch(dataset: Dataset, user: User, spec: Spec, name: str = "") -> Experiment:
    """Raises `InputError` if the dataset cannot support the experiment."""
    spec = spec.model_copy(update={"mapping": spec.mapping or dataset.tier_mapping()})
    jobs = [
        Job(
            kind=Job.Kind.STEP,
            key=key,
            needs=list(planned.needs),
            payload=planned.step.model_dump_json(),
            title=planned.title,
            cost=planned.cost,
        )
        for key, planned in make_plan(dataset.corpus(), spec, str(dataset)).steps.items()
    ]
    with transaction.atomic():
        return Experiment.objects.create(
            project=dataset.project,
            dataset=dataset,
            run=queue.submit(dataset.project, user, jobs),
            name=name or f"{str(dataset)[:100]}, run {dataset.experiments.count() + 1}",
            spec=spec.model_dump_json(),
        )
