"""The one way in which experiments train a model, whatever its kind."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol, Self

from lmde_core.arrays import Floats
from lmde_core.models.model import FittedModel
from lmde_core.models.sample import Sample
from lmde_core.models.timing import Timing
from lmde_core.record import Record
from lmde_core.sequences import Sequences

# The number of an inner fold, or None for the refit on all training sessions.
InnerFold = int | None


class TrainingData(Protocol):
    """One fold's inputs and training labels. Sessions go by their index.

    A fusion's inputs may differ between inner folds, where they are its experts' in-sample outputs.
    """

    labels: int  # how many there are
    label_seconds: float
    experts: int  # whose outputs the inputs are; 0 if they are features
    timing: Timing  # as far as it is known before validation
    lengths: list[int]  # each session's frames
    train: list[int]
    inner: list[tuple[list[int], list[int]]]  # each inner fold's fitted and held-out sessions

    def has_inputs(self, session: int) -> bool:
        """False where its modality is missing."""

    def whole(self, sessions: Sequence[int], fold: InnerFold) -> Sequences:
        """All frames of some sessions, to predict on."""

    def sequences(self, sessions: Sequence[int], fold: InnerFold) -> tuple[Sequences, Sequences]:
        """The stretches of some training sessions that are fitted on, and their labels."""

    def sample(self) -> Sample:
        """Single frames of all training sessions."""

    def backchannels(self, sessions: Sequence[int]) -> int: ...

    def score(self, sessions: Sequence[int], outputs: Sequence[Floats]) -> float:
        """The F-score of some training sessions' outputs, at its best threshold."""


class Validated(NamedTuple):
    """`score` is comparable between the alternatives of one learner, and higher is better."""

    score: float
    inner: list[FittedModel]  # each inner fold's, at the chosen settings
    refit: FittedModel


class Learner(Record):
    """The settings among which validation chooses.

    It is part of a step, which the web process makes. So it imports its solver only when it fits.
    """

    hidden_states: int = 1
    variances: tuple[float, ...]
    smoothing: tuple[float, ...] = (0.0,)  # in seconds
    seed: int = 0

    @abstractmethod
    def validate_and_fit(self, data: TrainingData) -> Validated: ...

    @abstractmethod
    def cost(self) -> float:
        """Rough and relative, for progress bars."""

    def timing(self, is_live: bool) -> Timing:
        return Timing()

    def batches(self, sessions: Sequence[int]) -> Iterator[Sequence[int]]:
        """The sessions that are predicted together. One by one, they take the least memory."""
        return ([session] for session in sessions)

    def narrowed(self, variance: float | None, smoothing: float) -> Self:
        """A quick variant that takes another fit's choices in place of validating its own."""
        variances = (variance or self.variances[len(self.variances) // 2],)
        return self.model_copy(
            update={"hidden_states": 1, "variances": variances, "smoothing": (smoothing,)}
        )


NO_TRAINING_DATA = (
    "A fold is left without any training data for one of the experts. Widen the parts that count "
    "in the tier mapping, or leave that expert out."
)
