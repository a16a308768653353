"""The steps of a plan, as data.

A step states everything that its output depends on, and names its inputs by their keys. Equal steps
therefore have equal keys, whichever experiment they belong to.
"""

import hashlib
from functools import cache, cached_property
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from lmde_core.annotations.mapping import SpeakerTiers, TierMapping
from lmde_core.annotations.sessions import Source
from lmde_core.annotations.views import View
from lmde_core.evaluation.chunks import Chunks
from lmde_core.evaluation.scores import Criterion
from lmde_core.evaluation.splits import Fold
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.settings import CueSettings
from lmde_core.record import Record
from lmde_core.study.catalogue import RuleName
from lmde_core.study.results import Entry, Setup
from lmde_core.version import code_version

Key = str


class BaseStep(Record):
    @cached_property
    def key(self) -> Key:
        return hashlib.sha256((code_version() + self.model_dump_json()).encode()).hexdigest()[:32]


class Compile(BaseStep):
    """Compiles the kernels in one process, so that the others find them on disk."""

    kind: Literal["compile"] = "compile"


class Analyse(BaseStep):
    """Measures pitch, intensity and waveform of one audio channel."""

    kind: Literal["analyse"] = "analyse"
    source: Source
    pitch_floor: float
    pitch_ceiling: float

    @classmethod
    def of(cls, source: Source, cues: CueSettings) -> "Analyse":
        """The offset is applied later, so that aligning a file does not analyse it again."""
        unaligned = source.unaligned()
        return cls(source=unaligned, pitch_floor=cues.pitch_floor, pitch_ceiling=cues.pitch_ceiling)


class Extract(BaseStep):
    """Reads some sessions' files into events, backchannel onsets and scored spans."""

    kind: Literal["extract"] = "extract"
    views: tuple[View, ...]
    mapping: TierMapping
    cues: CueSettings
    parsers: dict[str, str]  # for each language that is parsed, its model and version
    live: bool = False  # only events, and only as a live listener gets them


class CheckLeaks(BaseStep):
    """Refuses one dataset if an input starts and ends with its backchannels."""

    kind: Literal["check-leaks"] = "check-leaks"
    extracts: tuple[Key, ...]


class Describe(BaseStep):
    """Counts a dataset's backchannels, and the cues around them."""

    kind: Literal["describe"] = "describe"
    extracts: tuple[Key, ...]


class Balance(BaseStep):
    """Makes folds with about equally many backchannels, which only extraction can count."""

    kind: Literal["balance"] = "balance"
    extracts: tuple[Key, ...]
    views: tuple[View, ...]  # without their sources
    folds: int
    inner_folds: int
    single_validation: bool
    seed: int


class BalancedFold(Record):
    step: Key
    number: int


Split = Fold | BalancedFold


class Labelled(Record):
    """The extracted sessions, in order, and how their onsets become labels, hits and choices."""

    extracts: tuple[Key, ...]
    label_duration: float
    label_lead: float  # how long before its onset a label starts
    window: tuple[float, float]
    criterion: Criterion
    chunks: Chunks | None
    classes: int = 2  # more: a label for each gesture
    gesture: int | None = None  # the only one that counts
    live: tuple[Key, ...] = ()  # live extracts, whose events are then used


class Select(BaseStep):
    """Chooses features on a fold's training sessions. `among` is an earlier selection."""

    kind: Literal["select"] = "select"
    data: Labelled
    fold: Split
    designs: tuple[ExpertDesign, ...]
    method: Literal["sparse", "greedy", "individual", "joint"]
    count: int
    tried: int  # cues, or for "sparse", penalties
    among: Key | None = None


class Features(Record):
    """The features of some experts: all of them, or those that a selection kept."""

    designs: tuple[ExpertDesign, ...]
    selection: Key | None = None
    every_encoding: bool = False  # of the selected cues
    without: tuple[str, ...] = ()  # inputs of `speaker`, whose cues are left out
    speaker: SpeakerTiers | None = None


class Opinions(Record):
    """The outputs of fitted experts."""

    experts: tuple[Key, ...]
    inputs: Literal["log-odds", "probability"]
    in_sample: bool


class Fitting(BaseStep):
    """Validates a model's variance on a fold, refits it on all training sessions, and predicts
    each session with a fit that has not seen it where there is one."""

    data: Labelled
    fold: Split
    source: Features | Opinions
    hidden_states: int = 1
    variances: tuple[float, ...]
    speakers: tuple[SpeakerTiers, ...]  # each extract's
    seed: int = 0


class Fit(Fitting):
    """Of a chain."""

    kind: Literal["fit"] = "fit"
    learner: Literal["chain", "hmm"] = "chain"
    restarts: int = 1
    in_sample: bool = False  # also keep each fit's outputs on its own training sessions


class FitFrames(Fitting):
    """Of a model that is fitted frame by frame. Its smoothing is validated too."""

    kind: Literal["fit-frames"] = "fit-frames"
    boosted: bool = False
    memory: tuple[float, ...] = ()
    smoothing: tuple[float, ...]
    offsets: bool


class Score(BaseStep):
    """Scores one model on every fold, with thresholds from validation.

    `fits` holds each fold's alternatives, of which the best validated one counts.
    """

    kind: Literal["score"] = "score"
    data: Labelled
    folds: tuple[Split, ...]
    fits: tuple[tuple[Key, ...], ...] = ()
    rule: RuleName | None = None
    seed: int = 0


class Rank(BaseStep):
    """Ranks one expert's features on all sessions, and on each fold. No score depends on it."""

    kind: Literal["rank"] = "rank"
    data: Labelled
    folds: tuple[Split, ...]
    groups: tuple[int, ...]  # each session's
    design: ExpertDesign
    steps: int
    framewise: bool
    offsets: bool


class Head(Record):
    """One output of the model file: its `Score` step on all sessions, and its fitted experts."""

    gesture: str | None
    score: Key
    experts: tuple[Key, ...]
    columns: tuple[int, ...]  # of the probabilities without the first, to be summed


class Conclude(BaseStep):
    """Gathers the results, the curves and the final model."""

    kind: Literal["conclude"] = "conclude"
    setup: Setup
    data: Labelled
    folds: tuple[Split, ...]
    main: str
    entries: dict[str, tuple[Entry, Key]]
    left_out: dict[str, str]
    heads: tuple[Head, ...]
    live: Head | None
    experts: tuple[str, ...]
    rankings: tuple[Key, ...]
    selections: tuple[tuple[str, str, Key], ...]  # each with its fold and pool


Step = (
    Compile
    | Analyse
    | Extract
    | CheckLeaks
    | Describe
    | Balance
    | Select
    | Fit
    | FitFrames
    | Score
    | Rank
    | Conclude
)


@cache
def _adapter() -> TypeAdapter[Step]:
    return TypeAdapter(Annotated[Step, Field(discriminator="kind")])


def parse_step(text: str) -> Step:
    return _adapter().validate_json(text)
