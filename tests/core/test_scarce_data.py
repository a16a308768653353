import numpy as np
from numpy.testing import assert_allclose

from lmde_core.evaluation.splits import Fold
from lmde_core.models.sample import Sample
from lmde_core.study import frame_training, steps


def test_a_fusion_does_not_reverse_an_expert_on_a_few_backchannels():
    """An expert that is fitted on one short session can be wrong about the other by chance."""
    random = np.random.default_rng(0)
    y = np.tile(np.arange(500) < 10, 2).astype(int)
    X = random.normal(0, 0.3, (1000, 1)) - 0.2 * y[:, None]
    sample = Sample(X, y, np.ones(1000), np.repeat([0, 1], 500))
    step = steps.FitFrames.model_construct(
        data=steps.Labelled.model_construct(label_duration=0.5),
        source=steps.Opinions(experts=("prosody",), inputs="log-odds", in_sample=False),
        variances=(0.003, 0.3),
        offsets=True,
    )
    fold = Fold(test=(), validation=((0,), (1,)))
    _, models = frame_training._validated(step, sample, fold, sample.rates(2))
    assert_allclose(models[-1].weights_, [[0, 1]])
