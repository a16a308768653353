from types import SimpleNamespace

import numpy as np
from numpy.testing import assert_allclose

from lmde_core.evaluation.splits import Fold
from lmde_core.models.frame_learner import FrameLearner
from lmde_core.models.sample import Sample
from lmde_core.models.timing import Timing


def test_a_fusion_does_not_reverse_an_expert_on_a_few_backchannels():
    """An expert that is fitted on one short session can be wrong about the other by chance."""
    random = np.random.default_rng(0)
    y = np.tile(np.arange(500) < 10, 2).astype(int)
    X = random.normal(0, 0.3, (1000, 1)) - 0.2 * y[:, None]
    sample = Sample(X, y, np.ones(1000), np.repeat([0, 1], 500))
    data = SimpleNamespace(
        sample=lambda: sample,
        labels=2,
        label_seconds=0.5,
        experts=1,
        timing=Timing(),
        inner=Fold(test=(), validation=((0,), (1,))).inner(),
    )
    refit = FrameLearner(variances=(0.003, 0.3), offsets=True).validate_and_fit(data).refit
    assert_allclose(refit.model.weights_, [[0, 1]])
