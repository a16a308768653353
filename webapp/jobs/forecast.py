"""Where each active run stands in the queue, and how long it may still take."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Sum

from webapp.jobs.models import Job, Run

_RECENT_JOBS = 500


@dataclass(frozen=True)
class Forecast:
    run: int
    project: int
    position: int  # among its user's runs; 0 for files being read, which wait for no turn
    seconds: float | None


def seconds_a_unit(*kinds: Job.Kind) -> float | None:
    """How long a unit of cost has lately taken one worker, in jobs of these kinds."""
    latest = Job.objects.filter(kind__in=kinds, seconds__gt=0).order_by("-pk")[:_RECENT_JOBS]
    totals = latest.aggregate(seconds=Sum("seconds"), cost=Sum("cost"))
    return float(totals["seconds"] / totals["cost"]) if totals["cost"] else None


def readings() -> list[Forecast]:
    """How long files take to read depends on nothing that is known beforehand."""
    runs = Run.objects.filter(state__in=Run.ACTIVE, jobs__kind__in=Job.QUICK).order_by("pk")
    return [Forecast(pk, project, 0, None) for pk, project in runs.values_list("pk", "project")]


def turns(workers: int) -> list[Forecast]:
    """Experiments and predictions, which share the workers."""
    step_rate = seconds_a_unit(Job.Kind.STEP) or 0.0
    prediction_rate = seconds_a_unit(Job.Kind.PREDICT) or step_rate
    runs = Run.objects.filter(state__in=Run.ACTIVE).exclude(experiment=None, application=None)
    fields = ("pk", "user", "project", "application", "work", "work_done")
    backlog: dict[int, float] = defaultdict(float)  # each user's seconds of work
    places: dict[int, int] = defaultdict(int)
    waiting = []
    for pk, user, project, application, work, done in runs.order_by("priority", "pk").values_list(
        *fields
    ):
        rate = prediction_rate if application else step_rate
        own = max(work - done, 0.0) * rate
        backlog[user] += own
        places[user] += 1
        least = own if application else 0.0  # a prediction is one job, on one worker
        waiting.append((pk, project, places[user], backlog[user] if rate else None, least))

    def time_left(ahead: float | None, least: float) -> float | None:
        if ahead is None or not workers:
            return None
        # Users take turns, so everyone else gets as much done meanwhile, if they have that much.
        return max(sum(min(theirs, ahead) for theirs in backlog.values()) / workers, least)

    return [
        Forecast(pk, project, position, time_left(ahead, least))
        for pk, project, position, ahead, least in waiting
    ]
