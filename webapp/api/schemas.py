"""What the API takes and returns."""

from typing import Annotated, Any, Literal

from ninja import Schema
from pydantic import Field

from lmde_core.analysis.agreement_results import POINT_WIDTH, TOLERANCE
from lmde_core.annotations.mapping import TierMapping
from lmde_core.record import Record
from webapp.datasets.history import UploadResult
from webapp.datasets.models import Dataset
from webapp.experiments.models import Experiment

Name = Annotated[str, Field(max_length=120, pattern=r"^[^\x00]*$")]


class NewProject(Record):
    name: Annotated[str, Field(max_length=120, pattern=r"^[^\x00]*[^\x00\s][^\x00]*$")]


class Named(Record):
    id: int
    name: str


class TierOut(Record):
    name: str
    kind: str
    sessions: int
    count: int
    labels: dict[str, int]


class Question(Record):
    """An uploaded file that is not used until someone says where it belongs."""

    id: int
    name: str
    may_replace: list[str]


class FileAnswer(Record):
    id: int
    action: Literal["add", "replace", "leave"]
    replaces: str = Field("", description="With `replace`, one of the question's `may_replace`.")


class Replacement(Record):
    id: int
    sent_as: str
    name: str = Field(description="The file whose place it has taken.")


class Undo(Record):
    ids: list[int] = Field(description="From `last_upload.replaced`.")


class UploadOut(Record):
    """What became of the latest upload's files."""

    added: list[str]
    replaced: list[Replacement]
    unchanged: int

    @classmethod
    def of(cls, dataset: Dataset) -> "UploadOut":
        latest = dataset.imports.exclude(uploads=None).order_by("-pk")[:1]
        outcome = UploadResult.of(dataset, list(latest))
        return cls(
            added=[file.name for file in outcome.added],
            replaced=[
                Replacement(id=file.pk, sent_as=file.sent_as, name=file.name)
                for file in outcome.replacing
            ],
            unchanged=outcome.unchanged,
        )


class DatasetOut(Record):
    id: int
    name: str
    reading: bool = Field(description="True until the workers have read every upload.")
    sessions: list[str]
    tiers: list[TierOut]
    problems: dict[str, str] = Field(description="Each unreadable file's cause.")
    skipped: dict[str, str] = Field(description="Why each other file is not used.")
    questions: list[Question] = Field(description="Nothing can be queued until these are answered.")
    last_upload: UploadOut
    blockers: list[str]
    notes: list[str]
    mapping: TierMapping | None

    @classmethod
    def of(cls, dataset: Dataset) -> "DatasetOut":
        reading, corpus = dataset.is_being_read(), dataset.corpus()
        return cls(
            id=dataset.pk,
            name=dataset.name,
            reading=reading,
            sessions=[session.name for session in corpus.included],
            tiers=[
                TierOut(
                    name=t.name,
                    kind=t.kind,
                    sessions=len(t.sessions),
                    count=t.count,
                    labels=dict(t.labels.most_common(20)),
                )
                for t in corpus.tiers.values()
            ],
            problems={upload.name: upload.run.error for upload in dataset.failed_uploads()}
            | {e.name: e.problem for e in corpus.bad},
            skipped={entry.name: entry.problem for entry in corpus.skipped},
            questions=[
                Question(id=file.pk, name=file.name, may_replace=file.candidates)
                for file in dataset.questions.defer("entry")
            ],
            last_upload=UploadOut.of(dataset),
            blockers=corpus.blockers,
            notes=corpus.notes,
            mapping=dataset.known_mapping(),
        )


class NewExperiments(Record):
    name: Name = ""
    recipe: str = Field("default", description="A built-in recipe, or a saved one's name.")
    settings: dict[str, Any] = Field({}, description="What differs from the recipe.")
    grid: dict[str, list[Any]] = Field(
        {}, max_length=12, description="Alternatives for some settings; one run each."
    )
    test_dataset: int | None = None


class ExperimentOut(Record):
    id: int
    name: str
    dataset: int
    batch: int | None
    state: str = Field(description="queued, running, finished, failed or cancelled")
    percent: int
    error: str
    tags: list[str]
    validation: float | None
    upa: float | None
    pooled_f1: float | None
    test_basis: str = Field(description="Scores can be compared only where this is equal.")

    @classmethod
    def of(cls, experiment: Experiment) -> "ExperimentOut":
        run = experiment.run
        return cls(
            id=experiment.pk,
            name=experiment.name,
            dataset=experiment.dataset_id,
            batch=experiment.batch_id,
            state=run.state,
            percent=run.percent,
            error=run.error,
            tags=experiment.tag_list(),
            validation=experiment.validation,
            upa=experiment.upa,
            pooled_f1=experiment.f1,
            test_basis=experiment.test_basis,
        )


class Computing(Record):
    detail: str = "The workers are analysing the dataset. Ask again in a second."


class AgreementQuery(Schema):
    """Two tiers' names. Times are seconds, and `label` may be repeated."""

    first: str
    second: str
    tolerance: float = TOLERANCE
    point_width: float = POINT_WIDTH
    label: list[str] = []
