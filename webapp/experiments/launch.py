"""Turns a spec into queued jobs."""

from django.db import transaction

from lmde_core.study.plan import make_plan
from lmde_core.study.spec import Spec
from webapp.datasets.models import Dataset
from webapp.experiments.models import Experiment
from webapp.jobs.plans import submit_plan
from webapp.teams.models import User


def launch(dataset: Dataset, user: User, spec: Spec, name: str = "") -> Experiment:
    """Raises `InputError` if the dataset cannot support the experiment."""
    spec = spec.model_copy(update={"mapping": spec.mapping or dataset.tier_mapping()})
    plan = make_plan(dataset.corpus(), spec, str(dataset))
    with transaction.atomic():
        return Experiment.objects.create(
            project=dataset.project,
            dataset=dataset,
            run=submit_plan(dataset.project, user, plan),
            name=name or f"{str(dataset)[:100]}, run {dataset.experiments.count() + 1}",
            spec=spec.model_dump_json(),
        )
