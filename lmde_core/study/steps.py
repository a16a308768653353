"""The steps of a plan, as data.

A step states everything that its output depends on, and names its inputs by their keys. Equal steps
therefore have equal keys, whichever experiment they belong to.
"""

import hashlib
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

import lmde_core
from lmde_core.annotations.corpus import Session
from lmde_core.annotations.mapping import TierMapping
from lmde_core.evaluation.splits import Fold
from lmde_core.features.encodings import Encoding
from lmde_core.record import Record
from lmde_core.study.results import Setup

Key = str


@cache
def code_version() -> str:
    """Changes with any line of the core, so that no cached output outlives its code."""
    sources = sorted(Path(lmde_core.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


class BaseStep(Record):
    @cached_property
    def key(self) -> Key:
        return hashlib.sha256((code_version() + self.model_dump_json()).encode()).hexdigest()[:32]


class Compile(BaseStep):
    """Compiles the kernels in one process, so that the others find them on disk."""

    kind: Literal["compile"] = "compile"


class Extract(BaseStep):
    """Reads some sessions' files into events and backchannel onsets."""

    kind: Literal["extract"] = "extract"
    sessions: tuple[Session, ...]
    mapping: TierMapping
    shortest_pause: float


class Labelled(Record):
    """The extracted sessions, in order, and how their onsets become labels and hits."""

    extracts: tuple[Key, ...]
    label_duration: float
    hit_window: float


class Features(Record):
    expert: str
    encodings: tuple[Encoding, ...]
    least_count: int


class FitExpert(BaseStep):
    """Validates one expert's variance and threshold on a fold, and predicts every session with a
    model that was not fitted on it."""

    kind: Literal["expert"] = "expert"
    data: Labelled
    fold: Fold
    features: Features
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
    features: Features
    steps: int


class Conclude(BaseStep):
    """Gathers the results and the final model."""

    kind: Literal["conclude"] = "conclude"
    setup: Setup
    data: Labelled
    folds: tuple[Fold, ...]
    models: dict[str, tuple[Key, ...]]  # one step a fold, or one baseline step for all of them
    final: dict[str, Key]
    rankings: tuple[Key, ...]


Step = Compile | Extract | FitExpert | ValidateFusion | Fuse | Baseline | Rank | Conclude


@cache
def _adapter() -> TypeAdapter[Step]:
    return TypeAdapter(Annotated[Step, Field(discriminator="kind")])


def parse_step(text: str) -> Step:
    return _adapter().validate_json(text)
