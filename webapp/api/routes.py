"""The routes. `/api/openapi.json` describes them, and `/api/docs` shows that."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from ninja import File, NinjaAPI, Query, UploadedFile
from ninja.errors import HttpError
from ninja.parser import Parser
from ninja.security import HttpBearer

import lmde_core
from lmde_core import limits
from lmde_core.analysis.agreement_results import AgreementSettings
from lmde_core.annotations.mapping import TierMapping
from lmde_core.bounds import check_bounds, check_record
from lmde_core.corpus.checks.absent_labels import check_labels
from lmde_core.corpus.directions import check_mapping
from lmde_core.errors import InputError
from lmde_core.report.settings import as_words
from lmde_core.study.agreement import TierAgreement
from lmde_core.study.findings import Findings
from lmde_core.study.follow_ups import FollowUp
from lmde_core.study.recipes import changed, recipe
from lmde_core.study.results import Results
from lmde_core.study.spec import Spec
from lmde_core.study.tidy.tables import TIDY_TABLES
from webapp.api.schemas import (
    AgreementQuery,
    Computing,
    DatasetOut,
    ExperimentOut,
    FileAnswer,
    Named,
    NewExperiments,
    NewProject,
    Undo,
)
from webapp.common.storage import ProjectStorage
from webapp.datasets import versions
from webapp.datasets.access import get_dataset
from webapp.datasets.agreement import agreement_file, computed_agreement
from webapp.datasets.findings import findings_file, tidy_table
from webapp.datasets.imports import accept_uploads
from webapp.datasets.models import Dataset
from webapp.experiments.access import get_experiment
from webapp.experiments.fields import setting_fields
from webapp.experiments.follow_ups import queue_follow_up
from webapp.experiments.launch import Axis, ExperimentGrid, StartingPoint
from webapp.experiments.outputs import output_file
from webapp.jobs import queue
from webapp.teams.access import get_project, user_of, visible_projects
from webapp.teams.models import ApiToken, Project, User


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        found = ApiToken.matching(token).select_related("user").filter(user__is_active=True).first()
        if found:
            request.user = found.user
        return found.user if found else None


class BoundedJson(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        body = super().parse_body(request)
        check_bounds(body, limits.ZIP_MEMBERS)  # it may answer for every file of a ZIP
        return body


api = NinjaAPI(
    title="LMDE",
    version=lmde_core.__version__,
    description="Make a token on your account page, and send it as `Authorization: Bearer …`.",
    auth=Token(),
    parser=BoundedJson(),
    urls_namespace="api",
)


def _refusal(kind: type[Exception], status: int) -> None:
    def respond(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
        # A 404 reads the same whether the thing is missing or someone else's.
        return api.create_response(
            request, {"detail": "Not found." if status == 404 else str(error)}, status=status
        )

    api.add_exception_handler(kind, respond)


_refusal(InputError, 422)
_refusal(PermissionDenied, 403)
_refusal(Http404, 404)


@api.exception_handler(HttpError)
def _http_error(request: HttpRequest, error: HttpError) -> HttpResponse:
    """Ninja wraps whatever its parser raises in a 400 that names no cause."""
    if isinstance(error.__cause__, InputError):
        return api.on_exception(request, error.__cause__)
    return api.create_response(request, {"detail": str(error)}, status=error.status_code)


@api.get("/projects", response=list[Named])
def list_projects(request: HttpRequest) -> list[Named]:
    return [Named(id=p.pk, name=p.name) for p in visible_projects(request).order_by("pk")]


@api.post("/projects", response=Named)
def create_project(request: HttpRequest, body: NewProject) -> Named:
    return Named(id=Project.start(user_of(request), body.name).pk, name=body.name)


# An address is known by the name of its first operation, and `webapp.bodies` lists this one.
@api.post("/projects/{int:project_id}/datasets", response=DatasetOut)
def upload_dataset(
    request: HttpRequest, project_id: int, files: File[list[UploadedFile]]
) -> DatasetOut:
    """Up to 200 files, or a ZIP. Poll the dataset until `reading` is false."""
    dataset = Dataset(project=get_project(request, project_id))
    accept_uploads(dataset, user_of(request), files)
    return DatasetOut.of(dataset)


@api.get("/projects/{int:project_id}/datasets", response=list[Named])
def list_datasets(request: HttpRequest, project_id: int) -> list[Named]:
    datasets = get_project(request, project_id).datasets.order_by("pk")
    return [Named(id=dataset.pk, name=dataset.name) for dataset in datasets]


@api.post("/datasets/{int:dataset_id}/files", response=DatasetOut)
def add_files(request: HttpRequest, dataset_id: int, files: File[list[UploadedFile]]) -> DatasetOut:
    dataset = get_dataset(request, dataset_id)
    accept_uploads(dataset, user_of(request), files)
    return DatasetOut.of(dataset)


@api.post("/datasets/{int:dataset_id}/answers", response=DatasetOut)
def answer_questions(request: HttpRequest, dataset_id: int, body: list[FileAnswer]) -> DatasetOut:
    """Say where the files in the dataset's `questions` belong."""
    answers = {answer.id: (answer.action, answer.replaces) for answer in body}
    versions.answer_questions(get_dataset(request, dataset_id), user_of(request), answers)
    return show_dataset(request, dataset_id)


