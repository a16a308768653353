"""What is done to several experiments at once. Each action returns what to tell its user."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet

from lmde_core.errors import InputError
from lmde_core.wording import counted, some
from webapp.experiments.launch import run_again
from webapp.experiments.models import Experiment
from webapp.experiments.tags import MOST_TAGS, TagsField, distinct, joined
from webapp.jobs import queue
from webapp.jobs.models import Run
from webapp.teams.models import User

FLAGS = {
    "star": ("Starred", {"starred": True}),
    "unstar": ("Unstarred", {"starred": False}),
    "archive": ("Archived", {"archived": True}),
    "restore": ("Restored", {"archived": False}),
}


def flag(chosen: QuerySet[Experiment], action: str) -> str:
    done, values = FLAGS[action]
    return f"{done} {counted(chosen.update(**values), 'experiment')}."


def cancel(chosen: QuerySet[Experiment]) -> str:
    runs = Run.objects.filter(experiment__in=chosen)
    active = runs.filter(state__in=Run.ACTIVE).count()
    queue.cancel_all(runs)
    report = f"Cancelled {counted(active, 'run')}."
    if ended := runs.count() - active:
        report += f" {counted(ended, 'run')} had already ended."
    return report


@transaction.atomic
def retry(chosen: QuerySet[Experiment], user: User) -> str:
    """The runs become `user`'s: they take that user's turns, and end with that user's access."""
    states = (Run.State.FAILED, Run.State.CANCELLED)
    stopped = Run.objects.filter(experiment__in=chosen, state__in=states)
    if not stopped:
        raise InputError("only failed or cancelled runs can be tried again")
    check_not_archived(chosen.filter(run__in=stopped))
    stopped.update(user=user)
    return f"Queued {counted(run_again(stopped), 'failed or cancelled run')} again."


def check_not_archived(chosen: QuerySet[Experiment]) -> None:
    barred = chosen.filter(Q(dataset__archived=True) | Q(test_data__dataset__archived=True))
    if names := list(barred.order_by("pk").values_list("name", flat=True)):
        raise InputError(f"first restore the archived dataset of {some(names)}")


@transaction.atomic
def tag(chosen: QuerySet[Experiment], text: str) -> str:
    """All of them or none."""
    try:
        tags = TagsField().clean(text)
    except ValidationError as error:
        raise InputError(error.messages[0].lower().rstrip(".")) from None
    if not tags:
        raise InputError("type the tag first")
    experiments = list(chosen.select_for_update().only("name", "tags").order_by("pk"))
    if full := [e.name for e in experiments if len(distinct([*e.tag_list(), *tags])) > MOST_TAGS]:
        raise InputError(f"{some(full)} would have more than {MOST_TAGS} tags")
    for earlier, kept in {e.tags: e.tag_list() for e in experiments}.items():
        chosen.filter(tags=earlier).update(tags=joined([*kept, *tags]))
    return f"Tagged {counted(len(experiments), 'experiment')} with {', '.join(tags)}."
