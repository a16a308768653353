"""What is done to several experiments at once."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from lmde_core.errors import InputError
from lmde_core.wording import counted
from webapp.common.forms import back_path, number
from webapp.experiments import bulk
from webapp.experiments.models import Experiment
from webapp.operations import housekeeping
from webapp.teams.access import get_project, user_of
from webapp.teams.models import Project, Role


@require_POST
def act(request: HttpRequest, project_id: int) -> HttpResponse:
    """On the ticked experiments, on all that the list held when it was drawn, or on a batch."""
    action, back = request.POST.get("action", ""), back_path(request)
    project = get_project(request, project_id, Role.VIEWER if action == "compare" else Role.EDITOR)
    asked = _asked_for(project, request.POST)
    ids = sorted(asked.intersection(project.experiments.values_list("pk", flat=True)))
    chosen = Experiment.objects.filter(pk__in=ids)
    if gone := len(asked) - len(ids):
        messages.warning(request, f"{counted(gone, 'experiment')} had been deleted meanwhile.")
    try:
        if not asked:
            raise InputError("tick the experiments first")
        if action == "clone":
            bulk.check_not_archived(chosen)
        if ids and action in ("compare", "clone"):
            return redirect(reverse(action, args=[project.pk], query={"e": ids}))
        if ids:
            messages.success(request, _perform(request, project, action, chosen))
    except InputError as error:
        messages.error(request, f"Nothing was done: {error}.")
    if (action == "delete" or gone) and not back.startswith(project.get_absolute_url()):
        return redirect(project)  # the page that asked may be no more
    return redirect(back or project)


def _asked_for(project: Project, sent: QueryDict) -> set[int]:
    if "batch" in sent:
        members = project.experiments.filter(batch=number(sent.get("batch")))
        return set(members.values_list("pk", flat=True))
    return set(map(number, [*sent.getlist("e"), *sent.get("everything", "").split()])) - {0}


def _perform(
    request: HttpRequest, project: Project, action: str, chosen: QuerySet[Experiment]
) -> str:
    if action == "cancel":
        return bulk.cancel(chosen)
    if action == "retry":
        return bulk.retry(chosen, user_of(request))
    if action == "tag":
        return bulk.tag(chosen, request.POST.get("tags", ""))
    if action == "delete":
        count = chosen.count()
        housekeeping.delete_experiments(project, chosen)
        return f"Deleted {counted(count, 'experiment')}."
    if action in bulk.FLAGS:
        return bulk.flag(chosen, action)
    raise InputError("press the button for what to do with them")