@api.post("/datasets/{int:dataset_id}/undo", response=DatasetOut)
def undo_replacements(request: HttpRequest, dataset_id: int, body: Undo) -> DatasetOut:
    """Set these files aside, and put back what they replaced."""
    versions.undo(get_dataset(request, dataset_id), user_of(request), body.ids)
    return show_dataset(request, dataset_id)


@api.get("/datasets/{int:dataset_id}", response=DatasetOut)
def show_dataset(request: HttpRequest, dataset_id: int) -> DatasetOut:
    return DatasetOut.of(get_dataset(request, dataset_id))


@api.put("/datasets/{int:dataset_id}/mapping", response=DatasetOut)
def set_mapping(request: HttpRequest, dataset_id: int, body: TierMapping) -> DatasetOut:
    dataset = get_dataset(request, dataset_id)
    check_record(body)
    check_mapping(dataset.corpus(), body)
    check_labels(dataset.corpus(), body, ProjectStorage(dataset.project_id).workspace())
    dataset.mapping = body.model_dump_json()
    dataset.save(update_fields=["mapping"])
    return DatasetOut.of(dataset)


@api.get("/datasets/{int:dataset_id}/findings", response={200: Findings, 202: Computing})
def fetch_findings(request: HttpRequest, dataset_id: int) -> HttpResponseBase:
    """The first request starts the analysis. Ask again for as long as the answer is 202."""
    response = fetch_findings_file(request, dataset_id, "findings.json")
    response["Content-Type"] = "application/json"
    del response["Content-Disposition"]
    return response


@api.get("/datasets/{int:dataset_id}/findings/{name}")
def fetch_findings_file(request: HttpRequest, dataset_id: int, name: str) -> HttpResponseBase:
    """`effects.csv`, `report.html` or any other file of the Findings tab; 202 until they exist."""
    fetch = tidy_table if name in TIDY_TABLES else findings_file
    response = fetch(get_dataset(request, dataset_id), user_of(request), name)
    return response or api.create_response(request, Computing(), status=202)


@api.get("/datasets/{int:dataset_id}/agreement", response={200: TierAgreement, 202: Computing})
def fetch_agreement(
    request: HttpRequest, dataset_id: int, query: Query[AgreementQuery]
) -> HttpResponse:
    """How well two coders' tiers agree. Ask again for as long as the answer is 202."""
    response = fetch_agreement_file(request, dataset_id, "agreement.json", query)
    return HttpResponse(response.content, "application/json", response.status_code)


