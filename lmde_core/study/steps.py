"""The steps of a plan, as data.

A step states everything that its output depends on, and names its inputs by their keys. Equal steps
therefore have equal keys, whichever experiment they belong to.
"""

import hashlib
from functools import cache, cached_property
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.sessions import Source
from lmde_core.annotations.views import View
from lmde_core.evaluation.splits import Fold
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.settings import CueSettings
from lmde_core.record import Record
from lmde_core.study.results import Setup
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
        unaligned = source.model_copy(
            update={"file": source.file.model_copy(update={"offset": 0.0})}
        )
        return cls(source=unaligned, pitch_floor=cues.pitch_floor, pitch_ceiling=cues.pitch_ceiling)


class Extract(BaseStep):
    """Reads some sessions' files into events, backchannel onsets and scored spans."""

    kind: Literal["extract"] = "extract"
    views: tuple[View, ...]
    mapping: TierMapping
    cues: CueSettings
    parsers: dict[str, str]  # for each language that is parsed, its model and version


class Describe(BaseStep):
    """Counts a dataset's backchannels, and the cues around them."""

    kind: Literal["describe"] = "describe"
    extracts: tuple[Key, ...]


class Labelled(Record):
    """The extracted sessions, in order, and how their onsets become labels and hits."""

    extracts: tuple[Key, ...]
    label_duration: float
    hit_window: float


class FitExpert(BaseStep):
    """Validates one expert's variance and threshold on a fold, and predicts every session with a
    model that was not fitted on it."""

    kind: Literal["expert"] = "expert"
    data: Labelled
    fold: Fold
    design: ExpertDesign
    variances: tuple[float, ...]
    inputs: Literal["log-odds", "probability"]


class ValidateFusion(BaseStep):
    """Validates the fusion's variance and threshold for one number of hidden states."""

    kind: Literal["validate"] = "validate"
    data: Labelled
    fold: Fold
    experts: tuple[Key, ...]
    hidden_states: int
    variances: tuple[float, ...]
    restarts: int
    seed: int


class Fuse(BaseStep):
    """Refits the best validated fusion on all training sessions and predicts the test sessions."""

    kind: Literal["fuse"] = "fuse"
    data: Labelled
    fold: Fold
    experts: tuple[Key, ...]
    validations: tuple[Key, ...]


class Baseline(BaseStep):
    """Scores one random baseline on every fold."""

    kind: Literal["baseline"] = "baseline"
    data: Labelled
    folds: tuple[Fold, ...]
    name: Literal["chance", "pause-random"]
    seed: int


class Rank(BaseStep):
    """Ranks one expert's features on all sessions. No score depends on it."""

    kind: Literal["rank"] = "rank"
    data: Labelled
    design: ExpertDesign
    steps: int


class Conclude(BaseStep):
    """Gathers the results and the final model."""

    kind: Literal["conclude"] = "conclude"
    setup: Setup
    data: Labelled
    folds: tuple[Fold, ...]
    models: dict[str, tuple[Key, ...]]  # one step a fold, or one baseline step for all of them
    final: dict[str, Key]
    designs: tuple[ExpertDesign, ...]
    rankings: tuple[Key, ...]


Step = (
    Compile
    | Analyse
    | Extract
    | Describe
    | FitExpert
    | ValidateFusion
    | Fuse
    | Baseline
    | Rank
    | Conclude
)


@cache
def _adapter() -> TypeAdapter[Step]:
    return TypeAdapter(Annotated[Step, Field(discriminator="kind")])


def parse_step(text: str) -> Step:
    return _adapter().validate_json(text)
