"""Trains models frame by frame, on a thinned sample of the frames."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, Protocol, TypeVar

import numpy as np

from lmde_core.arrays import Floats, Frames
from lmde_core.errors import InputError
from lmde_core.models.boosted import boosted_path
from lmde_core.models.learner import NO_TRAINING_DATA, Learner, TrainingData, Validated
from lmde_core.models.model import FittedModel, Model
from lmde_core.models.sample import SAMPLE_SECONDS, Sample
from lmde_core.models.timing import Timing

if TYPE_CHECKING:
    from lmde_core.models.framewise import FrameModel

# A learned fusion must make the held-out backchannels e³, or 20, times likelier than a plain one.
_LEAST_EVIDENCE = 3.0


class _Scorer(Protocol):
    def probabilities(self, X: Frames) -> Floats: ...


Scorer = TypeVar("Scorer", bound=_Scorer)


class _InnerFolds:
    """Judges by the held-out onset likelihood, which is far steadier than an F-score."""

    def __init__(self, data: TrainingData) -> None:
        self.sample = data.sample()
        self.base_rates, self._timing = self.sample.rates(data.labels), data.timing
        held_out = [np.isin(self.sample.sessions, sessions) for _, sessions in data.inner]
        if any(flags.all() for flags in held_out):
            raise InputError(NO_TRAINING_DATA)
        self.fitted = [self.sample.where(~flags) for flags in held_out]
        self._held_out = [self.sample.where(flags) for flags in held_out]
        self.richest = int(np.argmax([np.count_nonzero(part.y) for part in self.fitted]))

    def likelihood(self, models: Sequence[_Scorer]) -> float:
        return sum(
            part.onset_likelihood(model.probabilities(part.X)[:, 1:].sum(axis=1))
            for model, part in zip(models, self._held_out, strict=True)
            if len(part.y)
        )

    def first_peak(self, paths: Sequence[Iterator[Scorer]]) -> tuple[float, tuple[Scorer, ...]]:
        """Walks along each inner fold's path together, for as long as the likelihood rises."""
        best, chosen = -np.inf, tuple[Scorer, ...]()
        for models in zip(*paths, strict=True):
            likelihood = self.likelihood(models)
            if likelihood <= best:
                break
            best, chosen = likelihood, models
        return best, chosen

    def validated(self, score: float, inner: Sequence[Model], refit: Model) -> Validated:
        fitted = [FittedModel(model, self.base_rates, self._timing) for model in (*inner, refit)]
        return Validated(score, fitted[:-1], fitted[-1])


class FrameLearner(Learner):
    """Logistic regression, or with hidden states the latent mixture without transitions."""

    kind: Literal["frames"] = "frames"
    memory: tuple[float, ...] = ()  # a fusion also sees its inputs' means over these spans
    offsets: bool  # whether each session has its own rate in training

    def cost(self) -> float:
        return self.hidden_states

    def timing(self, is_live: bool) -> Timing:
        return Timing(memory=self.memory, live=is_live, delay_frames=0)

    def validate_and_fit(self, data: TrainingData) -> Validated:
        folds = _InnerFolds(data)
        paths = [self._path(part, data.labels, self.variances) for part in folds.fitted]
        likelihood, inner = folds.first_peak(paths)
        if data.experts:
            # Between few sessions, experts can be wrong about each other's by chance. A fusion
            # would learn to reverse them, and the same sessions would confirm it.
            plain_likelihood, plain = self._plain_fusion(data, folds)
            evidence = _LEAST_EVIDENCE * data.label_seconds / SAMPLE_SECONDS
            if likelihood < max(plain_likelihood, 0.0) + evidence:
                return folds.validated(plain_likelihood, [plain] * len(inner), plain)

        # As for chains, the refit starts from the inner model that saw the most backchannels.
        start = inner[folds.richest]
        refit = next(self._path(folds.sample, data.labels, [start.variance], start))
        # One base rate for all, so that a threshold means the same in every fold.
        rates = folds.base_rates
        calibrated = [
            model.calibrated(part, rates) for model, part in zip(inner, folds.fitted, strict=True)
        ]
        return folds.validated(likelihood, calibrated, refit.calibrated(folds.sample, rates))

    def _path(
        self,
        sample: Sample,
        labels: int,
        variances: Sequence[float],
        start: "FrameModel | None" = None,
    ) -> Iterator["FrameModel"]:
        from lmde_core.models.framewise import frame_path

        return frame_path(
            sample,
            labels,
            variances,
            hidden_states=self.hidden_states,
            offsets=self.offsets,
            seed=self.seed,
            start=start,
        )

    def _plain_fusion(self, data: TrainingData, folds: _InnerFolds) -> tuple[float, "FrameModel"]:
        """The sum of the experts' outputs or their mean, whichever is likelier."""
        from lmde_core.models.framewise import plain_fusion

        candidates = []
        for weight in (1.0, 1 / data.experts):
            model = plain_fusion(
                folds.sample, data.labels, self.hidden_states, data.experts, weight
            )
            model = model.calibrated(folds.sample, folds.base_rates)
            candidates.append((folds.likelihood([model] * len(folds.fitted)), model))
        return max(candidates, key=lambda candidate: candidate[0])


class BoostedLearner(Learner):
    """Validation chooses the number of rounds."""

    kind: Literal["boosted"] = "boosted"

    def cost(self) -> float:
        return 20

    def timing(self, is_live: bool) -> Timing:
        return Timing(live=is_live, delay_frames=0)

    def validate_and_fit(self, data: TrainingData) -> Validated:
        folds = _InnerFolds(data)
        paths = [boosted_path(part, data.labels, self.seed) for part in folds.fitted]
        likelihood, inner = folds.first_peak(paths)
        [refit] = boosted_path(folds.sample, data.labels, self.seed, [inner[0].rounds])
        return folds.validated(likelihood, inner, refit)
