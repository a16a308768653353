"""One experiment: its progress, results, notes and files."""

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from lmde_core.errors import InputError
from lmde_core.report.experiment.page import results_fragment
from lmde_core.study.follow_ups import FOLLOW_UPS
from webapp.common.forms import Form
from webapp.experiments.access import get_experiment
from webapp.experiments.follow_ups import offers, queue_follow_up
from webapp.experiments.models import Experiment
from webapp.experiments.outputs import output_file
from webapp.experiments.tags import TagsField, joined
from webapp.jobs.kinds import STEP
from webapp.jobs.models import Job, Run
from webapp.jobs.queue import live_workers
from webapp.teams.access import user_of


class DetailsForm(Form):
    name = forms.CharField(max_length=200)
    tags = TagsField(help_text="Between commas.")
    notes = forms.CharField(max_length=20_000, required=False, widget=forms.Textarea({"rows": 4}))

    def __init__(self, experiment: Experiment, data: QueryDict | None = None) -> None:
        tags = tuple(experiment.tag_list())
        super().__init__(
            data, initial={"name": experiment.name, "tags": tags, "notes": experiment.notes}
        )


def experiment_page(request: HttpRequest, experiment_id: int) -> HttpResponse:
    experiment = get_experiment(request, experiment_id)
    return _page(request, experiment, DetailsForm(experiment))


def _page(request: HttpRequest, experiment: Experiment, details: DetailsForm) -> HttpResponse:
    context: dict[str, object] = {"experiment": experiment, "tab": "results", "details": details}
    if experiment.results_digest:
        files = reverse("download", args=[experiment.pk, "_"])[:-1]
        context["results"] = results_fragment(experiment.results(), files)
        can_queue = vars(request)["can_edit"] and not experiment.dataset.archived
        context["offers"] = [offer for offer in offers(experiment) if can_queue or offer.queued]
    elif experiment.run.active:
        context |= _progress(experiment.run)
    return render(request, "experiments/experiment.html", context)


def progress(request: HttpRequest, experiment_id: int) -> HttpResponse:
    run = get_experiment(request, experiment_id).run
    if not run.active:
        return HttpResponseClientRefresh()
    return render(request, "experiments/progress.html", _progress(run))


def _progress(run: Run) -> dict[str, object]:
    steps = run.jobs.filter(kind=STEP.name)
    return {
        **steps.aggregate(
            steps=Count("pk"), steps_done=Count("pk", filter=Q(state=Job.State.DONE))
        ),
        "run": run,
        "running": run.jobs.filter(state=Job.State.RUNNING).values_list("title", flat=True),
        "seconds": (timezone.now() - run.created).total_seconds(),
        "workers": live_workers().filter(trains=True).exists(),
    }


def save_details(request: HttpRequest, experiment_id: int) -> HttpResponse:
    experiment = get_experiment(request, experiment_id)
    if request.method != "POST":  # the address of a page that came back with errors
        return redirect(experiment)
    form = DetailsForm(experiment, request.POST)
    if not form.is_valid():
        return _page(request, experiment, form)
    values = form.cleaned_data | {"tags": joined(form.cleaned_data["tags"])}
    changes = {name: values[name] for name in form.changed_data}
    Experiment.objects.filter(pk=experiment.pk).update(**changes)
    return redirect(experiment)


@require_POST
def follow_up(request: HttpRequest, experiment_id: int) -> HttpResponse:
    experiment = get_experiment(request, experiment_id)
    for analysis in FOLLOW_UPS:
        if analysis == request.POST.get("analysis"):
            try:
                return redirect(queue_follow_up(experiment, user_of(request), analysis))
            except InputError as error:
                messages.error(request, f"Nothing was queued: {error}.")
    return redirect(experiment)


def download(request: HttpRequest, experiment_id: int, name: str) -> HttpResponse:
    return output_file(get_experiment(request, experiment_id), name)
