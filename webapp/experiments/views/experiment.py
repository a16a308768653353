"""One experiment: its progress, results, notes and files."""

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from lmde_core.report.pages import results_fragment
from webapp.experiments.access import get_experiment
from webapp.experiments.models import Experiment
from webapp.experiments.outputs import output_file
from webapp.experiments.tags import TagsField, joined
from webapp.jobs.models import Job, Run
from webapp.jobs.queue import live_workers


class DetailsForm(forms.Form):
    name = forms.CharField(max_length=200)
    tags = TagsField(help_text="Between commas.")
    notes = forms.CharField(max_length=20_000, required=False, widget=forms.Textarea({"rows": 4}))


def experiment_page(request: HttpRequest, experiment_id: int) -> HttpResponse:
    experiment = get_experiment(request, experiment_id)
    details = {
        "name": experiment.name,
        "tags": tuple(experiment.tag_list()),
        "notes": experiment.notes,
    }
    context: dict[str, object] = {
        "experiment": experiment,
        "tab": "results",
        "details": DetailsForm(initial=details, label_suffix=""),
    }
    if experiment.results_digest:
        files = reverse("download", args=[experiment.pk, "_"])[:-1]
        context["results"] = results_fragment(experiment.results(), files)
    elif experiment.run.active:
        context |= _progress(experiment.run)
    return render(request, "experiments/experiment.html", context)


def progress(request: HttpRequest, experiment_id: int) -> HttpResponse:
    run = get_experiment(request, experiment_id).run
    if not run.active:
        return HttpResponseClientRefresh()
    return render(request, "experiments/progress.html", _progress(run))


def _progress(run: Run) -> dict[str, object]:
    steps = run.jobs.filter(kind=Job.Kind.STEP)
    return {
        **steps.aggregate(
            steps=Count("pk"), steps_done=Count("pk", filter=Q(state=Job.State.DONE))
        ),
        "run": run,
        "running": run.jobs.filter(state=Job.State.RUNNING).values_list("title", flat=True),
        "seconds": (timezone.now() - run.created).total_seconds(),
        "workers": live_workers().filter(trains=True).exists(),
    }


@require_POST
def save_details(request: HttpRequest, experiment_id: int) -> HttpResponse:
    experiment, form = get_experiment(request, experiment_id), DetailsForm(request.POST)
    if form.is_valid():
        values = form.cleaned_data | {"tags": joined(form.cleaned_data["tags"])}
        Experiment.objects.filter(pk=experiment.pk).update(**values)
        return redirect(experiment)
    messages.error(request, "Nothing was saved. Correct the marked fields.")
    return render(
        request, "experiments/experiment.html", {"experiment": experiment, "details": form}
    )


def download(request: HttpRequest, experiment_id: int, name: str) -> HttpResponse:
    return output_file(get_experiment(request, experiment_id), name)
