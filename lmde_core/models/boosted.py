"""scikit-learn's boosted trees, as a baseline."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmde_core.arrays import Floats, Frames, Integers
from lmde_core.interruption import checkpoint
from lmde_core.models.sample import Sample
from lmde_core.sequences import Sequences

_MOST_FEATURES = 400  # it needs them dense
_ROUNDS = (25, 50, 100, 200, 400)


@dataclass(frozen=True)
class BoostedTrees:
    rounds: int
    labels: int
    columns: Integers
    thinning: float  # how much rarer unlabelled frames were in training
    classifier: Any
    hidden_states: int = 1
    variance: None = None

    def predict_proba(self, X: Sequences) -> list[Floats]:
        return X.split_rows(self.probabilities(X.table))

    def state_marginals(self, X: Sequences) -> list[Floats]:
        return self.predict_proba(X)

    def arrays(self) -> dict[str, Floats]:
        """Trees are a baseline only, and go into no model file."""
        return {}

    def probabilities(self, X: Frames) -> Floats:
        """(frames, labels)."""
        known = self.classifier.classes_
        result = np.zeros((X.shape[0], self.labels))
        result[:, known] = self.classifier.predict_proba(_dense(X, self.columns))[:, : len(known)]
        result[:, 0] *= self.thinning
        return np.asarray(result / result.sum(axis=1, keepdims=True))


def _dense(X: Frames, columns: Integers) -> Floats:
    """With a column of zeros, since there must be one."""
    return np.hstack([X[:, columns].toarray(), np.zeros((X.shape[0], 1))])


def boosted_path(
    sample: Sample, labels: int, seed: int, stages: Sequence[int] = _ROUNDS
) -> Iterator[BoostedTrees]:
    """Ever more rounds, on the features whose labelled share is furthest from the base rate."""
    from sklearn.ensemble import HistGradientBoostingClassifier  # slow to import

    X, y, weights, _ = sample
    columns = np.argsort(-sample.associations())[:_MOST_FEATURES]
    dense = _dense(X, columns)
    classifier = HistGradientBoostingClassifier(
        learning_rate=0.1,
        max_leaf_nodes=8,
        min_samples_leaf=100,
        l2_regularization=20.0,
        max_features=0.3,
        early_stopping=False,
        warm_start=True,
        random_state=seed,
    )
    for rounds in stages:
        checkpoint()
        # With sample weights, binning alone takes minutes.
        classifier.set_params(max_iter=rounds).fit(dense, y)
        yield BoostedTrees(
            rounds, labels, columns, weights.max() / weights.min(), copy.deepcopy(classifier)
        )
