"""What a finished experiment reports: the content of `results.json`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Literal

from lmde_core.annotations.sessions import FileRef
from lmde_core.evaluation.scores import FrameScores, Scores, Tally, summarise
from lmde_core.evaluation.significance import Bootstrap, Intervals, paired_t_test
from lmde_core.features.space import Feature
from lmde_core.record import Record
from lmde_core.study.bundle import Bundle
from lmde_core.study.spec import Protocol, Spec


class SessionInfo(Record):
    name: str
    recording: str
    listener: str  # the session's own name where no listener is named
    columns: dict[str, str] = {}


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

    def bootstrap(self, sessions: Iterable[str], seed: int) -> Bootstrap:
        """Over the listeners of the named sessions."""
        listeners = {session.name: session.listener for session in self.sessions}
        return Bootstrap([listeners[name] for name in sessions], seed)


class Choice(Record):
    """What validation chose for one model, and the F-score that it got there."""

    threshold: float
    validation_score: float
    variance: float | None = None
    hidden_states: int | None = None
    smoothing: float | None = None


class Part(Record):
    sessions: tuple[str, ...]
    backchannels: int


class FoldResult(Record):
    test: Part
    validation: tuple[Part, ...]
    training: Part  # the validation parts included
    choices: dict[str, Choice]


class Entry(Record):
    """A model as it is scored: trained with one label duration, on all gestures or for one."""

    model: str
    title: str
    label_duration: float
    gesture: str | None = None
    mode: Literal["offline", "live"] = "offline"


class ModelResult(Entry):
    scores: Scores
    intervals: Intervals | None
    frames: FrameScores | None  # None for a rule, which has no probability a frame
    folds: tuple[Scores, ...]
    listeners: dict[str, Scores]
    sessions: dict[str, Tally]
    recall: tuple[float, ...]  # the pooled precision-recall curve
    precision: tuple[float, ...]


class Comparison(Record):
    """`model` minus `against`. `p` is of the paired one-tailed t-test on the sessions' F1."""

    model: str
    against: str
    p: float | None
    intervals: Intervals | None

    @classmethod
    def of(
        cls, models: Mapping[str, ModelResult], model: str, against: str, bootstrap: Bootstrap
    ) -> "Comparison":
        one, other = ([*models[name].sessions.values()] for name in (model, against))
        intervals = bootstrap.intervals(one, other)
        return cls(model=model, against=against, p=paired_t_test(one, other), intervals=intervals)


class RankedFeature(Record):
    rank: int
    cue: str
    timing: str
    occurrences: int
    raises: bool  # whether it entered the path making a backchannel likelier
    weights: tuple[float, ...]
    fold_ranks: tuple[int | None, ...]  # None: not among that training set's first features


class ExpertRanking(Record):
    features: int
    ranked: int
    penalties: tuple[float, ...]
    top: tuple[RankedFeature, ...]


class Pick(Record):
    """One step of a selection, with its validation score and that of the best alternatives."""

    feature: Feature
    score: float | None = None
    kept: bool = True
    others: tuple[float, ...] = ()


class Selection(Record):
    method: Literal["sparse", "greedy", "individual", "joint"]
    pool: str  # an expert, or "" for all of them
    fold: str
    picks: tuple[Pick, ...]


class Fusion(Record):
    """A fitted second step. `weights` has a row an input, `transitions` one a state."""

    inputs: tuple[str, ...]
    states: tuple[str, ...]
    weights: tuple[tuple[float, ...], ...]
    transitions: tuple[tuple[float, ...], ...]


class Results(Record):
    format: Literal[1] = 1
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
    final_choice: Choice
    rankings: dict[str, ExpertRanking]
    selections: tuple[Selection, ...]
    fusions: dict[str, Fusion]  # the main model's, by fold

    @classmethod
    def of_conclusion(cls, bundle: Bundle) -> "Results":
        return cls.model_validate(bundle.facts["results"])

    def validation_score(self) -> float:
        return sum(fold.choices[self.main].validation_score for fold in self.folds) / len(
            self.folds
        )

    def broken_down(self, model: str, column: str) -> dict[str, Scores]:
        """A model's scores for each value of a column of sessions.csv."""
        tallies = self.models[model].sessions
        return scores_by(tallies, self.setup, lambda session: session.columns.get(column, ""))


def scores_by(
    tallies: dict[str, Tally], setup: Setup, group_of: Callable[[SessionInfo], str]
) -> dict[str, Scores]:
    groups = defaultdict(list)
    for session in setup.sessions:
        if session.name in tallies:
            groups[group_of(session)].append(tallies[session.name])
    return {name: summarise(groups[name], setup.spec.beta) for name in sorted(groups)}