@api.get("/datasets/{int:dataset_id}/agreement/{name}")
def fetch_agreement_file(
    request: HttpRequest, dataset_id: int, name: str, query: Query[AgreementQuery]
) -> HttpResponse:
    """`agreement.csv`, `disagreements.csv` or `agreement.html`; 202 until they exist."""
    dataset = get_dataset(request, dataset_id)
    check_bounds(query.model_dump())
    settings = AgreementSettings.checked(query.tolerance, query.point_width, tuple(query.label))
    result = computed_agreement(request, dataset, query.first, query.second, settings)
    if result is None:
        return api.create_response(request, Computing(), status=202)
    return agreement_file(result, name)


@api.post("/datasets/{int:dataset_id}/experiments", response=list[ExperimentOut])
def queue_experiments(
    request: HttpRequest, dataset_id: int, body: NewExperiments
) -> list[ExperimentOut]:
    """One experiment, or with `grid`, a batch."""
    dataset, test = get_dataset(request, dataset_id), None
    saved = dataset.project.recipes.filter(name=body.recipe).first()
    spec = changed(
        Spec.model_validate_json(saved.spec) if saved else recipe(body.recipe), body.settings
    )
    if body.test_dataset:
        test = dataset.project.datasets.filter(pk=body.test_dataset).first()
        if test is None:
            raise Http404
        spec = changed(spec, {"protocol": "transfer"})
    fields = setting_fields()
    if unknown := body.grid.keys() - fields.keys():
        raise InputError(f"grid: no setting is named {min(unknown)}")
    axes = [
        Axis(path, "Seed" if path == "seed" else path, {as_words(v): v for v in values})
        for path, values in body.grid.items()
    ]
    grid = ExperimentGrid([StartingPoint(dataset, spec, test)], axes)
    return [ExperimentOut.of(each) for each in grid.queue(user_of(request), body.name)]


@api.get("/projects/{int:project_id}/experiments", response=list[ExperimentOut])
def list_experiments(
    request: HttpRequest, project_id: int, after: Query[int] = 0
) -> list[ExperimentOut]:
    """The first 200 whose id is above `after`."""
    experiments = get_project(request, project_id).experiments.filter(pk__gt=after).order_by("pk")
    return [*map(ExperimentOut.of, experiments.select_related("run").defer("spec")[:200])]


@api.get("/experiments/{int:experiment_id}", response=ExperimentOut)
def show_experiment(request: HttpRequest, experiment_id: int) -> ExperimentOut:
    return ExperimentOut.of(get_experiment(request, experiment_id))


@api.post("/experiments/{int:experiment_id}/cancel", response=ExperimentOut)
def cancel_experiment(request: HttpRequest, experiment_id: int) -> ExperimentOut:
    queue.cancel(get_experiment(request, experiment_id).run)
    return show_experiment(request, experiment_id)


@api.post("/experiments/{int:experiment_id}/follow-ups/{analysis}", response=ExperimentOut)
def follow_up_experiment(
    request: HttpRequest, experiment_id: int, analysis: FollowUp
) -> ExperimentOut:
    """Queue a further analysis of a finished experiment, as a new experiment on the same data."""
    experiment = get_experiment(request, experiment_id)
    return ExperimentOut.of(queue_follow_up(experiment, user_of(request), analysis))


@api.get("/experiments/{int:experiment_id}/results", response=Results)
def fetch_results(request: HttpRequest, experiment_id: int) -> HttpResponse:
    """404 until the experiment has finished."""
    stored = output_file(get_experiment(request, experiment_id), "results.json")
    return HttpResponse(stored.content, "application/json")


@api.get("/experiments/{int:experiment_id}/files/{name}")
def fetch_file(request: HttpRequest, experiment_id: int, name: str) -> HttpResponse:
    """`model.lmde`, `report.html`, `spec.json`, `predictions.csv`, or any table or figure, such
    as `scores.csv`."""
    return output_file(get_experiment(request, experiment_id), name)
