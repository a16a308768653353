"""Where each active run stands in the queue, and how long it may still take."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, Sum

from webapp.jobs.kinds import STEP
from webapp.jobs.models import Job, Run
from webapp.jobs.registry import all_kinds, kinds_taking_turns, quick_kinds

_RECENT_JOBS = 500


@dataclass(frozen=True)
class Forecast:
    run: int
    project: int
    position: int  # among its user's runs; 0 for files being read, which wait for no turn
    seconds: float | None


class _Remaining(NamedTuple):
    """An active run, with the time that one worker would need for the rest of it."""

    run: int
    user: int
    project: int
    seconds: float | None
    is_one_job: bool


def _seconds_per_cost(kind: str) -> float | None:
    """How long a unit of cost has lately taken one worker, in jobs of this kind."""
    latest = Job.objects.filter(kind=kind, seconds__gt=0).order_by("-pk")[:_RECENT_JOBS]
    totals = latest.aggregate(seconds=Sum("seconds"), cost=Sum("cost"))
    return float(totals["seconds"] / totals["cost"]) if totals["cost"] else None


def readings() -> list[Forecast]:
    """How long files take to read depends on nothing that is known beforehand."""
    runs = Run.objects.filter(state__in=Run.ACTIVE, jobs__kind__in=quick_kinds())
    rows = runs.order_by("pk").values_list("pk", "project").distinct()
    return [Forecast(pk, project, 0, None) for pk, project in rows]


def turns(workers: int) -> list[Forecast]:
    """The runs that share the training workers."""
    backlog: dict[int, float] = defaultdict(float)  # each user's seconds of work
    places: dict[int, int] = defaultdict(int)
    waiting = []
    for run in _remaining():
        backlog[run.user] += run.seconds or 0.0
        places[run.user] += 1
        waiting.append((run, places[run.user], backlog[run.user]))

    def time_left(run: _Remaining, ahead: float) -> float | None:
        if run.seconds is None or not workers:
            return None
        # Users take turns, so everyone else gets as much done meanwhile, if they have that much.
        shared = sum(min(theirs, ahead) for theirs in backlog.values()) / workers
        return max(shared, run.seconds) if run.is_one_job else shared

    return [
        Forecast(run.run, run.project, position, time_left(run, ahead))
        for run, position, ahead in waiting
    ]


def _remaining() -> list[_Remaining]:
    """In the order in which they are sent. A kind that has never run is timed like steps."""
    step_rate = _seconds_per_cost(STEP.name)
    rates = {}
    for name in kinds_taking_turns():
        own_rate = None if all_kinds()[name].adds_steps else _seconds_per_cost(name)
        rates[name] = own_rate or step_rate
    runs = (
        Run.objects.filter(state__in=Run.ACTIVE, jobs__kind__in=list(rates))
        .values_list("pk", "user", "project", "work", "work_done", "jobs__kind")
        .annotate(job_count=Count("jobs"))
        .order_by("priority", "pk")
    )
    remaining = {}
    for pk, user, project, work, done, kind, job_count in runs:
        rate = rates[kind]
        seconds = max(work - done, 0.0) * rate if rate else None
        is_one_job = job_count == 1 and not all_kinds()[kind].adds_steps
        remaining[pk] = _Remaining(pk, user, project, seconds, is_one_job)
    return list(remaining.values())
