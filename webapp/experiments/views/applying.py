"""Applying a trained model to other sessions."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from lmde_core.annotations.mapping import TierMapping
from lmde_core.errors import InputError
from lmde_core.study.application import likely_names, model_inputs
from lmde_core.study.spec import Spec
from webapp.datasets.models import Dataset
from webapp.experiments.access import get_experiment
from webapp.experiments.models import Application, Experiment
from webapp.forms import number, posted
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.storage import ProjectStorage
from webapp.teams.access import user_of


class ExpressivenessForm(forms.Form):
    expressiveness = forms.FloatField(
        min_value=0.01,
        max_value=100,
        initial=1,
        required=False,
        label_suffix="",
        help_text="Divides the validated threshold: above 1 predicts more, below 1 fewer.",
    )


def apply_page(request: HttpRequest, experiment_id: int) -> HttpResponse:
    experiment = get_experiment(request, experiment_id)
    trained = Spec.model_validate_json(experiment.spec).mapping
    if not experiment.results_digest or trained is None:
        raise Http404
    datasets = experiment.project.datasets.filter(session_count__gt=0).order_by("-pk")
    applications = (
        experiment.applications.select_related("run", "data__dataset")
        .defer("data__files")
        .order_by("-pk")[:50]
    )
    context: dict[str, object] = {
        "experiment": experiment,
        "tab": "apply",
        "datasets": datasets,
        "applications": applications,
    }
    if dataset := datasets.filter(pk=number(request.GET.get("dataset"))).first():
        corpus = dataset.corpus()
        own = dataset.known_mapping()
        names = {
            ours: tier.name if (tier := corpus.tier_named(theirs)) else ""
            for ours, theirs in likely_names(trained, own).items()
        }
        form = ExpressivenessForm(posted(request))
        if form.is_bound:
            names = {
                ours: request.POST.get(f"tier-{n}", "").replace("\0", "")
                for n, ours in enumerate(names, 1)
            }
        if form.is_valid():
            try:
                dataset.check_settled()
                corpus.check_usable()
                model_inputs(corpus, trained, own, names)
                expressiveness = form.cleaned_data["expressiveness"] or 1.0
                _queue(request, experiment, dataset, own, names, expressiveness)
                return redirect(request.path)
            except InputError as error:
                messages.error(request, f"This cannot run: {error}.")
        context |= {
            "chosen": dataset,
            "names": names,
            "form": form,
            "tiers": sorted(t.name for t in corpus.tiers.values()),
        }
    context["busy"] = any(application.run.active for application in applications)
    return render(request, "experiments/apply.html", context)


@transaction.atomic
def _queue(
    request: HttpRequest,
    experiment: Experiment,
    dataset: Dataset,
    own: TierMapping | None,
    names: dict[str, str],
    expressiveness: float,
) -> None:
    job = Job(kind=Job.Kind.PREDICT, title="Apply the model")
    run = queue.submit(experiment.project, user_of(request), [job])
    experiment.applications.create(
        data=dataset.snapshot(),
        run=run,
        mapping=own.model_dump_json() if own else "",
        tiers=names,
        expressiveness=expressiveness,
    )


def predictions(
    request: HttpRequest, experiment_id: int, application_id: int, form: str
) -> FileResponse:
    experiment = get_experiment(request, experiment_id)
    application = get_object_or_404(experiment.applications, pk=application_id)
    if form not in Application.FILES or not (digest := getattr(application, form)):
        raise Http404
    stream = ProjectStorage(experiment.project_id).locate(digest).open("rb")
    return FileResponse(stream, as_attachment=True, filename=f"predictions-{form}.zip")
