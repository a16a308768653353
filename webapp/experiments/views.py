import io

from django.db.models import Count, Q, Sum
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from lmde_core.errors import InputError
from lmde_core.report.pages import results_fragment, standalone_report
from lmde_core.study.plan import make_plan
from lmde_core.study.results import Results
from lmde_core.study.spec import Spec
from webapp.datasets.access import get_dataset
from webapp.experiments.forms import ExperimentForm
from webapp.experiments.launch import launch
from webapp.experiments.models import Experiment
from webapp.forms import posted
from webapp.jobs import queue
from webapp.jobs.models import Job, Run
from webapp.storage import ProjectStorage
from webapp.teams.access import user_of, visible_projects


def get_experiment(request: HttpRequest, experiment_id: int) -> Experiment:
    experiments = Experiment.objects.select_related("project", "dataset", "run")
    return get_object_or_404(experiments, pk=experiment_id, project__in=visible_projects(request))


def new_experiment(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    mapping = dataset.tier_mapping()
    if mapping is None or dataset.is_being_read():
        return redirect("mapping", dataset.pk)
    like = request.GET.get("like", "")
    start = (
        Spec.model_validate_json(get_experiment(request, int(like)).spec)
        if like.isdecimal()
        else Spec()
    )
    form = ExperimentForm(mapping, start, posted(request))
    if form.is_valid():
        try:
            return redirect(launch(dataset, user_of(request), form.spec, form.cleaned_data["name"]))
        except InputError as error:
            form.add_error(None, f"This cannot run yet: {error}.")
    context = {"dataset": dataset, "mapping": mapping, "form": form}
    if not form.is_bound:
        try:
            context["notes"] = make_plan(dataset.corpus(), Spec(mapping=mapping), "").notes
        except InputError as error:
            context["blocker"] = str(error)
    return render(request, "experiments/new.html", context)


def experiment_page(request: HttpRequest, experiment_id: int) -> HttpResponse:
    experiment = get_experiment(request, experiment_id)
    context: dict[str, object] = {"experiment": experiment}
    if experiment.results:
        context["results"] = results_fragment(Results.model_validate_json(experiment.results))
    elif experiment.run.active:
        context |= _progress(experiment.run)
    return render(request, "experiments/experiment.html", context)


def progress(request: HttpRequest, experiment_id: int) -> HttpResponse:
    run = get_experiment(request, experiment_id).run
    if not run.active:
        return HttpResponseClientRefresh()
    return render(request, "experiments/progress.html", _progress(run))


def _progress(run: Run) -> dict[str, object]:
    done = Q(state=Job.State.DONE)
    return {
        **run.jobs.aggregate(
            steps=Count("pk"),
            steps_done=Count("pk", filter=done),
            work=Sum("cost"),
            work_done=Sum("cost", filter=done, default=0.0),
        ),
        "running": run.jobs.filter(state=Job.State.RUNNING).values_list("title", flat=True),
        "seconds": (timezone.now() - run.created).total_seconds(),
    }


@require_POST
def cancel(request: HttpRequest, experiment_id: int) -> HttpResponse:
    experiment = get_experiment(request, experiment_id)
    queue.cancel(experiment.run)
    return redirect(experiment)


def download(request: HttpRequest, experiment_id: int, name: str) -> FileResponse:
    experiment = get_experiment(request, experiment_id)
    if not experiment.results:
        raise Http404
    results = Results.model_validate_json(experiment.results)
    contents = {
        "results.json": lambda: results.model_dump_json(indent=1).encode(),
        "spec.json": lambda: results.setup.spec.model_dump_json(indent=1).encode(),
        "report.html": lambda: standalone_report(results, experiment.name).encode(),
        "model.lmde": ProjectStorage(experiment.project_id)
        .locate(experiment.model_digest)
        .read_bytes,
    }
    if name not in contents:
        raise Http404
    return FileResponse(io.BytesIO(contents[name]()), as_attachment=True, filename=name)
