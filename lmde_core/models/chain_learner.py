"""Trains CRFs, LDCRFs and HMMs on whole sequences."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.models.learner import InnerFold, Learner, TrainingData, Validated
from lmde_core.models.model import FittedModel, as_output, base_rates

if TYPE_CHECKING:
    from lmde_core.models.crf import LDCRF


class ChainLearner(Learner):
    """Its variance is the one with the best held-out F-score."""

    kind: Literal["crf", "hmm"] = "crf"
    restarts: int = 1

    def cost(self) -> float:
        return 4 * self.hidden_states if self.hidden_states > 1 else 1

    def batches(self, sessions: Sequence[int]) -> Iterator[Sequence[int]]:
        """The lattice advances several sequences at once."""
        if sessions:
            yield sessions

    def narrowed(self, variance: float | None, smoothing: float) -> Self:
        return super().narrowed(variance, smoothing).model_copy(update={"restarts": 1})

    def validate_and_fit(self, data: TrainingData) -> Validated:
        paths, rates = [], []
        outputs: list[list[Floats]] = [[] for _ in self.variances]
        for number, (fitted, held_out) in enumerate(data.inner):
            path, own_rates = self._path(data, fitted, number, self.variances)
            paths.append(path)
            rates.append(own_rates)
            found = _path_outputs(data, path, own_rates, held_out, number)
            for earlier, more in zip(outputs, found, strict=True):
                earlier += more
        validated = [session for _, held_out in data.inner for session in held_out]
        scores = [data.score(validated, each) for each in outputs]
        best = int(np.argmax(scores))

        # The refit starts from the inner model that saw the most backchannels, so that with hidden
        # states it lands in an optimum like those for which the threshold was chosen.
        richest = int(np.argmax([data.backchannels(fitted) for fitted, _ in data.inner]))
        [refit], refit_rates = self._path(
            data, data.train, None, [self.variances[best]], paths[richest][best]
        )
        inner = [FittedModel(path[best], own) for path, own in zip(paths, rates, strict=True)]
        return Validated(scores[best], inner, FittedModel(refit, refit_rates))

    def _path(
        self,
        data: TrainingData,
        sessions: Sequence[int],
        fold: InnerFold,
        variances: Sequence[float],
        start: "LDCRF | None" = None,
    ) -> tuple[list["LDCRF"], Floats]:
        """A model for each variance, and the base rates."""
        from lmde_core.models.crf import LDCRF
        from lmde_core.models.hmm import HMM

        estimator = HMM if self.kind == "hmm" else LDCRF
        chain = estimator(self.hidden_states, random_state=self.seed, restarts=self.restarts)
        X, y = data.sequences(sessions, fold)
        models = chain.path(X, y, variances, start=start, classes=np.arange(data.labels))
        return list(models), base_rates(y.table, data.labels)


def _path_outputs(
    data: TrainingData, path: list["LDCRF"], rates: Floats, sessions: list[int], fold: InnerFold
) -> Iterator[list[Floats]]:
    """Each model's outputs, from a lattice that is prepared once."""
    from lmde_core.chain.lattice import Lattice

    lattice = Lattice(data.whole(sessions, fold))
    for model in path:
        idle = FittedModel(model, rates).idle_output
        yield [
            as_output(marginals) if data.has_inputs(session) else idle(len(marginals))
            for session, marginals in zip(sessions, model.predict_proba(lattice), strict=True)
        ]
