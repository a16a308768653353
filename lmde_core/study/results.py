"""What a finished experiment reports: the content of `results.json`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, Self

from pydantic import SerializerFunctionWrapHandler, model_serializer, model_validator

from lmde_core.corpus.linking import linked
from lmde_core.corpus.session_table import LINKING_COLUMNS
from lmde_core.corpus.sessions import FileRef
from lmde_core.evaluation.scores import FrameScores, HitCounts, Scores, summarise
from lmde_core.evaluation.significance import Intervals, Jackknife, intervals_of, paired_t_test
from lmde_core.evaluation.splits import people_in
from lmde_core.features.space import Feature
from lmde_core.pipeline.bundle import Bundle
from lmde_core.record import Record
from lmde_core.study.catalogue import title_of
from lmde_core.study.spec import Protocol, Spec

_SINGLE_SPLITS = ("held-out", "fixed", "transfer")


class SessionInfo(Record):
    name: str
    recording: str
    listener: str  # the session's own name where no listener is named
    columns: dict[str, str] = {}
    group: int | None = None  # as the splits have it; None in format 1

    def ties(self) -> list[tuple[str, object]]:
        """Sessions that share one of these are not independent."""
        if self.group is not None:
            return [("group number", self.group)]
        return [("recording", self.recording), *people_in(self.columns, LINKING_COLUMNS)]


class Setup(Record):
    """What was known before any training."""

    dataset: str
    test_dataset: str | None = None
    simulated: bool
    spec: Spec
    protocol: Protocol
    groups: int
    sessions: tuple[SessionInfo, ...]
    files: tuple[FileRef, ...]
    parsers: dict[str, str]
    notes: tuple[str, ...]


def jackknife(sessions: Iterable[str], *setups: Setup) -> Jackknife:
    """Over the named sessions, in groups that are independent in every one of the experiments."""
    ties: dict[str, list[object]] = defaultdict(list)
    for number, setup in enumerate(setups):
        for session in setup.sessions:
            ties[session.name] += [(number, tie) for tie in session.ties()]
    everyone = list(ties)
    groups = linked(dict(enumerate(ties.values())))
    numbers = {everyone[index]: n for n, group in enumerate(groups) for index in group}
    crossed = [setup.spec for setup in setups if setup.protocol not in _SINGLE_SPLITS]
    window = max((spec.hit_before + spec.hit_after for spec in crossed), default=0.0)
    return Jackknife([numbers[name] for name in sessions], window)


class ValidationChoice(Record):
    """What validation chose for one model, and the F-score that it got there."""

    threshold: float
    validation_score: float
    variance: float | None = None
    hidden_states: int | None = None
    smoothing: float | None = None


class SplitPart(Record):
    sessions: tuple[str, ...]
    backchannels: int


class FoldResult(Record):
    test: SplitPart
    validation: tuple[SplitPart, ...]
    training: SplitPart  # the validation parts included
    choices: dict[str, ValidationChoice]


class ModelVariant(Record):
    """A model as it is scored: trained with one label duration, on all gestures or for one."""

    model: str
    title: str
    label_duration: float
    gesture: str | None = None
    mode: Literal["offline", "live"] = "offline"


class ModelResult(ModelVariant):
    scores: Scores
    intervals: Intervals | None
    frames: FrameScores | None  # None for a rule, which has no probability a frame
    folds: tuple[Scores, ...]
    listeners: dict[str, Scores]
    sessions: dict[str, HitCounts]
    recall: tuple[float, ...]  # the pooled precision-recall curve
    precision: tuple[float, ...]


class Comparison(Record):
    """`model` minus `against`.

    Attributes:
        upa_p: two-sided, of the difference in UPA. It agrees with that difference's interval.
        p: the same or, by the papers' `test`, one-tailed from a paired t-test on the sessions' F1.
    """

    model: str
    against: str
    p: float | None
    intervals: Intervals | None
    upa_p: float | None = None
    test: Literal["groups", "sessions"] = "sessions"

    @classmethod
    def of(
        cls, models: Mapping[str, ModelResult], model: str, against: str, *setups: Setup
    ) -> "Comparison":
        names = list(models[model].sessions)
        one = [models[model].sessions[name] for name in names]
        other = [models[against].sessions[name] for name in names]
        estimates = jackknife(names, *setups).estimates(one, other)
        upa_p = estimates["upa"].p() if estimates else None
        # The papers validate on the sessions' mean F1, and test that.
        published = all(setup.spec.criterion == "mean" for setup in setups)
        return cls(
            model=model,
            against=against,
            p=paired_t_test(one, other) if published else upa_p,
            intervals=intervals_of(estimates, of_difference=True),
            upa_p=upa_p,
            test="sessions" if published else "groups",
        )


class Ablation(Record):
    """The main model without one expert. `comparison` is the main model minus this one."""

    expert: str
    result: ModelResult
    comparison: Comparison


class LearningPoint(Record):
    """The main model on a share of the training groups. Sizes are means over the folds."""

    share: float
    groups: float
    sessions: float
    minutes: float
    result: ModelResult
    to_all: Comparison | None  # the main model minus this one; None at the last point


class RankedFeature(Record):
    rank: int
    cue: str
    timing: str
    occurrences: int
    raises: bool  # whether it entered the path making a backchannel likelier
    weights: tuple[float, ...]
    fold_ranks: tuple[int | None, ...]  # None: not among that training set's first features
    # Its relation to backchannels on its own, positive if that agrees with `raises`, and whether
    # that is more than shifted backchannels give any feature of any expert. None in format 1.
    strength: float | None = None
    p_adjusted: float | None = None
    supported: bool | None = None


class ExpertRanking(Record):
    features: int
    ranked: int
    penalties: tuple[float, ...]
    top: tuple[RankedFeature, ...]


class SelectedFeature(Record):
    """One step of a selection, with its validation score and that of the best alternatives."""

    feature: Feature
    score: float | None = None
    kept: bool = True
    others: tuple[float, ...] = ()


class Selection(Record):
    method: Literal["sparse", "greedy", "individual", "joint"]
    pool: str  # an expert, or "" for all of them
    fold: str
    picks: tuple[SelectedFeature, ...]


class FusionWeights(Record):
    """A fitted second step. `weights` has a row an input, `transitions` one a state."""

    inputs: tuple[str, ...]
    states: tuple[str, ...]
    weights: tuple[tuple[float, ...], ...]
    transitions: tuple[tuple[float, ...], ...]


class Results(Record):
    format: Literal[1, 2] = 2
    setup: Setup
    libraries: dict[str, str]
    # Equal where scores can be compared: the same onsets, scored spans and hit window.
    test_basis: str
    data_basis: str  # the same over all sessions, for validation scores
    main: str
    experts: tuple[str, ...]
    models: dict[str, ModelResult]
    left_out: dict[str, str]  # each title with its reason
    comparisons: tuple[Comparison, ...]
    folds: tuple[FoldResult, ...]
    final_choice: ValidationChoice
    rankings: dict[str, ExpertRanking]
    selections: tuple[Selection, ...]
    fusions: dict[str, FusionWeights]  # the main model's, by fold
    ablations: tuple[Ablation, ...] = ()
    learning_curve: tuple[LearningPoint, ...] = ()  # its last point is the main model

    # A return type would replace the fields in the API's schema.
    @model_serializer(mode="wrap")
    def _without_absent_analyses(self, dump: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        fields = dump(self)
        for name in ("ablations", "learning_curve"):
            if not getattr(self, name):
                fields.pop(name, None)
        return fields

    @model_validator(mode="after")
    def _has_true_titles(self) -> Self:
        """Release 0.1.0 called the mixture a CRF however it was trained."""
        for name, model in self.models.items():
            if model.model == "mixture" and self.setup.spec.training == "frames":
                title = model.title.replace("CRF mixture", title_of("mixture"))
                self.models[name] = model.model_copy(update={"title": title})
        return self

    @classmethod
    def of_bundle(cls, bundle: Bundle) -> "Results":
        return cls.model_validate(bundle.facts["results"])

    def plain_models(self) -> list[str]:
        """Those for any backchannel, with the main label duration. The main one comes first."""
        return [name for name, model in self.models.items() if name == model.model]

    def ranked_features(self) -> list[RankedFeature]:
        """The first features of every expert."""
        return [feature for ranking in self.rankings.values() for feature in ranking.top]

    def validation_score(self) -> float:
        scores = [fold.choices[self.main].validation_score for fold in self.folds]
        return sum(scores) / len(scores)

    def broken_down(self, model: str, column: str) -> dict[str, Scores]:
        """A model's scores for each value of a column of sessions.csv."""
        hit_counts = self.models[model].sessions
        return scores_by(hit_counts, self.setup, lambda session: session.columns.get(column, ""))

    def intervals_by(self, model: str, column: str) -> dict[str, Intervals | None]:
        hit_counts = self.models[model].sessions
        names = defaultdict(list)
        for session in self.setup.sessions:
            if session.name in hit_counts:
                names[session.columns.get(column, "")].append(session.name)
        return {
            value: jackknife(own, self.setup).intervals([hit_counts[name] for name in own])
            for value, own in names.items()
        }

    def tested_groups(self) -> int:
        """How many independent groups with backchannels the scores rest on."""
        hit_counts = self.models[self.main].sessions
        return jackknife(hit_counts, self.setup).informative([*hit_counts.values()])

    def against_chance(self) -> Comparison:
        return next(c for c in self.comparisons if (c.model, c.against) == (self.main, "chance"))


def scores_by(
    hit_counts: dict[str, HitCounts], setup: Setup, group_of: Callable[[SessionInfo], str]
) -> dict[str, Scores]:
    groups = defaultdict(list)
    for session in setup.sessions:
        if session.name in hit_counts:
            groups[group_of(session)].append(hit_counts[session.name])
    return {name: summarise(groups[name], setup.spec.beta) for name in sorted(groups)}
