"""Further analyses of a finished experiment. Each is an experiment on the same data."""

from typing import NamedTuple

from django.db import transaction

from lmde_core.errors import InputError
from lmde_core.study.follow_ups import FOLLOW_UPS, FollowUp, follow_up_spec, obstacle
from webapp.experiments.launch import planning_job
from webapp.experiments.models import Experiment
from webapp.jobs import queue
from webapp.jobs.models import Run
from webapp.teams.models import User


class Offer(NamedTuple):
    name: FollowUp
    title: str
    queued: Experiment | None
    obstacle: str


def offers(experiment: Experiment) -> list[Offer]:
    """The analyses that a finished experiment does not hold itself."""
    results = experiment.results()
    queued = {each.analysis: each for each in experiment.follow_ups.select_related("run")}
    return [
        Offer(name, title, queued.get(name), obstacle(results, name))
        for name, title in FOLLOW_UPS.items()
        if not getattr(results.setup.spec, name)
    ]


@transaction.atomic
def queue_follow_up(experiment: Experiment, user: User, analysis: FollowUp) -> Experiment:
    """Asking again gives the experiment that holds the analysis already."""
    if not experiment.results_digest:
        raise InputError("the experiment has not finished")
    # The lock makes two requests at once queue one experiment.
    first = Run.objects.select_for_update().get(pk=experiment.run_id)
    results, title = experiment.results(), FOLLOW_UPS[analysis]
    if getattr(results.setup.spec, analysis):
        return experiment
    if queued := experiment.follow_ups.filter(analysis=analysis).first():
        return queued
    if experiment.dataset.archived:
        raise InputError("the dataset is archived; restore it first")
    if reason := obstacle(results, analysis):
        raise InputError(f"“{title}” does not apply: {reason}")
    run = Run.objects.create(
        project=experiment.project, user=user, priority=Run.Priority.SINGLE, work=first.work
    )
    planning_job(run).save()
    transaction.on_commit(queue.dispatch)
    return experiment.follow_ups.create(
        analysis=analysis,
        project=experiment.project,
        dataset=experiment.dataset,
        data_id=experiment.data_id,
        test_data_id=experiment.test_data_id,
        run=run,
        name=f"{experiment.name[:170]} · {title}",
        spec=follow_up_spec(results, analysis).model_dump_json(),
    )
