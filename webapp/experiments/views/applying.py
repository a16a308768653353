"""Applying a trained model to other sessions."""

from django.contrib import messages
from django.db import transaction
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from lmde_core.annotations.mapping import TierMapping
from lmde_core.applying.inputs import model_inputs
from lmde_core.errors import InputError
from lmde_core.study.spec import Spec
from webapp.common.forms import number, posted
from webapp.common.storage import ProjectStorage
from webapp.datasets.models import Dataset
from webapp.experiments.access import get_experiment
from webapp.experiments.apply_form import ApplyForm
from webapp.experiments.kinds import PREDICT
from webapp.experiments.models import Application, Experiment
from webapp.jobs import queue
from webapp.jobs.registry import NoPayload
from webapp.teams.access import user_of
from webapp.teams.models import User


def apply_page(request: HttpRequest, experiment_id: int) -> HttpResponse:
    """The dataset is a field of the one form, so that what is shown is what is sent."""
    experiment = get_experiment(request, experiment_id)
    trained = Spec.model_validate_json(experiment.spec).mapping
    if not experiment.results_digest or trained is None:
        raise Http404
    usable = experiment.project.datasets.filter(session_count__gt=0, archived=False)
    datasets = {dataset.pk: dataset for dataset in usable.order_by("-pk")}
    sent = posted(request)
    dataset = datasets.get(number((request.GET if sent is None else sent).get("dataset")))
    if sent is not None and dataset is None:
        messages.error(request, "That dataset has been deleted or archived. Choose another.")
        return redirect(request.path)
    dataset = dataset or next(iter(datasets.values()), None)
    form = None
    if dataset:
        chosen = f"{request.path}?dataset={dataset.pk}"
        if sent is not None and "predict" not in sent:
            return redirect(chosen)
        last = experiment.applications.filter(data__dataset=dataset).order_by("pk").last()
        form = ApplyForm(trained, dataset, last, sent)
        if form.is_valid():
            try:
                _queue(user_of(request), experiment, trained, dataset, form)
                messages.success(request, f"Queued the prediction of {dataset}.")
                return redirect(chosen)
            except InputError as error:
                form.add_error(None, f"This cannot run: {error}.")
    applications = (
        experiment.applications.select_related("run", "data__dataset")
        .defer("data__files")
        .order_by("-pk")[:50]
    )
    context = {
        "experiment": experiment,
        "tab": "apply",
        "datasets": datasets.values(),
        "chosen": dataset,
        "form": form,
        "applications": applications,
        "busy": any(application.run.active for application in applications),
    }
    return render(request, "experiments/apply.html", context)


def _queue(
    user: User, experiment: Experiment, trained: TierMapping, dataset: Dataset, form: ApplyForm
) -> None:
    corpus, own = dataset.corpus(), dataset.known_mapping()
    dataset.check_settled()
    corpus.check_usable()
    model_inputs(corpus, trained, own, form.tiers())
    with transaction.atomic():
        job = PREDICT.job(NoPayload())
        experiment.applications.create(
            data=dataset.snapshot(),
            run=queue.submit(experiment.project, user, [job]),
            mapping=own.model_dump_json() if own else "",
            tiers=form.tiers(),
            expressiveness=form.cleaned_data["expressiveness"] or 1.0,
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
