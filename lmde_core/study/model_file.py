"""The format of a model file."""

import tokenize
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import Field

from lmde_core import limits
from lmde_core.annotations.mapping import TierMapping
from lmde_core.arrays import Floats
from lmde_core.errors import InputError
from lmde_core.features.experts import ExpertNotInstalled, require_installed
from lmde_core.features.settings import CueSettings
from lmde_core.features.space import FeatureSpace
from lmde_core.models.fallback import nearest
from lmde_core.models.fusion import FusionInputs
from lmde_core.models.model import FittedModel, Model
from lmde_core.models.timing import Timing
from lmde_core.pipeline.bundle import Bundle
from lmde_core.record import Record

MODEL_FORMAT = 2
MOST_STATES = 64
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, EOFError, MemoryError),
    *(ValueError, LookupError, TypeError, AttributeError, tokenize.TokenError),
)


class PredictionRule(Record):
    """One prediction of a model file: for any backchannel, or for one gesture."""

    gesture: str | None
    threshold: float = Field(gt=0)
    model: str  # the names of its stored models
    experts: tuple[str, ...]
    columns: tuple[int, ...]  # of the model's output, to be summed
    reduced: tuple["PredictionRule", ...] = ()  # the same, trained without some inputs
    without: tuple[str, ...] = ()
    worth: dict[str, float] = {}  # of each input, if there are reduced versions

    @property
    def versions(self) -> tuple["PredictionRule", ...]:
        return (self, *self.reduced)

    def version_for(self, missing: Collection[str]) -> int:
        return nearest(missing, [version.without for version in self.versions], self.worth)


class ModelHeader(Record):
    dataset: str
    simulated: bool
    mapping: TierMapping
    cues: CueSettings
    label_duration: float
    inputs: FusionInputs
    outputs: tuple[PredictionRule, ...] = Field(min_length=1)
    live: PredictionRule | None


@dataclass(frozen=True)
class StoredModel:
    """A fitted model with the meaning of its columns. A fusion has no `space`."""

    fitted: FittedModel
    space: FeatureSpace | None

    @property
    def weights(self) -> Floats:
        """(inputs, states)."""
        return self.fitted.model.arrays()["weights"]

    def as_bundle(self) -> Bundle:
        model = self.fitted.model
        facts = {
            "hidden_states": model.hidden_states,
            "variance": model.variance,
            "timing": self.fitted.timing.model_dump(),
            "space": self.space.model_dump(mode="json") if self.space else None,
        }
        return Bundle(facts, model.arrays() | {"rates": self.fitted.base_rates})

    @classmethod
    def of_bundle(cls, bundle: Bundle) -> "StoredModel":
        facts = bundle.facts
        arrays = {name: np.ascontiguousarray(array, float) for name, array in bundle.arrays.items()}
        space = FeatureSpace(**facts["space"]) if facts["space"] else None
        if space:
            for block in space.blocks:
                require_installed(block.design.origins())
        _check_shapes(arrays, facts["hidden_states"], space)
        model = _model_of(arrays, facts["hidden_states"], facts["variance"])
        return cls(FittedModel(model, arrays["rates"], Timing(**facts["timing"])), space)


def _check_shapes(
    arrays: dict[str, Floats], hidden_states: int, space: FeatureSpace | None
) -> None:
    """Kernels do not check bounds, so a damaged file must not reach them."""
    labels = len(arrays["rates"])
    states = labels * hidden_states
    if type(hidden_states) is not int or labels < 2 or not 0 < states <= MOST_STATES:
        raise ValueError("the number of states is wrong")
    shapes = {
        "weights": (space.width if space else len(arrays["weights"]), states),
        "rates": (labels,),
        "transitions": (states, states),
        "biases": (states,),
    }
    for name, array in arrays.items():
        if array.shape != shapes[name] or not np.isfinite(array).all():
            raise ValueError("the weights do not fit the features and states")


def _model_of(arrays: dict[str, Floats], hidden_states: int, variance: float) -> Model:
    from lmde_core.models.crf import LDCRF
    from lmde_core.models.framewise import FrameModel

    if "biases" in arrays:
        return FrameModel(hidden_states, variance, arrays["weights"], arrays["biases"])
    chain = LDCRF(hidden_states, variance)
    chain.classes_ = np.arange(len(arrays["rates"]))
    chain.weights_, chain.transitions_ = arrays["weights"], arrays["transitions"]
    return chain


@contextmanager
def opened_model_file(path: Path) -> Iterator[Bundle]:
    """Whatever goes wrong while its content is unpacked is put down to the file."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.MODEL_BYTES:
                raise ValueError("it is too large")
        bundle = Bundle.load(path)
        is_newer = bundle.facts["format"] > MODEL_FORMAT
        if not is_newer:
            yield bundle
    except ExpertNotInstalled as error:
        raise InputError(f"{path}: {error}") from None
    except _DAMAGE:
        raise InputError(f"{path}: not an LMDE model file, or a damaged one") from None
    if is_newer:
        raise InputError(f"{path}: made by a newer version of LMDE; upgrade to use it")
