"""What a finished experiment reports: the content of `results.json`."""

from typing import Literal

from lmde_core.annotations.sessions import FileRef
from lmde_core.evaluation.scores import Scores
from lmde_core.features.experts import EXPERT_TITLES
from lmde_core.record import Record
from lmde_core.study.bundle import Bundle
from lmde_core.study.spec import Spec

_TITLES = {"lmde": "LMDE", **EXPERT_TITLES, "pause-random": "Pause-random", "chance": "Chance"}


def title_of(model: str) -> str:
    return _TITLES.get(model, model)


class SessionInfo(Record):
    name: str
    listener: str  # the session's own name where no listener is named


class Setup(Record):
    """What was known before any training."""

    dataset: str
    simulated: bool
    spec: Spec
    protocol: Literal["held-out", "cross-validation"]
    groups: int
    sessions: tuple[SessionInfo, ...]
    files: tuple[FileRef, ...]
    parsers: dict[str, str]
    notes: tuple[str, ...]


class Choice(Record):
    """What validation chose for one model, and the pooled F1 that it got there."""

    threshold: float
    validation_f1: float
    variance: float | None = None
    hidden_states: int | None = None


class Part(Record):
    sessions: tuple[str, ...]
    backchannels: int


class FoldResult(Record):
    test: Part
    validation: tuple[Part, ...]
    choices: dict[str, Choice]


class ModelResult(Record):
    scores: Scores
    listeners: dict[str, Scores]
    recall: tuple[float, ...]  # the pooled precision-recall curve
    precision: tuple[float, ...]


class RankedFeature(Record):
    rank: int
    cue: str
    timing: str
    occurrences: int
    raises: bool  # whether it entered the path making a backchannel likelier
    weights: tuple[float, ...]


class ExpertRanking(Record):
    features: int
    ranked: int
    penalties: tuple[float, ...]
    top: tuple[RankedFeature, ...]


class Results(Record):
    format: Literal[1] = 1
    mode: Literal["offline"] = "offline"
    setup: Setup
    libraries: dict[str, str]
    models: dict[str, ModelResult]
    folds: tuple[FoldResult, ...]
    final_choices: dict[str, Choice]
    rankings: dict[str, ExpertRanking]

    @classmethod
    def of_conclusion(cls, bundle: Bundle) -> "Results":
        return cls.model_validate(bundle.facts["results"])
